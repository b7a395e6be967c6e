"""The one store of metric values, with a cap on its size.

Past the cap, the series of ended streams fold into `other` to make room. If that is not enough, new series
go to `other` themselves. Counters and histograms are added there, so totals stay right; timestamps keep
their latest value, so alerts still fire; other gauges have no sum that means anything, and are dropped.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Mapping

from msgspec import Struct

from trtexporter.metrics import catalogue
from trtexporter.metrics.catalogue import DropReason
from trtexporter.records.metric import Metric, SeriesKey, Value, View
from trtexporter.records.sources import Labels

OTHER = "other"
# These take their values from closed sets, so they can survive folding.
_CLOSED_LABELS = frozenset({"tool", "outcome", "reason", "kind", "mode", "result", "message", "stage"})
# The rest of the cap is left to the per-build, in-progress, `other` and own series.
_STORED_SHARE = 0.65
_POD_EXPIRY_SECONDS = 3600
_SENDER_EXPIRY_SECONDS = 24 * 3600


class StoreState(Struct):
    series: dict[str, list[tuple[SeriesKey, Value]]]
    ended: list[tuple[Labels, float]]


def without_pod(labels: Labels) -> Labels:
    """Counters outlive pods, so that a workload's restarts add to one series."""
    return tuple(pair for pair in labels if pair[0] != "pod")


def folded(metric: Metric, values: tuple[str, ...]) -> SeriesKey:
    pairs = zip(metric.labels, values, strict=True)
    return (), tuple(value if name in _CLOSED_LABELS else OTHER for name, value in pairs)


