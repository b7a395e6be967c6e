"""Which measurements of the baseline are compared with which of today's.

On each side, measurements that are alike in everything are repeats, and make one group. Groups pair in
rounds, the most alike first, so that a model that lost its precision or gained a flag still finds its past.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import product
from typing import NamedTuple

from trtexporter.analysis.groups import Group, grouped, groups_of
from trtexporter.analysis.measures import MEASURES
from trtexporter.analysis.options import TIMING_CACHE_FILE
from trtexporter.analysis.saved import SavedResult
from trtexporter.analysis.sides import Kind, Measurement
from trtexporter.dialects.names import precision_in
from trtexporter.records.results import UNKNOWN

_PRECISION_IN_NAME = re.compile(r"[-_.](?:b?fp?(?:4|8|16|32)|int[48]|tf32)(?![a-z\d])", re.IGNORECASE)

_Trait = Callable[[SavedResult], Hashable]
_TRAITS: dict[str, _Trait] = {
    "model": lambda result: result.model,
    "tool": lambda result: result.tool,
    "precision": lambda result: result.precision,
    "shapes": lambda result: tuple(sorted(result.input_shapes.items())),
    # An export may rename the inputs.
    "sizes": lambda result: tuple(sorted(result.input_shapes.values())),
    # The first of several repeats finds no cache, and the others load its cache.
    "options": lambda result: frozenset(
        option for option in (result.options or {}).items() if option[0] != TIMING_CACHE_FILE
    ),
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
"""The traits that must be the same, round by round."""
_ROUNDS_FOR_BUILDS = (*_ROUNDS, "model precision", "precision", "")
"""In the end any build of a model compares with any other. A benchmark needs the same shapes."""
_SETUP_TRAITS = {"shapes", "sizes", "options"}

_MAX_WEIGHED_PAIRS = 10_000


class Pair(NamedTuple):
    """A side is None where the other has no match."""

    baseline: Group | None
    current: Group | None


def family_of(model: str) -> str:
    """A model's name without its precision: the same for `resnet_fp16` and `resnet-INT8`."""
    return _PRECISION_IN_NAME.sub("", unicodedata.normalize("NFC", model))


def precisions_in_name(model: str) -> set[str]:
    return {precision_in(word) for word in _PRECISION_IN_NAME.findall(model)}


def pair_up(baseline: list[Measurement], current: list[Measurement]) -> Iterator[Pair]:
    old, new = (grouped(side, lambda m: (family_of(m.result.model), m.kind)) for side in (baseline, current))
    # The sort is stable, so a model's builds stay before its benchmarks.
    for key in sorted(dict.fromkeys((*old, *new)), key=lambda key: key[0]):
        yield from _pairs_of_model(key[1], old.get(key, []), new.get(key, []))


def _pairs_of_model(kind: Kind, baseline: list[Measurement], current: list[Measurement]) -> Iterator[Pair]:
    compares_setups = _can_compare_setups(baseline, current)
    rounds = [
        [_TRAITS[name] for name in names.split() if compares_setups or name not in _SETUP_TRAITS]
        for names in (_ROUNDS if kind == "benchmark" else _ROUNDS_FOR_BUILDS)
    ]
    # Runs may differ in a way that no line names. A median would hide the one that got worse.
    is_unnamed = (baseline or current)[0].result.model == UNKNOWN
    may_be_sweep = not compares_setups and len(baseline) == len(current)
    one_by_one = kind in ("build", "benchmark") and (is_unnamed or may_be_sweep)
    old, new = (list(_groups(side, rounds[0], one_by_one)) for side in (baseline, current))
    partners: dict[Group, Group] = {}
    for traits in rounds:
        taken = set(partners.values())
        waiting = _by_traits((group for group in old if group not in taken), traits)
        for key, alike in _by_traits((group for group in new if group not in partners), traits).items():
            partners |= _closest(waiting.get(key, []), alike)
    yield from (Pair(partners.get(group), group) for group in new)
    taken = set(partners.values())
    yield from (Pair(group, None) for group in old if group not in taken)


def _can_compare_setups(*sides: list[Measurement]) -> bool:
    """Whether options and shapes can be compared: 0.1.0 saved neither, and one side may state no shapes."""
    states_shapes = {any(each.result.input_shapes for each in side) for side in sides if side}
    return len(states_shapes) == 1 and all(each.result.options is not None for side in sides for each in side)


def _groups(side: list[Measurement], traits: list[_Trait], one_by_one: bool) -> Iterator[Group]:
    for alike in grouped(side, lambda each: tuple(trait(each.result) for trait in traits)).values():
        yield from groups_of(alike, one_by_one=one_by_one)


def _by_traits(groups: Iterable[Group], traits: list[_Trait]) -> dict[Hashable, list[Group]]:
    return grouped(groups, lambda group: tuple(trait(group.result) for trait in traits))


def _closest(old: list[Group], new: list[Group]) -> dict[Group, Group]:
    """Pair groups by the options that they share; then by rank if the sides have as many, else by figures."""
    old, new = sorted(old, key=_rank), sorted(new, key=_rank)
    if len(old) * len(new) > _MAX_WEIGHED_PAIRS:
        return dict(zip(new, old, strict=False))

    def distance(places: tuple[int, int]) -> tuple[int, float]:
        first, second = old[places[0]], new[places[1]]
        options = (first.result.options or {}).items() ^ (second.result.options or {}).items()
        ratios = (
            abs(math.log(a) - math.log(b))
            for a, b in zip(_rank(first), _rank(second), strict=True)
            if a > 0 < b
        )
        return len(options), abs(places[0] - places[1]) if len(old) == len(new) else sum(ratios)

    partners: dict[Group, Group] = {}
    for first, second in sorted(product(range(len(old)), range(len(new))), key=distance):
        if new[second] not in partners and old[first] not in partners.values():
            partners[new[second]] = old[first]
    return partners


def _rank(group: Group) -> list[float]:
    size = sum(part.size for part in group.repeats[-1])
    return [size, *(group.figures.get((name, None), 0) for name in MEASURES)]
