"""One source's bytes, to the few lines that are worth reading."""

import re
from collections.abc import Iterator
from functools import partial

from msgspec import Struct, structs

from trtexporter.decode import docker, rsyslog
from trtexporter.decode.envelopes.continuations import Continuations
from trtexporter.decode.envelopes.envelope import Envelope, EnvelopeState
from trtexporter.decode.envelopes.unwrapping import unwrap
from trtexporter.decode.finder import Finder
from trtexporter.decode.lines import LineCutter, split_at_breaks
from trtexporter.decode.quoted import split_off_quotes
from trtexporter.decode.records import OnDrop, RecordJoiner
from trtexporter.decode.safe_text import mask
from trtexporter.decode.shapes import DIGITS_AS_ZERO, MAX_CACHED_BYTES, shape_of
from trtexporter.decode.text import TextDecoder, TextState, decode_line, without_colour
from trtexporter.records.stamps import Stamp, find_stamp, unix_time

Found = tuple[bytes, bytes, tuple[int, ...], Envelope | None]
"""A line without its envelope, its shape, the numbers of the literals in it, and its envelope."""

_NOT_BLANK = re.compile(rb"\S")
# Each line inside a Docker record gets a header of its own, so joining can make text twenty times as long.
_JOINED_AT_ONCE_BYTES = 64 << 10
_NEARBY_BYTES = 1024
"""Joining so many bytes costs about as much as beginning anew after them."""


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
        """Begin a new file, which may have a new BOM. The unfinished line stays: rotation cuts anywhere."""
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
        layout_of, envelopes = self._finder.layout_of, self._envelopes
        for block, hit_ends in self._prepared(lines, known_ascii):
            position, continuations = 0, Continuations(block, envelopes)
            for offset in hit_ends:
                if offset <= position:
                    continue
                start = block.rfind(10, 0, offset - 1) + 1
                if self.following and start > position:
                    yield from self._follow(block, position, start, continuations)
                position = block.find(10, offset - 1) + 1
                line = block[start : position - 1].rstrip()
                if (
                    position - start > MAX_CACHED_BYTES
                    or envelopes.has_bare_continuations
                    or not (layout := layout_of(line.translate(DIGITS_AS_ZERO)))
                ):
                    yield from self._unwrap(line, start, continuations)
                    continue
                if self.following:
                    self.following -= 1
                time_end, message_start, shape, numbers = layout
                if time_end:
                    envelope = Envelope(time=unix_time(line[:time_end].decode()))
                    yield line[message_start:], shape, numbers, envelope
                else:
                    yield line, shape, numbers, None
            if self.following:
                yield from self._follow(block, position, len(block), continuations)
            continuations.advance(len(block))

    def _prepared(self, lines: bytes, known_ascii: bool) -> Iterator[tuple[bytes, list[int]]]:
        """Blocks without colour and without partial records, each with the ends of its hits."""
        if lines and not (self._records.is_open or lines.startswith(docker.MARK)):
            block = without_colour(lines)
            hits = self._finder.hits(block, known_ascii)
            if not hits.needs_joining:
                yield block, hits.ends
                return
        for stretch in self._stretches(lines, known_ascii):
            block = without_colour(self._records.join(stretch, self._on_drop))
            yield block, self._finder.hits(block).ends

    def _stretches(self, lines: bytes, known_ascii: bool) -> Iterator[bytes]:
        """Cut the lines into parts for joining, without Docker's records that hold nothing of interest."""
        # JSON leaves the literals as they are, but may escape what a user's pattern looks for.
        if docker.is_written_by_docker(lines) and not self._finder.has_patterns:
            wanted = _lines_around(self._finder.hits(lines, known_ascii).ends + docker.odd_ends(lines), lines)
        else:
            wanted = [(0, len(lines))]
        position = 0
        for start, end in (*wanted, (len(lines), len(lines))):
            while position < end:
                if position < start and (self.following or self._records.is_open):
                    stop = position + _NEARBY_BYTES
                else:
                    position = max(position, start)
                    stop = min(end - 1, position + _JOINED_AT_ONCE_BYTES)
                first, position = position, lines.find(10, stop) + 1 or len(lines)
                if first < position:
                    yield lines[first:position]

    def _follow(self, block: bytes, position: int, end: int, continuations: Continuations) -> Iterator[Found]:
        while self.following and (found := _NOT_BLANK.search(block, position, end)):
            start = block.rfind(b"\n", 0, found.start()) + 1
            position = block.find(b"\n", start) + 1
            yield from self._unwrap(block[start:position].rstrip(), start, continuations)

    def _unwrap(self, line: bytes, start: int, continuations: Continuations) -> Iterator[Found]:
        text, envelope = unwrap(line, self._envelopes)
        if not (envelope and (envelope.writer or envelope.time)) and (
            record := continuations.with_prefix(line, start)
        ):
            text, envelope = unwrap(record, self._envelopes)
        if folded := rsyslog.unfold(text):
            return self._repeat(*folded, envelope or Envelope())
        return self._search_pieces(text, envelope)

    def _repeat(self, text: bytes, readings: list[int], envelope: Envelope) -> Iterator[Found]:
        for times in readings:
            yield from self._search_pieces(text, structs.replace(envelope, rewritten=True, times=times))

    def _search_pieces(self, text: bytes, envelope: Envelope | None) -> Iterator[Found]:
        for line in without_colour(text).split(b"\n") if envelope and envelope.rewritten else [text]:
            logged, clients_text = split_off_quotes(line)
            pieces = split_at_breaks(logged)
            for count, piece in enumerate(pieces, 1):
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


def _lines_around(hit_ends: list[int], block: bytes) -> list[tuple[int, int]]:
    """Where each run of lines with hits begins and ends. Runs that are near each other become one."""
    runs: list[tuple[int, int]] = []
    for offset in sorted(hit_ends):
        is_near = runs and offset <= runs[-1][1] + _NEARBY_BYTES
        start = runs.pop()[0] if is_near else block.rfind(10, 0, offset - 1) + 1
        runs.append((start, block.find(10, offset - 1) + 1))
    return runs
