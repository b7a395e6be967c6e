"""Attempts to deserialize an engine. Several can be under way at once: ranks, GPUs, a server's models."""

from msgspec import Struct

from trtexporter.records import events as ev
from trtexporter.records.events import Cause, Line
from trtexporter.records.results import EngineLoad
from trtexporter.tracking.context import ECHO_SECONDS, QUIET_SECONDS, Context, Moment, heavier, seconds_since

_MAX_OPEN = 64
_MAX_WORDINGS = 16
_UNANSWERED_SECONDS = 120
"""Newer versions print nothing when a load works, so one without an error for this long has worked."""


class OpenLoad(Struct, omit_defaults=True):
    tool: str
    model: str
    latest: Moment
    due: float
    done: bool = False
    failed: bool = False
    closed: bool = False
    """TensorRT has had its last word on the failure."""
    settled: bool = False
    wordings: list[str] = []
    seconds: float | None = None
    cause: Cause | None = None

    @property
    def pending(self) -> bool:
        return not (self.done or self.failed)

    def blame(self, cause: Cause | None) -> None:
        self.cause = heavier(self.cause, cause)


class Loads:
    def __init__(self, context: Context, loads: list[OpenLoad]) -> None:
        self._context = context
        self.loads = loads

    def start(self, line: Line) -> OpenLoad:
        for load in self.loads:
            load.closed = load.failed
            if load.done:
                self._settle(load)
        self.loads[:] = [load for load in self.loads if not load.settled]
        if len(self.loads) >= _MAX_OPEN:
            self._settle(self.loads.pop(0))
        due = line.read_at + _UNANSWERED_SECONDS
        self.loads.append(OpenLoad(line.producer.name, self._context.model(), (line.time, line.stamp), due))
        return self.loads[-1]

    def succeed(self, event: ev.EngineLoaded, line: Line) -> None:
        load = next(
            (load for load in self.loads if not load.failed and event.wording not in load.wordings), None
        )
        if load is None and event.needs_load:
            return
        load = load or self.start(line)
        load.wordings.append(event.wording)
        load.seconds = event.seconds or load.seconds
        self._complete(load, line)

    def context_created(self, line: Line) -> None:
        for load in self.loads:
            if load.pending:
                self._complete(load, line)
                return

    def model_ready(self, model: str | None, line: Line) -> None:
        """Its engines have loaded; with None, every model's have."""
        for load in self.loads:
            if load.pending and (model is None or load.model == self._context.model(model)):
                self._complete(load, line)

    def error(self, event: ev.Error, line: Line) -> None:
        """TensorRT's own errors. The same one twice is two attempts."""
        if not event.wording:
            self.fail(event.cause, line)
            return
        earlier = (
            load for load in self._failures(line) if not load.closed and event.wording not in load.wordings
        )
        load = next(earlier, None) or self._pending(line) or self.start(line)
        self._fail(load, event.cause, line)
        load.wordings.append(event.wording)
        load.closed = event.final or len(load.wordings) >= _MAX_WORDINGS

    def fail(self, cause: Cause, line: Line) -> None:
        """A wrapper's verdict, which repeats TensorRT's if there was one."""
        self._fail(self.just_failed(line) or self._pending(line) or self.start(line), cause, line)

    def crashed(self, cause: Cause, line: Line) -> None:
        if load := self.just_failed(line) or self._pending(line):
            self._fail(load, cause, line)

    def just_failed(self, line: Line) -> OpenLoad | None:
        failures = self._failures(line)
        return failures[-1] if failures and failures[-1] is self.loads[-1] else None

    def claim_failure(self, model: str, line: Line, *, every: bool) -> Cause | None:
        """A server names the model behind the oldest failure. With `every`, the rest were its ranks."""
        failures = self._failures(line)
        if not failures:
            return None
        failures[0].model = self._context.model(model)
        self._settle(failures[0])
        self._remove(failures if every else failures[:1])
        return failures[0].cause

    def forget_failures(self, line: Line) -> None:
        self._remove(self._failures(line))

    def tick(self, now: float) -> None:
        for load in self.loads:
            if now >= load.due:
                load.done = not load.failed
                self._settle(load)

    def settle_all(self) -> None:
        for load in self.loads:
            self._settle(load)
        self.loads.clear()

    def _pending(self, line: Line) -> OpenLoad | None:
        pending = (load for load in reversed(self.loads) if load.pending)
        return next(
            (load for load in pending if seconds_since(load.latest, line) <= _UNANSWERED_SECONDS), None
        )

    def _failures(self, line: Line) -> list[OpenLoad]:
        return [
            load for load in self.loads if load.failed and seconds_since(load.latest, line) <= ECHO_SECONDS
        ]

    def _remove(self, gone: list[OpenLoad]) -> None:
        self.loads[:] = [load for load in self.loads if not any(load is each for each in gone)]

    def _complete(self, load: OpenLoad, line: Line) -> None:
        load.done, load.latest, load.due = True, (line.time, line.stamp), line.read_at + QUIET_SECONDS

    def _fail(self, load: OpenLoad, cause: Cause, line: Line) -> None:
        load.blame(self._context.claim_errors(line))
        load.blame(cause)
        load.failed, load.latest, load.due = True, (line.time, line.stamp), line.read_at + QUIET_SECONDS

    def _settle(self, load: OpenLoad) -> None:
        if load.settled:
            return
        load.settled = True
        self._context.ledger.result(
            EngineLoad(
                source=self._context.source,
                labels=self._context.labels,
                tool=load.tool,
                model=load.model,
                outcome="failed" if load.failed else "succeeded",
                seconds=load.seconds,
                reason=load.cause.reason if load.cause else None,
                evidence=load.cause.evidence if load.cause else None,
                ended_at=load.latest[0],
            )
        )
