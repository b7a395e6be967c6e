"""The one comparison behind `diff` and `scan --baseline`. Its result is also their JSON."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from trtexporter.analysis.changes import Change, changes_between
from trtexporter.analysis.groups import Group
from trtexporter.analysis.layer_changes import LayerChange, layer_changes
from trtexporter.analysis.measures import MEASURES
from trtexporter.analysis.pairing import Pair, pair_up
from trtexporter.analysis.problems import Problem, problems_of
from trtexporter.analysis.sides import Side


class Comparison(Struct, frozen=True):
    """One figure on both sides. A side that lacks it has None."""

    tool: str
    model: str
    precision: str
    measure: str
    baseline: float | None
    current: float | None
    change_percent: float | None
    regressed: bool
    input_shapes: dict[str, str]
    phase: str | None


class EngineChange(Struct, frozen=True):
    model: str
    precision: str
    input_shapes: dict[str, str]
    layers: list[LayerChange]


class Diff(Struct, frozen=True):
    passed: bool
    changes: list[Change]
    problems: list[Problem]
    comparison: list[Comparison]
    engine_changes: list[EngineChange]


def compare(baseline: Side, current: Side, thresholds: Mapping[str, float], *, allow_missing: bool) -> Diff:
    pairs = list(pair_up(baseline.measurements, current.measurements))
    both = [(old, new) for old, new in pairs if old and new]
    problems = problems_of(pairs, baseline, current, allow_missing=allow_missing)
    comparisons = [row for pair in pairs for row in _figures(pair, thresholds)]
    return Diff(
        passed=not (any(each.fails for each in problems) or any(each.regressed for each in comparisons)),
        changes=changes_between(pairs, baseline, current),
        problems=problems,
        comparison=comparisons,
        engine_changes=list(_engines(both)),
    )


def _figures(pair: Pair, thresholds: Mapping[str, float]) -> Iterator[Comparison]:
    before, after = (group.figures if group else {} for group in pair)
    named = next(group.result for group in reversed(pair) if group)
    for name, phase in sorted(after | before, key=lambda figure: list(MEASURES).index(figure[0])):
        old, new, measure = before.get((name, phase)), after.get((name, phase)), MEASURES[name]
        change, regressed = None, False
        if old is not None and new is not None:
            change = round(100 * (new / old - 1), 6) if old else None
            loss = measure.loss(old, new)
            is_past_threshold = (
                round(100 * loss / old, 6) > thresholds[name] if old else thresholds[name] < float("inf")
            )
            regressed = loss > measure.noise and is_past_threshold
        names = named.tool, named.model, named.precision
        yield Comparison(*names, name, old, new, change, regressed, named.input_shapes, phase)


def _engines(pairs: Sequence[tuple[Group, Group]]) -> Iterator[EngineChange]:
    """The engines whose layers differ, each once: a run's build and its benchmark share an engine."""
    told = set()
    for old, new in pairs:
        ids = old.result.build_id, new.result.build_id
        if ids not in told and (layers := layer_changes(old.layers, new.layers)):
            told.add(ids)
            yield EngineChange(new.result.model, new.result.precision, new.result.input_shapes, layers)
