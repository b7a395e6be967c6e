"""Standard input, be it a pipe, a terminal, a regular file or /dev/null."""

import asyncio
import os
import select
import stat
import time
from collections.abc import Iterable

import structlog

from trtexporter.inputs.input import AdaptiveReadSize, Input, ReadCounter, Sink, top_level_origin
from trtexporter.records.report import InputHealth
from trtexporter.records.settings import Settings
from trtexporter.records.sources import Block
from trtexporter.system.worker import Worker

KEY = "stdin"
_BLOCK_BYTES = 256 << 10
_STOP_CHECK_SECONDS = 0.25

log = structlog.get_logger()


class StdinInput(Input):
    """Reads in a thread, since uvloop aborts the process when asked to watch a regular file."""

    def __init__(self, settings: Settings) -> None:
        self.final = settings.exit_on_eof
        self.caught_up = not stat.S_ISREG(os.fstat(0).st_mode)
        self._origin = top_level_origin(KEY, settings)
        self._counter = ReadCounter()
        self._ended = False
        self._problem: str | None = None

    async def read(self, sink: Sink, stopping: asyncio.Event) -> None:
        worker, read_size = Worker("stdin"), AdaptiveReadSize(_BLOCK_BYTES)
        sink.rewind(KEY)
        while data := await worker.run(lambda: self._next(read_size.size, stopping)):
            self._counter.add(len(data))
            with read_size.feeding():
                sink.feed(Block(self._origin, data, time.time()))
            await sink.pace()
        self.caught_up = True
        if data is not None:
            self._ended = True
            sink.close(KEY)
            log.info("standard input ended", problem=self._problem)

    def reconfigure(self, settings: Settings, sink: Sink) -> None:
        self._origin = top_level_origin(KEY, settings)
        sink.relabel(lambda origin: self._origin if origin.key == KEY else origin)

    def health(self) -> Iterable[InputHealth]:
        yield InputHealth(
            name="stdin",
            kind="stdin",
            bytes_read=self._counter.bytes_read,
            last_read_at=self._counter.last_read_at,
            ended=self._ended,
            problem=self._problem,
        )

    def is_behind(self, key: str) -> bool:
        return key == KEY and not self._ended and _readable(0)

    def _next(self, size: int, stopping: asyncio.Event) -> bytes | None:
        """The next bytes: empty at the end of the input, None if we are stopping and none are waiting."""
        try:
            while not _readable(_STOP_CHECK_SECONDS):
                if stopping.is_set():
                    return None
            return os.read(0, size)
        except OSError as error:
            self._problem = error.strerror
            return b""


def _readable(seconds: float) -> bool:
    return bool(select.select([0], [], [], seconds)[0])
