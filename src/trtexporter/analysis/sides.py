"""One side of a comparison: logs and saved scans, reduced to what they measured and what failed."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Literal

from msgspec import Struct, structs

from trtexporter.analysis.engines import Layer, total_run_ms
from trtexporter.analysis.findings import MAX_WARNING_LINES, WarningLine
from trtexporter.analysis.saved import Saved, SavedResult, as_saved, is_saved_scan, read_saved
from trtexporter.analysis.scan import Scan
from trtexporter.decode.safe_text import safe
from trtexporter.inputs.finished import FinishedLog, SavedStream, UnreadableLogError
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings

MAX_SAVED_BYTES = 1 << 30

Kind = Literal["build", "benchmark", "start", "model_load"]
Figure = tuple[str, str | None]
"""A measure's name, and for `phase_seconds` the phase."""


class Measurement(Struct):
    """The figures of a build, benchmark, start or model load that succeeded."""

    kind: Kind
    result: SavedResult
    log: tuple[int, str]
    """Which scan, and which stream in it."""
    figures: dict[Figure, float]
    layers: list[Layer]
    size: float = 0
    """Bytes of its engine's weights, or else of the engine; 0 if the log states neither."""


@dataclass
class Side:
    measurements: list[Measurement] = field(default_factory=list)
    troubles: list[SavedResult] = field(default_factory=list)
    """Failures, errors and what never finished, each with its `kind`."""
    warning_kinds: set[str] = field(default_factory=set)
    warning_lines: list[WarningLine] = field(default_factory=list)
    has_every_warning_line: bool = True
    fallback_tools: set[str] = field(default_factory=set)
    """The tools that fell back from TensorRT. The JSON of 0.1.0 says no more about a fallback."""
    notes: list[str] = field(default_factory=list)
    """Why its logs could show nothing."""
    loads: list[SavedResult] = field(default_factory=list)
    """The engine loads that succeeded, which measure nothing."""

    @property
    def results(self) -> list[SavedResult]:
        failures = (each for each in self.troubles if each.kind != "runtime")
        return [*(each.result for each in self.measurements), *self.loads, *failures]


def read_side(logs: Sequence[FinishedLog], settings: Settings, advance: Callable[[int], None]) -> Side:
    """Read one side's logs and saved scans. Damage raises SetupError: half a log can hide a regression."""
    scan: Scan | None = None
    scans, log_names = list[Saved](), list[str]()
    for stream in (stream for log in logs for stream in log.streams(time.time(), advance)):
        name = safe(stream.origin.key)
        try:
            first = next(stream.blocks, None)
            stream = replace(stream, blocks=chain([first] if first else [], stream.blocks))
            if first and is_saved_scan(first.data):
                scans.append(read_saved(name, _whole(name, stream)))
            elif not first and name.endswith(".json"):
                raise SetupError(f"{name} is empty: did the scan or run that wrote it come to its end?")
            else:
                # Compiling its search takes longer than reading a side of saved scans.
                scan = scan or Scan(settings, layers=True)
                scan.read_stream(stream)
                log_names.append(name)
        except UnreadableLogError as error:
            raise SetupError(safe(str(error))) from None
        if scan and scan.problems:
            raise SetupError(scan.problems[0])
    side = side_of([*scans, as_saved(scan.findings())] if scan else scans, settings)
    if not side.results and len(log_names) == 1 and log_names[0].endswith(".json"):
        raise SetupError(f"{log_names[0]} is not the output of `scan --format json`, nor a log with a build")
    return side


def side_of(scans: Iterable[Saved], settings: Settings) -> Side:
    side = Side()
    for number, scan in enumerate(scans):
        _apply(settings, scan)
        side.measurements += _measurements(number, scan)
        side.troubles += _troubles(scan)
        side.warning_kinds |= scan.warnings.keys()
        side.warning_lines += scan.warning_lines or ()
        lines = scan.warning_lines
        if lines is None or len(lines) >= MAX_WARNING_LINES or not all(line.evidence for line in lines):
            side.has_every_warning_line = False
        side.fallback_tools |= set() if scan.errors else scan.fallbacks.keys()
        side.notes += scan.notes
        side.loads += (load for load in scan.engine_loads if load.outcome == "succeeded")
    return side


