"""As much of `scan`'s JSON as a comparison needs. Every release's JSON must go on fitting these structs."""

import re

import msgspec
from msgspec import Struct

from trtexporter.analysis.engines import Engine
from trtexporter.analysis.findings import Findings, WarningLine
from trtexporter.decode.safe_text import safe
from trtexporter.decode.text import decode_file
from trtexporter.records.errors import SetupError
from trtexporter.records.results import UNKNOWN

# Its keys may be in any order. A JSON log may begin with `version` too, but goes on with none of the others.
_KEY = "|".join({*Findings.__struct_fields__, "comparison", "failed_command", "passed"} - {"version"})
_BEGINNING = re.compile(rf'\s*\{{\s*(?:"version"\s*:\s*"[^"]*"\s*,\s*)?"(?:{_KEY})"\s*:\s*[\[{{ntf]')


class SavedPhase(Struct):
    name: str
    seconds: float | None = None


class SavedResult(Struct):
    """A result or an error of any kind."""

    tool: str
    model: str
    outcome: str = "failed"
    """Crashes and errors state none."""
    kind: str = ""
    source: str = ""
    build_id: str | None = None
    precision: str = UNKNOWN
    options: dict[str, str] | None = None
    """None in the JSON of 0.1.0, which has no `input_shapes` either."""
    input_shapes: dict[str, str] = {}
    trt_version: str | None = None
    gpu_model: str | None = None
    timing_cache: str | None = None
    reason: str | None = None
    evidence: str | None = None
    advice: str | None = None
    seconds: float | None = None
    phases: list[SavedPhase] = []
    peak_gpu_mib: float | None = None
    engine_bytes: float | None = None
    engine_memory_bytes: dict[str, float] = {}
    throughput_qps: float | None = None
    latency_seconds: dict[str, dict[str, float]] = {}

    def __post_init__(self) -> None:
        # 0.1.0 did not redact.
        if self.options is None:
            self.model, self.evidence = safe(self.model), self.evidence and safe(self.evidence)


class FailedCommand(Struct):
    """A command of `run` that failed, though nothing in its output did."""

    model: str
    exit_status: int


class Saved(Struct):
    builds: list[SavedResult]
    benchmarks: list[SavedResult] = []
    engine_loads: list[SavedResult] = []
    model_loads: list[SavedResult] = []
    server_starts: list[SavedResult] = []
    server_crashes: list[SavedResult] = []
    errors: list[SavedResult] = []
    engines: list[Engine] = []
    warnings: dict[str, int] = {}
    warning_lines: list[WarningLine] | None = None
    fallbacks: dict[str, int] = {}
    notes: list[str] = []
    failed_command: FailedCommand | None = None


def is_saved_scan(beginning: bytes) -> bool:
    if not _BEGINNING.match(decode_file(beginning[:1024], errors="replace")):
        return False
    first_line = decode_file(beginning, errors="replace").lstrip().partition("\n")[0]
    try:
        # A log's first record may begin with `messages` or `errors` too, but it is whole and has no builds.
        return "builds" in msgspec.json.decode(first_line, type=dict[str, msgspec.Raw])
    except (ValueError, RecursionError):
        return True


def read_saved(name: str, data: bytes) -> Saved:
    try:
        return msgspec.json.decode(decode_file(data, errors="replace"), type=Saved)
    except (ValueError, RecursionError) as error:
        raise SetupError(f"{name} is not the output of `scan --format json`: {error}") from None


def as_saved(findings: Findings) -> Saved:
    return msgspec.convert(findings, Saved, from_attributes=True)
