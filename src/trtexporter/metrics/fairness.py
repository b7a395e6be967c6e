"""Which series give way when the store is full.

The heaviest site gives way, in it the heaviest workload or the longest ended of a crowd, and in that the
largest metric. *Vital* series are those of failures and readiness. They are ranked apart, and give way only
if they are themselves the noise.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import groupby
from math import inf
from operator import itemgetter

from trtexporter.metrics import catalogue
from trtexporter.metrics.folding import OTHER, READINESS, can_fold, coarser, folded, is_folded
from trtexporter.metrics.holdings import Holdings, Workload, samples_of
from trtexporter.records.metric import Metric, SeriesKey, Value
from trtexporter.records.sources import Labels

Fold = tuple[Metric, SeriesKey, SeriesKey | None]
"""A series, and the one that is to take its value. With none, it is dropped."""

_VITAL_PER_ORDINARY = 4
"""Vital series are noise once one user has this many times the ordinary samples of any other."""
_BATCH = 8
"""One in so many of a metric's series go together, so that sorting them costs little for each."""
# A few scraps of each of a thousand Jobs are of no use. So in a crowd, a small workload goes whole.
_CROWD_WORKLOADS = 10
_SMALL_SAMPLES = 128


class Fairness:
    """It reads the store's own collections, and changes none."""

    def __init__(
        self,
        ordinary: Holdings,
        vital: Holdings,
        values: Mapping[Metric, Mapping[SeriesKey, Value]],
        ended: Mapping[Labels, float],
    ) -> None:
        self._ordinary = ordinary
        self._vital = vital
        self._values = values
        self._ended = ended

    def next_to_fold(self, room: int) -> list[Fold]:
        holdings, workload = self._next_to_give_way(room)
        is_one_of_a_crowd = len(workload.site.workloads) > _CROWD_WORKLOADS
        if holdings is self._ordinary and is_one_of_a_crowd and workload.samples <= _SMALL_SAMPLES:
            families = workload.families.items()
            return [
                (metric, key, _outside(workload, metric, key)) for metric, keys in families for key in keys
            ]
        metric = max(workload.families, key=lambda each: self._bulk(holdings, each, workload.families[each]))
        keys = workload.families[metric]
        if len(keys) == 1:
            # It has nothing to merge with here, so giving up its model would free no room.
            return [(metric, keys[0], _outside(workload, metric, keys[0]))]
        batch = len(keys) // _BATCH + 1
        if not can_fold(metric, keys[0][1]):
            return [(metric, key, None) for key in self._gauges_to_drop(holdings, metric, keys, batch)]
        in_order = self._failure_times(metric, keys) if metric.is_timestamp else self._counts(metric, keys)
        return [(metric, key, next(coarser(metric, key))) for key in in_order[:batch]]

    def _next_to_give_way(self, room: int) -> tuple[Holdings, Workload]:
        ordinary, vital = self._ordinary, self._vital
        if not ordinary.samples:
            return vital, vital.heaviest_site().next_to_give_way()
        heaviest = ordinary.heaviest_site()
        if (
            vital.samples <= room // 2
            or vital.heaviest_site().weight <= _VITAL_PER_ORDINARY * heaviest.weight
        ):
            return ordinary, heaviest.next_to_give_way()
        noisiest = vital.heaviest_site().next_to_give_way()
        if its_own := ordinary.workloads.get(noisiest.labels):
            return ordinary, its_own
        if site := ordinary.sites.get(noisiest.site.labels):
            neighbour = site.next_to_give_way()
            if noisiest.samples <= _VITAL_PER_ORDINARY * neighbour.samples:
                return ordinary, neighbour
        return vital, noisiest

    def _bulk(self, holdings: Holdings, metric: Metric, keys: list[SeriesKey]) -> tuple[int, bool, bool]:
        """Of equal ones, a plain gauge goes first and a timestamp last, since the alerts read those."""
        samples = len(keys) * samples_of(metric)
        if holdings is self._vital and metric is catalogue.BUILDS:
            # It only repeats build_failures_total.
            samples *= _VITAL_PER_ORDINARY
        return samples, not metric.is_timestamp, metric.kind == "gauge"

    def _counts(self, metric: Metric, keys: list[SeriesKey]) -> list[SeriesKey]:
        """The lowest first: increase() takes what is moved into `other` for new events."""
        values = self._values[metric]

        def order(key: SeriesKey) -> tuple[bool, float]:
            value = values[key]
            return is_folded(metric, key[1]), sum(value[:-1]) if isinstance(value, tuple) else value

        return sorted(keys, key=order)

    def _failure_times(self, metric: Metric, keys: list[SeriesKey]) -> list[SeriesKey]:
        """The oldest first, so that a new failure keeps its names and no alert fires under a second name.

        Before them come pods that share a failure, since the alerts join those anyway.
        """
        values, pods = self._values[metric], self._vital.pods
        of_place, alike = Counter(map(itemgetter(0), keys)), Counter(map(itemgetter(1), keys))

        def order(key: SeriesKey) -> tuple[int, int, Value]:
            labels, names = key
            is_shared = alike[names] > 1 and labels in pods
            return -1 if is_shared else names.count(OTHER), -of_place[labels], values[key]

        return sorted(keys, key=order)

    def _gauges_to_drop(
        self, holdings: Holdings, metric: Metric, keys: list[SeriesKey], batch: int
    ) -> list[SeriesKey]:
        """From pods that have ended, then from the pod with the most, then from the oldest."""

        def order(of_pod: list[SeriesKey]) -> tuple[float, int, int]:
            pod = holdings.pods.get(of_pod[0][0])
            return self._ended.get(of_pod[0][0], inf), -len(of_pod), pod.serial if pod else 0

        chosen: list[SeriesKey] = []
        for of_pod in sorted((list(each) for _, each in groupby(keys, itemgetter(0))), key=order):
            if metric in READINESS:
                # What is not ready stays longest.
                of_pod.sort(key=self._values[metric].__getitem__)
            chosen += of_pod[len(chosen) - batch :]
            if len(chosen) == batch:
                break
        return chosen


def _outside(workload: Workload, metric: Metric, key: SeriesKey) -> SeriesKey | None:
    """Its site takes the value, if there are other workloads to share that series with."""
    if not can_fold(metric, key[1]):
        return None
    site, (nowhere, values) = workload.site, folded(metric, key[1])
    return site.labels if len(site.workloads) > 1 and workload.labels != site.labels else nowhere, values
