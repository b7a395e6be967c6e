"""Which measurements of the baseline are compared with which of today's.

On each side, measurements that are alike in everything are repeats, and make one group. Groups pair in
rounds, the most alike first, so that a model that lost its precision or gained a flag still finds its past.
"""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from statistics import median
from typing import NamedTuple, TypeVar

from trtexporter.analysis.engines import Layer
from trtexporter.analysis.measures import MEASURES
from trtexporter.analysis.saved import SavedResult
from trtexporter.analysis.sides import Figure, Kind, Measurement
from trtexporter.dialects.registry import DIALECTS
from trtexporter.records.results import UNKNOWN

_PARTITIONING_TOOLS = {
    dialect.producer.name for dialect in DIALECTS if dialect.producer and dialect.partitions
}
_PRECISION_IN_NAME = re.compile(r"[-_.](?:b?fp?(?:4|8|16|32)|int[48]|tf32)(?![a-z\d])", re.IGNORECASE)

_TRAITS: dict[str, Callable[[SavedResult], Hashable]] = {
    "model": lambda result: result.model,
    "tool": lambda result: result.tool,
    "precision": lambda result: result.precision,
    "shapes": lambda result: tuple(sorted(result.input_shapes.items())),
    # An export may rename the inputs.
    "sizes": lambda result: tuple(sorted(result.input_shapes.values())),
    "options": lambda result: tuple(sorted((result.options or {}).items())),
    "gpu": lambda result: result.gpu_model,
}
_ROUNDS = (
    "model tool precision shapes options gpu",
    "model tool precision shapes options",
    "model tool precision shapes gpu",
    "model tool precision shapes",
    "precision sizes",
    "model sizes options",
    "sizes options",
    "sizes",
)
_ROUNDS_FOR_BUILDS = (*_ROUNDS, "model precision", "precision", "")
"""A build still compares with one for other shapes. A benchmark does not."""
_SETUP_TRAITS = {"shapes", "sizes", "options"}

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


class Group:
    """Repeats of one thing, each of which may be several subgraphs."""

    def __init__(self, measurements: list[Measurement]) -> None:
        self.measurements = measurements
        self.kind, self.result = measurements[-1].kind, measurements[-1].result
        self.is_partitioned = self.kind == "build" and self.result.tool in _PARTITIONING_TOOLS
        by_log = grouped(measurements, lambda each: each.log).values()
        self.repeats = list(by_log) if self.is_partitioned else [[each] for each in measurements]

    @property
    def figures(self) -> dict[Figure, float]:
        return _combined([_combined([part.figures for part in parts], sum) for parts in self.repeats], median)

    @property
    def layers(self) -> list[Layer]:
        """Of the last repeat that shows any."""
        each = ([layer for part in parts for layer in part.layers] for parts in reversed(self.repeats))
        return next(filter(None, each), [])


class Pair(NamedTuple):
    """A side is None where the other has no match."""

    baseline: Group | None
    current: Group | None


def family_of(model: str) -> str:
    """The same for `resnet_fp16` and `resnet-INT8`, and however an accent is encoded."""
    return _PRECISION_IN_NAME.sub("", unicodedata.normalize("NFC", model))


def pair_up(baseline: list[Measurement], current: list[Measurement]) -> Iterator[Pair]:
    old, new = (grouped(side, lambda m: (family_of(m.result.model), m.kind)) for side in (baseline, current))
    # The sort is stable, so a model's builds stay before its benchmarks.
    for key in sorted(dict.fromkeys((*old, *new)), key=lambda key: key[0]):
        yield from _pairs_of_model(key[1], old.get(key, []), new.get(key, []))


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def _pairs_of_model(kind: Kind, baseline: list[Measurement], current: list[Measurement]) -> Iterator[Pair]:
    knows_setups = _know_setups(baseline, current)
    rounds = [
        [_TRAITS[name] for name in names.split() if knows_setups or name not in _SETUP_TRAITS]
        for names in (_ROUNDS if kind == "benchmark" else _ROUNDS_FOR_BUILDS)
    ]
    old, new = (
        list(map(Group, grouped(side, lambda m: tuple(trait(m.result) for trait in rounds[0])).values()))
        for side in (baseline, current)
    )
    partners = _partners(old, new, rounds)
    for group in new:
        partner = partners.get(group)
        may_be_mixed = kind in ("build", "benchmark") and (not knows_setups or group.result.model == UNKNOWN)
        if partner and may_be_mixed and _are_as_many(partner, group):
            yield from map(Pair, _by_rank(partner), _by_rank(group))
        else:
            yield Pair(partner, group)
    taken = set(partners.values())
    yield from (Pair(group, None) for group in old if group not in taken)


def _know_setups(*sides: list[Measurement]) -> bool:
    """Not if one is the JSON of 0.1.0, or if only one states shapes."""
    states_shapes = {any(each.result.input_shapes for each in side) for side in sides if side}
    return len(states_shapes) == 1 and all(each.result.options is not None for side in sides for each in side)


def _partners(
    old: list[Group], new: list[Group], rounds: list[list[Callable[[SavedResult], Hashable]]]
) -> dict[Group, Group]:
    """For those of `new` that have one. Among equals, the order of the logs decides."""
    partners: dict[Group, Group] = {}
    for traits in rounds:
        waiting, taken = defaultdict[Hashable, deque[Group]](deque), set(partners.values())
        for group in old:
            if group not in taken:
                waiting[tuple(trait(group.result) for trait in traits)].append(group)
        for group in new:
            if group not in partners and (alike := waiting[tuple(trait(group.result) for trait in traits)]):
                partners[group] = alike.popleft()
    return partners


def _are_as_many(first: Group, second: Group) -> bool:
    return len(first.repeats) == len(second.repeats)


def _by_rank(group: Group) -> list[Group]:
    """For runs that may differ in a way that no line names. A median would hide one that got worse."""
    singles = list(map(Group, group.repeats))
    order = [(name, None) for name in ("weights_bytes", "engine_bytes", *MEASURES)]
    return sorted(singles, key=lambda single: [single.figures.get(figure, 0) for figure in order])


def _combined(
    figures: list[dict[Figure, float]], statistic: Callable[[list[float]], float]
) -> dict[Figure, float]:
    """Of peak memory it is always the highest that counts."""
    values = grouped((item for each in figures for item in each.items()), lambda item: item[0])
    return {
        figure: (max if figure[0] == "peak_gpu_mib" else statistic)([value for _, value in items])
        for figure, items in values.items()
    }
