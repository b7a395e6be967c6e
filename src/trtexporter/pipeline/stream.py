"""One writer's lines: whose they are, when they happened, and which of them go on an error."""

from zlib import crc32

from msgspec import Struct, structs

from trtexporter.pipeline.recorder import Recorder
from trtexporter.records import events as ev
from trtexporter.records.events import Cause, Event, Line, Producer, Weight
from trtexporter.records.sources import Labels
from trtexporter.records.stamps import Stamp
from trtexporter.tracking.tracker import HANDLERS, Tracker, TrackerState

CONTINUATION_LINES = 16
_BEAR_ON_NEXT_LINES = frozenset({ev.Error, ev.Clue, ev.RunEnded, ev.Crashed, ev.Interrupted})


class StreamState(Struct, omit_defaults=True):
    labels: Labels
    tracker: TrackerState
    awake: bool = False
    claimant: Producer = ev.PLAIN
    digest: int = 0
    stamp: Stamp | None = None
    continuation: tuple[int, Weight] = (0, Weight.UNEXPLAINED)


class Stream:
    def __init__(
        self, labels: Labels, recorder: Recorder, tracker: Tracker, state: StreamState | None
    ) -> None:
        self.labels = labels
        self.recorder = recorder
        self.tracker = tracker
        self.awake = state.awake if state else False
        """It has shown a known producer."""
        self.claimant = state.claimant if state else ev.PLAIN
        """The producer of TensorRT lines that name none."""
        self.digest = state.digest if state else 0
        self.stamp = state.stamp if state else None
        """The latest, which dates the lines that have none."""
        self.lines_to_follow, self._weight = state.continuation if state else (0, Weight.UNEXPLAINED)

    def handle(
        self,
        events: tuple[Event, ...],
        raw: bytes,
        producer: Producer | None,
        time: float,
        stamp: Stamp | None,
        now: float,
    ) -> Line:
        if producer is None:
            producer = self.claimant
        elif producer.claims_plain_lines:
            self.claimant = producer
        self.digest = crc32(raw, self.digest)
        self.lines_to_follow = 0
        line = Line(producer, time, stamp, now, self.digest)
        for event in events:
            kind = type(event)
            HANDLERS[kind](self.tracker, event, line)
            if kind in _BEAR_ON_NEXT_LINES:
                self._expect(event)
        return line

    def continuation(self, cause: Cause) -> ev.Clue:
        """The event for a cause on a line that goes on the last error."""
        return ev.Clue(structs.replace(cause, weight=min(cause.weight, self._weight)))

    def _expect(self, event: Event) -> None:
        if isinstance(event, ev.Error | ev.Clue):
            self.lines_to_follow = CONTINUATION_LINES
            # What follows a skipped tactic weighs no more than the warning itself.
            self._weight = Weight.WARNING if event.cause.weight == Weight.WARNING else Weight.SPECIFIC
        else:
            self.claimant, self.lines_to_follow = ev.PLAIN, 0

    def dump(self) -> StreamState:
        continuation = (self.lines_to_follow, self._weight)
        return StreamState(
            self.labels, self.tracker.dump(), self.awake, self.claimant, self.digest, self.stamp, continuation
        )
