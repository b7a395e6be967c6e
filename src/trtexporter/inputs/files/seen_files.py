"""Remembers which files are being read and which are finished, so that none is read under two names."""

import os
from collections.abc import Container, Iterable

from trtexporter.inputs.files.logfile import Descriptors, Identity, LogFile, identity
from trtexporter.inputs.files.rotation_names import rotated_from
from trtexporter.state.positions import HEAD_BYTES, Cursor

# A mount can vanish and come back with all its files.
REMEMBERED_SECONDS = 24 * 3600
MAX_REMEMBERED = 10_000


class SeenFiles:
    """A file is claimed while a rotation chain holds it. Once retired, only its last cursor is kept."""

    def __init__(self, descriptors: Descriptors, finished: Iterable[Cursor] = ()) -> None:
        self.descriptors = descriptors
        self.changed = False
        self._claimed: dict[Identity, LogFile] = {}
        # By inode, which files on different devices can share.
        self._finished: dict[int, list[Cursor]] = {}
        self._unseen_since: dict[int, float] = {}
        for cursor in finished:
            self.remember(cursor)

    def is_claimed(self, status: os.stat_result) -> bool:
        return identity(status) in self._claimed

    def claim(self, file: LogFile) -> None:
        self._claimed[file.identity] = file

    def release(self, file: LogFile) -> None:
        if self._claimed.get(file.identity) is file:
            del self._claimed[file.identity]

    def retire(self, file: LogFile) -> None:
        """Close a file that has been read, and remember its cursor in case it turns up again."""
        deleted = file.is_open and not file.status().st_nlink
        self.release(file)
        file.close()
        # An empty one too: if it were taken for new, its rotations would be read again.
        if (file.cursor.offset or not file.cursor.size) and not deleted:
            self.remember(file.cursor)

    def remember(self, cursor: Cursor) -> None:
        """Keep a finished file's cursor. Offset 0 marks a copy, which is skipped while it stays unchanged."""
        others = [
            each for each in self._finished.get(cursor.inode, ()) if each.offset and each.head != cursor.head
        ]
        self._finished[cursor.inode] = [cursor, *others[:3]]
        self._unseen_since.pop(cursor.inode, None)
        self.changed = True

    def is_done_with(self, status: os.stat_result) -> bool:
        """Whether this is a finished file that has not changed since, judged without opening it."""
        return any(
            (each.size, each.mtime_ns) == (status.st_size, status.st_mtime_ns)
            and each.offset in (0, each.size)
            for each in self._finished.get(status.st_ino, ())
        )

    def look_up(self, path: str, status: os.stat_result) -> LogFile:
        """The file at `path`, with its cursor where it was left if it has been read before."""
        with LogFile.unread(self.descriptors, path, status) as file:
            for cursor in self._finished.get(status.st_ino, ()):
                if cursor.offset and is_same_file(file, cursor, named_after_it=bool(rotated_from(path))):
                    file.resume_from(cursor)
                    break
        return file

    def finished(self) -> tuple[Cursor, ...]:
        return tuple(cursor for cursors in self._finished.values() for cursor in cursors)

    def forget_unseen(self, seen: Container[int], now: float) -> None:
        """Forget the finished files that no glob has matched for too long, or that are too many."""
        unseen = {inode: self._unseen_since.get(inode, now) for inode in self._finished if inode not in seen}
        for number, (inode, since) in enumerate(list(unseen.items())):
            if now - since > REMEMBERED_SECONDS or len(unseen) - number > MAX_REMEMBERED:
                del self._finished[inode]
                self.changed = True
        self._unseen_since = unseen


def is_same_file(found: LogFile, cursor: Cursor, *, named_after_it: bool) -> bool:
    """Whether a file with the cursor's inode is still its file. A shared first line is not proof enough."""
    likely = named_after_it or cursor.offset >= HEAD_BYTES or found.cursor.mtime_ns == cursor.mtime_ns
    return likely and found.holds(cursor)
