"""Our own log, on stderr: readable on a terminal, JSON otherwise."""

import logging
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

from trtexporter.system.descriptors import write_all

FAILURES = "trtexporter.failures"
"""The logger for what fails in the logs that we read."""
MAX_WAITING_LINES = 2048
_FLUSH_SECONDS = 2


def configure_logging(
    level: str = "info", *, failures: bool = True, line_break: Callable[[], bytes] = bytes
) -> None:
    """Send our records and libraries' warnings to stderr in one format, a line each.

    `line_break` gives what ends the line of another writer that shares stderr.
    """
    _STDERR.line_break = line_break
    renderer: Processor = structlog.processors.JSONRenderer()
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    if on_terminal:
        renderer = structlog.dev.ConsoleRenderer(repr_native_str=True, sort_keys=False)
    shared: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("%H:%M:%S" if on_terminal else "iso", utc=not on_terminal),
        structlog.processors.format_exc_info,
        _mark_as_ours,
    ]
    _STDERR.setFormatter(structlog.stdlib.ProcessorFormatter(renderer, foreign_pre_chain=shared))
    logging.basicConfig(handlers=[_STDERR], level=logging.WARNING, force=True)
    logging.getLogger(FAILURES).disabled = not failures
    structlog.configure(
        processors=[*shared, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=lambda name="trtexporter": logging.getLogger(name),
    )
    set_log_level(level)


def set_log_level(level: str) -> None:
    logging.getLogger("trtexporter").setLevel(level.upper())
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(level))


def is_backed_up() -> bool:
    """Whether stderr is so far behind that the next line would be lost."""
    return _STDERR.waiting.qsize() >= MAX_WAITING_LINES


def flush_log() -> None:
    """Write out the waiting lines, before an exit that skips the interpreter's own flush."""
    _STDERR.flush()


def _mark_as_ours(_logger: WrappedLogger, _method: str, event: EventDict) -> EventDict:
    """Tag the record so that the pipeline skips it. The tag comes first, before any text that it quotes."""
    return {"logger": "trtexporter", "event": event.get("event"), **event}


class _Stderr(logging.Handler):
    """Writes from a thread, so that a reader that stalls holds up nothing but the log."""

    def __init__(self) -> None:
        super().__init__()
        self.waiting: SimpleQueue[bytes | threading.Event] = SimpleQueue()
        self.line_break: Callable[[], bytes] = bytes
        self._thread = threading.Thread(target=self._write, name="log", daemon=True)

    def emit(self, record: logging.LogRecord) -> None:
        # Not started sooner, since `run` must block its signals before any thread begins.
        if self._thread.ident is None:
            self._thread.start()
        if not is_backed_up():
            with suppress(Exception):  # As in `logging`, a record that cannot be formatted stops nobody.
                self.waiting.put(f"{self.format(record)}\n".encode(errors="backslashreplace"))

    def flush(self) -> None:
        if self._thread.is_alive():
            written = threading.Event()
            self.waiting.put(written)
            written.wait(_FLUSH_SECONDS)

    def _write(self) -> None:
        while True:
            # All at once: after each write, a busy interpreter keeps this thread waiting for 5 ms.
            batch = [self.waiting.get() for _ in range(self.waiting.qsize() or 1)]
            if lines := b"".join(each for each in batch if isinstance(each, bytes)):
                with suppress(OSError):  # A full or closed stderr leaves nowhere to complain.
                    write_all(2, self.line_break() + lines)
            for each in batch:
                if isinstance(each, threading.Event):
                    each.set()


_STDERR = _Stderr()
