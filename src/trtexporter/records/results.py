"""What tracking concludes. These records are also the JSON of `scan` and `/api/builds`.

Times are Unix seconds, and None where neither the log nor its input tells. Every string but the closed
sets may hold text from a log.
"""

import re
from functools import lru_cache
from typing import ClassVar, Literal

from msgspec import Struct, structs

from trtexporter.records.reasons import Reason

Outcome = Literal["succeeded", "failed", "unfinished", "in_progress"]

UNKNOWN = "unknown"
_NUMBER = re.compile("0x[0-9a-f]+|[0-9a-f-]{8,}|[0-9]+")


class Phase(Struct, frozen=True, gc=False):
    name: str
    started_at: float | None
    seconds: float | None
    """None while the phase runs, or where the log has no clock."""


class Record(Struct, frozen=True, kw_only=True, gc=False):
    source: str
    """The stream's name: a path, `stdin`, or a syslog sender."""
    labels: dict[str, str]
    """Where it ran (`namespace`, `pod`, `host`, ...), and the user's own labels."""
    tool: str
    model: str


class Build(Record, frozen=True, kw_only=True):
    build_id: str
    precision: str
    outcome: Outcome
    seconds: float | None = None
    timed_by: Literal["reported", "timestamps"] | None = None
    reason: Reason | None = None
    evidence: str | None = None
    """The line that shows the reason."""
    advice: str | None = None
    """What to try. It is our own text, and never the log's."""
    started_at: float | None = None
    ended_at: float | None = None
    phases: tuple[Phase, ...] = ()
    """In order; the last one of a build in progress is the current one."""
    peak_gpu_mib: float | None = None
    gpu_memory: tuple[tuple[float | None, float], ...] = ()
    """(time, MiB) readings over the build, thinned to a bounded number."""
    gpu_memory_scope: Literal["device", "managed"] | None = None
    engine_bytes: int | None = None
    engine_memory_bytes: dict[str, int] = {}
    sparse_layers: dict[str, int] = {}
    timing_cache: Literal["local", "global"] | None = None
    throughput_qps: float | None = None
    """From the benchmark after it. Reports fill this in: a build is counted before its benchmark ends."""
    trt_version: str | None = None
    gpu_model: str | None = None
    gpu_uuid: str | None = None
    gpu_capacity_mib: float | None = None
    compute_capability: str | None = None
    figures: dict[str, float] = {}
    """Measurements that have no field of their own."""

    kind: ClassVar[str] = "build"

    @property
    def phase_seconds(self) -> dict[str, float]:
        return _seconds_by_name(self.phases)

    @property
    def measured_peak_gpu_mib(self) -> float | None:
        """The peak, or None for the 0 that TensorRT-RTX states when it builds without a GPU."""
        return self.peak_gpu_mib or None

    @property
    def mode(self) -> str | None:
        """The label for the timing cache."""
        return self.timing_cache

    @property
    def used_timing_cache(self) -> Literal[1] | None:
        return 1 if self.timing_cache else None

    @property
    def names_its_machine(self) -> Literal[1] | None:
        return 1 if self.trt_version or self.gpu_model else None


class Benchmark(Record, frozen=True, kw_only=True):
    build_id: str
    """The id of the same run's build, or an id of its own if the engine was only loaded."""
    precision: str
    outcome: Literal["succeeded", "failed"]
    throughput_qps: float | None = None
    latency_seconds: dict[str, dict[str, float]] = {}
    """By stage, then by statistic."""
    reason: Reason | None = None
    evidence: str | None = None
    advice: str | None = None
    ended_at: float | None = None
    gpu_model: str | None = None

    kind: ClassVar[str] = "benchmark"


class EngineLoad(Record, frozen=True, kw_only=True):
    """One attempt to deserialize an engine."""

    outcome: Literal["succeeded", "failed"]
    seconds: float | None = None
    reason: Reason | None = None
    evidence: str | None = None
    advice: str | None = None
    ended_at: float | None = None
    build_id: str | None = None
    """For a failed load, the id of the same run's build."""

    kind: ClassVar[str] = "engine_load"


class ModelLoad(Record, frozen=True, kw_only=True):
    """One attempt by an inference server to make a model ready."""

    version: str
    outcome: Literal["succeeded", "failed", "in_progress"]
    seconds: float | None = None
    reason: Reason | None = None
    evidence: str | None = None
    advice: str | None = None
    started_at: float | None = None
    ended_at: float | None = None

    kind: ClassVar[str] = "model_load"


class ModelState(Record, frozen=True, kw_only=True):
    version: str
    ready: bool
    reason: Reason | None = None
    evidence: str | None = None
    advice: str | None = None
    since: float | None = None


class ModelGone(Struct, frozen=True):
    """A model was unloaded, or its server is gone."""

    source: str
    model: str
    version: str


class ServerStart(Record, frozen=True, kw_only=True):
    """One attempt of an inference server to get ready. Its `model` is empty if it hosts many."""

    start_id: str
    outcome: Outcome
    seconds: float | None = None
    """None if the log does not show its beginning."""
    phases: tuple[Phase, ...] = ()
    """Each phase appears once, with the sum of its passes."""
    reason: Reason | None = None
    evidence: str | None = None
    advice: str | None = None
    started_at: float | None = None
    ended_at: float | None = None

    kind: ClassVar[str] = "start"
    stage: ClassVar[str] = "start"

    @property
    def phase_seconds(self) -> dict[str, float]:
        return _seconds_by_name(self.phases)


class ServerCrash(Record, frozen=True, kw_only=True):
    """The death of a server that was ready."""

    reason: Reason
    evidence: str | None = None
    advice: str | None = None
    ended_at: float | None = None

    kind: ClassVar[str] = "crash"
    stage: ClassVar[str] = "serving"
    outcome: ClassVar[Outcome] = "failed"


class ServerState(Record, frozen=True, kw_only=True):
    ready: bool


class ServerStates(Struct, frozen=True):
    """All the servers of one stream. It replaces that stream's earlier states."""

    source: str
    states: tuple[ServerState, ...]


class Error(Record, frozen=True, kw_only=True):
    """A runtime error, or a fallback from TensorRT, with all its repeats."""

    kind: Literal["runtime", "fallback"]
    reason: Reason
    evidence: str | None = None
    advice: str | None = None
    count: int
    ended_at: float
    """Of the latest repeat."""

    @property
    def outcome(self) -> str:
        """The kind, under the name by which a metric's feed selects records."""
        return self.kind

    def repeated(self, count: int, time: float) -> "Error":
        """A copy with more repeats counted. The first line stays the evidence."""
        return structs.replace(self, count=self.count + count, ended_at=time)


class Observation(Struct, frozen=True):
    """A count or a reading that belongs to no attempt, such as of warnings or of free memory."""

    name: str
    value: float
    detail: str
    tool: str
    model: str
    gpu_model: str


Result = Build | Benchmark | EngineLoad | ModelLoad | ServerStart | ServerCrash
Failure = Result | Error
"""A record that can have a `reason`."""
Conclusion = Result | Error | ModelState | ModelGone | ServerStates | Observation


@lru_cache(64)
def wording_of(evidence: str | None) -> str:
    """What the repeats of a line have in common: all but its stamps, addresses, ids and other numbers."""
    return _NUMBER.sub("", evidence or "")


def _seconds_by_name(phases: tuple[Phase, ...]) -> dict[str, float]:
    seconds: dict[str, float] = {}
    for phase in phases:
        if phase.seconds is not None:
            seconds[phase.name] = seconds.get(phase.name, 0) + phase.seconds
    return seconds
