"""Everything that a scan found. It is what `trtexporter.scan()` returns, and the JSON that `scan` prints."""

from msgspec import Struct

from trtexporter import __version__
from trtexporter.analysis.engines import Engine
from trtexporter.records import results
from trtexporter.records.reasons import Reason
from trtexporter.records.results import (
    EngineLoad,
    Error,
    ModelLoad,
    ModelState,
    Result,
    ServerCrash,
    ServerStart,
    ServerState,
)

MAX_WARNING_LINES = 200


class Build(results.Build, frozen=True, kw_only=True):
    options: dict[str, str]
    """In its tool's own words."""
    input_shapes: dict[str, str]


class Benchmark(results.Benchmark, frozen=True, kw_only=True):
    options: dict[str, str]
    input_shapes: dict[str, str]
    trt_version: str | None


class WarningLine(Struct, frozen=True):
    """The first of a model's warnings that differ only in their numbers."""

    model: str
    kind: str
    evidence: str | None


class Findings(Struct, kw_only=True):
    version: str = __version__
    builds: list[Build]
    benchmarks: list[Benchmark]
    engine_loads: list[EngineLoad]
    model_loads: list[ModelLoad]
    models: list[ModelState]
    server_starts: list[ServerStart]
    server_crashes: list[ServerCrash]
    servers: list[ServerState]
    errors: list[Error]
    warnings: dict[str, int]
    warning_lines: list[WarningLine]
    runtime_errors: dict[str, int]
    fallbacks: dict[str, int]
    messages: dict[str, int]
    dropped: dict[str, int]
    reasons: dict[Reason, dict[str, str]]
    notes: list[str]
    engines: list[Engine]
    """Empty unless layers were asked for."""

    @property
    def results(self) -> list[Result]:
        loads: list[Result] = [*self.engine_loads, *self.model_loads]
        return [*self.server_starts, *self.server_crashes, *self.builds, *self.benchmarks, *loads]

    @property
    def has_failure(self) -> bool:
        """What `scan --check` fails on."""
        return any(result.reason for result in self.results)
