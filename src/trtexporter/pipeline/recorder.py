"""Writes what tracking concludes into the metrics that the catalogue says it feeds."""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any

from trtexporter.metrics.places import without_pod
from trtexporter.metrics.store import Store
from trtexporter.pipeline.readiness import Readiness
from trtexporter.records.metric import Feed, Metric
from trtexporter.records.results import UNKNOWN, Conclusion, Error, Observation, Result
from trtexporter.records.sources import Labels

_FED = Result | Error
_OF_AN_OBSERVATION = ("tool", "model", "gpu_model")


class Feeds:
    """The catalogue's metrics, by the type of record or the name of the observation that feeds them."""

    def __init__(self, metrics: Iterable[Metric]) -> None:
        self.metrics: dict[type | str, list[tuple[Metric, Feed]]] = {}
        for metric in metrics:
            if metric.feed:
                sources = metric.feed.source
                for source in sources if isinstance(sources, tuple) else (sources,):
                    self.metrics.setdefault(source, []).append((metric, metric.feed))
        self.series_of = {
            source: attrgetter("outcome", *{label for each in fed for label in _own_labels(*each)})
            for source, fed in self.metrics.items()
        }
        """Records for which this gives the same go to the same series."""


class Recorder:
    """For one stream. Gauges carry all of its labels, counters all but `pod`, and our own metrics none."""

    def __init__(
        self,
        store: Store,
        feeds: Feeds,
        readiness: Readiness,
        labels: Labels,
        on_result: Callable[[Result | Error], None],
    ) -> None:
        self._store = store
        self._feeds = feeds
        self._readiness = readiness
        self._on_result = on_result
        self._gauges = labels
        self._counters = without_pod(labels)
        store.hold(self._gauges)
        store.hold(self._counters)

    def record(self, conclusions: Iterable[Conclusion]) -> None:
        """A dense log gives many results for the same series, which are written together."""
        alike: dict[tuple[type, object], list[Result | Error]] = {}
        for each in conclusions:
            if isinstance(each, _FED):
                key = type(each), self._feeds.series_of[type(each)](each)
                # Those with the newest come last, so that it has the last word on a gauge.
                alike[key] = results = alike.pop(key, [])
                results.append(each)
                self._on_result(each)
            elif isinstance(each, Observation):
                self._observation(each)
            else:
                self._readiness.update(each, self._gauges)
        for (source, _), results in alike.items():
            for metric, feed in self._feeds.metrics[source]:
                if feed.outcome in (None, results[0].outcome):
                    self._results(metric, feed, results)

    def close(self, now: float) -> None:
        self._store.release(self._gauges, now)
        self._store.release(self._counters, now)

    def _observation(self, seen: Observation) -> None:
        for metric, _ in self._feeds.metrics.get(seen.name, ()):
            values = (
                getattr(seen, name) if name in _OF_AN_OBSERVATION else seen.detail for name in metric.labels
            )
            self._write(metric, tuple(values), seen.value)

    def _results(self, metric: Metric, feed: Feed, results: list[Result | Error]) -> None:
        labels = tuple(_label(results[0], name) for name in _own_labels(metric, feed))
        if feed.field is None:
            self._write(metric, labels, len(results))
            return
        values = _values(results[-1:] if feed.describes_latest else results, feed.field)
        if not feed.describes_latest:
            values = [value for value in values if value is not None]
        if metric.buckets and values:
            self._store.observe(metric, labels, values, self._counters)
            return
        if metric.is_timestamp:
            values = sorted(values)[-1:]
        elif metric.kind == "counter" and values:
            values = [sum(values)]
        for value in values:
            if feed.identity:
                self._store.set_info(metric, labels, feed.identity, self._gauges)
            elif feed.detail_labels:
                self._write_details(metric, feed, labels, value or {})
            else:
                self._write(metric, labels, value)

    def _write_details(
        self, metric: Metric, feed: Feed, values: tuple[str, ...], parts: dict[str, Any]
    ) -> None:
        for detail, part in (dict.fromkeys(feed.details) | parts).items():
            if isinstance(part, dict):
                self._write_details(metric, feed, (*values, detail), part)
            else:
                self._write(metric, (*values, detail), part)

    def _write(self, metric: Metric, values: tuple[str, ...], value: float | None) -> None:
        if value is None:
            self._store.remove(metric, values, self._gauges)
        elif metric.kind == "counter":
            self._store.add(metric, values, value, () if metric.is_own else self._counters)
        elif metric.is_timestamp:
            self._store.set_latest(metric, values, value, self._gauges)
        else:
            self._store.set(metric, values, value, self._gauges)


def _own_labels(metric: Metric, feed: Feed) -> tuple[str, ...]:
    """Those that the record's fields of the same names give."""
    return metric.labels[: len(metric.labels) - feed.detail_labels]


def _label(result: Result | Error, name: str) -> str:
    value: str | None = getattr(result, name)
    return value if value is not None else "" if name == "reason" else UNKNOWN


def _values(results: list[Result | Error], field: str) -> list[Any]:
    if hasattr(results[0], field):
        return list(map(attrgetter(field), results))
    return [getattr(result, "figures", {}).get(field) for result in results]