def _whole(name: str, stream: SavedStream) -> bytes:
    data = bytearray()
    for block in stream.blocks:
        data += block.data
        if len(data) > MAX_SAVED_BYTES:
            raise SetupError(f"{name} is over {MAX_SAVED_BYTES >> 30} GiB, the limit for a scan's JSON")
    return bytes(data)


def _apply(settings: Settings, scan: Saved) -> None:
    """Apply `--model` and `--no-evidence` to a saved scan, as they apply to a log."""
    model = settings.model and safe(settings.model)
    for kind, results in (_by_kind(scan) | {"error": scan.errors}).items():
        for result in results:
            if model and result.model and kind != "model_load":
                result.model = model
            result.evidence = result.evidence if settings.evidence else None
    scan.warning_lines = scan.warning_lines and [
        WarningLine(model or line.model, line.kind, line.evidence if settings.evidence else None)
        for line in scan.warning_lines
    ]


def _by_kind(scan: Saved) -> dict[str, list[SavedResult]]:
    return {
        "build": scan.builds,
        "benchmark": scan.benchmarks,
        "engine_load": scan.engine_loads,
        "model_load": scan.model_loads,
        "start": scan.server_starts,
        "crash": scan.server_crashes,
    }


def _troubles(scan: Saved) -> Iterator[SavedResult]:
    for kind, results in _by_kind(scan).items():
        yield from (structs.replace(each, kind=kind) for each in results if each.outcome != "succeeded")
    yield from (structs.replace(error, outcome="failed") for error in scan.errors)
    if command := scan.failed_command:
        advice = f"The command exited with status {command.exit_status}, and logged no failure that we know."
        yield SavedResult("", command.model, kind="command", advice=advice)


def _measurements(number: int, scan: Saved) -> Iterator[Measurement]:
    layers = {engine.build_id: engine.layers for engine in scan.engines if engine.build_id}
    sizes = {
        b.build_id: b.engine_memory_bytes.get("weights") or b.engine_bytes or 0
        for b in scan.builds
        if b.build_id
    }
    # A baseline that was cut down to its builds still has their throughput.
    benchmarks = scan.benchmarks or [build for build in scan.builds if build.throughput_qps]
    kinds: dict[Kind, list[SavedResult]] = {
        "build": scan.builds,
        "benchmark": benchmarks,
        "start": scan.server_starts,
        "model_load": scan.model_loads,
    }
    for kind, results in kinds.items():
        for result in (result for result in results if result.outcome == "succeeded"):
            own_layers = layers.get(result.build_id or "", [])
            figures = {name: v for name, v in _figures(kind, result, own_layers).items() if v is not None}
            if figures or kind != "benchmark":
                yield Measurement(
                    kind,
                    result,
                    (number, result.source),
                    figures,
                    own_layers,
                    sizes.get(result.build_id or "", 0),
                )


def _figures(kind: Kind, result: SavedResult, layers: list[Layer]) -> dict[Figure, float | None]:
    figures: dict[str, float | None]
    if kind == "build":
        figures = {
            "seconds": result.seconds,
            # TensorRT-RTX builds without a GPU, and states a peak of 0.
            "peak_gpu_mib": result.peak_gpu_mib or None,
            "engine_bytes": result.engine_bytes,
            "weights_bytes": result.engine_memory_bytes.get("weights"),
        }
    elif kind == "benchmark":
        latency = result.latency_seconds.get("total") or result.latency_seconds.get("gpu_compute", {})
        figures = {
            "throughput_qps": result.throughput_qps,
            "median_latency_seconds": latency.get("median"),
            "p99_latency_seconds": latency.get("p99"),
            "profile_ms": round(total_run_ms(layers), 6) or None,
        }
    else:
        figures = {"start_seconds" if kind == "start" else "load_seconds": result.seconds}
    phases = result.phases if kind == "start" else ()
    by_phase: dict[Figure, float | None] = {("phase_seconds", phase.name): phase.seconds for phase in phases}
    return {(name, None): value for name, value in figures.items()} | by_phase
