"""The figures that are compared, and how much worse each may get."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from trtexporter.records.errors import SetupError

DEFAULT_THRESHOLD_PERCENT = 20

Unit = Literal["seconds", "mib", "bytes", "qps", "latency", "ms"]


class Measure(NamedTuple):
    title: str
    unit: Unit
    noise: float = 0
    """A loss this small is no regression, whatever its percentage."""

    def loss(self, baseline: float, current: float) -> float:
        return baseline - current if self.unit == "qps" else current - baseline


_A_FEW_SECONDS = 5
MEASURES = {
    "seconds": Measure("build time", "seconds", _A_FEW_SECONDS),
    # TensorRT states it in whole MiB.
    "peak_gpu_mib": Measure("peak GPU", "mib", 2),
    "engine_bytes": Measure("engine size", "bytes"),
    "weights_bytes": Measure("weights", "bytes"),
    "throughput_qps": Measure("throughput", "qps"),
    "median_latency_seconds": Measure("median latency", "latency"),
    # A few slow queries decide it.
    "p99_latency_seconds": Measure("p99 latency", "latency", 0.0001),
    "profile_ms": Measure("time in layers", "ms"),
    "start_seconds": Measure("start", "seconds", _A_FEW_SECONDS),
    "phase_seconds": Measure("start phase", "seconds", _A_FEW_SECONDS),
    "load_seconds": Measure("model load", "seconds", _A_FEW_SECONDS),
}


def read_thresholds(texts: Sequence[str]) -> dict[str, float]:
    """Percentages by measure. `--threshold 20` sets them all, and `seconds=50` overrides one."""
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
    return {name: percents.get(name, percents.get("", DEFAULT_THRESHOLD_PERCENT)) for name in MEASURES}
