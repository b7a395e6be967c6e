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
from trtexporter.inputs.shared_stdout import SharedStdout
from trtexporter.records.report import InputHealth
from trtexporter.state.positions import FilePositions, PositionBook
from trtexporter.system.worker import Worker

_IDLE_SECONDS = 2
_SHORT_WAIT_SECONDS = 0.25
_PASS_BYTES = 256 << 10


class FileEcho(Input):
    def __init__(
        self, globs: Sequence[Glob], saved: FilePositions, stdout: SharedStdout, *, from_end: bool = False
    ) -> None:
        self.caught_up = False
        self.book = PositionBook(saved)
        self.behind_bytes = 0
        self._stdout = stdout
        self._reader = Reader(globs, saved, from_end=from_end, take=self._take)
        self._is_ending = False
        self._was_refused = False
        self._has_work = asyncio.Event()
        self._idle = asyncio.Event()

    def follow(self, globs: Sequence[Glob]) -> None:
        self._reader.wanted_globs = globs
        self._has_work.set()

    async def keep_up(self, *, wait: bool) -> None:
        """Wake the echo, since a file has grown.

        With `wait`, give it a moment, so that the next save has these lines as echoed too.
        """
        self._has_work.set()
        self._idle.clear()
        if wait and not self._stdout.is_full:
            await wait_for(self._idle, _SHORT_WAIT_SECONDS)

    async def read(self, sink: Sink, stopping: asyncio.Event) -> None:
        worker, stdout = Worker("file-echo"), self._stdout
        waking = asyncio.create_task(stopping.wait())
        waking.add_done_callback(lambda _: self._has_work.set())
        while True:
            self._is_ending, self._was_refused = stopping.is_set(), False
            self._has_work.clear()
            more = await self._pass(worker, sink) or (self._was_refused and not stdout.problem)
            self.caught_up = True
            if stdout.is_full and not stdout.problem:
                await worker.run(lambda: stdout.wait_for_room(_SHORT_WAIT_SECONDS))
            elif not (more or self._has_work.is_set()):
                if self._is_ending:
                    break
                self._idle.set()
                await wait_for(self._has_work, _IDLE_SECONDS)
                stdout.wait_for_room(0)
        self._reader.close()

    def health(self) -> Iterable[InputHealth]:
        return ()

    async def _pass(self, worker: Worker, sink: Sink) -> bool:
        """Echo one pass's worth, and return whether there is more to echo at once."""
        running = worker.run(lambda: self._reader.run(time.time(), _PASS_BYTES))
        try:
            return (await asyncio.shield(running)).more
        except asyncio.CancelledError:
            # What this pass has written must not be written again after a restart.
            self._stdout.is_full = True
            await asyncio.wait([running], timeout=_SHORT_WAIT_SECONDS)
            raise
        finally:
            if running.done():
                self._record(running.result(), sink)

    def _record(self, batch: Batch, sink: Sink) -> None:
        self.book.update(batch.followed, batch.finished, batch.searched_at)
        self.behind_bytes = sum(each.behind_bytes for each in (batch.health or {}).values())
        for _ in range(batch.drops.count("file_lost")):
            sink.drop("output_lost")

    def _take(self, key: str, data: bytes, may_go_on: bool) -> int:
        offered = data[: data.rfind(b"\n") + 1]
        if not offered and (self._is_ending or not may_go_on):
            offered = data
        taken = self._stdout.offer(key, offered)
        self._was_refused |= taken < len(offered)
        return taken
