"""What a report learns from the pipeline beyond the metrics. `serve` has no observer, and pays for none."""

from collections.abc import Sequence
from typing import Protocol

from trtexporter.records.events import Event
from trtexporter.records.results import Result
from trtexporter.tracking.tracker import Tracker


class Observer(Protocol):
    @property
    def literals(self) -> Sequence[str]:
        """Lines that hold one are overheard too."""

    def on_result(self, result: Result) -> None: ...

    def on_line(self, source: str, text: str, producer: str, events: tuple[Event, ...]) -> None:
        """Told of each line that a rule has read, with the names of its stream and its producer."""

    def overhear(self, tracker: Tracker, text: str, events: tuple[Event, ...]) -> bool:
        """Told of every line that reaches Python, after its stream's tracker. True asks for the next line."""
