"""Adapts a view of the store to prometheus-client's Collector interface."""

from collections.abc import Iterator
from itertools import accumulate

import prometheus_client
from prometheus_client.registry import Collector

from trtexporter.records.metric import Metric, View


class ViewCollector(Collector):
    """`common` labels join every series. One of the user's with such a name becomes `exported_NAME`."""

    def __init__(self, view: View, **common: str) -> None:
        self._view = view
        self._common = common

    def collect(self) -> Iterator[prometheus_client.Metric]:
        return (self._family(metric) for metric, series in self._view.families.items() if series)

    def _family(self, metric: Metric) -> prometheus_client.Metric:
        name = metric.name.removesuffix("_total")
        family = prometheus_client.Metric(name, metric.help, metric.kind)
        bounds = [*map(repr, metric.buckets), "+Inf"]
        for own, value in self._view.series(metric):
            labels = {f"exported_{key}" if key in self._common else key: text for key, text in own.items()}
            labels |= self._common
            if isinstance(value, tuple):
                *counts, total = value
                for bound, count in zip(bounds, accumulate(counts), strict=True):
                    family.add_sample(f"{name}_bucket", labels | {"le": bound}, count)
                family.add_sample(f"{name}_count", labels, sum(counts))
                family.add_sample(f"{name}_sum", labels, total)
            else:
                family.add_sample(metric.name, labels, value)
        return family
