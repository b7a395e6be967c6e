"""One pass over all followed files. It blocks, is handed the clock, and knows nothing of the event loop."""

import os
from collections import OrderedDict
from collections.abc import Sequence

import structlog

from trtexporter.inputs.files.batch import Batch, GlobHealth
from trtexporter.inputs.files.blocks import Take
from trtexporter.inputs.files.discovery import Discovery, discover
from trtexporter.inputs.files.globs import Glob, is_absent
from trtexporter.inputs.files.ledger import Ledger
from trtexporter.inputs.files.logfile import MAX_OPEN_FILES, Descriptors
from trtexporter.inputs.files.names import copied_from
from trtexporter.inputs.files.neighbours import Neighbours
from trtexporter.inputs.files.reclaim import Reclaimer
from trtexporter.inputs.files.trail import Trail, signature
from trtexporter.inputs.files.trails import Trails
from trtexporter.records.sources import printable
from trtexporter.state.positions import FilePositions

ACTIVE_SECONDS = 300
# A step that reads little still takes about as long as reading this much.
_STEP_COST_BYTES = 8 << 10

log = structlog.get_logger()


class Reader:
    def __init__(
        self,
        globs: Sequence[Glob],
        saved: FilePositions,
        *,
        from_end: bool = False,
        reclaimer: Reclaimer | None = None,
        take: Take | None = None,
        max_open: int = MAX_OPEN_FILES,
    ) -> None:
        self._globs = globs
        self._to_restore: FilePositions | None = saved
        self._from_end = from_end
        self._ledger = Ledger(Descriptors(max_open), saved.finished)
        self._neighbours = Neighbours(self._ledger)
        self._trails = Trails(self._ledger, self._neighbours, reclaimer, take)
        self._waiting: OrderedDict[Trail, None] = OrderedDict()
        """Those with work to do, served in turn."""
        self._unpacking: Trail | None = None
        self._found = Discovery()
        self._searched_at = float("-inf")
        self._problems: dict[str, tuple[Glob, str]] = {}

    @property
    def followed(self) -> int:
        return len(self._trails.by_path)

    def run(self, now: float, budget: int, *, sweep: bool = True, search: bool = False) -> Batch:
        """Read about `budget` bytes. A sweep first looks for changes, and for new files when that is due."""
        batch, touched = Batch(), set[Trail]()
        self._neighbours.forget_folders()
        if self._to_restore:
            self._trails.restore(self._to_restore, self._globs, batch, now)
            self._to_restore = None
        if sweep:
            search = search or not 0 <= now - self._searched_at < self._found.rest_seconds
            touched.update(self._look_around(batch, now) if search else self._sweep(now))
        self._serve(batch, touched, budget, now)
        for trail in touched:
            batch.followed[trail.saved_name] = tuple(file.cursor for file in trail.lineage.files)
            stalled = bool(trail.lineage.files and trail.problem) or trail.unread_bytes > 0
            batch.behind[trail.origin.key] = stalled or trail in self._waiting
        if self._ledger.changed:
            batch.finished, self._ledger.changed = self._ledger.finished(), False
        batch.more = bool(self._waiting)
        if sweep or not batch.more:
            batch.health = self._health(now)
        return batch

    def close(self) -> None:
        self._ledger.descriptors.close_all()

    def _look_around(self, batch: Batch, now: float) -> list[Trail]:
        """The sweep comes between search and adoption, so that a rotated file is not taken for a new one."""
        found = self._found = discover(self._globs, self._trails.by_path)
        self._searched_at, batch.fifos = now, found.fifos
        self._neighbours.matched = {match.status.st_ino: match.path for match in found.files}
        if self._from_end:
            self._trails.skip(found.files)
            self._from_end = False
        changed = self._sweep(now, thorough=True)
        adopted = self._trails.adopt(found.files, batch, now)
        self._waiting.update(dict.fromkeys(adopted))
        self._ledger.forget_unseen(self._neighbours.matched, now)
        problems = found.problems | self._trails.problems
        if new := [path for path in problems if path not in self._problems]:
            first, cause = printable(new[0]), problems[new[0]][1]
            log.warning("cannot read; will keep trying", path=first, cause=cause, others=len(new) - 1)
        self._problems = problems
        return changed + adopted

    def _sweep(self, now: float, *, thorough: bool = False) -> list[Trail]:
        changed = self._changed(now, thorough)
        located = []
        for trail, status in changed:
            try:
                trail.locate(status, now)
                located.append((trail, status))
            except OSError as error:
                trail.fail(error, now)
        # Only now is it known which files are taken. An original chooses before those named after it.
        replaced = [(t, s) for t, s in located if not (s and self._ledger.is_claimed(s))]
        for trail, status in sorted(replaced, key=lambda pair: copied_from(pair[0].path) is not None):
            try:
                trail.lineage.append(status and self._trails.available(trail.path, status))
            except OSError as error:
                trail.fail(error, now)
        self._waiting.update((trail, None) for trail, _ in located)
        return [trail for trail, _ in changed]

    def _changed(self, now: float, thorough: bool) -> list[tuple[Trail, os.stat_result | None]]:
        """All that a quiet file costs is one turn of this loop."""
        changed: list[tuple[Trail, os.stat_result | None]] = []
        for path, trail in self._trails.by_path.items():
            try:
                status = os.stat(path)
                if signature(status) == trail.resting:
                    continue
            except OSError as error:
                if not is_absent(error):
                    trail.resting = None
                    trail.fail(error, now)
                    continue
                if now < trail.absent_until and not thorough:
                    continue
                status = None
            trail.resting = None
            if now >= trail.retry_at:
                changed.append((trail, status))
        return changed

    def _serve(self, batch: Batch, touched: set[Trail], budget: int, now: float) -> None:
        while self._waiting and budget > 0:
            trail, _ = self._waiting.popitem(last=False)
            if self._must_wait(trail):
                self._waiting[trail] = None
                continue
            trail.follows = None
            touched.add(trail)
            try:
                size = trail.step(batch, budget, now)
            except OSError as error:
                trail.fail(error, now)
                size = None
            budget -= max(size or 0, _STEP_COST_BYTES)
            if not trail.lineage.files:
                self._trails.remove(trail, now)
            elif size is not None:
                self._waiting[trail] = None

    def _must_wait(self, trail: Trail) -> bool:
        """For its container's previous log; or for its turn to unpack, since that takes memory."""
        if trail.follows in self._waiting:
            return True
        if trail.lineage.files[0].is_gzipped:
            other = self._unpacking
            if other and other in self._waiting and not other.follows and other.lineage.files[0].is_gzipped:
                return True
            self._unpacking = trail
        return False

    def _health(self, now: float) -> dict[Glob, GlobHealth]:
        health = {glob: GlobHealth() for glob in self._globs}
        lately = (now - ACTIVE_SECONDS) * 1e9
        for trail in self._trails.by_path.values():
            each = health[trail.glob]
            each.matched += 1
            each.active += trail.lineage.files[-1].cursor.mtime_ns > lately
            if not trail.resting:
                each.behind_bytes += trail.unread_bytes
                each.unreadable += bool(trail.problem)
                if problem := trail.problem or trail.reclaim_problem:
                    each.problem = f"{trail.origin.key}: {problem}"
        for match in self._found.files:
            health[match.glob].matched += match.path not in self._trails.by_path
        for glob in self._found.fifos.values():
            health[glob].matched += 1
        for path, (glob, cause) in self._problems.items():
            health[glob].unreadable += 1
            health[glob].problem = f"{printable(path)}: {cause}"
        return health
