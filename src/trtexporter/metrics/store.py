"""The one store of metric values, with a cap on its size.

A new series is always taken in. If the store is then too full, `fairness.py` says which series give way, and
`folding.py` what becomes of their values.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Container, Mapping
from functools import lru_cache

from msgspec import Struct

from trtexporter.metrics import catalogue
from trtexporter.metrics.catalogue import DropReason
from trtexporter.metrics.closures import Closures
from trtexporter.metrics.fairness import Fairness
from trtexporter.metrics.folding import READINESS, coarser, is_last_resort, is_vital
from trtexporter.metrics.holdings import Holdings, samples_of
from trtexporter.metrics.places import site_of, without_pod
from trtexporter.records.metric import Metric, SeriesKey, Value, View
from trtexporter.records.sources import Labels

# The rest of the cap is left to the series that are worked out for each view.
_STORED_SHARE = 0.65
_POD_EXPIRY_SECONDS = 3600
_SENDER_EXPIRY_SECONDS = 24 * 3600


class StoreState(Struct):
    series: dict[str, list[tuple[SeriesKey, Value]]]
    ended: list[tuple[Labels, float]]
    closed: list[str] = []
    """The pages of `closures.py`."""
    closed_at_cap: int = 0


class Store:
    """Not thread-safe: other threads read a view."""

    def __init__(self, max_series: int = 20_000) -> None:
        self.max_series = max_series
        self.revision = 0
        """Grows with every change."""
        self.on_readiness_dropped: Callable[[list[tuple[Metric, SeriesKey]]], None] = lambda _: None
        """Hears of the series of readiness that had to give way. It may remove series, but not add any."""
        self._room = int(max_series * _STORED_SHARE)
        self._samples = 0
        self._now = 0.0
        """The latest time that a caller has told."""
        self._series: dict[Metric, dict[SeriesKey, Value]] = {metric: {} for metric in catalogue.ALL}
        self._copies: dict[Metric, dict[SeriesKey, Value] | None] = dict.fromkeys(catalogue.ALL)
        """Views share these. None for a family that has changed since the last view."""
        self._holders: Counter[Labels] = Counter()
        self._ended: dict[Labels, float] = {}
        """The oldest first."""
        self._ordinary, self._vital = Holdings(self._holders), Holdings(self._holders)
        self._fairness = Fairness(self._ordinary, self._vital, self._series, self._ended)
        self._closures = Closures(2 * max_series)
        for reason in catalogue.DROP_REASONS:
            self.drop(reason, 0)
        self.add(catalogue.UNRECOGNISED_ERRORS, (), 0)

    def add(self, metric: Metric, values: tuple[str, ...] = (), amount: float = 1, at: Labels = ()) -> None:
        series, key = self._series[metric], (at, values)
        if (present := series.get(key)) is None:
            self._admit(metric, key, amount)
        else:
            series[key] = present + amount  # type: ignore[operator]
            self._copies[metric] = None
            self.revision += 1

    def observe(self, metric: Metric, values: tuple[str, ...], amounts: list[float], at: Labels = ()) -> None:
        series, key = self._series[metric], (at, values)
        present = series.get(key)
        counts: list[float] = list(present or (0,) * (len(metric.buckets) + 2))  # type: ignore[arg-type]
        for amount in amounts:
            counts[bisect_left(metric.buckets, amount)] += 1
            counts[-1] += amount
        if present is None:
            self._admit(metric, key, tuple(counts))
        else:
            series[key] = tuple(counts)
            self._copies[metric] = None
            self.revision += 1

    def set(self, metric: Metric, values: tuple[str, ...], value: float, at: Labels = ()) -> None:
        series, key = self._series[metric], (at, values)
        present = series.get(key)
        if present == value:
            return
        if present is None:
            self._admit(metric, key, value)
        else:
            series[key] = value
            self._copies[metric] = None
            self.revision += 1

    def set_latest(self, metric: Metric, values: tuple[str, ...], time: float, at: Labels = ()) -> None:
        """For timestamps: an old log that is read late must not hide a newer event."""
        series, key = self._series[metric], (at, values)
        if (present := series.get(key)) is None:
            self._admit(metric, key, time)
        elif time > present:  # type: ignore[operator]
            series[key] = time
            self._copies[metric] = None
            self.revision += 1

    def set_info(self, metric: Metric, values: tuple[str, ...], identity: int, at: Labels = ()) -> None:
        """Set to 1, in place of the series whose first `identity` labels are the same."""
        if (at, values) not in self._series[metric]:
            for key in self._ordinary.keys_at(metric, at, values[:identity]):
                self._delete(metric, key)
            self._admit(metric, (at, values), 1)

    def remove(self, metric: Metric, values: tuple[str, ...], at: Labels = ()) -> None:
        if (at, values) in self._series[metric]:
            self._delete(metric, (at, values))

    def drop(self, reason: DropReason, amount: float = 1) -> None:
        self.add(catalogue.DROPPED, (reason,), amount)

    def hold(self, labels: Labels) -> None:
        """A stream with these labels is open: its series do not expire, nor do those of its site."""
        for each in {labels, site_of(labels)}:
            self._holders[each] += 1
            self._ended.pop(each, None)
            self._reweigh(each)

    def release(self, labels: Labels, now: float) -> None:
        self._now = now
        for each in dict.fromkeys((labels, site_of(labels))):
            self._holders[each] -= 1
            if not self._holders[each]:
                del self._holders[each]
                self._reweigh(each)
                self._note_if_ended(each, now)

    def reserve(self) -> None:
        """Take the room of one sample, for a series that is kept elsewhere."""
        self._samples += 1
        self._make_room()

    def unreserve(self) -> None:
        self._samples -= 1

    def has(self, metric: Metric, key: SeriesKey) -> bool:
        return key in self._series[metric]

    def series_at(self, metric: Metric, at: Labels) -> dict[tuple[str, ...], Value]:
        """By the values of the metric's own labels."""
        keys = self._ordinary.keys_at(metric, at) + self._vital.keys_at(metric, at)
        return {key[1]: self._series[metric][key] for key in keys}

    def expire(self, now: float, hosts_heard: Container[str] = ()) -> bool:
        """Forget pods and senders that are long gone, and say whether there were any. Other series stay.

        A program may state its version once in months, so that stays for as long as its host is heard.
        """
        self._now, revision = now, self.revision
        self._closures.expire(now)
        gone = self._long_gone(now)
        kept = self._latest_versions(hosts_heard) if gone else ()
        for labels in gone:
            self._ended.pop(labels, None)
            for metric, key in [*self._ordinary.all_at(labels), *self._vital.all_at(labels)]:
                if metric is catalogue.VERSION_SEEN and key in kept:
                    self._ended[labels] = now
                else:
                    self._delete(metric, key)
        return self.revision != revision

    def view(self, derived: Mapping[Metric, Mapping[SeriesKey, Value]] | None = None) -> View:
        """`derived` holds the families that are worked out afresh for each view."""
        families: dict[Metric, Mapping[SeriesKey, Value]] = {}
        for metric, copy in self._copies.items():
            families[metric] = self._copies[metric] = self._series[metric].copy() if copy is None else copy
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
            self._closures.dump(),
            self.max_series,
        )

    def restore(self, state: StoreState, now: float) -> None:
        """Labels that no stream has any longer, as after a change of settings, count as ended."""
        self._now = now
        # Whoever raises the cap wants the names back at once.
        if self.max_series <= state.closed_at_cap:
            self._closures.restore(state.closed)
        for metric in catalogue.ALL:
            for key, value in state.series.get(metric.name, ()):
                self._merge(metric, key, value)
        for labels, time in state.ended:
            self._note_if_ended(labels, time)
            self._reweigh(labels)
        for holdings in self._ordinary, self._vital:
            for labels in (*holdings.pods, *holdings.workloads):
                self._note_if_ended(labels, now)
        self._make_room()

    def _long_gone(self, now: float) -> list[Labels]:
        gone = []
        for labels, ended_at in self._ended.items():
            if now - ended_at < _POD_EXPIRY_SECONDS:
                break
            names = dict(labels).keys()
            if "pod" in names or (now - ended_at >= _SENDER_EXPIRY_SECONDS and names & {"host", "container"}):
                gone.append(labels)
        return gone

    def _latest_versions(self, hosts: Container[str]) -> Container[SeriesKey]:
        """One series for each host and version, since each run of a container may be another program."""
        series = self._series[catalogue.VERSION_SEEN]
        latest: dict[tuple[str, tuple[str, ...]], SeriesKey] = {}
        for key, time in series.items():
            labels = dict(key[0])
            if "pod" not in labels and labels.get("host", "") in hosts:
                version = labels["host"], key[1]
                if time >= series[latest.get(version, key)]:  # type: ignore[operator]
                    latest[version] = key
        return set(latest.values())

    def _admit(self, metric: Metric, key: SeriesKey, value: Value) -> None:
        if (open_key := self._first_open(metric, key)) != key:
            self.drop("series_limit")
        self._merge(metric, open_key, value)
        self._make_room()

    def _first_open(self, metric: Metric, key: SeriesKey) -> SeriesKey:
        """The series itself, unless it is a counter that may have folded before."""
        if metric.kind != "gauge" and not metric.is_own:
            series, steps = self._series[metric], coarser(metric, key)
            while key not in series and self._closures.is_closed(metric, key):
                if not (step := next(steps, None)):
                    break
                key = step
        return key

    def _make_room(self) -> None:
        while self._samples > self._room and self._ordinary.samples + self._vital.samples:
            folds = self._fairness.next_to_fold(self._room)
            # An ended stream's ordinary series were on their way out, and are no cause for an alert.
            lost = sum(key[0] not in self._ended or is_vital(metric, key[1]) for metric, key, _ in folds)
            for metric, key, target in folds:
                self._fold(metric, key, target)
            self.drop("series_limit", lost)
            if dropped := [(metric, key) for metric, key, _ in folds if metric in READINESS]:
                self.on_readiness_dropped(dropped)

    def _fold(self, metric: Metric, key: SeriesKey, target: SeriesKey | None) -> None:
        value = self._series[metric][key]
        if metric.kind != "gauge":
            self._closures.close(metric, key, self._now)
        if target:
            target = self._first_open(metric, target)
            self._merge(metric, target, value)
            self._note_if_ended(target[0], self._now)
        self._delete(metric, key)

    def _merge(self, metric: Metric, key: SeriesKey, value: Value) -> None:
        series = self._series[metric]
        present = series.get(key)
        if present is None:
            key = key[0], _shared(key[1])
            series[key] = value
            self._samples += samples_of(metric)
            if holdings := self._holdings_of(metric, key):
                holdings.add(metric, key)
        elif isinstance(present, tuple) and isinstance(value, tuple):
            series[key] = tuple(map(sum, zip(present, value, strict=True)))
        elif not isinstance(present, tuple) and not isinstance(value, tuple):
            series[key] = max(present, value) if metric.kind == "gauge" else present + value
        self._copies[metric] = None
        self.revision += 1

    def _delete(self, metric: Metric, key: SeriesKey) -> None:
        del self._series[metric][key]
        self._samples -= samples_of(metric)
        if holdings := self._holdings_of(metric, key):
            holdings.remove(metric, key)
            if self._ended and not self._has_series(key[0]):
                self._ended.pop(key[0], None)
                if not self._has_series(workload := without_pod(key[0])):
                    self._ended.pop(workload, None)
        self._copies[metric] = None
        self.revision += 1

    def _holdings_of(self, metric: Metric, key: SeriesKey) -> Holdings | None:
        """None for a series that never gives way."""
        if metric.is_own or is_last_resort(metric, key):
            return None
        return self._vital if is_vital(metric, key[1]) else self._ordinary

    def _has_series(self, labels: Labels) -> bool:
        return labels in self._ordinary or labels in self._vital

    def _note_if_ended(self, labels: Labels, time: float) -> None:
        if labels not in self._holders and self._has_series(labels):
            self._ended.setdefault(labels, time)

    def _reweigh(self, labels: Labels) -> None:
        self._ordinary.reweigh(labels)
        self._vital.reweigh(labels)


@lru_cache(256)
def _shared(values: tuple[str, ...]) -> tuple[str, ...]:
    """The copy that is kept already, since thousands of pods or hosts may have the same values."""
    return values
