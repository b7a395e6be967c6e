"""Compares a scan with an earlier one, model by model."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import median
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from trtexporter.decode.safe_text import safe
from trtexporter.decode.text import decode_file
from trtexporter.records.errors import SetupError
from trtexporter.records.results import UNKNOWN, Benchmark, Build

Measure = Literal["seconds", "peak_gpu_mib", "engine_bytes", "throughput_qps"]
MEASURES: tuple[Measure, ...] = get_args(Measure)
DEFAULT_THRESHOLD_PERCENT = 20


class Comparison(Struct, frozen=True):
    tool: str
    model: str
    precision: str
    measure: Measure
    baseline: float | None
    current: float | None
    change_percent: float | None
    regressed: bool


class _Measured(Struct):
    """The part of a build or a benchmark that is compared."""

    tool: str
    model: str
    outcome: str
    precision: str = UNKNOWN
    build_id: str = ""
    seconds: float | None = None
    peak_gpu_mib: float | None = None
    engine_bytes: float | None = None
    throughput_qps: float | None = None

    def __post_init__(self) -> None:
        self.tool, self.model, self.precision = map(safe, (self.tool, self.model, self.precision))


class Baseline(Struct):
    builds: list[_Measured]
    benchmarks: list[_Measured] = []


def read_baseline(name: str, data: bytes) -> Baseline:
    try:
        return msgspec.json.decode(decode_file(data, errors="replace"), type=Baseline)
    except (ValueError, RecursionError) as error:
        raise SetupError(f"--baseline {name} is not the output of `scan --format json`: {error}") from None


def read_thresholds(texts: Sequence[str]) -> dict[Measure, float]:
    """Parse `--threshold` values: `20` sets every measure, and `seconds=50` overrides one."""
    percents: dict[str, float] = {}
    for text in texts:
        measure, _, number = text.rpartition("=")
        try:
            percent = float(number.strip().removesuffix("%"))
        except ValueError:
            percent = -1
        if not percent >= 0 or measure.strip() not in ("", *MEASURES):
            raise SetupError(
                f"--threshold {text!r}: give a percentage such as 20, or one of {', '.join(MEASURES)} "
                "as in seconds=50"
            )
        percents[measure.strip()] = percent
    return {
        measure: percents.get(measure, percents.get("", DEFAULT_THRESHOLD_PERCENT)) for measure in MEASURES
    }


def compare(
    baseline: Baseline,
    builds: Sequence[Build],
    benchmarks: Sequence[Benchmark],
    thresholds: Mapping[Measure, float],
) -> list[Comparison]:
    before, after = _figures(baseline.builds, baseline.benchmarks), _figures(builds, benchmarks)
    comparisons = []
    for key in sorted(before.keys() | after.keys(), key=lambda key: (key[:3], MEASURES.index(key[3]))):
        old, new, measure = before.get(key), after.get(key), key[3]
        change = round(100 * (new / old - 1), 6) if old and new is not None else None
        loss = (change or 0) * (-1 if measure == "throughput_qps" else 1)
        comparisons.append(Comparison(*key, old, new, change, regressed=loss > thresholds[measure]))
    return comparisons


def _figures(
    builds: Sequence[Build | _Measured], benchmarks: Iterable[Benchmark | _Measured]
) -> dict[tuple[str, str, str, Measure], float]:
    """The median of each measure over what succeeded; of peak memory, the most."""
    figures: dict[tuple[str, str, str, Measure], list[float]] = defaultdict(list)
    built = {build.build_id for build in builds}
    for result in (*builds, *(benchmark for benchmark in benchmarks if benchmark.build_id not in built)):
        for measure in MEASURES:
            if result.outcome == "succeeded" and (value := getattr(result, measure, None)) is not None:
                figures[result.tool, result.model, result.precision, measure].append(value)
    return {key: (max if key[3] == "peak_gpu_mib" else median)(values) for key, values in figures.items()}
