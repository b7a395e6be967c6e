"""The files that have been at one path and are not yet read to their end, oldest first."""

import os
from contextlib import suppress

from trtexporter.inputs.files.decision import Whereabouts
from trtexporter.inputs.files.globs import status_of
from trtexporter.inputs.files.logfile import LogFile, is_regular
from trtexporter.inputs.files.rotated_siblings import Age, RotatedSiblings, age
from trtexporter.inputs.files.rotation_names import OLDEST_RANK, age_rank, is_container_log, rotated_from
from trtexporter.inputs.files.seen_files import SeenFiles, is_same_file
from trtexporter.state.positions import HEAD_BYTES, Cursor
from trtexporter.system.memory import shared_if_equal


class RotationChain:
    """Keeps a path's files in the order in which they were written, and knows where each is now.

    A method that raises OSError leaves things so that it can be tried again.
    """

    def __init__(self, path: str, files: list[LogFile], seen: SeenFiles, siblings: RotatedSiblings) -> None:
        self.path = path
        self.real_path = _real(path)
        """Rotation happens beside the file, not beside a link to it."""
        self.files = files
        self.whereabouts = dict.fromkeys(files, Whereabouts.LOST)
        self._seen = seen
        self._siblings = siblings

    def locate(self, at_path: os.stat_result | None) -> None:
        """Find out where each file is now."""
        if at_path and self._was_renamed_back(at_path):
            while len(self.files) > 1:
                self._retire(self.files[-1])
        for file in list(self.files):
            self._seen.release(file)
            if at_path and file is self.files[-1] and self._is_at_path(file, at_path):
                file.location, file.device = self.path, at_path.st_dev
                self.whereabouts[file] = Whereabouts.AT_PATH
            else:
                self.whereabouts[file] = self._search(file, at_path)
            if self.whereabouts[file] is not Whereabouts.LOST:
                self._seen.claim(file)

    def append(self, successor: LogFile | None) -> None:
        """Add the file that is now at the path, if any, after the rotations that came and went unseen."""
        last = self.files[-1]
        gone = self.whereabouts[last] is Whereabouts.LOST or (last.is_open and not last.status().st_nlink)
        if successor and gone and self._is_same_log(last.cursor, successor):
            successor.resume_from(last.cursor)
            self._retire(last)
            self._insert(len(self.files), [successor])
            self.real_path = _real(self.path)
            return
        missed = self._missed_after(last, successor)
        status = status_of(self.path)
        if not successor:
            self._insert(len(self.files), missed)
        elif status and status.st_ino == successor.cursor.inode:
            self._insert(len(self.files), [*missed, successor])
            self.real_path = _real(self.path)
        else:
            successor.close()

    def start_over(self, file: LogFile, status: os.stat_result) -> bool:
        """Reset a truncated or overwritten file to its start, and queue its copies before it.

        Returns whether one of the copies goes on from where the file was left.
        """
        copy = self._siblings.copy_of(file, self.real_path)
        since = age(copy) if copy else (file.cursor.mtime_ns, age_rank(self.real_path))
        missed = self._missed(since if file.cursor.offset else self._age_by_mtime(file), file)
        older = [other for other in self._siblings.unclaimed(self.real_path) if age(other) <= since]
        self._insert(self.files.index(file), [copy, *missed] if copy else missed)
        # These include the copy itself, if we read on between the copy and the truncation.
        for other in older:
            is_the_copy = copy and other.identity == copy.identity
            if not (other.cursor.offset or other.is_gzipped or is_the_copy):
                self._seen.remember(other.cursor)
        file.cursor = Cursor(status.st_ino, after=file.cursor.after)
        file.update_size(status)
        return copy is not None

    def may_need(self, other: LogFile) -> bool:
        """Whether `other`, which is named like a copy, is one or may yet join this chain."""
        if {Whereabouts.LOST, Whereabouts.AWAY} & set(self.whereabouts.values()):
            return True
        # An earlier file has been cut, or its inode reused, and its rotations are yet to be queued.
        if not all(each.holds(each.cursor) for each in self.files[:-1] if each.cursor.offset):
            return True
        file, status = self.files[-1], status_of(self.path)
        # With nothing at the path, or a file that is read under another name, no copy is to be expected.
        if not status or self._seen.is_claimed(status) != (status.st_ino == file.cursor.inode):
            return False
        if status.st_ino != file.cursor.inode or not self.is_intact(file, status):
            return True
        if is_copy := self._is_copy(other, file):
            self._seen.remember(other.cursor)
        return is_copy

    def is_intact(self, file: LogFile, status: os.stat_result) -> bool:
        """Whether what was read of the file is still there.

        With nothing read yet there is nothing to compare, so any change may hide a truncation.
        """
        if file.cursor.offset:
            return file.holds(file.cursor)
        return self.whereabouts[file] is not Whereabouts.AT_PATH or status.st_mtime_ns == file.cursor.mtime_ns

    def was_written(self, successor: LogFile) -> bool:
        """Whether the writer has used `successor`, even if it has been emptied again since."""
        if self.whereabouts[successor] is Whereabouts.LOST:
            return True
        # We may not be allowed to open it yet.
        status = successor.status() if successor.is_open else os.stat(successor.location)
        if status.st_ino != successor.cursor.inode:
            return False
        return status.st_size > 0 or status.st_mtime_ns != successor.cursor.mtime_ns

    def move_on(self) -> None:
        """Drop the first file. If it was lost, queue the rotations that may hold what followed it."""
        file, *later = self.files
        if later and self.whereabouts[file] is Whereabouts.LOST:
            self._insert(1, self._missed_after(file, later[0]))
        self._retire(file)

    def _retire(self, file: LogFile) -> None:
        self._seen.retire(file)
        self.files.remove(file)
        del self.whereabouts[file]

    def _is_at_path(self, file: LogFile, at_path: os.stat_result) -> bool:
        return at_path.st_ino == file.cursor.inode

    def _missed_after(self, file: LogFile, before: LogFile | None) -> list[LogFile]:
        return self._missed(self._age_now(file), before)

    def _missed(self, since: Age, before: LogFile | None) -> list[LogFile]:
        """The unread rotations that are newer than `since` and older than `before`."""
        later = self._siblings.rotated_since(since, self.real_path)
        if not later or not before:
            return later
        if self.whereabouts.get(before) is Whereabouts.LOST:
            return []
        at_path, status = status_of(self.path), before.status()
        if not at_path or at_path.st_ino != status.st_ino:
            return [other for other in later if other.cursor.mtime_ns < status.st_mtime_ns]
        return [other for other in later if not (status.st_size and self._is_copy(other, before))]

    def _insert(self, index: int, files: list[LogFile]) -> None:
        self.files[index:index] = files
        for file in files:
            at_path = file.location == self.path
            self.whereabouts[file] = Whereabouts.AT_PATH if at_path else Whereabouts.RENAMED
            self._seen.claim(file)
            # Open it now, so that it can be read even if a further rotation deletes it.
            with suppress(OSError):
                file.status()

    def _search(self, file: LogFile, at_path: os.stat_result | None) -> Whereabouts:
        if file.is_open and not file.status().st_nlink:
            return Whereabouts.AWAY
        for place in self._siblings.places_for(file, self.real_path):
            status = status_of(place)
            if status and status.st_ino == file.cursor.inode and self._is_at(file, place, status):
                file.location, file.device = place, status.st_dev
                return Whereabouts.RENAMED
        if file.is_open:
            return Whereabouts.AWAY
        if at_path and (copy := self._siblings.copy_of(file, self.real_path)):
            file.location, file.device, file.cursor = copy.location, copy.device, copy.cursor
            return Whereabouts.RENAMED
        return Whereabouts.LOST

    def _is_at(self, file: LogFile, place: str, status: os.stat_result) -> bool:
        if file.is_open:
            return status.st_dev == file.device
        if place in (self.path, self.real_path) and file is not self.files[-1] and not file.cursor.offset:
            return False
        rotated = rotated_from(place) in (self.path, self.real_path)
        with LogFile.unread(self._seen.descriptors, place, status) as found:
            return is_regular(status) and is_same_file(found, file.cursor, named_after_it=rotated)

    def _was_renamed_back(self, at_path: os.stat_result) -> bool:
        """Whether a rotation was undone, as the kubelet does when the runtime fails to reopen the log."""
        first, *later = self.files
        return self._is_at_path(first, at_path) and not any(
            file.status().st_size if file.is_open else file.cursor.size for file in later
        )

    def _age_by_mtime(self, file: LogFile) -> Age:
        """The age of a file whose name is unknown. logrotate and gzip keep mtimes; runtimes do not."""
        if is_container_log(self.real_path):
            return file.cursor.mtime_ns, age_rank(self.real_path)
        return file.cursor.mtime_ns + 1, OLDEST_RANK

    def _age_now(self, file: LogFile) -> Age:
        if self.whereabouts[file] is Whereabouts.LOST:
            return self._age_by_mtime(file)
        name = file.location
        if self.whereabouts[file] is Whereabouts.AWAY:
            # Its last name tells nothing of the names that rotation has given out since.
            gzipped = self._siblings.gzipped_form_of(file, self.real_path)
            name = gzipped.location if gzipped else self.real_path
        return file.status().st_mtime_ns, age_rank(name)

    @staticmethod
    def _is_same_log(cursor: Cursor, successor: LogFile) -> bool:
        """Whether `successor` is the same log under a new inode, as after rsync or a move to a new volume."""
        longer = successor.cursor.size > cursor.offset >= HEAD_BYTES
        with successor:
            return (longer or successor.cursor.mtime_ns == cursor.mtime_ns) and successor.holds(cursor)

    @staticmethod
    def _is_copy(other: LogFile, file: LogFile) -> bool:
        """Whether `other` is a copy of `file` that copytruncate has made and not yet truncated after."""
        with other:
            return other.is_start_of(file)


def _real(path: str) -> str:
    return shared_if_equal(os.path.realpath(path), path)
