"""What fails a comparison apart from its figures."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from trtexporter.analysis.pairing import Pair, family_of, grouped
from trtexporter.analysis.saved import SavedResult
from trtexporter.analysis.sides import Side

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
        if old and not new and family_of(old.result.model) not in broken:
            problems.append(_about(old.result, old.kind, "missing", fails=not allow_missing))
    problems += _lost_precisions(pairs)
    for side, words in ((baseline, "The baseline shows"), (current, "The new logs show")):
        if side.is_empty:
            advice = " ".join((f"{words} no build, benchmark, load or start.", *side.notes[:1]))
            problems.append(Problem("nothing_to_compare", fails=True, advice=advice))
    return sorted(problems, key=lambda problem: not problem.fails)


def _troubles(baseline: Side, current: Side) -> Iterator[Problem]:
    """A failure is new if the baseline has fewer like it. A build that never finished proves nothing."""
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
    """A lost INT8 or FP16 makes the build quicker, so only a benchmark could show what it costs."""
    both = [(old, new) for old, new in pairs if old and new]
    measured = {(new.result.model, new.result.precision) for _, new in both if new.kind == "benchmark"}
    for old, new in both:
        is_measured = (new.result.model, new.result.precision) in measured
        if new.kind == "build" and not is_measured and _is_lost(old.result.precision, new.result.precision):
            advice = f"It was {old.result.precision}, and no benchmark shows that it is as fast as before."
            yield _about(new.result, new.kind, "lost_precision", fails=True, advice=advice)


def _is_lost(baseline: str, current: str) -> bool:
    """Whether a precision is gone, and none as narrow has taken its place."""
    old, new = set(baseline.split("+")), set(current.split("+"))
    is_stated = current == "fp32" or all(map(_REDUCED_PRECISION.fullmatch, new))
    return is_stated and _narrowest(new - old) > _narrowest(old - new)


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
