"""Runs passes over all followed files. It blocks, is handed the clock, and never touches the event loop."""

import os
from collections import OrderedDict
from collections.abc import Iterator, Sequence

import structlog

from trtexporter.inputs.files.batch import Batch, GlobHealth
from trtexporter.inputs.files.blocks import Consumer
from trtexporter.inputs.files.discovery import Discovery, discover
from trtexporter.inputs.files.followed_path import FollowedPath, signature
from trtexporter.inputs.files.followed_paths import FollowedPaths
from trtexporter.inputs.files.globs import Glob, is_absent
from trtexporter.inputs.files.logfile import MAX_OPEN_FILES, Descriptors
from trtexporter.inputs.files.reclaim import Reclaimer
from trtexporter.inputs.files.rotated_siblings import RotatedSiblings
from trtexporter.inputs.files.rotation_names import copied_from
from trtexporter.inputs.files.seen_files import SeenFiles
from trtexporter.records.sources import printable
from trtexporter.state.positions import FilePositions

ACTIVE_SECONDS = 300
# A step that reads little still takes about as long as reading this much.
_STEP_COST_BYTES = 8 << 10
# A file that is left half read has a build open, which takes memory. So a turn may go on into the next pass.
_TURN_BYTES = 768 << 10

log = structlog.get_logger()


