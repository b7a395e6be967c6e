"""What differs in the setting of two sides, and so may explain why their figures differ."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from trtexporter.analysis.findings import WarningLine
from trtexporter.analysis.groups import Group, grouped
from trtexporter.analysis.options import shapes_in_words
from trtexporter.analysis.pairing import Pair, family_of
from trtexporter.analysis.sides import Measurement, Side
from trtexporter.records.results import UNKNOWN, wording_of

NEW_WARNING, NEW_ERROR = "new warning", "new runtime error"
_MACHINE = {"TensorRT version": "trt_version", "GPU": "gpu_model"}
_NO_LETTERS = re.compile(r"[\W\d]+")


class Change(Struct, frozen=True):
    what: str
    baseline: str | None
    current: str | None
    """None where an option was not given."""
    models: list[str]
    evidence: str | None = None


def changes_between(pairs: Sequence[Pair], baseline: Side, current: Side) -> list[Change]:
    """What differs between the sides: each change once, with all the models that it holds for."""
    failed_builds = {
        family_of(each.model): Group([Measurement("build", each, (0, ""), {}, [])])
        for each in current.troubles
        if each.kind == "build"
    }
    found = []
    for old, new in pairs:
        # What changed may well be why it has failed.
        now = new or (failed_builds.get(family_of(old.result.model)) if old and old.kind == "build" else None)
        if old and now:
            found += [(change, now.result.model or now.result.tool) for change in _of_pair(old, now)]
    changes = [
        Change(*change, list(dict.fromkeys(model for _, model in each)))
        for change, each in grouped(found, lambda item: item[0]).items()
    ]
    told = {change.what for change in changes}
    machine = [change for change in _of_machines(baseline, current) if change.what not in told]
    return [*machine, *changes, *_new_warnings(baseline, current), *_new_errors(baseline, current)]


def _of_machines(*sides: Side) -> Iterator[Change]:
    """Changes of GPU or TensorRT version, which are worth telling even where no model pairs."""
    for what, field in _MACHINE.items():
        old, new = ({getattr(result, field) for result in side.results} - {None} for side in sides)
        if old and new and old.isdisjoint(new):
            yield Change(what, ", ".join(sorted(old)), ", ".join(sorted(new)), [])


def _of_pair(baseline: Group, current: Group) -> Iterator[tuple[str, str | None, str | None]]:
    old, new = _facts(baseline), _facts(current)
    # A fact that one log does not state may well be the same.
    yield from ((what, old[what], new[what]) for what in old if what in new and old[what] != new[what])
    before, after = baseline.result.options, current.result.options
    if before is not None and after is not None and baseline.result.tool == current.result.tool:
        for name in before | after:
            if before.get(name) != after.get(name):
                yield name, before.get(name), after.get(name)


def _facts(group: Group) -> dict[str, str]:
    result = group.result
    facts = {
        **{what: getattr(result, field) for what, field in _MACHINE.items()},
        "precision": result.precision,
        "tool": result.tool,
        "name": result.model,
        "input shapes": shapes_in_words(dict(sorted(result.input_shapes.items()))),
        "timing cache": result.timing_cache,
        "subgraphs": str(len(group.repeats[-1])) if group.is_partitioned and not result.reason else None,
    }
    return {what: value for what, value in facts.items() if value and value != UNKNOWN}


def _new_warnings(baseline: Side, current: Side) -> Iterator[Change]:
    known = {(family_of(line.model), _wording(line)) for line in baseline.warning_lines}
    lines = [
        line
        for line in current.warning_lines
        if line.kind not in baseline.warning_kinds
        or (
            baseline.has_every_warning_line
            and line.evidence
            and (family_of(line.model), _wording(line)) not in known
        )
    ]
    for alike in grouped(lines, _wording).values():
        models = list(dict.fromkeys(line.model for line in alike))
        yield Change(NEW_WARNING, None, alike[0].kind, models, alike[0].evidence)
    for kind in sorted(current.warning_kinds - baseline.warning_kinds - {line.kind for line in lines}):
        yield Change(NEW_WARNING, None, kind, [])


def _wording(line: WarningLine) -> tuple[str, str]:
    return line.kind, _NO_LETTERS.sub("", wording_of(line.evidence))


def _new_errors(baseline: Side, current: Side) -> Iterator[Change]:
    known = {error.reason for error in baseline.troubles if error.kind == "runtime"}
    errors = (error for error in current.troubles if error.kind == "runtime" and error.reason not in known)
    for reason, alike in grouped(errors, lambda error: error.reason).items():
        yield Change(NEW_ERROR, None, reason, list(dict.fromkeys(e.model for e in alike)), alike[0].evidence)
