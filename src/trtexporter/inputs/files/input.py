"""Files as an input: passes run in a thread, and their batches are applied on the event loop."""

import asyncio
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence

import structlog

from trtexporter.inputs.files.batch import Batch, GlobHealth
from trtexporter.inputs.files.blocks import BLOCK_BYTES
from trtexporter.inputs.files.echo import FileEcho
from trtexporter.inputs.files.fifo import Fifo
from trtexporter.inputs.files.followed_path import path_of
from trtexporter.inputs.files.globs import Glob, first_to_match
from trtexporter.inputs.files.reader import Reader
from trtexporter.inputs.files.reclaim import Reclaimer
from trtexporter.inputs.input import AdaptiveReadSize, Input, ReadCounter, Sink
from trtexporter.inputs.shared_stdout import SharedStdout
from trtexporter.records.report import InputHealth
from trtexporter.records.sources import printable
from trtexporter.state.positions import FilePositions, PositionBook
from trtexporter.state.snapshot import Snapshot
from trtexporter.system.worker import Worker

_POLL_SECONDS = 0.45
_SLOW_POLL_SECONDS = 0.65
_MANY_FILES = 200
_PROBLEMS_NAMED = 20
_HUNG_SECONDS = 30
MAX_FIFOS = 256

log = structlog.get_logger()


