"""An index of series by site, workload and metric, which knows who holds the most."""

from bisect import bisect_left, insort
from collections import OrderedDict
from collections.abc import Container, Iterator
from itertools import count

from trtexporter.metrics.places import site_of, without_pod
from trtexporter.metrics.ranking import Ranked, Ranking
from trtexporter.records.metric import Metric, SeriesKey
from trtexporter.records.sources import Labels

# What a sample weighs when the workloads of a site are compared. The site's own series are light because its
# workloads fold into them.
_WEIGHT_IF_ENDED, _WEIGHT_IF_OPEN, _WEIGHT_OF_THE_SITE = 32, 8, 1
_ENDED_PER_HEAVIEST = 4
"""Where a site's ended workloads hold this many times the samples of its heaviest, they are its noise."""


def samples_of(metric: Metric) -> int:
    """Of one series."""
    return len(metric.buckets) + 3 if metric.buckets else 1


class Site(Ranked):
    """Its weight is the number of its samples."""

    __slots__ = ("ended", "ended_samples", "labels", "workloads")

    def __init__(self, serial: int, labels: Labels) -> None:
        super().__init__(serial)
        self.labels = labels
        self.workloads: Ranking[Workload] = Ranking()
        self.ended: OrderedDict[Workload, int] = OrderedDict()
        """The workloads with no open stream and their samples, the longest ended first."""
        self.ended_samples = 0

    def next_to_give_way(self) -> "Workload":
        """Hundreds of finished Jobs are each light, yet must go before a workload that is alive or recurs."""
        heaviest = self.workloads.heaviest()
        is_a_crowd = self.ended_samples > _ENDED_PER_HEAVIEST * heaviest.samples
        return next(iter(self.ended)) if is_a_crowd else heaviest

    def note_ended(self, workload: "Workload", samples: int) -> None:
        """0 takes it out."""
        self.ended_samples += samples - self.ended.get(workload, 0)
        if samples:
            self.ended[workload] = samples
        else:
            self.ended.pop(workload, None)


class Workload(Ranked):
    __slots__ = ("families", "labels", "samples", "site")

    def __init__(self, serial: int, labels: Labels, site: Site) -> None:
        super().__init__(serial)
        self.labels = labels
        self.site = site
        self.samples = 0
        self.families: dict[Metric, list[SeriesKey]] = {}
        """Each list is sorted, so the series of one pod stand together."""


class Pod:
    __slots__ = ("serial", "series", "workload")

    def __init__(self, serial: int, workload: Workload) -> None:
        self.serial = serial
        self.workload = workload
        self.series = 0


class Holdings:
    """`held` has the labels of the streams that are open. What holds no series is forgotten."""

    def __init__(self, held: Container[Labels]) -> None:
        self.samples = 0
        self.sites: dict[Labels, Site] = {}
        self.workloads: dict[Labels, Workload] = {}
        self.pods: dict[Labels, Pod] = {}
        self._ranking: Ranking[Site] = Ranking()
        self._held = held
        self._serials = count()

    def __contains__(self, labels: Labels) -> bool:
        return labels in self.pods or labels in self.workloads

    def heaviest_site(self) -> Site:
        return self._ranking.heaviest()

    def add(self, metric: Metric, key: SeriesKey) -> None:
        labels = key[0]
        pod = self.pods.get(labels)
        workload = pod.workload if pod else self.workloads.get(labels) or self._open(without_pod(labels))
        if len(labels) > len(workload.labels):
            pod = pod or self.pods.setdefault(labels, Pod(next(self._serials), workload))
            pod.series += 1
        if keys := workload.families.get(metric):
            insort(keys, key)
        else:
            workload.families[metric] = [key]
        self._grow(workload, samples_of(metric))

    def remove(self, metric: Metric, key: SeriesKey) -> None:
        if pod := self.pods.get(key[0]):
            pod.series -= 1
            if not pod.series:
                del self.pods[key[0]]
        workload = pod.workload if pod else self.workloads[key[0]]
        keys = workload.families[metric]
        del keys[bisect_left(keys, key)]
        if not keys:
            del workload.families[metric]
        self._grow(workload, -samples_of(metric))

    def keys_at(self, metric: Metric, labels: Labels, prefix: tuple[str, ...] = ()) -> list[SeriesKey]:
        """Those with just these labels, and whose values begin with `prefix`."""
        keys = self._families_at(labels).get(metric, [])
        first = last = bisect_left(keys, (labels, prefix))
        while last < len(keys) and keys[last][0] == labels and keys[last][1][: len(prefix)] == prefix:
            last += 1
        return keys[first:last]

    def all_at(self, labels: Labels) -> Iterator[tuple[Metric, SeriesKey]]:
        return ((metric, key) for metric in self._families_at(labels) for key in self.keys_at(metric, labels))

    def reweigh(self, labels: Labels) -> None:
        """The first stream with these labels has opened, or the last has ended."""
        if workload := self.workloads.get(labels):
            workload.site.note_ended(workload, 0)
            self._grow(workload, 0)

    def _families_at(self, labels: Labels) -> dict[Metric, list[SeriesKey]]:
        pod = self.pods.get(labels)
        workload = pod.workload if pod else self.workloads.get(labels)
        return workload.families if workload else {}

    def _open(self, labels: Labels) -> Workload:
        if labels not in self.workloads:
            of_site = site_of(labels)
            site = self.sites.setdefault(of_site, Site(next(self._serials), of_site))
            self.workloads[labels] = Workload(next(self._serials), labels, site)
        return self.workloads[labels]

    def _grow(self, workload: Workload, samples: int) -> None:
        site = workload.site
        self.samples += samples
        workload.samples += samples
        if len(workload.labels) == len(site.labels):
            weight = _WEIGHT_OF_THE_SITE
        else:
            weight = _WEIGHT_IF_OPEN if workload.labels in self._held else _WEIGHT_IF_ENDED
        if weight == _WEIGHT_IF_ENDED:
            site.note_ended(workload, workload.samples)
        site.workloads.weigh(workload, workload.samples * weight)
        self._ranking.weigh(site, site.weight + samples)
        if not workload.samples:
            del self.workloads[workload.labels]
        if not site.weight:
            del self.sites[site.labels]
