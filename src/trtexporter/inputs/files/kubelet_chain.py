"""The rotation chain of a pod's log, ordered by the dates in the kubelet's file names.

The kubelet renames `0.log` to `0.log.DATE-TIME`, and gzips that at the next rotation. Inodes and mtimes then
mislead, but the dates in the names never change. So each cursor keeps the date of the rotation before its
file, and the file is the first rotation after that date.
"""

import os

from msgspec.structs import replace

from trtexporter.inputs.files.decision import Whereabouts
from trtexporter.inputs.files.globs import status_of
from trtexporter.inputs.files.logfile import LogFile
from trtexporter.inputs.files.rotation_chain import RotationChain
from trtexporter.inputs.files.rotation_names import rotation_date


class KubeletChain(RotationChain):
    def locate(self, at_path: os.stat_result | None) -> None:
        super().locate(at_path)
        self._record_dates()

    def append(self, successor: LogFile | None) -> None:
        super().append(successor)
        self._record_dates()

    def _record_dates(self) -> None:
        for file in self.files:
            is_in_sight = self.whereabouts[file] in (Whereabouts.AT_PATH, Whereabouts.RENAMED)
            if is_in_sight and file.cursor.after is None:
                own = rotation_date(file.location)
                earlier = [date for date in self._rotations() if not own or date < own]
                file.cursor = replace(file.cursor, after=max(earlier, default=""))

    def _is_at_path(self, file: LogFile, at_path: os.stat_result) -> bool:
        """Whether `file` is the live log. Unless we hold it open, a new log may have reused its inode."""
        if not super()._is_at_path(file, at_path):
            return False
        if file.is_open or not self._rotations(after=file.cursor.after or ""):
            return True
        with LogFile.unread(self._seen.descriptors, self.path, at_path) as found:
            return file.cursor.after is None and found.holds(file.cursor)

    def _search(self, file: LogFile, at_path: os.stat_result | None) -> Whereabouts:
        if file.is_open or file.cursor.after is None:
            return super()._search(file, at_path)
        if found := self._first_rotation_after(file.cursor.after):
            with found:
                if self._may_be(file, found) and found.holds(file.cursor):
                    found.resume_from(file.cursor)
                    file.location, file.device, file.cursor = found.location, found.device, found.cursor
                    return Whereabouts.RENAMED
            return Whereabouts.LOST
        return super()._search(file, at_path)

    def _may_be(self, file: LogFile, rotation: LogFile) -> bool:
        """Whether `rotation` can be `file`. The kubelet keeps only a few, so the file's own may be gone."""
        if file is not self.files[-1]:
            return rotation_date(rotation.location) == self.files[self.files.index(file) + 1].cursor.after
        return bool(file.cursor.offset) or file.cursor.after in ("", *self._rotations())

    def _missed_after(self, file: LogFile, before: LogFile | None) -> list[LogFile]:
        if (since := self._date_of(file)) is None:
            return super()._missed_after(file, before)
        until = before.cursor.after if before else None
        return [
            self._seen.look_up(path, status)
            for date, path in self._rotations(after=since).items()
            if (until is None or date <= until) and (status := status_of(path))
        ]

    def _date_of(self, file: LogFile) -> str | None:
        """The date of the file's own rotation, or else of the one before it."""
        if (own := rotation_date(file.location)) or file.cursor.after is None:
            return own
        is_away = self.whereabouts[file] is Whereabouts.AWAY
        if is_away and (found := self._first_rotation_after(file.cursor.after)):
            with found:
                if found.begins_like(file):
                    return rotation_date(found.location)
        return file.cursor.after

    def _first_rotation_after(self, date: str) -> LogFile | None:
        path = next(iter(self._rotations(after=date).values()), None)
        return LogFile.unread(self._seen.descriptors, path, os.stat(path)) if path else None

    def _rotations(self, after: str = "") -> dict[str, str]:
        """The paths of the log's rotations by date, oldest first."""
        paths = self._siblings.named_after(self.real_path)
        return {date: path for path in paths if (date := rotation_date(path)) and date > after}
