"""`--echo` for files. A file can wait, so the echo has a reader and a saved place of its own.

A stalled standard output then costs no line and no memory, and counting goes on without it.
"""

import asyncio
import time
from collections.abc import Iterable, Sequence

from trtexporter.inputs.files.batch import Batch
from trtexporter.inputs.files.globs import Glob
from trtexporter.inputs.files.reader import Reader
from trtexporter.inputs.input import Input, Sink, wait_for
from trtexporter.inputs.outlet import Outlet
from trtexporter.records.report import InputHealth
from trtexporter.state.positions import FilePositions, PositionBook
from trtexporter.system.worker import Worker

_IDLE_SECONDS = 2
_MOMENT_SECONDS = 0.25
_PASS_BYTES = 256 << 10


class FileEcho(Input):
    def __init__(
        self, globs: Sequence[Glob], saved: FilePositions, outlet: Outlet, *, from_end: bool = False
    ) -> None:
        self.caught_up = False
        self.book = PositionBook(saved)
        self.behind_bytes = 0
        self._outlet = outlet
        self._reader = Reader(globs, saved, from_end=from_end, take=self._take)
        self._is_ending = False
        self._was_refused = False
        self._news = asyncio.Event()
        self._resting = asyncio.Event()

    async def keep_up(self, *, wait: bool) -> None:
        """A file has grown. After a short wait, the save that its lines bring about has their echo too."""
        self._news.set()
        self._resting.clear()
        if wait and not self._outlet.is_full:
            await wait_for(self._resting, _MOMENT_SECONDS)

    async def read(self, sink: Sink, stopping: asyncio.Event) -> None:
        worker, outlet = Worker("file-echo"), self._outlet
        waking = asyncio.create_task(stopping.wait())
        waking.add_done_callback(lambda _: self._news.set())
        while True:
            self._is_ending, self._was_refused = stopping.is_set(), False
            self._news.clear()
            more = await self._pass(worker, sink) or (self._was_refused and not outlet.problem)
            self.caught_up = True
            if outlet.is_full and not outlet.problem:
                await worker.run(lambda: outlet.wait_for_room(_MOMENT_SECONDS))
            elif not (more or self._news.is_set()):
                if self._is_ending:
                    break
                self._resting.set()
                await wait_for(self._news, _IDLE_SECONDS)
                outlet.wait_for_room(0)
        self._reader.close()

    def health(self) -> Iterable[InputHealth]:
        return ()

    async def _pass(self, worker: Worker, sink: Sink) -> bool:
        """Whether there is more to echo at once."""
        running = worker.run(lambda: self._reader.run(time.time(), _PASS_BYTES))
        try:
            return (await asyncio.shield(running)).more
        except asyncio.CancelledError:
            # What this pass has written must not be written again after a restart.
            self._outlet.is_full = True
            await asyncio.wait([running], timeout=_MOMENT_SECONDS)
            raise
        finally:
            if running.done():
                self._note(running.result(), sink)

    def _note(self, batch: Batch, sink: Sink) -> None:
        self.book.update(batch.followed, batch.finished, batch.searched_at)
        self.behind_bytes = sum(each.behind_bytes for each in (batch.health or {}).values())
        for _ in range(batch.drops.count("file_lost")):
            sink.drop("output_lost")

    def _take(self, key: str, data: bytes, may_go_on: bool) -> int:
        offered = data[: data.rfind(b"\n") + 1]
        if not offered and (self._is_ending or not may_go_on):
            offered = data
        taken = self._outlet.offer(key, offered)
        self._was_refused |= taken < len(offered)
        return taken
