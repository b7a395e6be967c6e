"""The document behind /api/builds and the status page."""

from collections.abc import Iterable, Iterator
from typing import Literal, TypeVar

from msgspec import Struct, json, structs

from trtexporter import __version__
from trtexporter.decode.safe_text import safe
from trtexporter.metrics import catalogue
from trtexporter.records.reasons import REASONS, Reason
from trtexporter.records.report import InputHealth, Report
from trtexporter.records.results import (
    Benchmark,
    Build,
    EngineLoad,
    Error,
    Failure,
    ModelLoad,
    ModelState,
    ServerCrash,
    ServerStart,
    ServerState,
)

_RECORDS_IN_A_PIECE = 32

R = TypeVar("R", bound=Failure | ModelState)

Evidence = Literal["shown", "withheld", "off"]
"""Whether log lines are shown to this client, kept from it, or not kept at all."""


class Status(Struct, frozen=True, kw_only=True):
    version: str
    host: str
    time: float
    ready: bool
    evidence: Evidence
    totals: dict[str, int]
    kept: int
    in_progress: list[Build]
    settling: list[Build]
    builds: list[Build]
    failed_benchmarks: list[Benchmark]
    failed_loads: list[EngineLoad | ModelLoad]
    loading: list[ModelLoad]
    models: list[ModelState]
    servers: list[ServerState]
    starting: list[ServerStart]
    server_starts: list[ServerStart]
    server_crashes: list[ServerCrash]
    errors: list[Error]
    inputs: list[InputHealth]
    pushes: dict[str, bool | None]
    dropped: dict[str, int]
    reasons: dict[Reason, dict[str, str]]


def status_of(
    report: Report, *, host: str, now: float, ready: bool, evidence: Evidence, pushes: dict[str, bool | None]
) -> Status:
    def shown(records: Iterable[R]) -> list[R]:
        return [each if evidence == "shown" else structs.replace(each, evidence=None) for each in records]

    no_builds = {"succeeded": 0, "failed": 0, "unfinished": 0}
    return Status(
        version=__version__,
        host=host,
        time=now,
        ready=ready,
        evidence=evidence,
        totals=no_builds | report.metrics.sum_by(catalogue.BUILDS, "outcome"),
        kept=report.kept,
        in_progress=shown(report.in_progress),
        settling=shown(report.settling),
        builds=shown(report.builds),
        failed_benchmarks=shown(report.failed_benchmarks),
        failed_loads=shown(report.failed_loads),
        loading=shown(report.loading),
        models=shown(report.models),
        servers=list(report.servers),
        starting=shown(report.starting),
        server_starts=shown(report.server_starts),
        server_crashes=shown(report.server_crashes),
        errors=shown(sorted(report.errors, key=lambda error: -error.ended_at)),
        inputs=list(map(_with_safe_text, report.inputs)),
        pushes=pushes,
        dropped=catalogue.losses(report.metrics),
        reasons={reason: explanation._asdict() for reason, explanation in REASONS.items()},
    )


def json_pieces(status: Status) -> Iterator[bytes]:
    """The status as JSON, a few records at a time: thousands of open builds take megabytes."""
    for number, (key, value) in enumerate(structs.asdict(status).items()):
        yield (b"," if number else b"{") + json.encode(key) + b":"
        if isinstance(value, list) and value:
            for start in range(0, len(value), _RECORDS_IN_A_PIECE):
                records = json.encode(value[start : start + _RECORDS_IN_A_PIECE])[1:-1]
                yield (b"," if start else b"[") + records
            yield b"]"
        else:
            yield json.encode(value)
    yield b"}"


def _with_safe_text(health: InputHealth) -> InputHealth:
    more = tuple(map(safe, health.more_problems))
    return structs.replace(health, problem=health.problem and safe(health.problem), more_problems=more)
