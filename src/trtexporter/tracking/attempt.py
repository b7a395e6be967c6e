"""What is known of one attempt."""

from msgspec import Struct

from trtexporter.records.events import Cause, Figure, Kind, Line, Producer, Signal, Stage, Step
from trtexporter.records.stamps import Moment
from trtexporter.tracking import states
from trtexporter.tracking.causes import heavier
from trtexporter.tracking.states import State

_MAX_PHASES = 16
_MAX_MEMORY_READINGS = 64
_MAX_MESSAGE_IDS = 16
_CONCLUDED = frozenset({"aborted", "produced", "between_passes", "succeeded", "revoked", "failed"})
_NONE = Stage.NONE


class Attempt(Struct):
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
    """The earliest that the log showed, which tells whether `start` is really the start."""
    stage: Stage = Stage.NONE
    until: Stage = Stage.NONE
    message_ids: list[str] = []
    passes: int = 1

    end: Moment | None = None
    last_digest: int = 0
    turn: int = 0
    """The higher, the more lately it took a step."""
    heard_at: float = 0
    patience: float | None = None
    """From `heard_at`."""

    seconds: dict[str, float] = {}
    """By who timed it."""
    figures: dict[str, dict[str, float | str]] = {}
    """By name, then by detail."""
    phases: list[tuple[str, Moment]] = []
    memory: dict[str, list[tuple[float, float]]] = {}
    """Readings of GPU memory, by scope."""

    @property
    def awaits(self) -> Stage:
        return self.until if self.stage < self.until else _NONE

    def after(self, signal: Signal) -> states.Next:
        return states.next_state(self.kind, self.state, signal, self.awaits, self.producer.needs_end_line)

    def take(self, step: Step, signal: Signal, line: Line) -> None:
        before, ends_here = self.state, step.stage == Stage.END and self.stage < Stage.END
        self._follow(step, signal)
        self.move(signal)
        if signal == "implied" and before == self.state != "between_passes":
            return
        self.touch(line)
        self.patience = step.wait or states.patience(self.kind, self.state, signal, self.stage, self.awaits)
        if self.state in _CONCLUDED:
            self.end = self.latest if ends_here or self.end is None else self.end
            # The first such line, so that the id is the same whether or not a timer beat the later ones.
            self.last_digest = self.last_digest or line.digest
        elif self.state not in states.COUNTED:
            self.end = None
        if step.cause:
            self.blame(step.cause)
        if step.seconds is not None:
            earlier_passes = self.seconds.get("builder", 0) if step.timer == "builder" else 0
            self.seconds[step.timer] = earlier_passes + step.seconds
        if self.state == "produced":
            self._begin_phase("serialization")
        elif step.phase and self.state not in _CONCLUDED:
            self._begin_phase(step.phase)

    def move(self, signal: Signal) -> None:
        target = self.after(signal)
        if target != "another":
            self.state = target
        if target in states.COUNTED:
            self.patience = None

    def touch(self, line: Line) -> None:
        self.latest, self.heard_at = (line.time, line.stamp), line.read_at
        if self.start[1] is None and line.stamp and self.end is None:
            # Banners carry no stamp, so the first line after them stands in.
            self.start = self.latest

    def blame(self, cause: Cause | None) -> None:
        self.cause = heavier(self.cause, cause)

    def anew(self) -> "Attempt":
        """The same attempt, with nothing known of it but its start."""
        return Attempt(self.kind, self.producer, self.start, self.start, self.first_digest, self.names)

    def measure(self, figure: Figure, line: Line) -> None:
        values, value, detail = self.figures.setdefault(figure.name, {}), figure.value, figure.detail
        if detail.startswith("."):
            detail = f"{values.get('', '')}{detail}"
        if figure.keep != "last" and (present := values.get(detail)) is not None:
            both = float(present), float(value)
            value = present if figure.keep == "first" else max(both) if figure.keep == "max" else sum(both)
        values[detail] = value
        if figure.name == "phases" and all(name != detail for name, _ in self.phases):
            # The line ends a phase whose beginning the log did not show.
            stamp = line.stamp and (line.stamp[0], line.stamp[1] - float(value))
            self.phases.append((detail, (line.time - float(value), stamp)))

    def read_memory(self, scope: str, time: float, mib: float) -> None:
        readings = self.memory.setdefault(scope, [])
        if len(readings) >= _MAX_MEMORY_READINGS:
            # The one with the closest neighbours says least, unless it is the highest.
            highest = max(reading[1] for reading in readings)
            inner = range(1, len(readings) - 1)
            del readings[
                min(inner, key=lambda i: (readings[i][1] == highest, readings[i + 1][0] - readings[i - 1][0]))
            ]
        readings.append((time, mib))

    def _follow(self, step: Step, signal: Signal) -> None:
        """Note the step's stage and message."""
        stage, message_id = step.stage, step.message_id
        if signal == "resumed":
            # The real engine is built after this, and prints the same lines again.
            self.stage, self.message_ids, self.passes = stage, [], 1
            self.seconds = {}
            self.phases = [phase for phase in self.phases if phase[0] in ("parse", step.phase)]
        elif signal == "progressed" and self.state in ("produced", "between_passes"):
            self.stage, self.message_ids, self.passes = stage, [], self.passes + 1
        elif signal == "progressed" and message_id in self.message_ids:
            self.stage, self.message_ids = stage, []
        elif stage > self.stage and (signal != "implied" or not self.awaits):
            self.stage = stage
        if stage and not self.first_stage and signal in ("hinted", "progressed", "resumed"):
            self.first_stage = stage
        if step.until > self.until:
            self.until = step.until
        if message_id and message_id not in self.message_ids and len(self.message_ids) < _MAX_MESSAGE_IDS:
            self.message_ids.append(message_id)
        self.key, self.version = self.key or step.key, self.version or step.version

    def _begin_phase(self, name: str) -> None:
        if not (self.phases and self.phases[-1][0] == name) and len(self.phases) < _MAX_PHASES:
            self.phases.append((name, self.latest))
