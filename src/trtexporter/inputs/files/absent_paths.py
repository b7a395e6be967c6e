"""Holds back the saved paths that are absent at start-up, since their volume may not be mounted yet.

Following such a path would close its stream within seconds, and its open build would count twice: as
unfinished, and again when the file appears. Waiting only delays the end of a stream. So a path keeps its
position and its stream until something shows that its volume is there, or MOUNT_WAIT_SECONDS have passed.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import structlog

from trtexporter.decode.pods import parse_pod_log
from trtexporter.inputs.files.globs import Glob, status_of
from trtexporter.inputs.files.logfile import Descriptors, LogFile
from trtexporter.inputs.files.rotated_siblings import RotatedSiblings
from trtexporter.inputs.files.seen_files import is_same_file
from trtexporter.records.sources import printable

MOUNT_WAIT_SECONDS = 3600
# A longer gap between two checks is the clock being set, as it often is just after boot, or a hung mount.
_LONGEST_GAP_SECONDS = 60

log = structlog.get_logger()


class SavedPath(NamedTuple):
    path: str
    files: list[LogFile]
    glob: Glob


class AbsentPaths:
    def __init__(self, descriptors: Descriptors, siblings: RotatedSiblings) -> None:
        self.waiting: list[SavedPath] = []
        self._descriptors = descriptors
        self._siblings = siblings
        self.mounted_folders: set[str] = set()
        """Those in which a saved file has been found again."""
        self._waited_seconds = 0.0
        self._checked_at: float | None = None

    def release(self, now: float) -> list[SavedPath]:
        """Remove and return the paths that need wait no longer: they are back, or are taken to be deleted."""
        if self._checked_at is not None:
            self._waited_seconds += min(max(now - self._checked_at, 0), _LONGEST_GAP_SECONDS)
        self._checked_at = now
        # All are looked for before any is judged, since one that is back vouches for its folder.
        absent = [saved for saved in self.waiting if not self._is_at_path(saved)]
        has_pods = cache(_has_pods)
        absent = [saved for saved in absent if not self._is_mounted(saved, has_pods)]
        if absent and self._waited_seconds >= MOUNT_WAIT_SECONDS:
            log.warning("saved files never appeared", path=printable(absent[0].path), others=len(absent) - 1)
            absent = []
        kept = {saved.path for saved in absent}
        released, self.waiting = [saved for saved in self.waiting if saved.path not in kept], absent
        return released

    def _is_at_path(self, saved: SavedPath) -> bool:
        """Whether any file is at the path. If it is a saved one, its folder is noted as mounted."""
        try:
            inode = os.stat(saved.path).st_ino
        except OSError:
            return False
        if any(file.cursor.inode == inode for file in saved.files):
            self.mounted_folders.add(os.path.dirname(os.path.realpath(saved.path)))
        return True

    def _is_mounted(self, saved: SavedPath, has_pods: Callable[[str], bool]) -> bool:
        """Whether an absent path's volume is there.

        Just any file in its folder is no proof, since a mount point need not be empty.
        """
        with suppress(OSError):
            real_path = os.path.realpath(saved.path)
            pod_log = parse_pod_log(real_path)
            return bool(
                os.path.dirname(real_path) in self.mounted_folders
                or (pod_log and has_pods(pod_log.root))
                or self._siblings.named_after(real_path)
                or any(self._was_renamed(file, real_path) for file in saved.files)
            )
        return False

    def _was_renamed(self, file: LogFile, path: str) -> bool:
        for place in self._siblings.places_for(file, path):
            if (status := status_of(place)) and status.st_ino == file.cursor.inode:
                with LogFile.unread(self._descriptors, place, status) as found:
                    if is_same_file(found, file.cursor, named_after_it=False):
                        return True
        return False


def _has_pods(root: str) -> bool:
    """Whether the kubelet's folder lists any pod. Each entry's name has three parts, joined by `_`."""
    with suppress(OSError):
        return any(name.count("_") == 2 for name in os.listdir(root))
    return False
