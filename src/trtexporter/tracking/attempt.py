"""What is known of one attempt."""

from msgspec import Struct

from trtexporter.records.events import Figure, Kind, Line, Producer, Signal, Stage, Step
from trtexporter.records.reasons import Cause, heavier
from trtexporter.records.results import UNKNOWN
from trtexporter.records.stamps import Moment
from trtexporter.tracking.states import COUNTED, State, advance

_MAX_PHASES = 16
_MAX_MEMORY_READINGS = 64
_INNER = range(1, _MAX_MEMORY_READINGS - 1)
_MAX_MESSAGE_IDS = 16
_AT_WORK = frozenset({"suspected", "running", "erred"})
_CONCLUDED = frozenset({"aborted", "produced", "between_passes", "succeeded", "revoked", "failed"})
# A member of an enum is slow to look up, and these are needed for every step.
_NONE, _ASSEMBLE, _END = Stage.NONE, Stage.ASSEMBLE, Stage.END


class Attempt(Struct, gc=False):
    kind: Kind
    producer: Producer
    start: Moment
    latest: Moment
    first_digest: int
    names: dict[str, str] = {}
    state: State = "suspected"
    key: str | None = None
    version: str | None = None
    rank: str | None = None
    cause: Cause | None = None

    first_stage: Stage = Stage.NONE
    """The earliest stage that the log showed."""
    stage: Stage = Stage.NONE
    until: Stage = Stage.NONE
    message_ids: tuple[str, ...] = ()
    passes: int = 1

    end: Moment | None = None
    last_digest: int = 0
    heard_at: float = 0
    patience: float | None = None
    """Seconds from `heard_at` until it times out."""

    seconds: dict[str, float] = {}
    """The durations that lines reported, by `Step.timer`."""
    figures: dict[str, float | str] = {}
    phases: list[tuple[str, Moment]] = []
    memory: dict[str, list[tuple[float, float]]] = {}
    """Readings of GPU memory, by scope."""
    marked: dict[str, str] = {}
    """The names from a marker line, which beat `names`."""

    @property
    def model(self) -> str | None:
        return self.marked.get("model") or self.names.get("model")

    @property
    def precision(self) -> str:
        return self.marked.get("precision") or self.names.get("precision", UNKNOWN)

    @property
    def awaits(self) -> Stage:
        return self.until if self.stage < self.until else _NONE

    @property
    def start_is_known(self) -> bool:
        return _NONE < self.first_stage < _ASSEMBLE

    def after(self, signal: Signal) -> State:
        strict = self.producer.needs_end_line
        return advance(self.kind, self.state, signal, self.stage, self.until, _NONE, _NONE, strict).state

    def move(self, signal: Signal) -> None:
        """Apply a signal that comes with no step."""
        self.state = self.after(signal)
        if self.state in COUNTED:
            self.patience = None

    def take(self, step: Step, signal: Signal, line: Line) -> None:
        before, reached, is_repeat = self.state, self.stage, step.message_id in self.message_ids
        strict = self.producer.needs_end_line
        state, self.stage, self.until, patience, begins_pass = advance(
            self.kind, before, signal, reached, self.until, step.stage, step.until, strict, is_repeat
        )
        if signal == "implied" and before == state != "between_passes":
            return
        if begins_pass:
            self._begin_pass(step)
        self.state, self.patience = state, step.wait or patience
        self.latest, self.heard_at = (line.time, line.stamp), line.read_at
        if step.message_id and (begins_pass or not is_repeat):
            self.message_ids = (*self.message_ids[-_MAX_MESSAGE_IDS:], step.message_id)
        if state in _AT_WORK:
            self._go_on(step, signal, line)
        elif state in _CONCLUDED:
            if self.end is None or reached < _END == step.stage:
                self._conclude(line)
            if step.seconds is not None:
                earlier_passes = self.seconds.get("builder", 0) if step.timer == "builder" else 0
                self.seconds[step.timer] = earlier_passes + step.seconds
        if step.cause:
            self.blame(step.cause)

    def touch(self, line: Line) -> None:
        self.latest, self.heard_at = (line.time, line.stamp), line.read_at
        if self.start[1] is None and line.stamp and self.end is None:
            # Banners carry no stamp, so the first line after them stands in.
            self.start = self.latest

    def blame(self, cause: Cause | None) -> None:
        self.cause = heavier(self.cause, cause)

    def measure(self, figure: Figure, line: Line) -> None:
        """Combine a figure with the earlier one of its name, as its `keep` says."""
        name, value = figure.name, figure.value
        if figure.keep == "under_heading":
            name = f"{self.figures.get('heading')}.{name}"
        elif name in self.figures:
            both = float(self.figures[name]), float(value)
            value = {"first": self.figures[name], "max": max(both), "sum": sum(both)}[figure.keep]
        elif name.startswith("phases.") and all(f"phases.{phase}" != name for phase, _ in self.phases):
            # The line ends a phase whose beginning the log did not show.
            stamp = line.stamp and (line.stamp[0], line.stamp[1] - float(value))
            self.phases.append((name.removeprefix("phases."), (line.time - float(value), stamp)))
        self.figures[name] = value

    def read_memory(self, scope: str, time: float, mib: float) -> None:
        readings = self.memory.setdefault(scope, [])
        if len(readings) >= _MAX_MEMORY_READINGS:
            # The one with the closest neighbours says least, unless it is the highest.
            highest = max(reading[1] for reading in readings)
            worth = {i: (readings[i][1] == highest, readings[i + 1][0] - readings[i - 1][0]) for i in _INNER}
            del readings[min(worth, key=worth.__getitem__)]
        readings.append((time, mib))

    def _go_on(self, step: Step, signal: Signal, line: Line) -> None:
        self.end = None
        if self.start[1] is None:
            self.touch(line)
        if not self.first_stage and signal in ("hinted", "progressed", "resumed"):
            self.first_stage = step.stage
        if step.phase:
            self._begin_phase(step.phase)

    def _conclude(self, line: Line) -> None:
        self.touch(line)
        self.end = self.latest
        # The first such line, so that the id is the same whether or not a timer beat the later ones.
        self.last_digest = self.last_digest or line.digest
        if self.state == "produced":
            self._begin_phase("serialization")

    def _begin_pass(self, step: Step) -> None:
        self.message_ids = ()
        if step.signal == "resumed":
            # The engine so far was only the calibrator's.
            self.passes, self.seconds = 1, {}
            self.phases = [phase for phase in self.phases if phase[0] in ("parse", step.phase)]
        elif self.end:
            self.passes += 1

    def _begin_phase(self, name: str) -> None:
        if not (self.phases and self.phases[-1][0] == name) and len(self.phases) < _MAX_PHASES:
            self.phases.append((name, self.latest))
