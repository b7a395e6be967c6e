"""What every source of one pipeline uses."""

from collections.abc import Callable
from dataclasses import dataclass

from trtexporter.metrics.catalogue import DropReason
from trtexporter.pipeline.matchers import Matchers
from trtexporter.pipeline.observer import Observer
from trtexporter.pipeline.scrubbing import with_plain_text, without_evidence
from trtexporter.pipeline.streams import Streams
from trtexporter.records.events import Event


@dataclass(frozen=True, slots=True)
class Shared:
    matchers: Matchers
    streams: Streams
    wake: Callable[[str], None]
    """Tells that the source with this key has timers to run."""
    drop: Callable[[DropReason], None]
    observer: Observer | None
    evidence: bool

    def captured(self, events: tuple[Event, ...], text: str) -> tuple[Event, ...]:
        """The events that `text` gave, as they may be kept."""
        if not self.evidence:
            events = tuple(without_evidence(each) if hasattr(each, "cause") else each for each in events)
        # After the rules and not before, since they would take the backslash of `\\x1b` for a path's.
        return events if text.isprintable() else with_plain_text(events)
