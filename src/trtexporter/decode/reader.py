"""One source's bytes, to the few lines that are worth reading."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import takewhile
from operator import itemgetter

from msgspec import Struct, structs

from trtexporter.decode import records, rsyslog
from trtexporter.decode.envelopes import stern
from trtexporter.decode.envelopes.continuations import INDENT, Continuations
from trtexporter.decode.envelopes.envelope import Envelope, EnvelopeState
from trtexporter.decode.envelopes.json_records import BINARY_MESSAGE_MARKS
from trtexporter.decode.envelopes.unwrapping import may_be_wrapped, unwrap
from trtexporter.decode.lines import LineCutter, split_at_breaks
from trtexporter.decode.records import OnDrop, RecordJoiner
from trtexporter.decode.safe_text import mask
from trtexporter.decode.search import Hit, Search
from trtexporter.decode.text import TextDecoder, TextState, decode_line, without_colour
from trtexporter.records.stamps import Stamp, find_stamp

Found = tuple[bytes, bytes, tuple[int, ...], Envelope | None]
"""A line without its envelope, its shape, and the numbers of what hit it: none if it only follows an error.

The shape is the line with each digit as 0. A log has few shapes, so what depends on no digit is cached by it.
"""

_NOT_BLANK = re.compile(rb"\S")
# After these, a server logs what a client sent or was answered. That may look like any log, and is none.
_CLIENTS_TEXT = re.compile(
    rb"""rompt: ['"]|Received request |Generated response |Error with model |'(?:input|content)': """
    rb'|"(?:GET|POST) /'
)
_CLIENTS_TEXT_WITHIN = 400
# Our own log quotes the lines that it has counted. This tag comes before them, on a terminal and in JSON.
_OUR_OWN_TAG = re.compile(rb'\[trtexporter\]|\{"logger": ?"trtexporter"')
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_MAX_CACHED_BYTES = 512
# Each line inside a Docker record gets a header of its own, so joining can make text twenty times as long.
_JOINED_AT_ONCE_BYTES = 64 << 10
_NUMBER = itemgetter(1)
# Marks are searched for along with the literals, under the numbers below 0.
_MARKS = (*records.MARKS, *BINARY_MESSAGE_MARKS)
_FIRST_AFTER_RECORD_MARKS = -len(BINARY_MESSAGE_MARKS)
_LOOK_INSIDE = -1
"""The number for a line that no rule may want, but that must be unwrapped."""


class Finder:
    """The searches that all sources share. The literals that are all ASCII come first, and the
    user's patterns are numbered after the last."""

    def __init__(self, literals: Sequence[bytes], patterns: Sequence[bytes] = ()) -> None:
        plain = tuple(takewhile(bytes.isascii, literals))
        self._literals = _literal_search(plain)
        # In one search, a wider alphabet takes twice the memory and time to compile.
        self._others = cache(partial(Search, literals[len(plain) :], literal=True, first=len(plain)))
        self._has_others = len(plain) < len(literals)
        self._patterns = Search(patterns, literal=False, first=len(literals)) if patterns else None

    def hits(self, block: bytes, known_ascii: bool = False) -> list[Hit]:
        hits = self._literals.hits(block)
        if self._has_others and not (known_ascii or block.isascii()):
            hits += self._others().hits(block)
        if self._patterns:
            hits += self._patterns.hits(block)
        hits.sort()
        return hits

    def numbers(self, line: bytes, clients_text: bytes) -> tuple[int, ...]:
        """Of what hits a line. In a client's text at its end, only the user's patterns count."""
        hits = self.hits(line)
        if clients_text and self._patterns:
            hits += self._patterns.hits(line + clients_text)
        return tuple(dict.fromkeys(map(_NUMBER, hits)))


@lru_cache(maxsize=1)
def _literal_search(literals: tuple[bytes, ...]) -> Search:
    """Compiling takes most of the time that a pipeline needs to start."""
    return Search((*_MARKS, *literals), literal=True, first=-len(_MARKS), once=records.MARKS)


