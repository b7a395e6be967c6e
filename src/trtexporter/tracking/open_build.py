"""All that is known of one build, and the record that it becomes."""

from typing import Literal

from msgspec import Struct

from trtexporter.records.events import Authority, Cause, Line, Producer
from trtexporter.records.results import UNKNOWN, Build, Outcome, Phase
from trtexporter.records.stamps import distance
from trtexporter.tracking.context import QUIET_SECONDS, Context, Moment, heavier

_MAX_PHASES = 16
_MAX_MEMORY_READINGS = 64
_MAX_WORDINGS = 16


class OpenBuild(Struct, omit_defaults=True):
    producer: Producer
    first_digest: int
    start: Moment
    latest: Moment
    model: str | None = None
    precision: str | None = None
    subject: str | None = None

    tentative: bool = True
    """No line has shown yet that a build really runs."""
    stage: int = -1
    start_seen: bool = False
    awaits_end: bool = False
    """Its tool announced it and prints an end line, so TensorRT's word for an engine is not the last."""
    engine: bool = False
    ended: bool = False
    doomed: bool = False
    """It has failed, unless an engine follows."""
    returned: bool = False
    """The call that builds has come back with an error."""
    failed: bool = False
    unsaved: bool = False
    wordings: list[str] = []
    cause: Cause | None = None

    end: Moment | None = None
    last_digest: int = 0
    heard_at: float = 0
    """When we last read of it, by our own clock."""
    due: float | None = None
    settled: bool = False
    """It is counted, and kept only to absorb late verdicts."""

    seconds: float | None = None
    authority: Authority = Authority.NONE
    phases: list[tuple[str, Moment]] = []
    phase_seconds: dict[str, float] = {}
    peak_gpu_mib: float | None = None
    device_memory: list[tuple[float, float]] = []
    managed_memory: list[tuple[float, float]] = []
    engine_bytes: int | None = None
    engine_memory: dict[str, int] = {}
    sparse_layers: dict[str, int] = {}
    timing_cache: Literal["local", "global"] | None = None

    @property
    def built(self) -> bool:
        return self.engine and (self.ended or not self.awaits_end) and not self.failed

    @property
    def has_result(self) -> bool:
        return self.failed or self.settled or self.built

    @property
    def outcome(self) -> Outcome:
        if self.failed or self.unsaved:
            return "failed"
        return "succeeded" if self.engine else "failed" if self.doomed else "unfinished"

    def touch(self, line: Line) -> None:
        self.latest, self.heard_at = (line.time, line.stamp), line.read_at
        if self.start[1] is None and line.stamp and self.end is None:
            # Banners carry no stamp, so the first line after them stands in.
            self.start = self.latest

    def conclude(self, line: Line, arm: bool = True) -> None:
        """The line tells of the build's end. With `arm`, the build settles after a short quiet."""
        self.latest = (line.time, line.stamp)
        self.end = self.end or self.latest
        # The first such line, so that the id is the same whether or not a timer beat the later ones.
        self.last_digest = self.last_digest or line.digest
        if arm:
            self.due = line.read_at + QUIET_SECONDS

    def hear(self, wording: str) -> None:
        if wording not in self.wordings and len(self.wordings) < _MAX_WORDINGS:
            self.wordings.append(wording)

    def blame(self, cause: Cause | None) -> None:
        self.cause = heavier(self.cause, cause)

    def begin_phase(self, name: str, line: Line) -> None:
        if not (self.phases and self.phases[-1][0] == name) and len(self.phases) < _MAX_PHASES:
            self.phases.append((name, (line.time, line.stamp)))

    def time_phase(self, name: str, seconds: float, line: Line) -> None:
        """The line ends a phase and says how long it took."""
        self.phase_seconds[name] = seconds
        if all(phase != name for phase, _ in self.phases):
            began = (line.time - seconds, line.stamp and (line.stamp[0], line.stamp[1] - seconds))
            self.phases.append((name, began))

    def read_memory(self, managed: bool, time: float, mib: float) -> None:
        readings = self.managed_memory if managed else self.device_memory
        if len(readings) >= _MAX_MEMORY_READINGS:
            # The one with the closest neighbours says least, unless it is the highest.
            highest = max(reading[1] for reading in readings)
            inner = range(1, len(readings) - 1)
            del readings[
                min(inner, key=lambda i: (readings[i][1] == highest, readings[i + 1][0] - readings[i - 1][0]))
            ]
        readings.append((time, mib))

    def record(self, context: Context, outcome: Outcome) -> Build:
        running, cause = outcome == "in_progress", self.cause if outcome == "failed" else None
        end, device = self.end or self.latest, context.subject.device
        seconds, timed_by = self._duration(outcome)
        return Build(
            source=context.source,
            labels=context.labels,
            tool=self.producer.name,
            model=context.user_model or self.model or UNKNOWN,
            build_id=context.identify(self.first_digest, self.last_digest),
            precision=self.precision or UNKNOWN,
            outcome=outcome,
            seconds=seconds,
            timed_by=timed_by,
            reason=(cause.reason_in_build or cause.reason)
            if cause
            else "unknown"
            if outcome == "failed"
            else None,
            evidence=(cause and cause.evidence) or None,
            started_at=min(self.start[0], end[0]) if self.start_seen else end[0] - (seconds or 0),
            ended_at=None if running else end[0],
            phases=self._phases(None if running else self.end),
            peak_gpu_mib=self.peak_gpu_mib,
            gpu_memory=tuple(self.device_memory or self.managed_memory),
            gpu_memory_scope="device" if self.device_memory else "managed" if self.managed_memory else None,
            engine_bytes=self.engine_bytes,
            engine_memory_bytes=self.engine_memory.copy(),
            sparse_layers=self.sparse_layers.copy(),
            timing_cache=self.timing_cache,
            trt_version=device.trt_version,
            gpu_model=device.gpu_model,
            gpu_uuid=device.gpu_uuid,
            gpu_capacity_mib=device.capacity_mib,
            compute_capability=device.compute_capability,
        )

    def _duration(self, outcome: Outcome) -> tuple[float | None, Literal["reported", "timestamps"] | None]:
        if outcome in ("in_progress", "unfinished"):
            return None, None
        if self.seconds is not None:
            return self.seconds, "reported"
        seconds = distance(self.start[1], self.end[1]) if self.start_seen and self.end else None
        return (None, None) if seconds is None else (round(seconds, 6), "timestamps")

    def _phases(self, end: Moment | None) -> tuple[Phase, ...]:
        phases, reported = [], self.phase_seconds.copy()
        for index, (name, (time, stamp)) in enumerate(self.phases, 1):
            until = self.phases[index][1] if index < len(self.phases) else end
            seconds = reported.pop(name, None)
            if seconds is None and until and (seconds := distance(stamp, until[1])):
                seconds = round(seconds, 6)
            phases.append(Phase(name, time, seconds))
        return tuple(phases)
