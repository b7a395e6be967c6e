"""Finds the rotations and copies that lie in a followed path's folder."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from trtexporter.inputs.files.globs import status_of
from trtexporter.inputs.files.logfile import LogFile, is_regular
from trtexporter.inputs.files.rotation_names import age_rank, copied_from, is_gzipped, rotated_from
from trtexporter.inputs.files.seen_files import SeenFiles

Age = tuple[int, tuple[int, str]]
"""Sorts oldest first: by mtime, and within one tick of the clock by name."""

# Some compressors keep a file's mtime only to the second.
_ROUNDING_NS = 1_000_000_000
# Each pod has a folder of its own, whose listing no other path needs.
_MAX_LISTINGS = 256


def age(file: LogFile) -> Age:
    return file.cursor.mtime_ns, age_rank(file.location)


def _is_as_new(copy: LogFile, original: LogFile) -> bool:
    return copy.cursor.mtime_ns + _ROUNDING_NS * copy.is_gzipped >= original.cursor.mtime_ns


@dataclass
class _Folder:
    changed_at: int
    by_inode: dict[int, str] = field(default_factory=dict)
    by_original: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


class RotatedSiblings:
    """Lists each folder once a pass, so that rotating a thousand files does not cost a thousand listings."""

    def __init__(self, seen: SeenFiles) -> None:
        self.matched: dict[int, str] = {}
        """By inode, the paths that a glob matches and that are not followed themselves."""
        self._seen = seen
        self._folders: dict[str, _Folder] = {}

    def forget_folders(self) -> None:
        self._folders.clear()

    def places_for(self, file: LogFile, path: str) -> Iterator[str]:
        """Where a file that was at `path` may be now, the cheapest to find first."""
        yield file.location
        if matched := self.matched.get(file.cursor.inode):
            yield matched
        folder = self._folder_of(path)
        if renamed := folder.by_inode.get(file.cursor.inode):
            yield renamed
        # On an overlay, a listing's inode numbers need not be the files' own.
        yield from folder.by_original.get(path, ())

    def named_after(self, path: str) -> list[str]:
        """The paths named like a copy or rotation of `path`. One that is being gzipped counts once."""
        names = set(self._folder_of(path).by_original.get(path, ()))
        return sorted(name for name in names if not (is_gzipped(name) and name.removesuffix(".gz") in names))

    def unclaimed(self, path: str) -> list[LogFile]:
        """The readable copies and rotations of `path` that no chain holds, oldest first."""
        found = [
            self._seen.look_up(other, status)
            for other in self.named_after(path)
            if (status := status_of(other))
            and is_regular(status)
            and not self._seen.is_claimed(status)
            and os.access(other, os.R_OK)
        ]
        return sorted(found, key=age)

    def copy_of(self, file: LogFile, path: str) -> LogFile | None:
        """The copy made before `file` was truncated or deleted, with its cursor where `file` was left."""
        for other in self.unclaimed(path) if file.cursor.offset else ():
            with other:
                if not other.cursor.offset and _is_as_new(other, file) and other.holds(file.cursor):
                    other.resume_from(file.cursor)
                    return other
        return None

    def gzipped_form_of(self, file: LogFile, path: str) -> LogFile | None:
        """The gzipped rotation of a file that was deleted while open. Of several alike, the newest."""
        for other in reversed(self.unread_rotations(path)):
            with other:
                if other.is_gzipped and _is_as_new(other, file) and other.begins_like(file):
                    return other
        return None

    def unread_rotations(self, path: str) -> list[LogFile]:
        """The rotations with no remembered cursor. A gzipped one may have been read before it was packed."""
        return [
            other
            for other in self.unclaimed(path)
            if rotated_from(other.location) == path and not other.cursor.offset
        ]

    def rotated_since(self, since: Age, path: str) -> list[LogFile]:
        """Files that came and went at `path` without being seen there.

        The mtime of a gzipped one may only tell when it was gzipped, so its name must be a later one too.
        """
        return [
            other
            for other in self.unread_rotations(path)
            if age(other) > since and (not other.is_gzipped or age_rank(other.location) > since[1])
        ]

    def _folder_of(self, path: str) -> _Folder:
        name = os.path.dirname(path)
        if not (status := status_of(name)):
            return _Folder(0)
        folder = self._folders.get(name)
        if not folder or folder.changed_at != status.st_ctime_ns:
            if len(self._folders) >= _MAX_LISTINGS:
                del self._folders[next(iter(self._folders))]
            folder = self._folders[name] = _Folder(status.st_ctime_ns)
            # A folder can let us open its files and yet not list them.
            if os.access(name, os.R_OK):
                with os.scandir(name) as entries:
                    for entry in entries:
                        folder.by_inode[entry.inode()] = entry.path
                        if original := copied_from(entry.path):
                            folder.by_original[original].append(entry.path)
        return folder