class ReaderState(Struct):
    text: TextState
    lines: LineCutter
    records: RecordJoiner
    following: int
    envelopes: EnvelopeState


class Reader:
    def __init__(self, finder: Finder, on_drop: OnDrop, state: ReaderState | None = None) -> None:
        self._finder = finder
        self._on_drop = on_drop
        self._on_cut = partial(on_drop, "long_line")
        self._text = TextDecoder(state.text if state else None)
        self._lines = state.lines if state else LineCutter()
        self._records = state.records if state else RecordJoiner()
        self._envelopes = state.envelopes if state else EnvelopeState()
        self._masked: tuple[LineCutter, RecordJoiner, EnvelopeState] | None = None
        self.following = state.following if state else 0
        """How many of the next lines to pass on even without a hit. The caller sets it as it reads."""

    def read(self, data: bytes) -> Iterator[Found]:
        self._masked = None
        text = self._text.decode(data)
        known_ascii = self._text.gave_ascii and self._lines.unfinished.isascii()
        return self._search(self._lines.feed(text, self._on_cut), known_ascii)

    def rewind(self) -> None:
        """A new file may have a new BOM. The unfinished line is kept: rotation can cut anywhere."""
        self._text = TextDecoder()

    def flush(self) -> Iterator[Found]:
        """Take the unfinished line as whole."""
        self._masked = None
        yield from self._search(self._lines.feed(b"\n", self._on_cut))
        open_lines, self._records = self._records.peek(), RecordJoiner()
        yield from self._search(open_lines)

    @property
    def has_unfinished(self) -> bool:
        return bool(self._lines.unfinished or self._records.is_open)

    @property
    def unfinished_bytes(self) -> int:
        return len(self._lines.unfinished) + self._records.unfinished_bytes

    def peek(self) -> list[Found]:
        """What `flush` would find."""
        scout = Reader(self._finder, lambda _reason: None)
        scout._envelopes = structs.replace(self._envelopes)
        return list(scout._search(self._records.peek() + self._lines.peek()))

    def last_stamp(self, tail: bytes) -> Stamp | None:
        """The stamp of the last line that has one, in the last bytes of the file that is being read."""
        text = TextDecoder(TextState(self._text.dump().encoding, b"")).decode(tail)
        for line in reversed(text.split(b"\n")):
            for piece in reversed(split_at_breaks(line)):
                if stamp := find_stamp(decode_line(piece[:120])):
                    return stamp
        return None

    def dump(self) -> ReaderState:
        if not self._masked:
            prefix = self._envelopes.last_prefix
            envelopes = structs.replace(self._envelopes, last_prefix=prefix and mask(prefix))
            self._masked = self._lines.masked(), self._records.masked(), envelopes
        lines, open_records, envelopes = self._masked
        return ReaderState(self._text.dump(), lines, open_records, self.following, envelopes)

    def _search(self, lines: bytes, known_ascii: bool = False) -> Iterator[Found]:
        for block, hits in self._prepared(lines, known_ascii):
            if not known_ascii and (announcements := list(stern.announcement_ends(block))):
                hits = sorted(hits + [(end, _LOOK_INSIDE) for end in announcements])
            position, continuations = 0, Continuations(block, self._envelopes)
            has_bare_lines = not self._envelopes.has_bare_continuations
            for end, numbers in _lines_with(hits, block).items():
                start = block.rfind(10, 0, end) + 1
                line = block[start:end].rstrip()
                shape = line.translate(_DIGITS_AS_ZERO)
                if (
                    has_bare_lines
                    and not self.following
                    and end - start < _MAX_CACHED_BYTES
                    and _is_bare(shape)
                ):
                    yield line, shape, numbers, None
                else:
                    yield from self._follow(block, position, start, continuations)
                    yield from self._unwrap(line, start, numbers, continuations)
                    has_bare_lines = not self._envelopes.has_bare_continuations
                position = end + 1
            if self.following:
                yield from self._follow(block, position, len(block), continuations)
            continuations.advance(len(block))

    def _prepared(self, lines: bytes, known_ascii: bool) -> Iterator[tuple[bytes, list[Hit]]]:
        """Blocks without colour and without partial records, each with its hits."""
        if lines and not (self._records.is_open or lines.startswith(records.DOCKER_MARK)):
            block = without_colour(lines)
            hits = self._finder.hits(block, known_ascii)
            if not hits or min(map(_NUMBER, hits)) >= _FIRST_AFTER_RECORD_MARKS:
                yield block, hits
                return
        end = 0
        while end < len(lines):
            start, end = end, lines.find(b"\n", end + _JOINED_AT_ONCE_BYTES) + 1 or len(lines)
            block = without_colour(self._records.join(lines[start:end], self._on_drop))
            yield block, [hit for hit in self._finder.hits(block) if hit[1] >= _FIRST_AFTER_RECORD_MARKS]

    def _follow(self, block: bytes, position: int, end: int, continuations: Continuations) -> Iterator[Found]:
        while self.following and (found := _NOT_BLANK.search(block, position, end)):
            start = block.rfind(b"\n", 0, found.start()) + 1
            position = block.find(b"\n", start) + 1
            yield from self._unwrap(block[start:position].rstrip(), start, (), continuations)

    def _unwrap(
        self, line: bytes, start: int, numbers: tuple[int, ...], continuations: Continuations
    ) -> Iterator[Found]:
        text, envelope = unwrap(line, self._envelopes)
        if not (envelope and (envelope.writer or envelope.time)) and (
            record := continuations.with_prefix(line, start)
        ):
            text, envelope = unwrap(record, self._envelopes)
        if folded := rsyslog.unfold(text):
            return self._repeat(*folded, envelope or Envelope())
        return self._search_pieces(text, numbers, envelope)

    def _repeat(self, text: bytes, readings: list[int], envelope: Envelope) -> Iterator[Found]:
        for times in readings:
            yield from self._search_pieces(text, (), structs.replace(envelope, rewritten=True, times=times))

    def _search_pieces(
        self, text: bytes, numbers: tuple[int, ...], envelope: Envelope | None
    ) -> Iterator[Found]:
        rewritten = envelope and envelope.rewritten
        lines = without_colour(text).split(b"\n") if rewritten else [text]
        for whole in lines:
            line = _OUR_OWN_TAG.split(whole, 1)[0]
            mark = _CLIENTS_TEXT.search(line, 0, _CLIENTS_TEXT_WITHIN)
            logged, clients_text = (line[: mark.end()], line[mark.end() :]) if mark else (line, b"")
            pieces = split_at_breaks(logged)
            for count, piece in enumerate(pieces, 1):
                if len(pieces) > 1 or rewritten or mark or line != whole:
                    rest = clients_text if count == len(pieces) else b""
                    numbers = self._finder.numbers(piece, rest)
                    piece = (piece + rest if numbers else piece).rstrip()
                    # A whole line keeps its indent, by which rules know the lines of a traceback.
                    piece = piece if len(pieces) == 1 else piece.lstrip()
                if self.following and piece:
                    self.following -= 1
                elif not numbers:
                    continue
                yield piece, shape_of(piece), numbers, envelope


def shape_of(line: bytes) -> bytes:
    return line.translate(_DIGITS_AS_ZERO)


def _lines_with(hits: list[Hit], block: bytes) -> dict[int, tuple[int, ...]]:
    """The numbers that hit each line, by the offset of its newline."""
    lines: dict[int, tuple[int, ...]] = {}
    end = -1
    for offset, number in hits:
        if offset > end + 1:
            lines[end := block.find(10, offset - 1)] = (number,)
        elif number not in lines[end]:
            lines[end] += (number,)
    return lines


@lru_cache(maxsize=1024)
def _is_bare(shape: bytes) -> bool:
    """Whether lines of this shape are one message in no envelope, as nearly all are."""
    is_wrapped = may_be_wrapped(shape) or shape.startswith(INDENT) or rsyslog.FOLD_MARK in shape
    is_quoting = _CLIENTS_TEXT.search(shape) or _OUR_OWN_TAG.search(shape)
    return not (is_wrapped or is_quoting) and len(split_at_breaks(shape)) == 1
