"""The searches that all sources share: for the dialects' literals, and for the user's patterns."""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from itertools import takewhile
from typing import NamedTuple

from trtexporter.decode import records, rsyslog, shapes
from trtexporter.decode.envelopes import stern
from trtexporter.decode.envelopes.continuations import INDENT
from trtexporter.decode.envelopes.json_records import BINARY_MESSAGE_MARKS
from trtexporter.decode.envelopes.unwrapping import cri_prefix, may_be_wrapped
from trtexporter.decode.lines import split_at_breaks
from trtexporter.decode.quoted import split_off_quotes
from trtexporter.decode.search import Search

# Marks are searched for along with the literals, under the numbers below 0.
_MARKS = (*records.MARKS, *BINARY_MESSAGE_MARKS)
_FIRST_AFTER_RECORD_MARKS = -len(BINARY_MESSAGE_MARKS)


Layout = tuple[int, int, bytes, tuple[int, ...]]
"""The layout of a line that is one message, bare or in a CRI record, as nearly all are.

Where the record's time ends and the message begins (zeros if bare), the message's shape, and the numbers of
the literals in it.
"""


class Hits(NamedTuple):
    ends: list[int]
    """The offset just past each hit, in order."""
    needs_joining: bool
    """The block has a sign of records that were cut."""


class Finder:
    """Finds literals and the user's patterns, each by its number.

    The literals that are all ASCII come first, and the patterns are numbered after the last. A literal with
    digits must be given as its shape too.
    """

    def __init__(self, literals: Sequence[bytes], patterns: Sequence[bytes] = ()) -> None:
        plain = tuple(takewhile(bytes.isascii, literals))
        self._literals = _literal_search(plain)
        # In one search, a wider alphabet takes twice the memory and time to compile.
        self._others = cache(partial(Search, literals[len(plain) :], literal=True, first=len(plain)))
        self._has_others = len(plain) < len(literals)
        self._patterns = Search(patterns, literal=False, first=len(literals)) if patterns else None
        self.has_patterns = bool(patterns)
        self.layout_of = lru_cache(shapes.MAX_CACHED)(self._layout_of)

    def hits(self, block: bytes, known_ascii: bool = False) -> Hits:
        found = self._literals.ends(block)
        needs_joining = min(found.values(), default=0) < _FIRST_AFTER_RECORD_MARKS
        ends = [e for e, n in found.items() if n >= _FIRST_AFTER_RECORD_MARKS] if needs_joining else [*found]
        if not (known_ascii or block.isascii()):
            ends += self._others().ends(block) if self._has_others else ()
            ends += stern.announcement_ends(block)
        if self._patterns:
            ends += self._patterns.ends(block)
        ends.sort()
        return Hits(ends, needs_joining)

    def numbers(self, line: bytes, clients_text: bytes = b"") -> tuple[int, ...]:
        """The numbers of all that hits a line. In a client's text at its end, only user patterns count."""
        numbers = self._literals.numbers(line)
        if self._has_others and not line.isascii():
            numbers |= self._others().numbers(line)
        if self._patterns:
            numbers |= self._patterns.numbers(line + clients_text)
        return tuple(numbers)

    def _layout_of(self, shape: bytes) -> Layout | None:
        time_end, start = cri_prefix(shape)
        message = shape[start:]
        is_wrapped = may_be_wrapped(message) or message.startswith(INDENT) or rsyslog.FOLD_MARK in message
        if is_wrapped or split_at_breaks(split_off_quotes(message)[0]) != [message]:
            return None
        return time_end, start, message, self.numbers(message)


@lru_cache(maxsize=1)
def _literal_search(literals: tuple[bytes, ...]) -> Search:
    """Compile the search once, since that takes most of the time that a pipeline needs to start."""
    return Search((*_MARKS, *literals), literal=True, first=-len(_MARKS), once=records.MARKS)
