"""Measurements that make one set of figures: subgraphs add up, and of repeats the median counts."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import TypeVar

from trtexporter.analysis.engines import Layer
from trtexporter.analysis.sides import Figure, Measurement
from trtexporter.dialects.registry import DIALECTS

_PARTITIONING_TOOLS = {
    dialect.producer.name for dialect in DIALECTS if dialect.producer and dialect.partitions
}
_REPEATS_DIFFER_IN_SIZE = 1.25
"""Repeats differ in size by this factor at most. Beyond it they are different models with one name."""

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


class Group:
    """Repeats of one thing, each of which may be several subgraphs."""

    def __init__(self, measurements: list[Measurement]) -> None:
        self.kind, self.result = measurements[-1].kind, measurements[-1].result
        self.is_partitioned = self.kind == "build" and self.result.tool in _PARTITIONING_TOOLS
        by_log = grouped(measurements, lambda each: each.log).values()
        self.repeats = list(by_log) if self.is_partitioned else [[each] for each in measurements]

    @cached_property
    def figures(self) -> dict[Figure, float]:
        return _combined([_combined([part.figures for part in parts], sum) for parts in self.repeats], median)

    @property
    def layers(self) -> list[Layer]:
        """The layers of the last repeat that shows any."""
        each = ([layer for part in parts for layer in part.layers] for parts in reversed(self.repeats))
        return next(filter(None, each), [])


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def groups_of(alike: list[Measurement], *, one_by_one: bool) -> list[Group]:
    """Group measurements that the log describes alike: by size, or with `one_by_one` each by itself."""
    whole = Group(alike)
    if one_by_one:
        return list(map(Group, whole.repeats))
    if whole.is_partitioned:
        return [whole]
    sizes = sorted({each.size for each in alike if each.size})
    bounds = [larger for smaller, larger in pairwise(sizes) if larger > smaller * _REPEATS_DIFFER_IN_SIZE]
    return list(map(Group, grouped(alike, lambda each: bisect(bounds, each.size)).values()))


def _combined(
    figures: list[dict[Figure, float]], statistic: Callable[[list[float]], float]
) -> dict[Figure, float]:
    """Combine each figure's values by `statistic`. For peak memory, the highest always counts."""
    values = grouped((item for each in figures for item in each.items()), lambda item: item[0])
    return {
        figure: (max if figure[0] == "peak_gpu_mib" else statistic)([value for _, value in items])
        for figure, items in values.items()
    }
