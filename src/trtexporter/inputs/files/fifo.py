"""Reads a FIFO that a glob matches. It is watched, not polled, since its writer blocks when it is full."""

import asyncio
import os
import stat
import time
from collections.abc import Callable

from trtexporter.inputs.files.blocks import BLOCK_BYTES
from trtexporter.inputs.input import AdaptiveReadSize, Sink
from trtexporter.records.sources import Block, Origin

_IDLE_SECONDS = 0.25


class Fifo:
    """Reads one FIFO as one stream, however many writers come and go."""

    def __init__(self, path: str, origin: Origin, sink: Sink, on_read: Callable[[int], None]) -> None:
        """Open the FIFO and start reading. Raises OSError."""
        self._path = path
        self._origin = origin
        self._sink = sink
        self._on_read = on_read
        self._descriptor = self._open()
        self._task = asyncio.create_task(self._read())

    @property
    def is_current(self) -> bool:
        """Whether the path still names the FIFO that is being read."""
        try:
            return not self._task.done() and os.path.samestat(os.stat(self._path), os.fstat(self._descriptor))
        except OSError:
            return False

    def move_to(self, origin: Origin, on_read: Callable[[int], None]) -> None:
        """Take up reloaded settings without closing the FIFO, which could kill its writer."""
        self._on_read = on_read
        if origin != self._origin:
            self._origin = origin
            self._sink.relabel(lambda present: origin if present.key == origin.key else present)

    async def stop(self) -> None:
        """Read what is still in the pipe, and close it."""
        self._task.cancel()
        await asyncio.gather(self._task, return_exceptions=True)
        self._take(1 << 20)
        os.close(self._descriptor)

    def _open(self) -> int:
        descriptor = os.open(self._path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
        if not stat.S_ISFIFO(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise OSError(0, "No longer a FIFO")
        return descriptor

    async def _read(self) -> None:
        had_data, read_size = False, AdaptiveReadSize(BLOCK_BYTES)
        while True:
            await self._readable()
            with read_size.feeding():
                size = self._take(read_size.size)
            if size == 0:
                # At its end a FIFO stays readable. Opening before closing never leaves it without a reader.
                ended, self._descriptor = self._descriptor, self._open()
                os.close(ended)
                self._sink.rewind(self._origin.key)
                await asyncio.sleep(0 if had_data else _IDLE_SECONDS)
            had_data = bool(size)
            await self._sink.pace()

    async def _readable(self) -> None:
        loop, ready = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(self._descriptor, ready.set)
        try:
            await ready.wait()
        finally:
            loop.remove_reader(self._descriptor)

    def _take(self, size: int) -> int | None:
        try:
            data = os.read(self._descriptor, size)
        except BlockingIOError:
            return None
        if data:
            self._on_read(len(data))
            self._sink.feed(Block(self._origin, data, time.time()))
        return len(data)
