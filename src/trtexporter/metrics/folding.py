"""What becomes of a series that must give up its room.

Counters and histograms are added to a series with fewer names, so totals stay right. The time of a failure
moves there too, so its alert still fires. Other gauges have no sum that means anything, and are dropped.
"""

from collections.abc import Iterator

from trtexporter.metrics import catalogue
from trtexporter.metrics.places import site_of, without_pod
from trtexporter.records.metric import Metric, SeriesKey

OTHER = "other"
READINESS = frozenset({catalogue.MODEL_READY, catalogue.SERVER_READY})
# These take their values from closed sets, so they can survive folding.
_CLOSED_LABELS = frozenset({"tool", "outcome", "reason", "kind", "mode", "result", "message", "stage"})
# The alerts choose their series by these.
_ALERT_LABELS = frozenset({"outcome", "stage"})
_OUTCOME_AT = {
    metric: metric.labels.index("outcome") for metric in catalogue.ALL if "outcome" in metric.labels
}
_OF_FAILURES = frozenset(
    metric
    for metric in catalogue.ALL
    if metric.feed and metric.feed.outcome in ("failed", "runtime", "fallback")
)
_ALWAYS_VITAL = _OF_FAILURES | READINESS | {catalogue.SERVER_CRASHES}


def is_vital(metric: Metric, values: tuple[str, ...]) -> bool:
    """Whether the series tells of a failure or of readiness. Those give way last."""
    if metric in _ALWAYS_VITAL:
        return True
    return metric in _OUTCOME_AT and values[_OUTCOME_AT[metric]] == "failed"


def can_fold(metric: Metric, values: tuple[str, ...]) -> bool:
    return metric.kind != "gauge" or (metric.is_timestamp and is_vital(metric, values))


def folded(metric: Metric, values: tuple[str, ...]) -> SeriesKey:
    """The series that names neither a place nor a model."""
    return (), _keeping(_CLOSED_LABELS, metric, values)


def is_folded(metric: Metric, values: tuple[str, ...]) -> bool:
    return values == _keeping(_CLOSED_LABELS, metric, values)


def is_last_resort(metric: Metric, key: SeriesKey) -> bool:
    """Whether the series has no name left to give up. There are few of these, and they always stay."""
    return not key[0] and can_fold(metric, key[1]) and is_folded(metric, key[1])


def coarser(metric: Metric, key: SeriesKey) -> Iterator[SeriesKey]:
    """The series that can stand for this one, each with fewer names than the one before.

    The pod goes first, then the model, then the workload, and the site last. The time of a failure also gives
    up its reason before its workload. A counter keeps that, so that its total for each reason stays right.
    """
    labels, values = key
    workload, nameless = without_pod(labels), _keeping(_CLOSED_LABELS, metric, values)
    steps = [(workload, values), (workload, nameless)]
    if metric.is_timestamp and workload:
        nameless = _keeping(_ALERT_LABELS, metric, values)
        steps.append((workload, nameless))
    for step in (*steps, (site_of(workload), nameless), ((), nameless)):
        if step != key:
            yield (key := step)


def _keeping(names: frozenset[str], metric: Metric, values: tuple[str, ...]) -> tuple[str, ...]:
    pairs = zip(metric.labels, values, strict=True)
    return tuple([value if name in names else OTHER for name, value in pairs])
