"""What the outputs may see, and when state is saved.

A counter that comes back lower after a crash reads as a reset. So with a state folder, a change to the
store is saved first and shown afterwards.
"""

import time
from dataclasses import replace

from trtexporter.inputs.inputs import Inputs
from trtexporter.metrics import catalogue
from trtexporter.metrics.store import Store
from trtexporter.pipeline.pipeline import Pipeline
from trtexporter.records.metric import Metric, SeriesKey, Value, View
from trtexporter.records.report import InputHealth, Report
from trtexporter.state import snapshot
from trtexporter.state.folder import StateFolder
from trtexporter.state.saver import Saver

# Offsets move all the time on a busy node. Saving them late only means reading a little again.
OFFSETS_SAVED_EVERY_SECONDS = 5
# The next save works at once, and no scrape would see that the counters were lost.
CORRUPTION_SHOWN_SECONDS = 15 * 60

_Families = dict[Metric, dict[SeriesKey, Value]]


class Publisher:
    def __init__(
        self,
        pipeline: Pipeline,
        store: Store,
        inputs: Inputs,
        folder: StateFolder | None,
        counting_since: float | None = None,
    ) -> None:
        self._pipeline = pipeline
        self._store = store
        self._inputs = inputs
        self._saver = Saver(folder) if folder else None
        self._counting_since = counting_since or time.time()
        self._not_ok_until = 0.0
        if folder and folder.was_corrupt:
            store.drop("snapshot_corrupt")
            self._not_ok_until = time.monotonic() + CORRUPTION_SHOWN_SECONDS
        self._counted_bytes: dict[str, int] = {}
        self._count_bytes()
        self._shown = pipeline.report(time.time())
        self._saved_store_revision = -1
        self._saved_progress = (-1, -1)
        self._next_save = 0.0
        self._last_saved_at: float | None = None

    def report(self) -> Report:
        if not self._saver:
            self._count_bytes()
        if not self._saver or self._store.revision == self._saved_store_revision:
            self._shown = self._pipeline.report(time.time())
        health = self._inputs.health()
        families = {**self._shown.metrics.families, **_input_gauges(health), **self._snapshot_gauges()}
        families[catalogue.ECHO_BEHIND] = {((), ()): self._inputs.unechoed_bytes}
        return replace(
            self._shown, metrics=View(families), inputs=health, counting_since=self._counting_since
        )

    async def save_if_due(self) -> None:
        if not self._saver:
            return
        moved_on = self._progress() != self._saved_progress or not self._saver.ok
        due = time.monotonic() >= self._next_save or self._inputs.files.waits_for_save
        if self._store.revision != self._saved_store_revision or (moved_on and due):
            await self.save()

    async def save(self, *, whole: bool = False) -> None:
        """If saving fails, the values are shown anyway, and flagged. `whole` leaves only a snapshot."""
        if not self._saver:
            return
        self._count_bytes()
        report = self._pipeline.report(time.time())
        files = self._inputs.files
        state = snapshot.Snapshot(
            pipeline=self._pipeline.dump(),
            files=files.book.positions(),
            senders=self._inputs.senders.last_heard(),
            echoed=files.echo.book.positions() if files.echo else None,
            journal=self._inputs.journal_position,
            counting_since=self._counting_since,
        )
        frozen = snapshot.frozen(state)
        store_revision, self._saved_progress = self._store.revision, self._progress()
        files.waits_for_save = False
        if await self._saver.save(frozen, whole=whole):
            self._last_saved_at = report.time
            files.allow_reclaiming(state.files, state.echoed)
        self._shown, self._saved_store_revision = report, store_revision
        self._next_save = time.monotonic() + OFFSETS_SAVED_EVERY_SECONDS

    def _progress(self) -> tuple[int, int]:
        return self._pipeline.revision, self._inputs.files.revision

    def _count_bytes(self) -> None:
        for health in self._inputs.health():
            counted = self._counted_bytes.get(health.name)
            if counted != health.bytes_read:
                self._store.add(catalogue.INPUT_BYTES, (health.name,), health.bytes_read - (counted or 0))
                self._counted_bytes[health.name] = health.bytes_read

    def _snapshot_gauges(self) -> _Families:
        if not self._saver:
            return {}
        is_ok = self._saver.ok and time.monotonic() >= self._not_ok_until
        return {
            catalogue.SNAPSHOT_OK: {((), ()): int(is_ok)},
            catalogue.SNAPSHOT_LAST_SAVE: {((), ()): self._last_saved_at} if self._last_saved_at else {},
        }


def _input_gauges(inputs: tuple[InputHealth, ...]) -> _Families:
    return {
        catalogue.INPUT_BEHIND: {((), (each.name,)): each.behind_bytes for each in inputs},
        catalogue.INPUT_LAST_READ: {
            ((), (each.name,)): each.last_read_at for each in inputs if each.last_read_at
        },
        catalogue.INPUT_FILES: {
            ((), (each.name, state)): count for each in inputs for state, count in each.files.items()
        },
    }
