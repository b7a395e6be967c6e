"""`--echo` for what cannot be read twice: standard input, FIFOs and syslog. Files have `files/echo.py`."""

import asyncio
import threading
from queue import SimpleQueue

from trtexporter.inputs.shared_stdout import SharedStdout

MAX_QUEUED_BYTES = 8 << 20
_BACKPRESSURE_BYTES = 1 << 20
_LONGEST_HELD_BYTES = 64 << 10


class Echo:
    """Queues bytes for a thread that writes them to standard output.

    Pipes wait for room, as they would behind `tee`. Syslog cannot, and so can fill the queue.
    """

    def __init__(self, stdout: SharedStdout) -> None:
        self._stdout = stdout
        self._queue: SimpleQueue[tuple[str, bytes]] = SimpleQueue()
        self._unfinished: dict[str, bytes] = {}
        # Each thread adds to a count of its own, so neither needs a lock.
        self._queued = 0
        self._written = 0
        threading.Thread(target=self._work, name="echo", daemon=True).start()

    @property
    def behind_bytes(self) -> int:
        return self._queued - self._written

    def write(self, key: str, data: bytes) -> bool:
        """Queue a source's bytes. False if there was no room, or standard output is broken."""
        if key != "stdin":
            data = self._unfinished.pop(key, b"") + data
            end = data.rfind(b"\n") + 1
            if 0 < len(data) - end < _LONGEST_HELD_BYTES:
                data, self._unfinished[key] = data[:end], data[end:]
        return self._put(key, data)

    def end(self, key: str) -> None:
        if rest := self._unfinished.pop(key, None):
            self._put(key, rest + b"\n")

    async def make_room(self) -> None:
        await self._wait_until_at_most(_BACKPRESSURE_BYTES)

    async def flush(self) -> None:
        for key in list(self._unfinished):
            self.end(key)
        await self._wait_until_at_most(0)

    def _put(self, key: str, data: bytes) -> bool:
        if self.behind_bytes > MAX_QUEUED_BYTES:
            return False
        if data:
            self._queued += len(data)
            self._queue.put((key, data))
        return not self._stdout.problem

    async def _wait_until_at_most(self, size: int) -> None:
        pause = 0.001
        while self.behind_bytes > size:
            await asyncio.sleep(pause := min(2 * pause, 0.1))

    def _work(self) -> None:
        while True:
            key, data = self._queue.get()
            self._stdout.write(key, data)
            self._written += len(data)
