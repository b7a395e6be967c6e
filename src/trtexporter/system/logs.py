"""Our own log, on stderr: readable on a terminal, JSON otherwise."""

import logging
import sys

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger


def configure_logging(level: str = "info") -> None:
    """Send our records and libraries' warnings to stderr in one format, a line each."""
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
    handler = logging.StreamHandler()
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(renderer, foreign_pre_chain=shared))
    # A full or closed stderr is no reason to print tracebacks to it.
    logging.raiseExceptions = False
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    ours = logging.getLogger("trtexporter")
    ours.setLevel(level.upper())
    structlog.configure(
        processors=[*shared, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: ours,
    )


def _mark_as_ours(_logger: WrappedLogger, _method: str, event: EventDict) -> EventDict:
    """Tag the record so that the pipeline skips it, since a DaemonSet reads its own log."""
    event["logger"] = "trtexporter"
    return event
