"""Our standard output, as `--echo` writes to it: line by line, so that sources do not cut into each other."""

import os
import select
import threading

import structlog

_MOMENT_SECONDS = 0.02

log = structlog.get_logger()


class Outlet:
    def __init__(self, descriptor: int = 1) -> None:
        self.is_full = False
        """Once set, `offer` takes nothing until `wait_for_room` has found some."""
        self.problem: str | None = None
        """Why the latest write failed."""
        self._descriptor = descriptor
        self._lock = threading.Lock()
        self._in_mid_line: str | None = None

    def write(self, key: str, data: bytes) -> bool:
        """Waits for as long as it takes. False if the data could not be written."""
        with self._lock:
            return self._write(key, data)

    def offer(self, key: str, lines: bytes) -> int:
        """How many bytes were written before there was no more room: whole lines, or all.

        A pipe that has any room takes PIPE_BUF bytes at once, so only a longer line can make this wait.
        """
        taken = 0
        while taken < len(lines) and not self.is_full:
            end = lines.rfind(b"\n", taken, taken + select.PIPE_BUF) + 1
            end = end or lines.find(b"\n", taken) + 1 or len(lines)
            if self._has_room(_MOMENT_SECONDS) and self.write(key, lines[taken:end]):
                taken = end
            else:
                self.is_full = True
        return taken

    def wait_for_room(self, seconds: float) -> None:
        self.is_full = not self._has_room(seconds)

    def _has_room(self, seconds: float) -> bool:
        return bool(select.select([], [self._descriptor], [], seconds)[1])

    def _write(self, key: str, data: bytes) -> bool:
        rest = memoryview(data if self._in_mid_line in (None, key) else b"\n" + data)
        while rest:
            try:
                rest = rest[os.write(self._descriptor, rest) :]
            except BlockingIOError:
                select.select([], [self._descriptor], [])
            except OSError as error:
                if not self.problem:
                    log.warning("cannot echo to standard output", cause=error.strerror)
                self.problem = error.strerror or str(error)
                return False
        self.problem, self._in_mid_line = None, None if data.endswith(b"\n") else key
        return True
