"""Writes what tracking concludes into the metrics that the catalogue says it feeds."""

from collections.abc import Callable, Iterable
from typing import Any

from trtexporter.metrics import catalogue
from trtexporter.metrics.store import Store, without_pod
from trtexporter.pipeline.history import History
from trtexporter.records.metric import Feed, Metric
from trtexporter.records.results import UNKNOWN, Conclusion, ModelGone, ModelState, Observation, Result
from trtexporter.records.sources import Labels

_OF_AN_OBSERVATION = ("tool", "model", "gpu_model")
_Fed = list[tuple[Metric, Feed]]


class Feeds:
    """The catalogue's metrics, by the record and outcome, or the observation, that feeds them."""

    def __init__(self, metrics: Iterable[Metric]) -> None:
        self.every_time: dict[object, _Fed] = {}
        self.latest_only: dict[object, _Fed] = {}
        """Gauges that each record replaces."""
        for metric in metrics:
            if feed := metric.feed:
                fed = (
                    self.latest_only
                    if metric.kind == "gauge" and not metric.is_timestamp
                    else self.every_time
                )
                outcomes = (feed.outcome,) if feed.outcome else ("succeeded", "failed", "unfinished")
                for key in (
                    [feed.source] if isinstance(feed.source, str) else [(feed.source, o) for o in outcomes]
                ):
                    fed.setdefault(key, []).append((metric, feed))


class Recorder:
    """For one stream. Gauges carry all of its labels, counters all but `pod`, and our own metrics none."""

    def __init__(
        self,
        store: Store,
        feeds: Feeds,
        history: History,
        labels: Labels,
        on_result: Callable[[Result], None],
    ) -> None:
        self._store = store
        self._feeds = feeds
        self._history = history
        self._on_result = on_result
        self._gauges = labels
        self._counters = without_pod(labels)
        store.hold(self._gauges)
        store.hold(self._counters)

    def record(self, conclusions: Iterable[Conclusion]) -> None:
        latest: dict[tuple[object, ...], Result] = {}
        for each in conclusions:
            if isinstance(each, Observation):
                self._observation(each)
            elif isinstance(each, ModelState):
                self._history.set_model(each)
                self._store.set(
                    catalogue.MODEL_READY, (each.model, each.version), int(each.ready), self._gauges
                )
            elif isinstance(each, ModelGone):
                self._model_gone(each)
            else:
                self._result(each, self._feeds.every_time)
                subject = type(each), each.outcome, each.tool, each.model, getattr(each, "precision", "")
                latest.pop(subject, None)
                latest[subject] = each
                self._on_result(each)
        for result in latest.values():
            self._result(result, self._feeds.latest_only)

    def close(self, now: float) -> None:
        self._store.release(self._gauges, now)
        self._store.release(self._counters, now)

    def _model_gone(self, gone: ModelGone) -> None:
        if self._history.remove_model(gone.source, self._gauges, gone.model, gone.version):
            self._store.remove(catalogue.MODEL_READY, (gone.model, gone.version), self._gauges)

    def _observation(self, seen: Observation) -> None:
        for metric, _ in self._feeds.every_time.get(seen.name) or self._feeds.latest_only.get(seen.name, []):
            values = tuple(
                getattr(seen, n) if n in _OF_AN_OBSERVATION else seen.detail for n in metric.labels
            )
            self._write(metric, values, seen.value)

    def _result(self, result: Result, fed: dict[object, _Fed]) -> None:
        for metric, feed in fed.get((type(result), result.outcome), ()):
            value: Any = _field(result, feed.field) if feed.field else 1
            if value is None and not feed.describes_latest:
                continue
            values = tuple(
                getattr(result, name) or ("" if name == "reason" else UNKNOWN)
                for name in metric.labels[: len(metric.labels) - feed.detail_labels]
            )
            if feed.identity:
                self._store.set_info(metric, values, feed.identity, self._gauges)
            elif feed.detail_labels:
                self._write_details(metric, feed, values, value or {})
            else:
                self._write(metric, values, value)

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
        elif metric.kind == "histogram":
            self._store.observe(metric, values, value, self._counters)
        elif metric.is_timestamp:
            self._store.set_latest(metric, values, value, self._gauges)
        else:
            self._store.set(metric, values, value, self._gauges)


def _field(result: Result, name: str) -> Any:
    try:
        return getattr(result, name)
    except AttributeError:
        return getattr(result, "figures", {}).get(name)
