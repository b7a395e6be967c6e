"""What fails a comparison apart from its figures."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from trtexporter.analysis.groups import Group, grouped
from trtexporter.analysis.pairing import Pair, family_of, precisions_in_name
from trtexporter.analysis.saved import SavedResult
from trtexporter.analysis.sides import Side
from trtexporter.records.results import UNKNOWN

_REDUCED_PRECISION = re.compile(r"(?:fp|bf|int)(4|8|16)")
_FULL_BITS = 32


class Problem(Struct, frozen=True):
    problem: Literal["failed", "unfinished", "missing", "lost_precision", "nothing_to_compare"]
    fails: bool
    """False for a failure that the baseline has too, and for what `--allow-missing` allows."""
    kind: str = ""
    tool: str = ""
    model: str = ""
    precision: str = ""
    input_shapes: dict[str, str] = {}
    reason: str | None = None
    evidence: str | None = None
    advice: str | None = None


def problems_of(
    pairs: Sequence[Pair], baseline: Side, current: Side, *, allow_missing: bool
) -> list[Problem]:
    problems = list(_troubles(baseline, current))
    # What has failed is missing too, and one row says enough.
    broken = {family_of(problem.model) for problem in problems if problem.fails}
    for old, new in pairs:
        if old and not _is_matched(old, new) and family_of(old.result.model) not in broken:
            problems.append(_about(old.result, old.kind, "missing", fails=not allow_missing))
    known = {family_of(each.model) for each in (*current.results, *(m.result for m in baseline.measurements))}
    only_loaded = {load.model: load for load in baseline.loads if family_of(load.model) not in known}
    problems += (
        _about(load, "engine_load", "missing", fails=not allow_missing) for load in only_loaded.values()
    )
    problems += _lost_precisions(pairs)
    for side, words in ((baseline, "The baseline shows"), (current, "The new logs show")):
        if not side.results:
            advice = " ".join((f"{words} no build, benchmark, load or start.", *side.notes[:1]))
            problems.append(Problem("nothing_to_compare", fails=True, advice=advice))
    return sorted(problems, key=lambda problem: not problem.fails)


def _is_matched(old: Group, new: Group | None) -> bool:
    """Whether `old` has a counterpart. A benchmark needs one with a figure in common, not only a profile."""
    return new is not None and (new.kind != "benchmark" or not old.figures.keys().isdisjoint(new.figures))


def _troubles(baseline: Side, current: Side) -> Iterator[Problem]:
    """The new side's failures and unfinished work. One is new if the baseline has fewer like it.

    An unfinished build always fails the comparison, since it proves nothing.
    """
    known = Counter(map(_likeness, baseline.troubles))
    for likeness, alike in grouped(current.troubles, _likeness).items():
        for count, each in enumerate(alike, 1):
            is_new = count > known[likeness]
            if each.kind == "fallback":
                is_new = not known[likeness] and each.tool not in baseline.fallback_tools
            if each.outcome == "unfinished":
                yield _about(each, each.kind, "unfinished", fails=is_new or each.kind == "build")
            elif each.kind != "runtime":
                yield _about(each, each.kind, "failed", fails=is_new)


def _likeness(trouble: SavedResult) -> tuple[str | None, ...]:
    return trouble.kind, family_of(trouble.model), trouble.precision, trouble.outcome, trouble.reason


def _lost_precisions(pairs: Sequence[Pair]) -> Iterator[Problem]:
    """The builds that lost a precision and have no benchmark. They look quicker, which hides the cost."""
    both = [(old, new) for old, new in pairs if old and new]
    measured = {_run_of(new) for old, new in both if new.kind == "benchmark" and _is_matched(old, new)}
    for old, new in both:
        if new.kind == "build" and _run_of(new) not in measured and (lost := _lost(old, new)):
            advice = f"It no longer uses {'+'.join(sorted(lost))}, and no benchmark shows what that costs."
            yield _about(new.result, new.kind, "lost_precision", fails=True, advice=advice)


def _run_of(group: Group) -> tuple[str, ...]:
    return group.result.model, group.result.precision, *group.result.input_shapes.values()


def _lost(baseline: Group, current: Group) -> set[str]:
    """The precisions that are gone, unless one as narrow has taken their place."""
    # A strongly typed build states none, so its layers or its name must tell.
    for old, new in zip(_precisions(baseline), _precisions(current), strict=True):
        if old and new:
            lost = set(filter(_REDUCED_PRECISION.fullmatch, old - new))
            return lost if _narrowest(new - old) > _narrowest(lost) else set()
    return set()


def _precisions(group: Group) -> tuple[set[str], ...]:
    stated = set(group.result.precision.split("+")) - {UNKNOWN, "strongly_typed"}
    in_layers = {layer.precision for layer in group.layers if layer.precision}
    return in_layers, stated or precisions_in_name(group.result.model)


def _narrowest(precisions: set[str]) -> int:
    return min(
        (int(found[1]) for found in map(_REDUCED_PRECISION.fullmatch, precisions) if found),
        default=_FULL_BITS,
    )


def _about(
    result: SavedResult,
    kind: str,
    problem: Literal["failed", "unfinished", "missing", "lost_precision"],
    *,
    fails: bool,
    advice: str | None = None,
) -> Problem:
    names = result.tool, result.model, result.precision, result.input_shapes
    return Problem(problem, fails, kind, *names, result.reason, result.evidence, advice or result.advice)