class FileInput(Input):
    def __init__(
        self,
        globs: Sequence[Glob],
        state: Snapshot | None,
        *,
        from_end: bool = False,
        truncate_at_mib: float | None = None,
        saving: bool = False,
        echo_to: SharedStdout | None = None,
    ) -> None:
        saved = state.files if state else FilePositions()
        # An echo that is new begins where the counting is.
        echoed = (state and state.echoed) or saved
        self.caught_up = False
        self.book = PositionBook(saved)
        self.waits_for_save = False
        """A file is too big, and can shrink once its offset has been saved."""
        self.echo = FileEcho(globs, echoed, echo_to, from_end=from_end) if echo_to else None
        self._reclaimer = Reclaimer(int(truncate_at_mib * (1 << 20))) if truncate_at_mib else None
        if saving:
            self.allow_reclaiming(saved, echoed if self.echo else None)
        elif self._reclaimer and self.echo:
            self._reclaimer.still_to_read = [self.echo.book.followed]
        self._reader = Reader(globs, saved, from_end=from_end, reclaimer=self._reclaimer)
        self._counters: dict[str, ReadCounter] = defaultdict(ReadCounter)
        """By the name of the glob, which a reload does not change."""
        self._health = {glob: GlobHealth() for glob in globs}
        # Until the first look, any file that was followed may have grown.
        self._behind = {printable(path_of(name)) for name in saved.followed}
        self._fifos: dict[str, Fifo] = {}
        self._fifo_problems: dict[Glob, list[str]] = {}
        self._pass_began: float | None = None
        self._more = False
        self._next_sweep = 0.0
        self._stopping = threading.Event()
        self._read_size = AdaptiveReadSize(BLOCK_BYTES)

    @property
    def revision(self) -> int:
        """A number that grows whenever a position that is saved has moved."""
        return self.book.revision + (self.echo.book.revision if self.echo else 0)

    def follow(self, globs: Sequence[Glob]) -> None:
        """Take up other globs, from the next pass on."""
        self._reader.wanted_globs = globs
        if self.echo:
            self.echo.follow(globs)

    def allow_reclaiming(self, counted: FilePositions, echoed: FilePositions | None) -> None:
        """Let disk space be freed up to these positions, which have been saved."""
        if self._reclaimer:
            self._reclaimer.still_to_read = [each.followed for each in (counted, echoed) if each]

    async def read(self, sink: Sink, stopping: asyncio.Event) -> None:
        worker = Worker("files")
        waking = asyncio.create_task(self._wake_the_thread(stopping))
        try:
            await self._apply(await worker.run(self._pass), sink)
            for glob, health in self._health.items():
                if not (health.matched or health.unreadable):
                    log.info("no file matches yet", glob=glob.name)
            while not stopping.is_set():
                await self._apply(await worker.run(self._poll_until_change), sink)
            await self._apply(await worker.run(lambda: self._pass(search=True)), sink)
            while self._more:
                await self._apply(await worker.run(lambda: self._pass(sweep=False)), sink)
        finally:
            waking.cancel()
            while self._fifos:
                await self._fifos.popitem()[1].stop()
        self._reader.close()

    def health(self) -> Iterable[InputHealth]:
        hung = self._pass_began is not None and time.monotonic() - self._pass_began > _HUNG_SECONDS
        for glob, health in self._health.items():
            fifo_problems = self._fifo_problems.get(glob, [])
            unreadable = max(health.matched, 1) if hung else health.unreadable + len(fifo_problems)
            problems = ["A file system does not answer"] if hung else health.problems + fifo_problems
            yield InputHealth(
                name=glob.name,
                kind="file",
                bytes_read=self._counters[glob.name].bytes_read,
                behind_bytes=health.behind_bytes,
                last_read_at=self._counters[glob.name].last_read_at,
                files={"matched": health.matched, "active": health.active, "unreadable": unreadable},
                problem=next(iter(problems), None),
                more_problems=tuple(problems[1:_PROBLEMS_NAMED]),
            )

    def is_behind(self, key: str) -> bool:
        return key in self._behind

    async def _wake_the_thread(self, stopping: asyncio.Event) -> None:
        await stopping.wait()
        self._stopping.set()

    def _poll_until_change(self) -> Batch:
        """Run passes until one has something to report.

        The loop stays in the thread, since waking the event loop costs more than a poll.
        """
        while True:
            if not self._more:
                self._stopping.wait(self._next_sweep - time.monotonic())
            batch = self._pass(sweep=not self._more or time.monotonic() >= self._next_sweep)
            if self._more or self._stopping.is_set() or not batch.is_empty or batch.health != self._health:
                return batch

    def _pass(self, *, sweep: bool = True, search: bool = False) -> Batch:
        self._pass_began = time.monotonic()
        batch = self._reader.run(time.time(), self._read_size.size, sweep=sweep, search=search)
        self._pass_began = None
        if sweep:
            many = self._reader.followed >= _MANY_FILES
            self._next_sweep = time.monotonic() + (_SLOW_POLL_SECONDS if many else _POLL_SECONDS)
        return batch

    async def _apply(self, batch: Batch, sink: Sink) -> None:
        if self.echo and batch.bytes_read:
            await self.echo.keep_up(wait=not batch.more)
        with self._read_size.feeding():
            batch.play(sink)
        self.book.update(batch.followed, batch.finished, batch.searched_at)
        for glob, size in batch.bytes_read.items():
            self._counters[glob.name].add(size)
        for key, is_behind in batch.behind.items():
            (self._behind.add if is_behind else self._behind.discard)(key)
        self._health = self._health if batch.health is None else batch.health
        self._more = batch.more
        if not batch.more:
            self.caught_up |= not any(health.behind_bytes for health in self._health.values())
            self._read_size.start_small()
        self.waits_for_save |= batch.waits_for_save
        if batch.fifos is not None:
            await self._follow_fifos(batch.fifos, sink)
        await asyncio.sleep(0)

    async def _follow_fifos(self, found: dict[str, Glob], sink: Sink) -> None:
        for path, fifo in list(self._fifos.items()):
            if not (fifo.is_current and first_to_match(self._health, path)):
                await self._fifos.pop(path).stop()
                sink.close(printable(path))
        self._fifo_problems = {}
        for path, glob in found.items():
            origin, on_read = glob.pattern.origin(path), self._counters[glob.name].add
            try:
                if path in self._fifos:
                    self._fifos[path].move_to(origin, on_read)
                elif len(self._fifos) < MAX_FIFOS:
                    self._fifos[path] = Fifo(path, origin, sink, on_read)
                else:
                    raise OSError(0, f"Past the limit of {MAX_FIFOS} FIFOs")
            except OSError as error:
                self._fifo_problems.setdefault(glob, []).append(f"{printable(path)}: {error.strerror}")
