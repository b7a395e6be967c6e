"""Standard output as `--echo` shares it: written line by line, so that sources do not cut into each other."""

import select
import threading
import time

import structlog

from trtexporter.system.descriptors import write_all

_SHORT_WAIT_SECONDS = 0.02
_RESERVED_SECONDS = 1

log = structlog.get_logger()


class SharedStdout:
    def __init__(self, descriptor: int = 1) -> None:
        self.is_full = False
        """Once set, `offer` takes nothing until `wait_for_room` has found some."""
        self.problem: str | None = None
        """Why the latest write failed."""
        self._descriptor = descriptor
        self._lock = threading.Lock()
        self._mid_line_key: str | None = None
        self._reserved_until = 0.0
        """Until this time, only the source whose line was cut short may write."""

    def write(self, key: str, data: bytes) -> bool:
        """Write all of `data`, blocking as long as it takes. False if it could not be written."""
        with self._lock:
            return self._write(key, data)

    def offer(self, key: str, lines: bytes) -> int:
        """Write what fits without blocking, and return how many bytes that was.

        A pipe with any room takes PIPE_BUF bytes without waiting, so only a longer line is ever cut short.
        """
        if self._mid_line_key not in (None, key) and time.monotonic() < self._reserved_until:
            return 0
        taken, most = 0, select.PIPE_BUF - 1
        while taken < len(lines) and not self.is_full:
            end = lines.rfind(b"\n", taken, taken + most) + 1 or min(taken + most, len(lines))
            if self._has_room(_SHORT_WAIT_SECONDS) and self.write(key, lines[taken:end]):
                taken, self._reserved_until = end, 0
            else:
                self.is_full = True
        return taken

    def wait_for_room(self, seconds: float) -> None:
        if self.is_full and self._has_room(seconds):
            self.is_full, self._reserved_until = False, time.monotonic() + _RESERVED_SECONDS

    def _has_room(self, seconds: float) -> bool:
        return bool(select.select([], [self._descriptor], [], seconds)[1])

    def _write(self, key: str, data: bytes) -> bool:
        try:
            write_all(self._descriptor, data if self._mid_line_key in (None, key) else b"\n" + data)
        except OSError as error:
            if not self.problem:
                log.warning("cannot echo to standard output", cause=error.strerror)
            self.problem = error.strerror or str(error)
            return False
        self.problem, self._mid_line_key = None, None if data.endswith(b"\n") else key
        return True