class Reader:
    def __init__(
        self,
        globs: Sequence[Glob],
        saved: FilePositions,
        *,
        from_end: bool = False,
        reclaimer: Reclaimer | None = None,
        take: Consumer | None = None,
        max_open: int = MAX_OPEN_FILES,
    ) -> None:
        self.wanted_globs = self._globs = globs
        """Another thread may replace these, and the next pass takes them up."""
        self._to_restore: FilePositions | None = saved
        self._from_end = from_end
        self._seen = SeenFiles(Descriptors(max_open), saved.finished)
        self._siblings = RotatedSiblings(self._seen)
        self._paths = FollowedPaths(self._seen, self._siblings, reclaimer, take)
        self._waiting: OrderedDict[FollowedPath, None] = OrderedDict()
        """The paths with work to do, which take turns."""
        self._turn_bytes = 0
        """How much the first of them has read in its turn."""
        self._unpacking: FollowedPath | None = None
        self._found = Discovery()
        self._searched_at = float("-inf")
        self._problems: dict[str, tuple[Glob, str]] = {}

    @property
    def followed(self) -> int:
        return len(self._paths.by_path)

    def run(self, now: float, budget: int, *, sweep: bool = True, search: bool = False) -> Batch:
        """Run one pass, which reads about `budget` bytes.

        With `sweep` it first checks each followed path for changes, and searches the globs if that is due or
        `search` is set.
        """
        batch, touched = Batch(), set[FollowedPath]()
        self._siblings.forget_folders()
        if self._to_restore:
            self._paths.restore(self._to_restore, self._globs, batch, now)
            self._to_restore = None
        if (wanted := self.wanted_globs) is not self._globs:
            self._globs, sweep, search = wanted, True, True
            self._paths.rematch(wanted, batch)
            self._waiting = OrderedDict.fromkeys(f for f in self._waiting if f.path in self._paths.by_path)
        if sweep:
            search = search or not 0 <= now - self._searched_at < self._found.pause_seconds
            touched.update(self._search_and_sweep(batch, now) if search else self._sweep(now))
        self._step_waiting(batch, touched, budget, now)
        for followed in touched:
            batch.followed[followed.saved_name] = tuple(file.cursor for file in followed.chain.files)
            stalled = bool(followed.chain.files and followed.problem) or followed.unread_bytes > 0
            batch.behind[followed.origin.key] = stalled or followed in self._waiting
        if self._seen.changed:
            batch.finished, self._seen.changed = self._seen.finished(), False
        batch.more = bool(self._waiting)
        if sweep or not batch.more:
            batch.health = self._health(now)
        return batch

    def close(self) -> None:
        self._seen.descriptors.close_all()

    def _search_and_sweep(self, batch: Batch, now: float) -> list[FollowedPath]:
        """Search the globs, sweep, and follow the new matches. Returns the paths that may have changed.

        The sweep comes in between, so that a rotated file is not taken for a new one.
        """
        found = self._found = discover(self._globs, self._paths.by_path, len(self._paths.absent.waiting))
        self._searched_at, batch.fifos = now, found.fifos
        self._siblings.matched = {match.status.st_ino: match.path for match in found.files}
        if self._from_end:
            self._paths.skip(found.files)
            self._from_end = False
        self._paths.resume_absent(now)
        changed = self._sweep(now, thorough=True)
        adopted = self._paths.adopt(found.files, batch, now)
        self._waiting.update(dict.fromkeys(adopted))
        # A status is large, and a first search finds thousands.
        found.files = [match for match in found.files if match.path not in self._paths.by_path]
        self._seen.forget_unseen(self._siblings.matched, now)
        problems = found.problems | self._paths.problems
        if new := [path for path in problems if path not in self._problems]:
            first, cause = printable(new[0]), problems[new[0]][1]
            log.warning("cannot read; will keep trying", path=first, cause=cause, others=len(new) - 1)
        self._problems = problems
        return changed + adopted

    def _sweep(self, now: float, *, thorough: bool = False) -> list[FollowedPath]:
        """Locate the files of each path that has changed, and queue the path to be read."""
        changed, located, unsure = [], [], []
        for followed, status in self._changed(now, thorough):
            changed.append(followed)
            try:
                followed.locate(status, now)
            except OSError as error:
                followed.fail(error, now)
                continue
            located.append(followed)
            # A status is large, and after a restart every path has changed.
            if not followed.located_at:
                unsure.append((followed, status))
        # Only now is it known which files are claimed. An original claims before paths named after it.
        replaced = [(t, s) for t, s in unsure if not (s and self._seen.is_claimed(s))]
        for followed, status in sorted(replaced, key=lambda pair: copied_from(pair[0].path) is not None):
            try:
                followed.chain.append(status and self._paths.file_to_read(followed.path, status))
            except OSError as error:
                followed.fail(error, now)
        self._waiting.update(dict.fromkeys(located))
        return changed

    def _changed(self, now: float, thorough: bool) -> Iterator[tuple[FollowedPath, os.stat_result | None]]:
        """The paths that need a closer look, each with its status. An idle one costs a single `stat`."""
        for path, followed in self._paths.by_path.items():
            try:
                status = os.stat(path)
                seen = signature(status)
                # In a backlog, thousands wait for their turn through many sweeps.
                if seen == followed.idle_signature or (
                    seen == followed.located_at and followed in self._waiting
                ):
                    continue
            except OSError as error:
                if not is_absent(error):
                    followed.idle_signature = None
                    followed.fail(error, now)
                    continue
                if now < followed.recheck_absent_at and not thorough:
                    continue
                status = None
            followed.idle_signature = followed.located_at = None
            if now >= followed.retry_at:
                yield followed, status

    def _step_waiting(self, batch: Batch, touched: set[FollowedPath], budget: int, now: float) -> None:
        while self._waiting and budget > 0:
            followed, _ = self._waiting.popitem(last=False)
            if self._must_wait(followed):
                self._waiting[followed] = None
                continue
            followed.previous_log = None
            touched.add(followed)
            try:
                size = followed.step(batch, budget, now)
            except OSError as error:
                followed.fail(error, now)
                size = None
            budget -= max(size or 0, _STEP_COST_BYTES)
            if not followed.chain.files:
                self._paths.remove(followed, now)
            elif size is not None:
                self._waiting[followed] = None
            self._turn_bytes += max(size or 0, _STEP_COST_BYTES)
            if followed in self._waiting and self._turn_bytes < _TURN_BYTES:
                self._waiting.move_to_end(followed, last=False)
            else:
                self._turn_bytes = 0

    def _must_wait(self, followed: FollowedPath) -> bool:
        """Whether the container's previous log goes first, or another path holds memory for unpacking."""
        if followed.previous_log in self._waiting:
            return True
        if followed.chain.files[0].is_gzipped:
            other = self._unpacking
            if (
                other
                and other in self._waiting
                and not other.previous_log
                and other.chain.files[0].is_gzipped
            ):
                return True
            self._unpacking = followed
        return False

    def _health(self, now: float) -> dict[Glob, GlobHealth]:
        health = {glob: GlobHealth() for glob in self._globs}
        lately = (now - ACTIVE_SECONDS) * 1e9
        for followed in self._paths.by_path.values():
            each = health[followed.glob]
            each.matched += 1
            each.active += followed.chain.files[-1].cursor.mtime_ns > lately
            if not followed.idle_signature:
                each.behind_bytes += followed.unread_bytes
                each.unreadable += bool(followed.problem)
                if problem := followed.problem or followed.reclaim_problem:
                    each.problems.append(f"{followed.origin.key}: {problem}")
        for match in self._found.files:
            health[match.glob].matched += match.path not in self._paths.by_path
        for glob in self._found.fifos.values():
            health[glob].matched += 1
        for path, (glob, cause) in self._problems.items():
            health[glob].unreadable += 1
            health[glob].problems.append(f"{printable(path)}: {cause}")
        return health
