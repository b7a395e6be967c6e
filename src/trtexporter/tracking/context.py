"""What all the trackers of one stream share: who writes it, what it works on, and its latest errors."""

from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Protocol

from msgspec import Struct

from trtexporter.records.events import Cause, Described, Device, Line, MemoryUse
from trtexporter.records.reasons import Reason
from trtexporter.records.results import UNKNOWN, ModelState, Result
from trtexporter.records.stamps import Stamp, distance

QUIET_SECONDS = 4
"""How long a result waits for a trailing figure, or for a cause that is late on stderr."""
SAME_MOMENT_SECONDS = 5
"""The same words within this time are one attempt logged twice, and after it a new attempt."""
ECHO_SECONDS = 60
"""A failure may be told again in other words for this long."""

_CAUSE_SECONDS = 300
_MAX_HELD_ERRORS = 20

Moment = tuple[float, Stamp | None]


class Ledger(Protocol):
    """Where tracking's conclusions go."""

    def result(self, result: Result) -> None: ...
    def warning(self, tool: str, model: str, kind: str) -> None: ...
    def runtime_error(self, tool: str, model: str, reason: Reason) -> None: ...
    def unrecognised_error(self) -> None: ...
    def fallback(self, tool: str, model: str) -> None: ...
    def cache_lookup(self, tool: str, model: str, hit: bool) -> None: ...
    def memory(self, use: MemoryUse, gpu_model: str) -> None: ...
    def capacity(self, gpu_model: str, mib: float) -> None: ...
    def kv_cache(self, model: str, size_bytes: int | None, tokens: int | None) -> None: ...
    def model_state(self, state: ModelState) -> None: ...
    def model_gone(self, model: str, version: str) -> None: ...
    def limit_reached(self) -> None: ...


def seconds_since(moment: Moment, line: Line) -> float:
    """By the log's own clock where it has one, so that a replayed log reads like a live one."""
    seconds = distance(moment[1], line.stamp)
    return abs(line.time - moment[0]) if seconds is None else seconds


def heavier(first: Cause | None, second: Cause | None) -> Cause | None:
    return first if first and (second is None or first.weight >= second.weight) else second


class Subject(Struct):
    """What the stream last said of its model and device."""

    model: str | None = None
    precision: str | None = None
    model_lasts: bool = False
    precision_lasts: bool = False
    taken: bool = False
    """A build has taken them, so they say nothing of the next one unless they last."""
    served_model: str | None = None
    """The model that a server is loading."""
    in_run: bool = False
    run_ended: bool = False
    """A run has failed, and its errors may still be on their way."""
    passed_at: Stamp | None = None
    """The last stamp of a run that has just passed."""
    device: Device = Device()

    def describe(self, event: Described) -> None:
        if self.taken:
            self.forget()
        if event.model and not (self.in_run and self.model):
            self.model, self.model_lasts = event.model, event.lasting or self.in_run
        if event.precision:
            self.precision, self.precision_lasts = event.precision, event.lasting or self.in_run

    def forget(self) -> None:
        self.model = self.model if self.model_lasts else None
        self.precision = self.precision if self.precision_lasts else None
        self.taken = False


class HeldErrors(Struct):
    """Errors with no build or load in sight. Unless a verdict claims them, they are runtime errors."""

    cause: Cause | None = None
    errors: list[tuple[str, str, Reason]] = []
    """Tool, model and reason of those that are not counted yet."""
    latest: Moment = (0, None)
    due: float = 0


@dataclass(slots=True)
class Context:
    source: str
    labels: dict[str, str]
    user_model: str | None
    seed: str
    """Tells this stream's builds from those of every other stream and host."""
    ledger: Ledger
    subject: Subject = field(default_factory=Subject)
    held: HeldErrors = field(default_factory=HeldErrors)

    def model(self, logged: str | None = None) -> str:
        return self.user_model or logged or self.subject.served_model or self.subject.model or UNKNOWN

    def identify(self, first_digest: int, last_digest: int) -> str:
        return blake2b(f"{self.seed} {first_digest} {last_digest}".encode(), digest_size=6).hexdigest()

    def hold(self, cause: Cause, line: Line, counts: bool) -> None:
        if len(self.held.errors) >= _MAX_HELD_ERRORS or self._is_stale(line):
            self.release_errors()
        held = self.held
        held.cause, held.latest = heavier(held.cause, cause), (line.time, line.stamp)
        if counts:
            held.due = held.due if held.errors else line.read_at + QUIET_SECONDS
            held.errors.append((line.producer.name, self.model(), cause.reason))

    def claim_errors(self, line: Line) -> Cause | None:
        """The cause in the errors just before this line, which are then no runtime errors."""
        if self._is_stale(line):
            self.release_errors()
        cause, self.held.cause = self.held.cause, None
        self.held.errors.clear()
        return cause

    def release_errors(self) -> None:
        """Something new has begun, which they cannot explain."""
        if self.held.cause:
            self.count_errors()
            self.held.cause = None

    def count_errors(self) -> None:
        for error in self.held.errors:
            self.ledger.runtime_error(*error)
        self.held.errors.clear()

    def _is_stale(self, line: Line) -> bool:
        return self.held.cause is not None and seconds_since(self.held.latest, line) > _CAUSE_SECONDS
