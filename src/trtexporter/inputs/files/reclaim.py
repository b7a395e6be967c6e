"""`--truncate-at-mib`: frees the disk space of what has been read from a followed file."""

import mmap
import os
from collections.abc import Mapping, Sequence

from trtexporter.inputs.files.logfile import LogFile
from trtexporter.state.positions import BEHIND_BYTES, Cursor

_PAGE = mmap.ALLOCATIONGRANULARITY
_LONGEST_MAPPING = 64 << 20

Places = Mapping[str, tuple[Cursor, ...]]
"""Cursors by percent-encoded path, as in FilePositions."""


class Reclaimer:
    """Punches a hole in the part of a file that nobody will read again. The writer does not notice.

    A file is never truncated instead, even where holes are unsupported: that would lose a line being written.
    """

    def __init__(self, limit_bytes: int, still_to_read: Sequence[Places] = ()) -> None:
        self.still_to_read = still_to_read
        """The positions from which the echo, or a restart, will read on."""
        self._limit = limit_bytes

    def is_due(self, file: LogFile) -> bool:
        """Whether the file takes too much disk. What `--from-end` skipped stays, and does not count."""
        status, skipped = file.status(), file.cursor.skipped
        is_big = status.st_blocks * 512 >= self._limit
        return is_big and (
            not skipped or status.st_size - file.next_data(_page_after(skipped)) >= self._limit
        )

    def reclaim(self, file: LogFile, saved_name: str) -> None:
        """Free what every reader has passed. Raises OSError without write access or support for holes."""
        cursors = [file.cursor]
        for places in self.still_to_read:
            cursor = next((c for c in places.get(saved_name, ()) if c.inode == file.cursor.inode), None)
            if not cursor or not file.holds(cursor):
                return
            cursors.append(cursor)
        # The first page and the bytes behind a cursor are how we know the file again.
        first = file.next_data(_page_after(max(cursor.skipped for cursor in cursors))) // _PAGE * _PAGE
        end = (min(cursor.offset for cursor in cursors) - BEHIND_BYTES) // _PAGE * _PAGE
        descriptor = os.open(file.location, os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY)
        try:
            if os.fstat(descriptor).st_ino == file.cursor.inode:
                for start in range(first, end, _LONGEST_MAPPING):
                    punch_hole(descriptor, start, min(_LONGEST_MAPPING, end - start))
        finally:
            os.close(descriptor)


def _page_after(offset: int) -> int:
    return (offset // _PAGE + 1) * _PAGE


def punch_hole(descriptor: int, start: int, size: int) -> None:
    """Free a range of the file. `madvise` is the standard library's only way to FALLOC_FL_PUNCH_HOLE."""
    try:
        with mmap.mmap(descriptor, size, offset=start) as mapping:
            mapping.madvise(mmap.MADV_REMOVE)
    except ValueError:
        pass  # Somebody else has just cut the file.
