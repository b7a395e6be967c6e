"""One writer's lines: whose they are, which of them repeat the one before, and which go on an error."""

from zlib import crc32

from msgspec import Struct

from trtexporter.dialects import continuation
from trtexporter.dialects.levels import NO_HANDLER, Handler
from trtexporter.pipeline.recorder import Recorder
from trtexporter.records.events import PLAIN, Event, Lifetime, Line, Producer
from trtexporter.records.stamps import Stamp, distance
from trtexporter.tracking.state import TrackerState
from trtexporter.tracking.tracker import Tracker


class StreamState(Struct):
    tracker: TrackerState
    labels: dict[str, str] = {}
    """Those that the lines' own envelope gives."""
    aliases: tuple[str, ...] = ()
    """The PID and the names by which its host would tell of its death."""
    awake: bool = False
    """It has shown a known producer."""
    claimant: Producer = PLAIN
    """The producer of TensorRT lines that name none."""
    digest: int = 0
    stamp: Stamp | None = None
    """The latest, which dates the lines that have none."""
    lines_to_follow: int = 0
    topic: continuation.Topic = "error"
    last_handler: Handler = NO_HANDLER
    last_message: int = 0
    """With `last_handler`, a checksum of the latest line that was read."""


class Stream:
    def __init__(self, state: StreamState, tracker: Tracker, recorder: Recorder) -> None:
        self.state = state
        self.tracker = tracker
        self.recorder = recorder
        self.writer = tracker.conclusions.writer
        self.last_text: str | None = None
        self._untimed = Line(PLAIN, 0, None, 0, 0)

    def dump(self) -> StreamState:
        if self.last_text is not None:
            self.state.last_message = _checksum(self.last_text, self.state.last_handler)
        return self.state

    def repeats_under_another_handler(self, handler: Handler, text: str, stamp: Stamp | None) -> bool:
        """Whether it is the line before over again, under another prefix and no later."""
        state = self.state
        if handler[0] == state.last_handler[0] and handler[1] != state.last_handler[1]:
            is_later = (distance(state.stamp, stamp) or 0) >= 1
            if not is_later and _checksum(text, handler) == self.dump().last_message:
                return True
        state.last_handler, self.last_text = handler, text
        return False

    def note(self, events: tuple[Event, ...], producer: Producer | None, times: int = 1) -> Line:
        """For the figures and tallies of a line whose time nobody needs."""
        line = self._untimed
        line.producer, line.times = producer or self.state.claimant, times
        for event in events:
            self.tracker.handlers[type(event)](event, line)
        return line

    def follow(
        self,
        events: tuple[Event, ...],
        text: str,
        producer: Producer | None,
        time: float,
        stamp: Stamp | None,
        now: float,
        times: int = 1,
    ) -> Line:
        """For events that have no bearing on the next lines."""
        state = self.state
        if producer is None:
            producer = state.claimant
        elif producer.claims_plain_lines:
            state.claimant = producer
        digest = state.digest = crc32(text.encode(), state.digest)
        line = Line(producer, time, stamp, now, digest, times)
        self.tracker.handle(events, line)
        if line.producer is not producer:
            state.claimant = line.producer
        return line

    def handle(
        self,
        events: tuple[Event, ...],
        text: str,
        producer: Producer | None,
        time: float,
        stamp: Stamp | None,
        now: float,
        times: int = 1,
    ) -> Line:
        line, state = self.follow(events, text, producer, time, stamp, now, times), self.state
        state.lines_to_follow = 0
        for event in events:
            if isinstance(event, Lifetime) and event.change in ("ended", "died", "restarted"):
                state.claimant = PLAIN
            elif topic := continuation.topic_of(event):
                state.lines_to_follow, state.topic = continuation.lines_after(topic), topic
        return line

    def flush(self) -> None:
        self.recorder.record(self.tracker.collect())


def _checksum(text: str, handler: Handler) -> int:
    return crc32(text[handler[2] :].encode())
