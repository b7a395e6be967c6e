"""What a dialect is made of."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Struct

from trtexporter.records.events import Event, Figure, Producer

Events = Event | tuple[Event, ...]
Match = re.Match[str]

NUMBER = r"(\d{1,15}(?:\.\d{1,20})?(?:e[-+]?\d\d)?)"
ELAPSED = r"(\d{1,4}):(\d\d):(\d\d(?:\.\d{1,9})?)"
VERSION = r"(\d{1,2}\.\d{1,2}\.\d{1,2})(?!\d)"
"""TensorRT's version, without its build number."""
MIB = 2**20
IGNORED: Events = ()
"""The line is known, and means nothing."""


class Count(Struct, frozen=True):
    """Gives a figure of the build, for a rule whose one group is a whole number. It has a fast path."""

    name: str

    def __call__(self, found: Match) -> Events:
        return Figure("build", self.name, int(found[1]))


class Weighed(Struct, frozen=True):
    """Marks a slow function that weighs all of a line's words, so that repeats reuse its result."""

    read: Callable[[Match], Events]

    def __call__(self, found: Match) -> Events:
        return self.read(found)


class Rule(NamedTuple):
    """One message. Of the rules that fit a line, the first in the registry's order reads it."""

    literal: str
    """Its last 16 bytes are searched for in raw logs: keep them rare, and free of what JSON may escape."""
    after: str
    """A pattern for what follows the literal."""
    gives: Events | Callable[[Match], Events | None]
    """The events, or a function of the match of `after`. It returns None to leave the line to later rules."""
    before: str = ""
    """A pattern that must be found in what precedes the literal. It sees every digit as 0."""
    wakes: bool = True
    """False where a stranger could print the same: it counts only once the stream has shown a producer."""
    timeless: bool = False
    """It gives only figures or tallies, so its stamp need not be read."""
    early: bool = False
    """It is read even before the stream has shown a producer, since a later failure may need it."""


@dataclass(frozen=True)
class Dialect:
    rules: tuple[Rule, ...]
    fallbacks: tuple[Rule, ...] = ()
    """Rules on the tags of its logger, tried after every dialect's messages."""
    producer: Producer | None = None
    """None for messages that any tool passes on."""
    prefix: str = ""
    """A pattern for its logger's prefix, which claims TensorRT's lines behind it. It sees digits as 0."""
    quotes: str = ""
    """A pattern for the beginnings of lines that only repeat an error that is told elsewhere."""
    amend: Callable[[tuple[Event, ...]], tuple[Event, ...]] | None = None
    """Rewrites the events of TensorRT's own lines, where they mean something else under its logger."""
    how_to_log_info: str = ""
    partitions: bool = False
    """It may split a model into subgraphs, and build an engine for each."""


def as_tuple(events: Events) -> tuple[Event, ...]:
    return events if isinstance(events, tuple) else (events,)


def elapsed_seconds(found: Match) -> float:
    """The seconds in a match that ends with ELAPSED."""
    hours, minutes, seconds = found.groups()[-3:]
    return round(int(hours) * 3600 + int(minutes) * 60 + float(seconds), 9)


def excerpt(text: str, telling_at: int = 0) -> str:
    """As much of a line as is kept for evidence: its beginning, and the part from `telling_at` on."""
    if len(text) > 600 and telling_at > 400:
        text = f"{text[:200]} … {text[telling_at - 100 :]}"
    return text if len(text) <= 600 else text[:599] + "…"
