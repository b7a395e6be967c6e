"""All dialects as one table: from a line and the literals found on it, to events."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from trtexporter.dialects.dialect import Dialect, Events, Match, Rule
from trtexporter.dialects.levels import Handler, handler_of
from trtexporter.records.events import Event, Producer
from trtexporter.records.stamps import Place, Stamp, locate_stamp, read_stamp

# `scan` and the daemon's terminal log quote lines that they have counted.
_OUR_OWN_QUOTES = r'│ |"evidence": ?"|\[trtexporter\]'
# Longer literals take six times as long to compile, so the rest of one is checked only on a hit.
_SEARCHED_BYTES = 16
_MAX_PREFIX = 400
_MAX_CACHED_BYTES = 512
_NONZERO_DIGIT = re.compile("[1-9]")


class Reading(Struct, gc=False):
    events: tuple[Event, ...]
    producer: Producer | None
    """Where the line tells."""
    stamp: Stamp | None
    wakes: bool
    """It shows a known producer."""
    handler: Handler | None = None
    message_at: int = 0
    """From here on, the line is the same whichever handler printed it."""


class _Candidate(NamedTuple):
    """A rule that fits the lines of one shape, as far as the shape can tell."""

    match_after: Callable[[str, int], Match | None]
    position: int
    gives: Callable[[Match], Events | None]
    producer: Producer | None
    stamp_at: Place | None
    wakes: bool
    handler: Handler | None


class Rulebook:
    def __init__(self, dialects: Sequence[Dialect]) -> None:
        ranked = [(rule, dialect.producer) for dialect in dialects for rule in dialect.rules]
        ranked += [(rule, dialect.producer) for dialect in dialects for rule in dialect.fallbacks]
        by_literal: dict[str, list[tuple[int, Rule, Producer | None]]] = {}
        for rank, (rule, producer) in enumerate(ranked):
            searched = rule.literal.encode()[-_SEARCHED_BYTES:].decode(errors="ignore")
            by_literal.setdefault(searched, []).append((rank, rule, producer))
        self.literals = list(by_literal)
        self._rules = dict(enumerate(by_literal.values()))
        self._prefixes = [dialect for dialect in dialects if dialect.prefix]
        self._quotes = "|".join(
            [_OUR_OWN_QUOTES, *(dialect.quotes for dialect in dialects if dialect.quotes)]
        )
        self._cached_candidates = lru_cache(1024)(self._candidates)
        self._logger = lru_cache(256)(self._read_logger)

    def read(
        self, text: str, shape: bytes, numbers: tuple[int, ...], awake: bool, header: str = ""
    ) -> Reading | None:
        """`shape` is the line with each digit as 0, and `numbers` index `literals`.

        Until a stream is awake, only the rules that show a producer apply, and the early ones.
        """
        find = self._cached_candidates if len(shape) < _MAX_CACHED_BYTES else self._candidates
        for match_after, position, gives, producer, stamp_at, wakes, handler in find(
            shape, numbers, awake, header and _NONZERO_DIGIT.sub("0", header)
        ):
            if (found := match_after(text, position)) and (events := gives(found)) is not None:
                stamp = stamp_at and read_stamp(text, stamp_at)
                events = (events,) if isinstance(events, Event) else events
                return Reading(events, producer, stamp, wakes, handler, position)
        return None

    def _candidates(
        self, shape: bytes, numbers: tuple[int, ...], awake: bool, header: str
    ) -> list[_Candidate]:
        text, candidates = shape.decode("utf-8", "replace"), []
        for _, rule, owner in sorted(entry for number in numbers for entry in self._rules.get(number, ())):
            start = text.find(_NONZERO_DIGIT.sub("0", rule.literal))
            if start < 0 or not (awake or rule.wakes or rule.early):
                continue
            if rule.before and not re.search(
                rule.before, text[max(0, start - _MAX_PREFIX) : start], re.ASCII
            ):
                continue
            prefix = text[: min(start, _MAX_PREFIX)]
            is_quote, logger = self._logger(header + prefix)
            # A message that a stranger could print must not claim the lines after it.
            is_owned = owner and (rule.wakes or not owner.claims_plain_lines)
            candidates.append(
                _Candidate(
                    re.compile(rule.after, re.ASCII).match,
                    start + len(rule.literal),
                    _as_function(() if is_quote else rule.gives, logger if owner is None else None),
                    owner if is_owned else logger.producer if logger else None,
                    None if rule.timeless else locate_stamp(prefix),
                    rule.wakes,
                    handler_of(header + prefix, rule.literal),
                )
            )
        return candidates

    def _read_logger(self, prefix: str) -> tuple[bool, Dialect | None]:
        logger = next((dialect for dialect in self._prefixes if re.search(dialect.prefix, prefix)), None)
        return bool(re.search(self._quotes, prefix)), logger


def _as_function(
    gives: Events | Callable[[Match], Events | None], logger: Dialect | None
) -> Callable[[Match], Events | None]:
    read = gives if callable(gives) else lambda _found: gives
    if not (amend := logger and logger.amend):
        return read

    def amended(found: Match) -> Events | None:
        events = read(found)
        return events and amend((events,) if isinstance(events, Event) else events)

    return amended
