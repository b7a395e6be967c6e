"""The members of a zip. Its list of them is at its end, so one that cannot seek goes to a temporary file."""

import copy
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO

from trtexporter.inputs.finished import limits
from trtexporter.inputs.finished.content import CHUNK_BYTES, Content, RefusalError
from trtexporter.inputs.finished.members import LONGEST_NAME, GitHubJobs, Member

_IN_MEMORY_BYTES = 4 << 20
_ENCRYPTED = 0x1
_ZSTANDARD = 93
_YEAR_OF_NO_DATE = 1980
# For LZMA, the library unpacks all that it reads at once.
_LZMA_INPUT_BYTES = 4096


class _LimitedReads:
    """A file that refuses huge reads: the library reads the list of members whole, however long it is."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.seek, self.tell = file, file.seek, file.tell

    def seekable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        if size > limits.MAX_INDEX_BYTES:
            raise RefusalError(f"its list of members is longer than {limits.MAX_INDEX_BYTES >> 20} MiB")
        return self._file.read(size)


def members_of(content: Content, allowance: limits.Allowance) -> Iterator[Member]:
    with ExitStack() as stack:
        if not (file := content.file):
            file = stack.enter_context(tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES))
            for chunk in content:
                file.write(chunk)
        try:
            archive = stack.enter_context(zipfile.ZipFile(_LimitedReads(file)))
        except (zipfile.BadZipFile, ValueError, NotImplementedError, OverflowError) as error:
            raise RefusalError(f"its zip data is cut short or damaged ({error})") from None
        jobs = GitHubJobs(map(_name_of, archive.infolist()))
        for info in archive.infolist():
            allowance.count_member()
            if not ((name := _name_of(info)).endswith("/") or jobs.is_repeat(name)):
                yield Member(name, _time_of(info), allowance.counted(_chunks(archive, info)), info.file_size)


def _name_of(info: zipfile.ZipInfo) -> str:
    """The member's name, with slashes for the backslashes that PowerShell's Compress-Archive writes."""
    return info.filename.replace("\\", "/")[-LONGEST_NAME:]


def _time_of(info: zipfile.ZipInfo) -> float | None:
    """A zip names no time zone, so ours is assumed, as unzip does."""
    return time.mktime((*info.date_time, 0, 0, -1)) if info.date_time[0] > _YEAR_OF_NO_DATE else None


def _chunks(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[bytes]:
    if info.flag_bits & _ENCRYPTED:
        raise RefusalError("it is encrypted; unpack it first")
    if info.compress_type in (zipfile.ZIP_BZIP2, _ZSTANDARD):
        # The library would unpack these with no limit on memory, or not at all. As they are stored,
        # they are whole bzip2 and zstd files, which the next layer reads.
        info = copy.copy(info)
        info.compress_type, info.file_size = zipfile.ZIP_STORED, info.compress_size
        del info.CRC
    size = _LZMA_INPUT_BYTES if info.compress_type == zipfile.ZIP_LZMA else CHUNK_BYTES
    try:
        with archive.open(info) as file:
            while chunk := file.read1(size):  # type: ignore[attr-defined]
                yield chunk
    except RefusalError:
        raise
    except NotImplementedError as error:
        raise RefusalError(f"its kind of zip is not supported ({error}); unpack it first") from None
    except Exception as error:  # Each method of compression has errors of its own.
        raise RefusalError(f"its zip data is cut short or damaged ({error})") from None
