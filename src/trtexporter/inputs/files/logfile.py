"""One file on disk, whatever its name is now, and how far it has been read."""

import errno
import os
import stat
from collections import OrderedDict
from zlib import crc32

from msgspec.structs import replace

from trtexporter.inputs.files.gzipped import Gzipped
from trtexporter.inputs.files.rotation_names import is_gzipped
from trtexporter.state.positions import BEHIND_BYTES, HEAD_BYTES, Cursor

MAX_OPEN_FILES = 256

Identity = tuple[int, int]
"""Device and inode. It is not saved, since device numbers change."""


def identity(status: os.stat_result) -> Identity:
    return status.st_dev, status.st_ino


def is_regular(status: os.stat_result) -> bool:
    return stat.S_ISREG(status.st_mode)


class Descriptors:
    """Keeps the most recently used files open: an open file outlives its name, and keeps its inode."""

    def __init__(self, limit: int = MAX_OPEN_FILES) -> None:
        self._limit = limit
        self._open: OrderedDict[LogFile, int] = OrderedDict()

    def __contains__(self, file: "LogFile") -> bool:
        return file in self._open

    def of(self, file: "LogFile") -> int:
        """The file's descriptor. Raises FileNotFoundError if it is closed and no longer where it was."""
        if file in self._open:
            self._open.move_to_end(file)
            return self._open[file]
        # Without O_NONBLOCK, a FIFO that has taken the file's place would block us.
        descriptor = os.open(file.location, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
        self._open[file] = descriptor
        status = os.fstat(descriptor)
        if status.st_ino != file.cursor.inode or not is_regular(status):
            self.close(file)
            raise FileNotFoundError(errno.ENOENT, "It was replaced", file.location)
        if len(self._open) > self._limit:
            self.close(next(iter(self._open)))
        return descriptor

    def close(self, file: "LogFile") -> None:
        if file in self._open:
            os.close(self._open.pop(file))

    def close_all(self) -> None:
        for file in list(self._open):
            self.close(file)


class LogFile:
    """A file and its cursor. It is opened on demand.

    For a gzipped file, offsets and sizes are those of its content, once `update_size` has been called.
    """

    __slots__ = ("_descriptors", "_gzipped", "cursor", "device", "location")

    def __init__(self, descriptors: Descriptors, location: str, cursor: Cursor, device: int = -1) -> None:
        self._descriptors = descriptors
        self._gzipped: Gzipped | None = None
        self.location = location
        """Where it was last seen."""
        self.cursor = cursor
        self.device = device

    @classmethod
    def unread(cls, descriptors: Descriptors, location: str, status: os.stat_result) -> "LogFile":
        cursor = Cursor(status.st_ino, size=status.st_size, mtime_ns=status.st_mtime_ns)
        return cls(descriptors, location, cursor, status.st_dev)

    @property
    def identity(self) -> Identity:
        return self.device, self.cursor.inode

    @property
    def is_open(self) -> bool:
        return self in self._descriptors

    @property
    def unread_bytes(self) -> int:
        return max(0, self.cursor.size - self.cursor.offset)

    @property
    def is_gzipped(self) -> bool:
        return is_gzipped(self.location)

    @property
    def is_damaged(self) -> bool:
        return bool(self._gzipped and self._gzipped.is_damaged)

    def close(self) -> None:
        self._descriptors.close(self)
        self._gzipped = None

    def __enter__(self) -> "LogFile":
        """For a brief look: the file is closed again afterwards."""
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def status(self) -> os.stat_result:
        return os.fstat(self._descriptors.of(self))

    def update_size(self, status: os.stat_result) -> None:
        self.device = status.st_dev
        size = self._content().size if self.is_gzipped else status.st_size
        self.cursor = replace(self.cursor, size=size, mtime_ns=status.st_mtime_ns)

    def read(self, offset: int, size: int) -> bytes:
        return self._content().read(offset, size) if self.is_gzipped else self._read_disk(offset, size)

    def holds(self, cursor: Cursor) -> bool:
        """Whether this file has the bytes that the cursor has passed over, judged by their checksums."""
        return self._checked_bytes(cursor) is not None

    def begins_like(self, other: "LogFile") -> bool:
        return self.read(0, HEAD_BYTES) == other.read(0, HEAD_BYTES)

    def is_start_of(self, other: "LogFile") -> bool:
        """Whether `other` begins with all of this file.

        Never for a gzipped one, since a copy is gzipped only after its original has been truncated.
        """
        return not self.is_gzipped and other.holds(self.cursor_at(self.cursor.size))

    def resume_from(self, cursor: Cursor) -> None:
        """Go on from a cursor that passed over the same bytes, in this file or in its original."""
        self.cursor = replace(
            cursor, inode=self.cursor.inode, size=self.cursor.size, mtime_ns=self.cursor.mtime_ns
        )

    def advance(self, data: bytes) -> bool:
        """Pass over `data`, just read at the offset; or return False if the file was rewritten meanwhile.

        Checking after the read leaves no moment in which a truncation could go unseen.
        """
        if (checked := self._checked_bytes(self.cursor)) is None:
            return False
        head, behind = checked
        self.cursor = replace(
            self.cursor,
            offset=self.cursor.offset + len(data),
            head=crc32(head + data[: HEAD_BYTES - len(head)]),
            behind=crc32((behind + data[-BEHIND_BYTES:])[-BEHIND_BYTES:]),
        )
        return True

    def cursor_at(self, offset: int) -> Cursor:
        return replace(
            self.cursor, offset=offset, head=crc32(self._head(offset)), behind=crc32(self._behind(offset))
        )

    def next_data(self, offset: int) -> int:
        """The first offset from here on that is not in a hole."""
        try:
            return offset if self.is_gzipped else os.lseek(self._descriptors.of(self), offset, os.SEEK_DATA)
        except OSError:
            return offset

    def _checked_bytes(self, cursor: Cursor) -> tuple[bytes, bytes] | None:
        if crc32(head := self._head(cursor.offset)) != cursor.head:
            return None
        behind = self._behind(cursor.offset)
        is_same = (crc32(behind), len(behind)) == (cursor.behind, min(cursor.offset, BEHIND_BYTES))
        return (head, behind) if is_same else None

    def _head(self, offset: int) -> bytes:
        return self.read(0, min(offset, HEAD_BYTES))

    def _behind(self, offset: int) -> bytes:
        size = min(offset, BEHIND_BYTES)
        return self.read(offset - size, size)

    def _content(self) -> Gzipped:
        self._gzipped = self._gzipped or Gzipped(self._read_disk)
        return self._gzipped

    def _read_disk(self, offset: int, size: int) -> bytes:
        return os.pread(self._descriptors.of(self), size, offset)