class Store:
    """Not thread-safe: other threads read a view."""

    def __init__(self, max_series: int = 20_000) -> None:
        self.max_series = max_series
        self.revision = 0
        """Grows with every change."""
        self._room = int(max_series * _STORED_SHARE)
        self._samples = 0
        self._series: dict[Metric, dict[SeriesKey, Value]] = {metric: {} for metric in catalogue.ALL}
        self._owned: dict[Labels, set[tuple[Metric, SeriesKey]]] = {}
        self._holders: Counter[Labels] = Counter()
        self._ended: dict[Labels, float] = {}
        for reason in catalogue.DROP_REASONS:
            self.drop(reason, 0)
        self.add(catalogue.UNRECOGNISED_ERRORS, (), 0)

    def add(self, metric: Metric, values: tuple[str, ...] = (), amount: float = 1, at: Labels = ()) -> None:
        series, key = self._series[metric], (at, values)
        if key not in series:
            key = self._admit(metric, key, 0)
        series[key] += amount  # type: ignore[operator]
        self.revision += 1

    def observe(self, metric: Metric, values: tuple[str, ...], amounts: list[float], at: Labels = ()) -> None:
        series, key = self._series[metric], (at, values)
        if key not in series:
            key = self._admit(metric, key, (0,) * (len(metric.buckets) + 2))
        counts: list[float] = list(series[key])  # type: ignore[arg-type]
        for amount in amounts:
            counts[bisect_left(metric.buckets, amount)] += 1
            counts[-1] += amount
        series[key] = tuple(counts)
        self.revision += 1

    def set(self, metric: Metric, values: tuple[str, ...], value: float, at: Labels = ()) -> None:
        series, key = self._series[metric], (at, values)
        present = series.get(key)
        if present == value:
            return
        if present is not None:
            series[key] = value
        elif self._has_room(metric):
            self._insert(metric, key, value)
        else:
            self.drop("series_limit")
        self.revision += 1

    def set_latest(self, metric: Metric, values: tuple[str, ...], time: float, at: Labels = ()) -> None:
        """For timestamps: an old log that is read late must not hide a newer event."""
        series, key = self._series[metric], (at, values)
        if key not in series:
            key = self._admit(metric, key, time)
        if time > series[key]:  # type: ignore[operator]
            series[key] = time
        self.revision += 1

    def set_info(self, metric: Metric, values: tuple[str, ...], identity: int, at: Labels = ()) -> None:
        """Set to 1, in place of the series whose first `identity` labels are the same."""
        series = self._series[metric]
        if (at, values) not in series:
            for key in [key for key in series if key[0] == at and key[1][:identity] == values[:identity]]:
                self._delete(metric, key)
            self.set(metric, values, 1, at)

    def remove(self, metric: Metric, values: tuple[str, ...], at: Labels = ()) -> None:
        if (at, values) in self._series[metric]:
            self._delete(metric, (at, values))

    def drop(self, reason: DropReason, amount: float = 1) -> None:
        self.add(catalogue.DROPPED, (reason,), amount)

    def hold(self, labels: Labels) -> None:
        """A stream with these labels is open: its series neither expire nor fold."""
        self._holders[labels] += 1
        self._ended.pop(labels, None)

    def release(self, labels: Labels, now: float) -> None:
        self._holders[labels] -= 1
        if not self._holders[labels]:
            del self._holders[labels]
            if labels in self._owned:
                self._ended[labels] = now

    def reserve(self) -> bool:
        """Take the room of one sample, if there is any, for a series that is kept elsewhere."""
        if has_room := self._make_room(1):
            self._samples += 1
        return has_room

    def unreserve(self) -> None:
        self._samples -= 1

    def has(self, metric: Metric, key: SeriesKey) -> bool:
        return key in self._series[metric]

    def series_at(self, metric: Metric, at: Labels) -> dict[tuple[str, ...], Value]:
        """By the values of the metric's own labels."""
        return {key[1]: self._series[metric][key] for each, key in self._owned.get(at, ()) if each is metric}

    def expire(self, now: float, hosts_heard: Container[str] = ()) -> bool:
        """Forget pods and senders that are long gone, and say whether there were any. Other series stay.

        A program may state its version once in months, so that stays for as long as its host is heard.
        """
        revision, kept = self.revision, self._latest_versions(hosts_heard)
        for labels, ended_at in list(self._ended.items()):
            if now - ended_at < _POD_EXPIRY_SECONDS:
                break
            names = {name for name, _ in labels}
            long_gone = now - ended_at >= _SENDER_EXPIRY_SECONDS
            if "pod" in names or (long_gone and names & {"host", "container"}):
                del self._ended[labels]
                for metric, key in list(self._owned.get(labels, ())):
                    if metric is catalogue.VERSION_SEEN and key in kept:
                        self._ended[labels] = now
                    else:
                        self._delete(metric, key)
        return self.revision != revision

    def _latest_versions(self, hosts: Container[str]) -> Container[SeriesKey]:
        """One series for each host and version, since each run of a container may be another program."""
        series, latest = self._series[catalogue.VERSION_SEEN], {}
        for key in sorted(series, key=series.__getitem__):
            labels = dict(key[0])
            if "pod" not in labels and labels.get("host", "") in hosts:
                latest[labels["host"], key[1]] = key
        return set(latest.values())

    def view(self, derived: Mapping[Metric, Mapping[SeriesKey, Value]] | None = None) -> View:
        """`derived` holds the families that are worked out afresh for each view."""
        families: dict[Metric, Mapping[SeriesKey, Value]] = {
            metric: series.copy() for metric, series in self._series.items()
        }
        families[catalogue.SERIES] = {((), ()): self._samples}
        families[catalogue.SERIES_LIMIT] = {((), ()): self._room}
        families.update(derived or {})
        return View(families)

    def dump(self) -> StoreState:
        """The exporter's own gauges describe this process, so they are left out."""
        return StoreState(
            {
                metric.name: list(series.items())
                for metric, series in self._series.items()
                if series and not (metric.is_own and metric.kind == "gauge")
            },
            list(self._ended.items()),
        )

    def restore(self, state: StoreState, now: float) -> None:
        """Labels that no stream has any longer, as after a change of settings, count as ended."""
        for metric in catalogue.ALL:
            for key, value in state.series.get(metric.name, ()):
                self._merge(metric, key, value)
        self._ended.update((labels, time) for labels, time in state.ended if labels not in self._holders)
        for labels in self._owned:
            if labels not in self._holders:
                self._ended.setdefault(labels, now)

    def _admit(self, metric: Metric, key: SeriesKey, initial: Value) -> SeriesKey:
        if not self._has_room(metric):
            self.drop("series_limit")
            key = folded(metric, key[1])
        if key not in self._series[metric]:
            self._insert(metric, key, initial)
        return key

    def _has_room(self, metric: Metric) -> bool:
        return metric.is_own or self._make_room(_size(metric))

    def _make_room(self, samples: int) -> bool:
        while self._samples + samples > self._room:
            # Series without stream labels are shared with `other` and with our own.
            oldest = next(filter(None, self._ended), None)
            if oldest is None:
                return False
            self._fold(oldest)
        return True

    def _fold(self, labels: Labels) -> None:
        del self._ended[labels]
        for metric, key in list(self._owned.get(labels, ())):
            value = self._series[metric][key]
            self._delete(metric, key)
            if metric.kind != "gauge" or metric.is_timestamp:
                self._merge(metric, folded(metric, key[1]), value)

    def _merge(self, metric: Metric, key: SeriesKey, value: Value) -> None:
        series = self._series[metric]
        present = series.get(key)
        if present is None:
            self._insert(metric, key, value)
        elif isinstance(present, tuple) and isinstance(value, tuple):
            series[key] = tuple(map(sum, zip(present, value, strict=True)))
        elif not isinstance(present, tuple) and not isinstance(value, tuple):
            series[key] = max(present, value) if metric.kind == "gauge" else present + value

    def _insert(self, metric: Metric, key: SeriesKey, value: Value) -> None:
        self._series[metric][key] = value
        self._owned.setdefault(key[0], set()).add((metric, key))
        self._samples += _size(metric)

    def _delete(self, metric: Metric, key: SeriesKey) -> None:
        del self._series[metric][key]
        owned = self._owned[key[0]]
        owned.remove((metric, key))
        if not owned:
            del self._owned[key[0]]
        self._samples -= _size(metric)
        self.revision += 1


def _size(metric: Metric) -> int:
    return len(metric.buckets) + 3 if metric.buckets else 1
