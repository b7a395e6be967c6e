"""The queries that dashboards and alerts share. docs/dashboards.md explains why they look as they do."""

from typing import NamedTuple

from trtexporter.metrics import catalogue
from trtexporter.metrics.catalogue import HARMLESS_DROP
from trtexporter.records import sources
from trtexporter.records.metric import Metric

OUR_JOB = 'job=~".*trtexporter.*"'
SUCCEEDED = 'outcome="succeeded"'
FAILED = 'outcome="failed"'
UNFINISHED = 'outcome="unfinished"'
AT_START = 'stage="start"'
WHILE_SERVING = 'stage="serving"'
JOURNAL = f'input="{sources.JOURNAL}"'
SYSLOG = f'input!="{sources.JOURNAL}"'
WHERE = "namespace, where, program"
"""The labels that name a place in a table."""


class Window(NamedTuple):
    """One span of time, as a range selector and as a number."""

    duration: str
    seconds: str

    @classmethod
    def of_minutes(cls, minutes: int) -> "Window":
        duration = f"{minutes // 60}h" if minutes % 60 == 0 else f"{minutes}m"
        return cls(duration, str(minutes * 60))


def select(metric: Metric | str, *matchers: str) -> str:
    """A name is for other exporters' metrics; ours come from the catalogue."""
    name = metric if isinstance(metric, str) else metric.name
    return f"{name}{{{', '.join(matchers)}}}" if matchers else name


IS_A_LOSS = f'reason!="{HARMLESS_DROP}"'
"""Selects the drops that are worth a warning."""


def first_of(series: str, label: str, *candidates: str) -> str:
    """Adds a label that holds the first of the candidate labels that each series has."""
    names = ", ".join(f'"{name}"' for name in candidates)
    joined = f'label_join({series}, "{label}", ";", {names})'
    return f'label_replace({joined}, "{label}", "$1", "{label}", ";*([^;]*).*")'


def located(series: str) -> str:
    """Adds `where`, so that one label names the place on a cluster, behind syslog and on a lone machine."""
    return first_of(series, "where", "workload", "host", "pod", "instance")


def across_pods(series: str) -> str:
    """One series for a place, however many pods or restarts of the exporter showed it."""
    return f"max without (instance, pod) ({located(series)})"


def seen(selector: str, duration: str) -> str:
    """Every series that was scraped at all in the span, though it may be gone by now."""
    return across_pods(f"max_over_time({selector}[{duration}])")


def happened(timestamps: str, window: Window) -> str:
    """The series of a timestamp gauge whose time lies in the window."""
    return f"({seen(timestamps, window.duration)} > time() - {window.seconds})"


def ending(metric: Metric) -> tuple[Metric, str]:
    """The end times that go with a metric of single builds, benchmarks or starts, and their ID label."""
    if metric in (catalogue.RECENT_SERVER_START_END, catalogue.RECENT_SERVER_START_SECONDS):
        return catalogue.RECENT_SERVER_START_END, "start_id"
    if metric in (catalogue.RECENT_BENCHMARK_END, catalogue.RECENT_BENCHMARK_THROUGHPUT):
        return catalogue.RECENT_BENCHMARK_END, "build_id"
    return catalogue.RECENT_BUILD_END, "build_id"


def ended(end_times: Metric, window: Window, *matchers: str) -> str:
    return f"(max_over_time({select(end_times, *matchers)}[{window.duration}]) > time() - {window.seconds})"


def build_count(window: Window, *matchers: str, by: str = "") -> str:
    """How many builds ended in the window. Two exporters that read one log give one `build_id`."""
    builds = ended(catalogue.RECENT_BUILD_END, window, *matchers)
    if by:
        return f"count by ({by}) (max by (build_id, {by}) ({builds}))"
    return f"(count(max by (build_id) ({builds})) or vector(0))"


def benchmark_failed(window: Window, *matchers: str) -> str:
    return ended(catalogue.RECENT_BENCHMARK_FAILURE, window, *matchers)


def per_result(metric: Metric, window: Window, *matchers: str) -> str:
    """A metric of single builds, benchmarks or starts, for those that ended in the window."""
    end_times, identity = ending(metric)
    values = seen(select(metric, *matchers), window.duration)
    return f"({values} and on ({identity}) {ended(end_times, window, *matchers)})"


def before(metric: Metric, window: Window, *matchers: str) -> str:
    """The same for those of the past week that ended before the window."""
    end_times, identity = ending(metric)
    values = seen(select(metric, *matchers), "7d")
    return f"({values} unless on ({identity}) {ended(end_times, window, *matchers)})"


