"""All dialects as one table: from a line's shape and the literals found on it, to the rules that may fit."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from msgspec import Struct

from trtexporter.dialects.dialect import Count, Dialect, Events, Match, Rule, Weighed, as_tuple
from trtexporter.dialects.levels import NO_HANDLER, Handler, handler_of
from trtexporter.dialects.repeats import LastReading
from trtexporter.records.events import Event, Producer
from trtexporter.records.stamps import Place, locate_stamp

# `scan` quotes lines that it has counted.
_OUR_OWN_QUOTES = r'│ |"evidence": ?"'
# Longer literals take six times as long to compile, so the rest of one is checked only on a hit.
_SEARCHED_BYTES = 16
_MAX_PREFIX = 400
_NONZERO_DIGIT = re.compile("[1-9]")


class Candidate(Struct, frozen=True, eq=False, gc=False):
    """A rule, with all that the shape of a line settles about it."""

    match_after: Callable[[str, int], Match | None]
    position: int
    gives: Callable[[Match], Events | None]
    producer: Producer | None
    """None unless the rule or the line's logger shows one."""
    stamp_at: Place | None
    wakes: bool
    """It shows a known producer."""
    timeless: bool
    handler: Handler
    fixed: tuple[Event, ...] | None = None
    """Its events, if the rest of the line has no say in them."""
    count: tuple[str, slice] | None = None
    """The figure that a `Count` gives, and where its digits stand."""


def first_to_fit(candidates: list[Candidate], text: str) -> tuple[Candidate, tuple[Event, ...]] | None:
    for candidate in candidates:
        found = candidate.match_after(text, candidate.position)
        if found and (events := candidate.gives(found)) is not None:
            return candidate, as_tuple(events)
    return None


class Rulebook:
    def __init__(self, dialects: Sequence[Dialect], other_literals: Sequence[str] = ()) -> None:
        """Lines with `other_literals` are found too, though no rule reads them."""
        ranked = [(rule, dialect.producer) for dialect in dialects for rule in dialect.rules]
        ranked += [(rule, dialect.producer) for dialect in dialects for rule in dialect.fallbacks]
        by_literal: dict[str, list[tuple[int, Rule, Producer | None]]] = {
            searched: [] for literal in other_literals for searched in _searched(literal)
        }
        for rank, (rule, producer) in enumerate(ranked):
            for searched in _searched(rule.literal):
                by_literal.setdefault(searched, []).append((rank, rule, producer))
        self.literals = sorted(by_literal, key=str.isascii, reverse=True)
        self._rules = {number: by_literal[literal] for number, literal in enumerate(self.literals)}
        self._prefixes = [dialect for dialect in dialects if dialect.prefix]
        self._quotes = "|".join(
            [_OUR_OWN_QUOTES, *(dialect.quotes for dialect in dialects if dialect.quotes)]
        )
        self._logger = lru_cache(256)(self._read_logger)

    def candidates(
        self, shape: str, numbers: tuple[int, ...], awake: bool, header: str = ""
    ) -> list[Candidate]:
        """The rules that may fit lines of this shape, in the order in which to try them.

        `shape` and `header` have each digit as 0, and `numbers` index `literals`. Until a stream is awake,
        only the rules that show a producer apply, and the early ones.
        """
        candidates = []
        for _, rule, owner in sorted(entry for number in numbers for entry in self._rules.get(number, ())):
            start = shape.find(_as_shape(rule.literal))
            if start < 0 or not (awake or rule.wakes or rule.early):
                continue
            if rule.before and not re.search(
                rule.before, shape[max(0, start - _MAX_PREFIX) : start], re.ASCII
            ):
                continue
            prefix = shape[: min(start, _MAX_PREFIX)]
            is_quote, logger = self._logger(header + prefix)
            # A message that a stranger could print must not claim the lines after it.
            is_owned = owner and (rule.wakes or not owner.claims_plain_lines)
            # A shape cannot tell whether a literal's own digits are there.
            has_digits = "0" in _as_shape(rule.literal)
            after = f"(?<={re.escape(rule.literal)})(?:{rule.after})" if has_digits else rule.after
            match_after, position = re.compile(after, re.ASCII).match, start + len(rule.literal)
            stamp_at = None if rule.timeless else locate_stamp(prefix)
            gives = _as_function(() if is_quote else rule.gives, logger if owner is None else None)
            fixed, count, found = None, None, match_after(shape, position)
            if found and not (after or callable(rule.gives)):
                fixed = as_tuple(gives(found) or ())
            elif found and isinstance(rule.gives, Count) and not is_quote and shape.isascii():
                count = rule.gives.name, slice(*found.span(1))
            elif isinstance(rule.gives, Weighed):
                gives = LastReading(gives, stamp_at and stamp_at[2])
            candidates.append(
                Candidate(
                    match_after,
                    position,
                    gives,
                    owner if is_owned else logger.producer if logger else None,
                    stamp_at,
                    rule.wakes,
                    rule.timeless,
                    # A count that is read twice changes nothing.
                    NO_HANDLER if count else handler_of(header + prefix, rule.literal, position),
                    fixed,
                    count,
                )
            )
        return candidates

    def _read_logger(self, prefix: str) -> tuple[bool, Dialect | None]:
        logger = next((dialect for dialect in self._prefixes if re.search(dialect.prefix, prefix)), None)
        return bool(re.search(self._quotes, prefix)), logger


def _as_shape(text: str) -> str:
    return _NONZERO_DIGIT.sub("0", text)


def _searched(literal: str) -> dict[str, None]:
    """What to search for: the literal's end, both as it stands in a line and as it does in a shape."""
    end = literal.encode()[-_SEARCHED_BYTES:].decode(errors="ignore")
    return dict.fromkeys((end, _as_shape(end)))


def _as_function(
    gives: Events | Callable[[Match], Events | None], logger: Dialect | None
) -> Callable[[Match], Events | None]:
    read = gives if callable(gives) else lambda _found: gives
    if not (amend := logger and logger.amend):
        return read

    def amended(found: Match) -> Events | None:
        events = read(found)
        return events and amend(as_tuple(events))

    return amended
