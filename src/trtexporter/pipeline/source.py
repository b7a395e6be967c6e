"""One source's bytes, read into events for the streams of its writers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

from msgspec import Struct

from trtexporter.decode.envelopes import Envelope
from trtexporter.decode.reader import Finder, Found, Reader, ReaderState, shape_of
from trtexporter.decode.safe_text import redact
from trtexporter.dialects.causes import find_cause
from trtexporter.dialects.levels import begins_message
from trtexporter.dialects.rulebook import Reading, Rulebook
from trtexporter.metrics.catalogue import DropReason
from trtexporter.pipeline.messages import UserMessages, with_reason
from trtexporter.pipeline.scrubbing import with_plain_text, without_evidence
from trtexporter.pipeline.stream import CONTINUATION_LINES, Stream, StreamState
from trtexporter.records import events as ev
from trtexporter.records.events import Event
from trtexporter.records.sources import Block, Origin
from trtexporter.records.stamps import Stamp, distance, find_stamp

OnLine = Callable[[str, str, str, tuple[Event, ...]], None]
"""Told of each recognised line: its stream's name, its text, its producer's name and its events."""

# An unfinished line that reads as one of these is whole but for its newline.
_WHOLE = (
    *(ev.RunEnded, ev.ProgramBoundary, ev.EngineBuilt, ev.BuildFailed, ev.SetupFailed, ev.Crashed, ev.Error),
    *(ev.PeakMemory, ev.MemoryUse, ev.LoadFailed, ev.ModelLoaded, ev.ModelFailed, ev.ModelStatus, ev.Raised),
)
_NO_ENVELOPE = Envelope()
_MAX_CACHED_BYTES = 2048


class OpenStream(Protocol):
    def __call__(self, source: "Source", writer: str, labels: dict[str, str]) -> Stream: ...


@dataclass(frozen=True, slots=True)
class Shared:
    """What every source of one pipeline uses."""

    finder: Finder
    rulebook: Rulebook
    messages: UserMessages
    open_stream: OpenStream
    drop: Callable[[DropReason], None]
    on_line: OnLine | None
    evidence: bool

    def captured(self, events: tuple[Event, ...], text: str) -> tuple[Event, ...]:
        """The events that `text` gave, as they may be kept."""
        if not self.evidence:
            events = tuple(without_evidence(each) if hasattr(each, "cause") else each for each in events)
        # After the rules and not before, since they would take the backslash of `\\x1b` for a path's.
        return events if text.isprintable() else with_plain_text(events)


class SourceState(Struct):
    origin: Origin
    reader: ReaderState
    last_written_at: float
    streams: dict[str, StreamState] = {}


class Source:
    def __init__(self, origin: Origin, shared: Shared, now: float, state: SourceState | None = None) -> None:
        self.origin = origin
        self.streams: dict[str, Stream] = {}
        """By writer; a file with one writer has only the empty name."""
        self.reader = Reader(shared.finder, shared.drop, state.reader if state else None)
        self.last_written_at = state.last_written_at if state else now
        self.last_read_at = now
        self.behind_at = now
        self.peeked = False
        """The unfinished line has been looked at since it last grew."""
        self._shared = shared
        self._tail_hash: int | None = None
        self._tail_stamp: Stamp | None = None
        self._touched: dict[Stream, None] = {}
        self._dated: Stream | None = None
        self._time = now
        """Of the last line that was dated in this block, which was that stream's."""

    def feed(self, block: Block, now: float) -> None:
        self.origin, self.peeked = block.origin, False
        self.last_written_at, self.last_read_at = min(block.time, now), now
        lines = self.reader.read(block.data)
        if hash(block.tail) != self._tail_hash:
            self._tail_hash = hash(block.tail)
            self._tail_stamp = self.reader.last_stamp(block.tail) if block.tail else None
        self._read(lines, now)

    def rewind(self) -> None:
        self.reader.rewind()
        for stream in self.streams.values():
            # So that a daemon that begins with this file gives its builds the same ids.
            stream.digest = 0

    def flush(self, now: float) -> None:
        self._read(self.reader.flush(), now)

    def flush_if_whole(self, now: float) -> None:
        """A last line may never get its newline; but a buffered writer also pauses in mid-line."""
        self.peeked = True
        for raw, shape, numbers, _ in self.reader.peek():
            reading = self._shared.rulebook.read(raw.decode(errors="replace"), shape, numbers, awake=True)
            if reading and any(isinstance(event, _WHOLE) for event in reading[0]):
                self.flush(now)
                return

    def dump(self) -> SourceState:
        streams = {writer: stream.dump() for writer, stream in self.streams.items()}
        return SourceState(self.origin, self.reader.dump(), self.last_written_at, streams)

    def _read(self, lines: Iterable[Found], now: float) -> None:
        self._dated = None
        for line in lines:
            try:
                self._read_line(line, now)
            except Exception:  # One line that trips a rule must not cost the rest of the block.
                self._shared.drop("internal_error")
        while self._touched:
            self._touched.popitem()[0].recorder.flush()

    def _read_line(self, found: Found, now: float) -> None:
        written, shape, numbers, envelope = found
        shared, envelope = self._shared, envelope or _NO_ENVELOPE
        raw, text = written, written.decode("utf-8", "replace")
        # No rule sees a credential, so none can capture one.
        if len(shape) > _MAX_CACHED_BYTES or _holds_a_secret(shape):
            text = redact(text)
            raw = text.encode()
            shape = shape_of(raw)
        stream = self.streams.get(envelope.writer)
        reading = shared.rulebook.read(
            text, shape, numbers, stream is not None and stream.awake, envelope.header
        )
        if shared.messages.in_blocks and numbers:
            reading = self._with_messages(reading, written, text, envelope)
            stream = self.streams.get(envelope.writer)
        if reading is None:
            if stream and stream.lines_to_follow:
                self._continue_error(stream, raw, text, envelope, now)
            return
        events, producer, stamp, wakes = reading
        stream = stream or shared.open_stream(self, envelope.writer, envelope.labels)
        if wakes:
            stream.awake = True
        is_same_moment = envelope is _NO_ENVELOPE and stream is self._dated and stamp in (None, stream.stamp)
        time = self._time if is_same_moment else self._date(stream, stamp, envelope, now)
        line = stream.handle(shared.captured(events, text), raw, producer, time, stamp, now)
        if stream.lines_to_follow:
            # Other writers' lines may come between.
            self.reader.following = CONTINUATION_LINES * (4 if envelope.writer else 1)
        if shared.on_line:
            shared.on_line(stream.tracker.context.source, text, line.producer.name, events)

    def _with_messages(
        self, reading: Reading | None, raw: bytes, text: str, envelope: Envelope
    ) -> Reading | None:
        messages = self._shared.messages.on(raw)
        if not messages:
            return reading
        stream = self.streams.get(envelope.writer) or self._shared.open_stream(
            self, envelope.writer, envelope.labels
        )
        for message in messages:
            stream.recorder.message(message.name)
        events, producer, stamp, wakes = reading or ((), None, find_stamp(text[:80]), False)
        return with_reason(events, messages, text), producer, stamp, wakes

    def _continue_error(self, stream: Stream, raw: bytes, text: str, envelope: Envelope, now: float) -> None:
        if begins_message(text):
            stream.lines_to_follow = 0
            self.reader.following = self.reader.following if envelope.writer else 0
            return
        remaining = stream.lines_to_follow - 1
        if cause := find_cause(text):
            events = self._shared.captured((stream.continuation(cause),), text)
            line = stream.handle(events, raw, None, self._date(stream, None, envelope, now), None, now)
            if self._shared.on_line:
                self._shared.on_line(stream.tracker.context.source, text, line.producer.name, events)
        stream.lines_to_follow = remaining

    def _date(self, stream: Stream, stamp: Stamp | None, envelope: Envelope, now: float) -> float:
        """A backlog's last stamp stands for the file's mtime, which dates the others without a time zone."""
        self._touched[stream] = None
        if envelope.time is not None:
            if envelope.time <= now:
                return envelope.time
            # Nothing has happened in the future. That clock is wrong, so only its distances are used.
            return self._before_last_write(("dated", envelope.time))
        stream.stamp = (envelope.header and find_stamp(envelope.header)) or stamp or stream.stamp
        self._dated = stream
        self._time = self._before_last_write(stream.stamp)
        return self._time

    def _before_last_write(self, stamp: Stamp | None) -> float:
        return self.last_written_at - (distance(stamp, self._tail_stamp) or 0)


@lru_cache(maxsize=1024)
def _holds_a_secret(shape: bytes) -> bool:
    text = shape.decode("utf-8", "replace")
    return redact(text) != text
