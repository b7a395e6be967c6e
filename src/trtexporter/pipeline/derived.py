"""The series that are worked out for each report: of single results, of open attempts, and of evidence."""

from collections.abc import Iterable
from operator import attrgetter
from typing import TypeVar

from trtexporter.metrics import catalogue as metrics
from trtexporter.metrics.folding import folded
from trtexporter.metrics.places import without_pod
from trtexporter.pipeline.history import History
from trtexporter.pipeline.turns import fair_share
from trtexporter.records.metric import Metric, SeriesKey, Value
from trtexporter.records.results import UNKNOWN, Benchmark, Build, Failure, ModelLoad, ServerStart
from trtexporter.records.sources import as_labels

MAX_WITH_EVIDENCE = 50
MAX_EVIDENCE_CHARACTERS = 300
_NAMED_SHARE = 0.8
"""Of the series for open attempts, where there are too many. The rest name only a place."""

Families = dict[Metric, dict[SeriesKey, Value]]
_Open = TypeVar("_Open", bound=Build | ServerStart | ModelLoad)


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
    for key, build in _in_few_series(metrics.BUILD_START, oldest_first, limit):
        counts[key] = counts.get(key, 0) + 1  # type: ignore[operator]
        starts.setdefault(key, build.started_at or 0)
    return {metrics.BUILDS_IN_PROGRESS: counts, metrics.BUILD_START: starts}


def of_getting_ready(attempts: Iterable[ServerStart | ModelLoad], limit: int) -> Families:
    families: Families = {metrics.SERVER_STARTING: {}, metrics.MODEL_LOADING: {}}
    timed = sorted((each for each in attempts if each.started_at is not None), key=attrgetter("started_at"))
    for metric, kind in (metrics.SERVER_STARTING, ServerStart), (metrics.MODEL_LOADING, ModelLoad):
        for key, each in _in_few_series(metric, [each for each in timed if isinstance(each, kind)], limit):
            families[metric].setdefault(key, each.started_at or 0)
    return families


def of_evidence(newest_first: Iterable[Failure], limit: int) -> Families:
    """Failures that differ only in their evidence give one series, that of the latest."""
    latest: dict[tuple[object, ...], Failure] = {}
    for each in newest_first:
        latest.setdefault(
            (frozenset(each.labels.items()), each.kind, each.tool, each.model, each.reason), each
        )
    series: dict[SeriesKey, Value] = {}
    for each in fair_share(list(latest.values()), min(limit, MAX_WITH_EVIDENCE), lambda failure: failure):
        texts = each.reason or "", _cut_short(each.evidence or ""), each.advice or ""
        series[as_labels(each.labels), (each.kind, each.tool, each.model, *texts)] = 1
    return {metrics.FAILURE_INFO: series}


def _in_few_series(
    metric: Metric, oldest_first: Iterable[_Open], limit: int
) -> list[tuple[SeriesKey, _Open]]:
    """Each attempt with its series. The oldest keep their names, since they are the ones that may be stuck.

    The others give up their pod and model, and if there are still too many, their place.
    """
    values_of = attrgetter(*metric.labels)
    keyed = [((as_labels(each.labels), values_of(each)), each) for each in oldest_first]
    if len(dict(keyed)) <= limit:
        return keyed
    named = _chosen(keyed, round(limit * _NAMED_SHARE))
    keyed = [
        (key if key in named else (without_pod(key[0]), folded(metric, key[1])[1]), each)
        for key, each in keyed
    ]
    kept = named | _chosen([pair for pair in keyed if pair[0] not in named], limit - len(named))
    return [(key if key in kept else folded(metric, key[1]), each) for key, each in keyed]


def _chosen(keyed: list[tuple[SeriesKey, _Open]], room: int) -> set[SeriesKey]:
    oldest: dict[SeriesKey, _Open] = {}
    for key, each in keyed:
        oldest.setdefault(key, each)
    return set(fair_share(list(oldest), room, oldest.__getitem__))


def _cut_short(evidence: str) -> str:
    is_short = len(evidence) <= MAX_EVIDENCE_CHARACTERS
    return evidence if is_short else evidence[: MAX_EVIDENCE_CHARACTERS - 1] + "…"
