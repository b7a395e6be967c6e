"""The series that are worked out for each report: of single results, of open attempts, and of evidence."""

from collections.abc import Iterable
from operator import attrgetter, itemgetter

from trtexporter.metrics import catalogue as metrics
from trtexporter.metrics.store import folded
from trtexporter.pipeline.history import History
from trtexporter.records.metric import Metric, SeriesKey, Value
from trtexporter.records.results import UNKNOWN, Benchmark, Build, Failure, ModelLoad, ServerStart
from trtexporter.records.sources import as_labels

MAX_WITH_EVIDENCE = 50
MAX_EVIDENCE_CHARACTERS = 300

Families = dict[Metric, dict[SeriesKey, Value]]


def of_single_results(history: History) -> Families:
    families: Families = {}

    def put(metric: Metric, key: SeriesKey, value: float | None) -> None:
        if value is not None:
            families.setdefault(metric, {}).setdefault(key, value)

    for build in history.shown(Build):
        values = (build.build_id, build.outcome, build.reason or "", build.gpu_model or UNKNOWN)
        key: SeriesKey = as_labels(build.labels), (build.tool, build.model, build.precision, *values)
        put(metrics.RECENT_BUILD_END, key, build.ended_at)
        put(metrics.RECENT_BUILD_SECONDS, key, build.seconds)
        put(metrics.RECENT_BUILD_PEAK_GPU_MEM, key, build.peak_gpu_mib)
    for run in history.shown(Benchmark):
        labels = as_labels(run.labels)
        identity = (run.tool, run.model, run.precision, run.gpu_model or UNKNOWN, run.build_id)
        if run.reason:
            put(metrics.RECENT_BENCHMARK_FAILURE, (labels, (*identity, run.reason)), run.ended_at)
        if run.throughput_qps:
            put(metrics.RECENT_BENCHMARK_END, (labels, identity), run.ended_at)
            put(metrics.RECENT_BENCHMARK_THROUGHPUT, (labels, identity), run.throughput_qps)
    for start in history.shown(ServerStart):
        reason = start.reason or ""
        key = as_labels(start.labels), (start.tool, start.model, start.start_id, start.outcome, reason)
        put(metrics.RECENT_SERVER_START_END, key, start.ended_at)
        put(metrics.RECENT_SERVER_START_SECONDS, key, start.seconds)
    return families


def of_open_builds(oldest_first: Iterable[Build], limit: int) -> Families:
    counts: dict[SeriesKey, Value] = {}
    starts: dict[SeriesKey, Value] = {}
    for build in oldest_first:
        key: SeriesKey = (as_labels(build.labels), (build.tool, build.model, build.precision))
        if key not in counts and len(counts) >= limit:
            key = folded(metrics.BUILDS_IN_PROGRESS, key[1])
        counts[key] = counts.get(key, 0) + 1  # type: ignore[operator]
        starts.setdefault(key, build.started_at or 0)
    return {metrics.BUILDS_IN_PROGRESS: counts, metrics.BUILD_START: starts}


def of_getting_ready(attempts: Iterable[ServerStart | ModelLoad], limit: int) -> Families:
    """The oldest come first, since they are the ones that may be stuck."""
    families: Families = {metrics.SERVER_STARTING: {}, metrics.MODEL_LOADING: {}}
    timed = ((each.started_at, each) for each in attempts if each.started_at is not None)
    for started_at, each in sorted(timed, key=itemgetter(0)):
        metric = metrics.SERVER_STARTING if isinstance(each, ServerStart) else metrics.MODEL_LOADING
        key: SeriesKey = as_labels(each.labels), attrgetter(*metric.labels)(each)
        if len(families[metric]) >= limit:
            key = folded(metric, key[1])
        families[metric].setdefault(key, started_at)
    return families


def of_evidence(newest_first: Iterable[Failure], limit: int) -> Families:
    """Failures that differ only in their evidence give one series, that of the latest."""
    latest: dict[SeriesKey, Failure] = {}
    for each in newest_first:
        if len(latest) >= min(limit, MAX_WITH_EVIDENCE):
            break
        latest.setdefault(
            (as_labels(each.labels), (each.kind, each.tool, each.model, each.reason or "")), each
        )
    return {
        metrics.FAILURE_INFO: {
            (labels, (*values, _cut_short(each.evidence or ""), each.advice or "")): 1
            for (labels, values), each in latest.items()
        }
    }


def _cut_short(evidence: str) -> str:
    is_short = len(evidence) <= MAX_EVIDENCE_CHARACTERS
    return evidence if is_short else evidence[: MAX_EVIDENCE_CHARACTERS - 1] + "…"
