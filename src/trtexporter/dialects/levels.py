"""A line's level, under any logger."""

import re
from typing import Literal

from trtexporter.records.stamps import find_stamp

Level = Literal["error", "warning", "info", "verbose"]

_LEVEL = re.compile(
    r"\[([EFWIVX])[\]:]"
    r"|\b(ERROR|FATAL|WARNING|WARN|INFO|VERBOSE|DEBUG)\b"
    r"|\[(error|warning|warn|info|verbose|debug)\]"
    r"|(?<!\S)([EFWI])(?:\d{4} \d| \d+ \w+\.cc| tensorflow/)"
)
_BY_INITIAL: dict[str, Level] = {"E": "error", "F": "error", "W": "warning", "I": "info"}


def level_in(prefix: str) -> Level | None:
    """The last one named: where loggers are stacked, the inner one knows best."""
    words = _LEVEL.findall(prefix[:400])
    return _BY_INITIAL.get("".join(words[-1])[0].upper(), "verbose") if words else None


def begins_message(text: str) -> bool:
    """Whether a line has a logger's prefix, and so does not go on the message before it."""
    return bool(level_in(text[:60]) or find_stamp(text[:40]))
