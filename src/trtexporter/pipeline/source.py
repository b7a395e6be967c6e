"""One source's bytes, read into events for the streams of its writers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

from msgspec import Struct

from trtexporter.decode.envelopes import Envelope
from trtexporter.decode.reader import Finder, Found, Reader, ReaderState, shape_of
from trtexporter.decode.safe_text import redact
from trtexporter.decode.text import decode_line
from trtexporter.dialects import continuation
from trtexporter.dialects.levels import begins_message
from trtexporter.dialects.rulebook import Reading, Rulebook
from trtexporter.metrics.catalogue import DropReason
from trtexporter.pipeline.messages import UserMessages, with_messages
from trtexporter.pipeline.scrubbing import with_plain_text, without_evidence
from trtexporter.pipeline.stream import Stream, StreamState
from trtexporter.pipeline.streams import Streams
from trtexporter.records.events import Event, Figure, Lifetime, Readiness, Step, Trouble
from trtexporter.records.sources import Block, Origin, Sender
from trtexporter.records.stamps import Stamp, distance, find_stamp
from trtexporter.tracking.attempts import TrackerState

OnLine = Callable[[str, str, str, tuple[Event, ...]], None]
"""Told of each recognised line: its stream's name, its text, its producer's name and its events."""

_NO_ENVELOPE = Envelope()
_MAX_CACHED_BYTES = 2048


@dataclass(frozen=True, slots=True)
class Shared:
    """What every source of one pipeline uses."""

    finder: Finder
    rulebook: Rulebook
    messages: UserMessages
    streams: Streams
    wake: Callable[[str], None]
    """Tells that the source with this key has timers to run."""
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
    origin_key: str
    sender: Sender | None
    reader: ReaderState
    last_written_at: float
    silent_since: float
    streams: dict[str, StreamState] = {}


class Source:
    """`now` is always the pipeline's own clock."""

    def __init__(self, origin: Origin, shared: Shared, now: float, state: SourceState | None = None) -> None:
        self.origin = origin
        self.reader = Reader(shared.finder, shared.drop, state.reader if state else None)
        self.silent_since = state.silent_since if state else now
        self.last_read_at: float | None = None
        self.behind_at = now
        self.peeked = False
        """The unfinished line has been looked at since it last grew."""
        self._shared = shared
        self._last_written_at = self._read_at = state.last_written_at if state else 0.0
        """In Unix seconds."""
        self._tail_hash: int | None = None
        self._tail_stamp: Stamp | None = None
        self._touched: dict[Stream, None] = {}
        self._dated: Stream | None = None
        self._time = 0.0
        """Of the last line that was dated in this block, which was that stream's."""

    @property
    def streams(self) -> dict[str, Stream]:
        return self._shared.streams.of(self.origin.key)

    def feed(self, block: Block, unix_time: float, now: float) -> None:
        self.peeked, self._read_at, self._last_written_at = False, unix_time, min(block.time, unix_time)
        self.last_read_at, self.silent_since = now, now - (unix_time - self._last_written_at)
        lines = self.reader.read(block.data)
        if hash(block.tail) != self._tail_hash:
            self._tail_hash = hash(block.tail)
            self._tail_stamp = self.reader.last_stamp(block.tail) if block.tail else None
        self._read(lines, now)

    def rewind(self) -> None:
        self.reader.rewind()
        for stream in self.streams.values():
            # So that a daemon that begins with this file gives its builds the same ids.
            stream.state.digest = 0

    def flush(self, now: float) -> None:
        self._read(self.reader.flush(), now)

    def flush_if_whole(self, now: float) -> None:
        """A last line may never get its newline; but a buffered writer also pauses in mid-line."""
        self.peeked = True
        for raw, shape, numbers, _ in self.reader.peek():
            reading = self._shared.rulebook.read(decode_line(raw), shape, numbers, awake=True)
            if reading and any(map(_shows_a_whole_line, reading.events)):
                self.flush(now)
                return

    def dump(self) -> SourceState:
        streams = {writer: stream.state for writer, stream in self.streams.items()}
        key, sender = self.origin.key, self.origin.sender
        return SourceState(key, sender, self.reader.dump(), self._last_written_at, self.silent_since, streams)

    def _read(self, lines: Iterable[Found], now: float) -> None:
        self._dated = None
        for line in lines:
            try:
                self._read_line(line, now)
            except Exception:  # One line that trips a rule must not cost the rest of the block.
                self._shared.drop("internal_error")
        for stream in self._touched:
            stream.flush()
        self._touched.clear()

    def _read_line(self, found: Found, now: float) -> None:
        written, shape, numbers, envelope = found
        shared, envelope = self._shared, envelope or _NO_ENVELOPE
        raw, text = written, decode_line(written)
        # No rule sees a credential, so none can capture one.
        if len(shape) > _MAX_CACHED_BYTES or _holds_a_secret(shape):
            text = redact(text)
            raw = text.encode()
            shape = shape_of(raw)
        stream = shared.streams.of(self.origin.key).get(envelope.writer)
        reading = shared.rulebook.read(
            text, shape, numbers, bool(stream and stream.state.awake), envelope.header
        )
        if shared.messages.in_blocks and numbers and (messages := shared.messages.on(written)):
            reading = reading or Reading((), None, find_stamp(text[:80]), False)
            reading.events = with_messages(reading.events, messages, text)
        if reading is None:
            if stream and stream.state.lines_to_follow:
                self._continue_error(stream, raw, text, envelope, now)
        elif not reading.wakes and (death := _anothers_death(reading.events)):
            self._tell_of_death(death, text, envelope, now)
        else:
            self._deliver(stream or self._open_stream(envelope), reading, raw, text, envelope, now)

    def _deliver(
        self, stream: Stream, reading: Reading, raw: bytes, text: str, envelope: Envelope, now: float
    ) -> None:
        state, events, stamp = stream.state, reading.events, reading.stamp
        if stream.is_second_handlers(reading.handler, text[reading.message_at :], stamp):
            return
        if reading.wakes:
            state.awake = True
        if state.lines_to_follow and all(type(e) is Trouble and not e.runtime_error for e in events):
            events += continuation.complaint_in(text, state.topic)
        is_same_moment = envelope is _NO_ENVELOPE and stream is self._dated and stamp in (None, state.stamp)
        time = self._time if is_same_moment else self._date(stream, stamp, envelope)
        line = stream.handle(self._shared.captured(events, text), raw, reading.producer, time, stamp, now)
        if state.lines_to_follow:
            # Other writers' lines may come between.
            self.reader.following = continuation.MAX_LINES * (4 if envelope.writer else 1)
        if self._shared.on_line:
            self._shared.on_line(stream.writer.source, text, line.producer.name, events)

    def _open_stream(self, envelope: Envelope) -> Stream:
        sender = self.origin.sender
        aliases = envelope.aliases or (tuple(filter(None, (sender.program, sender.pid))) if sender else ())
        state = StreamState(TrackerState.new(), envelope.labels, aliases)
        return self._shared.streams.open(self.origin, envelope.writer, state)

    def _tell_of_death(self, death: Lifetime, text: str, envelope: Envelope, now: float) -> None:
        host = (envelope.labels | dict(self.origin.labels)).get("host", "")
        if found := self._shared.streams.known_as(host, death.known_as or ""):
            key, stream = found
            events = self._shared.captured((death,), text)
            line = stream.handle(events, b"", None, self._date(stream, None, envelope), None, now)
            self._shared.wake(key)
            if self._shared.on_line:
                self._shared.on_line(stream.writer.source, text, line.producer.name, events)

    def _continue_error(self, stream: Stream, raw: bytes, text: str, envelope: Envelope, now: float) -> None:
        topic, remaining = stream.state.topic, 0 if begins_message(text) else stream.state.lines_to_follow - 1
        cause = () if begins_message(text) else continuation.cause_in(text, topic)
        if events := cause + continuation.complaint_in(text, topic):
            time = self._date(stream, None, envelope)
            line = stream.handle(self._shared.captured(events, text), raw, None, time, None, now)
            if self._shared.on_line:
                self._shared.on_line(stream.writer.source, text, line.producer.name, events)
        stream.state.lines_to_follow, stream.state.topic = remaining, topic
        if not (remaining or envelope.writer):
            self.reader.following = 0

    def _date(self, stream: Stream, stamp: Stamp | None, envelope: Envelope) -> float:
        """A backlog's last stamp stands for the file's mtime, which dates the others without a time zone."""
        self._touched[stream] = None
        if envelope.time is not None:
            if envelope.time <= self._read_at:
                return envelope.time
            # Nothing has happened in the future. That clock is wrong, so only its distances are used.
            return self._before_last_write(("dated", envelope.time))
        state = stream.state
        state.stamp = (envelope.header and find_stamp(envelope.header)) or stamp or state.stamp
        self._dated = stream
        self._time = self._before_last_write(state.stamp)
        return self._time

    def _before_last_write(self, stamp: Stamp | None) -> float:
        return self._last_written_at - (distance(stamp, self._tail_stamp) or 0)


def _anothers_death(events: tuple[Event, ...]) -> Lifetime | None:
    return next((event for event in events if isinstance(event, Lifetime) and event.known_as), None)


def _shows_a_whole_line(event: Event) -> bool:
    """Lines that end something are the ones that a program leaves without their newline."""
    if isinstance(event, Step):
        return event.kind != "benchmark" and (bool(event.cause) or event.signal in ("produced", "succeeded"))
    if isinstance(event, Lifetime):
        return event.change in ("turned", "ended", "died")
    if isinstance(event, Figure):
        return event.name in ("peak_gpu_mib", "gpu_mem_mib")
    return isinstance(event, Readiness) or (isinstance(event, Trouble) and event.runtime_error)


@lru_cache(maxsize=1024)
def _holds_a_secret(shape: bytes) -> bool:
    text = decode_line(shape)
    return redact(text) != text
