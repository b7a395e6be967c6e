"""What tracking concludes. These records are also the JSON of `scan` and `/api/builds`.

Times are Unix seconds, and None where neither the log nor its input tells. Every string but the closed
sets may hold text from a log.
"""

from typing import Literal

from msgspec import Struct

from trtexporter.records.reasons import Reason

Outcome = Literal["succeeded", "failed", "unfinished", "in_progress"]

UNKNOWN = "unknown"


class Phase(Struct, frozen=True):
    name: str
    started_at: float | None
    seconds: float | None
    """None while the phase runs, or where the log has no clock."""


class Record(Struct, frozen=True, kw_only=True):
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
    """Of the benchmark that followed. Reports fill it in: a build settles before its benchmark ends."""
    trt_version: str | None = None
    gpu_model: str | None = None
    gpu_uuid: str | None = None
    gpu_capacity_mib: float | None = None
    compute_capability: str | None = None


class Benchmark(Record, frozen=True, kw_only=True):
    build_id: str
    """That of the build in the same run, or one of its own for an engine that was only loaded."""
    precision: str
    outcome: Literal["succeeded", "failed"]
    throughput_qps: float | None = None
    latency_seconds: dict[str, dict[str, float]] = {}
    """By stage, then by statistic."""
    reason: Reason | None = None
    evidence: str | None = None
    ended_at: float | None = None
    gpu_model: str | None = None


class EngineLoad(Record, frozen=True, kw_only=True):
    """One attempt to deserialize an engine."""

    outcome: Literal["succeeded", "failed"]
    seconds: float | None = None
    reason: Reason | None = None
    evidence: str | None = None
    ended_at: float | None = None


class ModelLoad(Record, frozen=True, kw_only=True):
    """One attempt by an inference server to make a model ready."""

    version: str
    outcome: Literal["succeeded", "failed"]
    reason: Reason | None = None
    evidence: str | None = None
    started_at: float | None = None
    ended_at: float | None = None


class ModelState(Record, frozen=True, kw_only=True):
    version: str
    ready: bool
    reason: Reason | None = None
    evidence: str | None = None
    since: float | None = None


Result = Build | Benchmark | EngineLoad | ModelLoad
