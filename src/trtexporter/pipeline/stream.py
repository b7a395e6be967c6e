"""One writer's lines: whose they are, which of them repeat the one before, and which go on an error."""

from zlib import crc32

from msgspec import Struct

from trtexporter.dialects import continuation
from trtexporter.dialects.levels import Handler
from trtexporter.pipeline.recorder import Recorder
from trtexporter.records.events import PLAIN, Event, Lifetime, Line, Producer, Step, Trouble
from trtexporter.records.stamps import Stamp, distance
from trtexporter.tracking.attempts import TrackerState
from trtexporter.tracking.tracker import Tracker

_BEAR_ON_NEXT_LINES = frozenset({Step, Trouble, Lifetime})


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
    last_handler: Handler | None = None
    last_message: int = 0
    """With `last_handler`, a checksum of the latest line that was read."""


class Stream:
    def __init__(self, state: StreamState, tracker: Tracker, recorder: Recorder) -> None:
        self.state = state
        self.tracker = tracker
        self.recorder = recorder
        self.writer = tracker.conclusions.writer

    def is_second_handlers(self, handler: Handler | None, message: str, stamp: Stamp | None) -> bool:
        """Whether it is the line before over again, under another prefix and no later."""
        state, checksum = self.state, crc32(message.encode())
        if checksum == state.last_message and handler and (last := state.last_handler):
            is_later = (distance(state.stamp, stamp) or 0) >= 1
            if handler[0] == last[0] and handler[1] != last[1] and not is_later:
                return True
        state.last_handler, state.last_message = handler, checksum
        return False

    def handle(
        self,
        events: tuple[Event, ...],
        raw: bytes,
        producer: Producer | None,
        time: float,
        stamp: Stamp | None,
        now: float,
    ) -> Line:
        state = self.state
        if producer is None:
            producer = state.claimant
        elif producer.claims_plain_lines:
            state.claimant = producer
        state.digest, state.lines_to_follow = crc32(raw, state.digest), 0
        line = Line(producer, time, stamp, now, state.digest)
        self.tracker.handle(events, line)
        if line.producer is not producer:
            state.claimant = line.producer
        for event in events:
            if type(event) in _BEAR_ON_NEXT_LINES:
                self._expect(event)
        return line

    def flush(self) -> None:
        self.recorder.record(self.tracker.conclusions.collect())

    def _expect(self, event: Step | Trouble | Lifetime | Event) -> None:
        if isinstance(event, Lifetime):
            if event.change in ("ended", "died"):
                self.state.claimant = PLAIN
        elif getattr(event, "cause", None) and (topic := continuation.topic_of(event)):
            self.state.lines_to_follow, self.state.topic = continuation.MAX_LINES, topic
