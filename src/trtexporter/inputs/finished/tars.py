"""The members of a tar, in one pass. The library reads the headers, and the data is passed on as it comes."""

import tarfile
from collections.abc import Iterator

from trtexporter.inputs.finished import limits
from trtexporter.inputs.finished.content import CHUNK_BYTES, Content, RefusalError
from trtexporter.inputs.finished.members import LONGEST_NAME, GitHubJobs, Member

_DAMAGED = "its tar data is cut short or damaged"


class _Tape:
    """A file that seeks only forwards."""

    def __init__(self, content: Content) -> None:
        self.last_read = b""
        self.header_bytes = 0
        self._content = content
        self._position = 0
        self._cut_short = RefusalError(_DAMAGED)

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        for _ in self.chunks(position - self._position):
            pass

    def read(self, size: int) -> bytes:
        self.header_bytes += size
        if self.header_bytes > limits.MAX_INDEX_BYTES:
            raise RefusalError(f"a member's header is longer than {limits.MAX_INDEX_BYTES >> 20} MiB")
        self.last_read = b"".join(self.chunks(size))
        return self.last_read

    def chunks(self, size: int) -> Iterator[bytes]:
        if size < 0:
            raise RefusalError(_DAMAGED)
        end = self._position + size
        while self._position < end:
            if not (chunk := self._content.read_some(min(end - self._position, CHUNK_BYTES))):
                raise self._cut_short
            self._position += len(chunk)
            yield chunk


def members_of(content: Content, allowance: limits.Allowance) -> Iterator[Member]:
    jobs = GitHubJobs()
    # Reading on to the very end checks the compression around it, and finds tars that were joined by `cat`.
    while content.skip_nuls():
        tape = _Tape(content)
        for info in _headers(tape):
            allowance.count_member()
            if info.isreg() and not jobs.is_repeat(name := info.name.removeprefix("./")[-LONGEST_NAME:]):
                yield Member(name, _time_of(info), tape.chunks(_stored_bytes(info)))


def _headers(tape: _Tape) -> Iterator[tarfile.TarInfo]:
    try:
        archive = tarfile.TarFile(fileobj=tape, encoding="utf-8")  # type: ignore[arg-type]
        while info := archive.next():
            # The library would keep every header.
            archive.members.clear()  # type: ignore[attr-defined]
            tape.header_bytes = 0
            yield info
    except (tarfile.TarError, ValueError, IndexError, RecursionError) as error:
        raise RefusalError(f"{_DAMAGED} ({error})") from None
    # The library takes a damaged header for the end. The true end is a block of NULs.
    if any(tape.last_read):
        raise RefusalError(_DAMAGED)


def _time_of(info: tarfile.TarInfo) -> float | None:
    """The member's time, or None if it is absurd, or the 0 of a reproducible archive."""
    return float(info.mtime) if 0 < info.mtime < 2**40 else None


def _stored_bytes(info: tarfile.TarInfo) -> int:
    """The member's size in the archive. A sparse file is stored without holes, which a log does not need."""
    parts: list[tuple[int, int]] | None = info.sparse  # type: ignore[assignment]
    return info.size if parts is None else sum(size for _, size in parts)
