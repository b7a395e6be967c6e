"""The set of followed paths: which matches join it, and at which file and offset each begins."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise

import structlog
from msgspec.structs import replace

from trtexporter.inputs.files.absent_paths import AbsentPaths, SavedPath
from trtexporter.inputs.files.batch import Batch, Close, Relabel
from trtexporter.inputs.files.blocks import Consumer
from trtexporter.inputs.files.discovery import Match
from trtexporter.inputs.files.followed_path import FollowedPath, path_of, saved_name_of
from trtexporter.inputs.files.globs import Glob, first_to_match
from trtexporter.inputs.files.kubelet_chain import KubeletChain
from trtexporter.inputs.files.logfile import Identity, LogFile, identity, is_regular
from trtexporter.inputs.files.reclaim import Reclaimer
from trtexporter.inputs.files.rotated_siblings import Age, RotatedSiblings, age
from trtexporter.inputs.files.rotation_chain import RotationChain
from trtexporter.inputs.files.rotation_names import (
    age_rank,
    container_run,
    copied_from,
    is_container_log,
    rotated_from,
)
from trtexporter.inputs.files.seen_files import SeenFiles
from trtexporter.records.sources import printable, restarted
from trtexporter.state.positions import Cursor, FilePositions

MAX_FILES = 10_000
_MAX_ENDED = 1000

log = structlog.get_logger()


class FollowedPaths:
    def __init__(
        self, seen: SeenFiles, siblings: RotatedSiblings, reclaimer: Reclaimer | None, take: Consumer | None
    ) -> None:
        self.by_path: dict[str, FollowedPath] = {}
        self.problems: dict[str, tuple[Glob, str]] = {}
        """Matches that could not be taken on, and why."""
        self.absent = AbsentPaths(seen.descriptors, siblings)
        self._seen = seen
        self._siblings = siblings
        self._reclaimer = reclaimer
        self._take = take
        self._to_skip: dict[Identity, int] = {}
        self._ended_at: dict[str, float] = {}
        """When each container's log stopped being followed. Its older rotations are not read again."""
        self._searched_at: float | None = None
        self._saved_searched_at: float | None = None
        self._newly_mounted: set[str] = set()
        """Folders that the searches since start-up could not see until now."""
        self._refused: set[str] = set()

    def restore(self, saved: FilePositions, globs: Sequence[Glob], batch: Batch, now: float) -> None:
        """Follow the saved paths again, and close the streams of those that no glob matches any more."""
        self._searched_at = self._saved_searched_at = saved.searched_at
        for name, cursors in saved.followed.items():
            path = path_of(name)
            if cursors and "\0" not in path and (glob := first_to_match(globs, path)):
                files = [LogFile(self._seen.descriptors, path, each) for each in cursors]
                self.absent.waiting.append(SavedPath(path, files, glob))
                continue
            self._leave(path, name, cursors, batch)
        self.resume_absent(now)
        if absent := [printable(each.path) for each in self.absent.waiting]:
            log.info("saved files are absent; waiting for them", path=absent[0], others=len(absent) - 1)
            # Their streams' timers must not settle a build whose next lines may already be written.
            batch.behind.update(dict.fromkeys(absent, True))

    def rematch(self, globs: Sequence[Glob], batch: Batch) -> None:
        """Move each path to the new glob that matches it, and close the streams of the others.

        Files stay open, so that one which has been deleted meanwhile is still read to its end.
        """
        for path, followed in list(self.by_path.items()):
            if glob := first_to_match(globs, path):
                followed.move_to(glob)
                continue
            del self.by_path[path]
            self._leave(path, followed.saved_name, [file.cursor for file in followed.chain.files], batch)
            for file in followed.chain.files:
                self._seen.release(file)
                file.close()
        waiting, self.absent.waiting = self.absent.waiting, []
        for saved in waiting:
            if glob := first_to_match(globs, saved.path):
                self.absent.waiting.append(saved._replace(glob=glob))
            else:
                self._leave(
                    saved.path, saved_name_of(saved.path), [file.cursor for file in saved.files], batch
                )
        origins = [followed.origin for followed in self.by_path.values()]
        origins += [saved.glob.pattern.origin(saved.path) for saved in self.absent.waiting]
        batch.actions.append(Relabel({origin.key: origin for origin in origins}))

    def resume_absent(self, now: float) -> None:
        """Follow the saved paths that need wait no longer. The next sweep reads them, or finds them gone."""
        if not self.absent.waiting:
            return
        mounted = set(self.absent.mounted_folders)
        if released := self.absent.release(now):
            for saved in released:
                self._add(saved.path, saved.files, saved.glob, now)
            self._order_container_runs()
        self._newly_mounted |= self.absent.mounted_folders - mounted
        if not self.absent.waiting:
            self.absent.mounted_folders.clear()

    def skip(self, matches: list[Match]) -> None:
        """Have these files read from their present end, for `--from-end`."""
        self._to_skip = {identity(match.status): match.status.st_size for match in matches}

    def file_to_read(self, path: str, status: os.stat_result) -> LogFile | None:
        """The file at `path`, unless it is read under another name or is a copy of one that is."""
        if not is_regular(status) or self._seen.is_claimed(status):
            return None
        file = self._seen.look_up(path, status)
        if size := min(self._to_skip.get(identity(status), 0), status.st_size):
            with file:
                file.cursor = replace(file.cursor_at(size), skipped=size)
            self._seen.remember(file.cursor)
        self._to_skip.pop(identity(status), None)
        original = self.by_path.get(copied_from(path) or "")
        if (
            original
            and not file.cursor.offset
            and (self._seen.is_done_with(status) or original.chain.may_need(file))
        ):
            return None
        return file

    def adopt(self, matches: list[Match], batch: Batch, now: float) -> list[FollowedPath]:
        """Start following the matches that are new. Returns the paths that have something to do."""
        new = [
            m
            for m in matches
            if not (
                m.path in self.by_path or self._seen.is_claimed(m.status) or self._seen.is_done_with(m.status)
            )
        ]
        rotations: dict[str | None, list[Match]] = defaultdict(list)
        for match in new:
            rotations[rotated_from(match.path)].append(match)
        new.sort(key=Match.preference)
        adopted, refused, self.problems = [], [], {}
        for match in new:
            if len(self.by_path) >= MAX_FILES:
                refused.append(match)
                continue
            try:
                adopted += self._adopt(match, rotations.get(match.path, []), batch, now)
            except FileNotFoundError:
                pass
            except OSError as error:
                self.problems[match.path] = match.glob, error.strerror or str(error)
        self._refuse(refused, batch)
        self._searched_at = batch.searched_at = now
        self._newly_mounted.clear()
        return adopted + self._order_container_runs() if adopted else []

    def remove(self, followed: FollowedPath, now: float) -> None:
        del self.by_path[followed.path]
        if is_container_log(followed.chain.real_path):
            self._ended_at[followed.chain.real_path] = now
            if len(self._ended_at) > _MAX_ENDED:
                del self._ended_at[next(iter(self._ended_at))]

    def _leave(self, path: str, saved_name: str, cursors: Iterable[Cursor], batch: Batch) -> None:
        """Close the stream of a path that no glob matches. If one does again, it is read on from here."""
        batch.actions.append(Close(printable(path)))
        batch.followed[saved_name], batch.behind[printable(path)] = (), False
        for cursor in cursors:
            if cursor.offset:
                self._seen.remember(cursor)

    def _adopt(self, match: Match, rotations: list[Match], batch: Batch, now: float) -> list[FollowedPath]:
        is_skipped = identity(match.status) in self._to_skip
        if not (file := self.file_to_read(match.path, match.status)):
            return []
        file.status()
        files = [file]
        if not file.cursor.offset:
            real_path = os.path.realpath(match.path)
            parts = [] if is_skipped else self._unseen_rotations(file, real_path)
            taken = {part.identity for part in parts}
            parts += [part for part in self._earlier_parts(file, rotations) if part.identity not in taken]
            # A runtime gzips a rotation long after it was written, so only the names tell their order.
            files[:0] = sorted(parts, key=_by_name if is_container_log(real_path) else age)
        followed = self._add(match.path, files, match.glob, now)
        for each in files:
            self._seen.claim(each)
        with suppress(OSError):
            followed.locate(match.status, now)
            followed.send_byte_order_mark(batch, now)
        log.debug("following a file", path=followed.origin.key, offset=file.cursor.offset)
        return [followed]

    def _earlier_parts(self, file: LogFile, rotations: list[Match]) -> list[LogFile]:
        """Those of the glob's matches that are unread rotations of `file`, and so begin its stream."""
        parts = []
        for match in rotations:
            with suppress(OSError):
                if (part := self.file_to_read(match.path, match.status)) and not part.cursor.offset:
                    with part:
                        if not part.is_start_of(file):
                            parts.append(part)
        return parts

    def _unseen_rotations(self, file: LogFile, path: str) -> list[LogFile]:
        """The rotations to read before a newly found file.

        For a container's log that is all of them, since its start may be in the oldest. For other files, it
        is those written since the last search.
        """
        is_newly_mounted = os.path.dirname(path) in self._newly_mounted
        searched_at = self._saved_searched_at if is_newly_mounted else self._searched_at
        since = self._ended_at.get(path, 0) if is_container_log(path) else searched_at
        if since is None:
            return []
        parts = []
        for part in self._siblings.unread_rotations(path):
            with part:
                # copytruncate may have copied the file and not yet truncated it.
                if part.cursor.mtime_ns / 1e9 >= since and (not since or not part.is_start_of(file)):
                    parts.append(part)
        return parts

    def _add(self, path: str, files: list[LogFile], glob: Glob, now: float) -> FollowedPath:
        kind = KubeletChain if container_run(os.path.realpath(path)) else RotationChain
        chain = kind(path, files, self._seen, self._siblings)
        followed = self.by_path[path] = FollowedPath(chain, glob, self._reclaimer, self._take, now)
        return followed

    def _refuse(self, refused: list[Match], batch: Batch) -> None:
        for match in refused:
            self.problems[match.path] = match.glob, f"Past the limit of {MAX_FILES} files"
            if match.path not in self._refused:
                batch.drops.append("file_limit")
        self._refused = {match.path for match in refused}

    def _order_container_runs(self) -> list[FollowedPath]:
        """Mark each pod log whose container has a later one as restarted. Returns those newly marked."""
        runs = sorted((t.container_run, t.path) for t in self.by_path.values() if t.container_run)
        ended = []
        for (earlier_run, earlier_path), (later_run, later_path) in pairwise(runs):
            earlier, later = self.by_path[earlier_path], self.by_path[later_path]
            if earlier_run[0] == later_run[0] and not earlier.restart:
                earlier.restart, earlier.idle_signature = restarted(later.began_at()), None
                later.previous_log = earlier
                ended.append(earlier)
        return ended


def _by_name(file: LogFile) -> Age:
    return 0, age_rank(file.location)
