"""What a line's prefix tells, under any logger: its level, and which handler printed it."""

import re
from functools import lru_cache
from typing import Literal
from zlib import crc32

from trtexporter.records.stamps import find_stamp

Level = Literal["error", "warning", "info", "verbose"]
Handler = tuple[int, int, int]
"""Checksums of a line's wording and of the form of its prefix; and where the rest of its message begins."""
NO_HANDLER: Handler = (0, 0, 0)

_LEVEL = re.compile(
    r"\[([EFWIVX])[\]:]"
    r"|\b(ERROR|FATAL|WARNING|WARN|INFO|VERBOSE|DEBUG)\b"
    r"|\[(error|warning|warn|info|verbose|debug)\]"
    r"|(?<!\S)([EFWI])(?:\d{4} \d| \d+ \w+\.cc| tensorflow/)"
)
_TAGS = re.compile(r"(?:\W{0,3}(?:\[[A-Za-z -]{1,24}\]|0[0/:., TZ-]{7,40}))*")
_EXCEPTION = re.compile(r"[a-z](?:Error|Exception): |what\(\): ")
_BY_INITIAL: dict[str, Level] = {"E": "error", "F": "error", "W": "warning", "I": "info"}


def level_in(prefix: str) -> Level | None:
    """The last level that the prefix names: where loggers are stacked, the inner one knows best."""
    return _last_level(prefix[:400])


# Warnings come in bursts, which share a prefix.
@lru_cache(64)
def _last_level(prefix: str) -> Level | None:
    words = _LEVEL.findall(prefix)
    return _BY_INITIAL.get("".join(words[-1])[0].upper(), "verbose") if words else None


def handler_of(prefix: str, literal: str, rest_at: int) -> Handler:
    """Identify the log handler that printed a line. An exception has none.

    `prefix` has each digit as 0, so stamps and ranks make no difference.
    """
    if _EXCEPTION.search(prefix + literal):
        return NO_HANDLER
    end = max((found.end() for found in (*_LEVEL.finditer(prefix), _TAGS.match(prefix)) if found), default=0)
    form = _LEVEL.sub("", prefix[:end])
    return crc32(literal.encode()), crc32(f"{bool(end)}{form}".encode()), rest_at


def begins_message(text: str) -> bool:
    """Whether a line has a logger's prefix, and so does not go on the message before it."""
    return bool(level_in(text[:60]) or find_stamp(text[:40]))