def growth(counter: str, duration: str) -> str:
    """How much a counter grew. Unlike with increase(), a series that is new in the span counts from 0."""
    # `pod` stays: each sidecar counts for itself.
    now, then = (
        f"max without (instance) ({located(f'max_over_time({counter}{span})')})"
        for span in (f"[{duration}]", f"[5m] offset {duration}")
    )
    return f"(({now} - {then}) or {now})"


class Bar(NamedTuple):
    """What a comparison with the past needs."""

    earlier: float | str
    """How many like results."""
    seconds: float | str
    """A shorter time is not worth comparing."""


class _Likeness(NamedTuple):
    """One way to find a baseline."""

    ignored: str
    """The labels in which it may differ."""
    only_for: tuple[str, ...] = ()


# Without a telling name, only the workload tells one model from another.
_NAMED = 'model!~"|unknown|model|engine|network|rank[0-9]+"'
# A per-commit Job, Argo, Tekton or GitLab gives each run a new workload, and `docker run` a new program.
_ANY_RUN = _Likeness("node, where, workload, container, job, program, textfile", (_NAMED,))
# TensorRT 11 builds only strongly typed networks, so an upgrade changes the label.
_ANY_PRECISION = _Likeness(f"{_ANY_RUN.ignored}, precision", (_NAMED, 'precision="strongly_typed"'))
_CLOSEST_FIRST = {
    "build_id": (_Likeness("node, where"), _ANY_RUN, _ANY_PRECISION),
    "start_id": (_Likeness("node"), _ANY_RUN),
}


def _against_the_past(
    metric: Metric, window: Window, worst: str, usual: str, bar: Bar, *matchers: str
) -> str:
    """Each new result as a multiple of the closest baseline that it has.

    `worst` aggregates the window's results and `usual` the earlier ones, as in `max {} ({})`. A looser
    baseline has only what is no longer made, so that what is added beside it is not held to it.
    """
    identity = ending(metric)[1]
    steps, ratios = _CLOSEST_FIRST[identity], []
    for closer, (ignored, only_for) in zip((None, *steps), steps, strict=False):
        new = worst.format(f"without ({identity})", per_result(metric, window, *matchers, *only_for))
        old = before(metric, window, *matchers)
        if closer:
            still_made = per_result(metric, window, *matchers)
            old = f"{old} unless ignoring ({identity}, {closer.ignored}) {still_made}"
        grouping = f"without ({identity}, {ignored})"
        baseline = f"{usual.format(grouping, old)} and count {grouping} ({old}) >= {bar.earlier}"
        ratios.append(f"({new}) / ignoring ({ignored}) group_left () ({baseline})")
    return f"({' or '.join(ratios)})"


def slowdown(seconds: Metric, window: Window, bar: Bar, *matchers: str) -> str:
    """The longest build or start in the window, as a multiple of the longest before it.

    A median would not do: one model's builds differ by subgraph, and with a cold cache.
    """
    longest = "max {} ({})"
    return _against_the_past(
        seconds, window, f"{longest} > {bar.seconds}", longest, bar, SUCCEEDED, *matchers
    )


def throughput_kept(window: Window, bar: Bar, *matchers: str) -> str:
    """The lowest throughput in the window, as a share of the median before it."""
    qps = catalogue.RECENT_BENCHMARK_THROUGHPUT
    return _against_the_past(qps, window, "min {} ({})", "quantile {} (0.5, {})", bar, *matchers)


def peak_share(window: Window, *matchers: str) -> str:
    """Each build's peak as a share of its GPU's memory, where a log has stated that."""
    peaks = per_result(catalogue.RECENT_BUILD_PEAK_GPU_MEM, window, *matchers)
    capacity = select(catalogue.GPU_CAPACITY, 'gpu_model!="unknown"')
    capacities = f"max by (gpu_model) (max_over_time({capacity}[{window.duration}]))"
    return f"({peaks} / on (gpu_model) group_left () {capacities})"


def model_readiness(*matchers: str) -> str:
    """1 where any version is ready in any pod: a replaced pod still shows its 0 for a while."""
    return f"max without (version, node) ({across_pods(select(catalogue.MODEL_READY, *matchers))})"


SLOWER = 1.5
LOWER_THROUGHPUT = 0.8
GPU_FULL = 0.9
STUCK_SECONDS = 7200
STUCK_START_SECONDS = 1800
SILENT_SECONDS = 1800
BAR = Bar(earlier=3, seconds=60)
BEHIND_BYTES = 1_000_000
LAST_HOUR = Window.of_minutes(60)
