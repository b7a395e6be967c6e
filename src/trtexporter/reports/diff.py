"""A comparison as a reviewer reads it: the verdict, what changed, what got worse, and the layers to blame."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from trtexporter.analysis.changes import NEW_ERROR, NEW_WARNING, Change
from trtexporter.analysis.comparison import Comparison, Diff, EngineChange
from trtexporter.analysis.layer_changes import TRAITS, LayerChange
from trtexporter.analysis.measures import MEASURES, Unit
from trtexporter.analysis.problems import Problem
from trtexporter.records.results import UNKNOWN
from trtexporter.reports import units
from trtexporter.reports.document import Bar, Check, Plot, Row, Section
from trtexporter.reports.layers import MAX_ENGINES, MAX_LAYER_ROWS
from trtexporter.reports.units import NOTHING, counted

_InWords = Callable[[float | None], str]
_IN_WORDS: dict[Unit, _InWords] = {
    "seconds": units.duration,
    "mib": units.mebibytes,
    "bytes": units.size,
    "qps": units.rate,
    "latency": lambda seconds: units.milliseconds(seconds and seconds * 1000),
    "ms": units.milliseconds,
}
_PROBLEMS = {
    "failed": ("new failure", "new failures"),
    "unfinished": ("never finished",) * 2,
    "missing": ("missing",) * 2,
    "lost_precision": ("lost precision", "lost precisions"),
    "nothing_to_compare": ("side with nothing to compare", "sides with nothing to compare"),
}
_MISSING = "What is missing succeeded in the baseline, and is not in the new logs. --allow-missing passes it."
_RENAMED = "Each side has one model, under different names. To compare the two, pass --model NAME."
_LEAST_COMMON_FIRST = ("precision", "device", "added", "removed", "tactic")
"""The order of a table of changed layers. Tactics come last, since they change in every build."""


def diff_sections(diff: Diff, *, every: bool) -> Iterator[Section]:
    yield Section(_verdict(diff))
    yield _changes(diff)
    if diff.problems:
        yield _problems(diff)
    # The problems say why a model has no figures now.
    troubled = {each.model for each in diff.problems}
    if figures := [
        each for each in diff.comparison if each.current is not None or each.model not in troubled
    ]:
        yield _figures(figures)
    regressed = {each.model for each in diff.comparison if each.regressed}
    engines = sorted(diff.engine_changes, key=lambda engine: engine.model not in regressed)
    for engine in engines if every else engines[:MAX_ENGINES]:
        yield from _layers(engine)
    if not every and (more := len(engines[MAX_ENGINES:])):
        yield Section(
            "", paragraphs=[f"The layers of {counted(more, 'more engine')} differ; --all shows them."]
        )


def _may_be_renamed(diff: Diff) -> bool:
    old = {each.model for each in diff.comparison if each.baseline is not None}
    new = {each.model for each in diff.comparison if each.current is not None}
    return (
        len(old) == len(new) == 1 and old != new and any(each.problem == "missing" for each in diff.problems)
    )


def _verdict(diff: Diff) -> str:
    problems = Counter(each.problem for each in diff.problems if each.fails)
    parts = [f"{count:,} {_PROBLEMS[problem][count > 1]}" for problem, count in problems.items()]
    if regressions := sum(each.regressed for each in diff.comparison):
        parts.insert(0, counted(regressions, "regression"))
    compared = sum(each.baseline is not None and each.current is not None for each in diff.comparison)
    return f"Against the baseline: {', '.join(parts) or 'no regression in ' + counted(compared, 'figure')}"


def _changes(diff: Diff) -> Section:
    rows = [_change_row(change) for change in diff.changes]
    nothing = [] if rows else ["Nothing that both sides state."]
    return Section("What changed", ("WHAT", "BASELINE", "NOW", "MODEL"), rows, nothing)


def _change_row(change: Change) -> Row:
    absent = NOTHING if change.what in (NEW_WARNING, NEW_ERROR) else "not set"
    models = ", ".join(change.models[:3]) + (
        f" and {len(change.models) - 3:,} more" if change.models[3:] else ""
    )
    return Row((change.what, change.baseline or absent, change.current or absent, models), change.evidence)


def _problems(diff: Diff) -> Section:
    rows = []
    for each in diff.problems:
        what, kind = each.problem.replace("_", " "), each.kind.replace("_", " ")
        note = "" if each.fails else "allowed" if each.problem == "missing" else "as in the baseline"
        name = " ".join(filter(None, (*_names(each)[1:], kind, what)))
        check = Check(_names(each)[0] or "logs", name, "failed" if each.fails else "skipped", each.advice)
        rows.append(Row((*_names(each), kind, what, each.reason or "", note), each.evidence, check))
    advice = [_advice(each) for each in diff.problems if each.fails]
    if _may_be_renamed(diff):
        advice.append(_RENAMED)
    titles = ("MODEL", "PRECISION", "SHAPES", "KIND", "PROBLEM", "REASON", "NOTE")
    return Section("Problems", titles, rows, list(filter(None, dict.fromkeys(advice))))


def _advice(problem: Problem) -> str | None:
    if problem.problem == "missing":
        return _MISSING
    return f"{problem.reason}: {problem.advice}" if problem.reason and problem.advice else problem.advice


def _figures(comparisons: Sequence[Comparison]) -> Section:
    regressed = {_names(each) for each in comparisons if each.regressed}
    in_order = sorted(comparisons, key=lambda each: (not each.regressed, _names(each) not in regressed))
    changed = sorted(
        (each for each in comparisons if each.change_percent is not None),
        key=lambda each: (not each.regressed, -abs(each.change_percent or 0)),
    )
    has_several = len({_names(each) for each in changed}) > 1
    bars = [
        Bar(
            " ".join((_measure(each), *filter(None, _names(each) if has_several else ()))),
            each.change_percent or 0,
            _change(each),
            "bad" if each.regressed else None,
        )
        for each in changed
    ]
    titles = ("MODEL", "PRECISION", "SHAPES", "MEASURE", ">BASELINE", ">NOW", ">CHANGE", "VERDICT")
    return Section("Figures", titles, list(map(_figure_row, in_order)), plot=Plot("Change in each", bars))


def _figure_row(each: Comparison) -> Row:
    in_words, (model, *names) = _IN_WORDS[MEASURES[each.measure].unit], _names(each)
    lacking = "new" if each.baseline is None else "not measured" if each.current is None else ""
    figures = in_words(each.baseline), in_words(each.current), _change(each)
    name = " ".join(filter(None, (*names, _measure(each))))
    check = Check(model, name, "failed" if each.regressed else "skipped" if lacking else "passed")
    return Row(
        (model, *names, _measure(each), *figures, "regressed" if each.regressed else lacking), None, check
    )


def _measure(each: Comparison) -> str:
    return f"start: {each.phase}" if each.phase else MEASURES[each.measure].title


def _change(each: Comparison) -> str:
    return NOTHING if each.change_percent is None else f"{each.change_percent:+,.1f}%"


def _names(each: Comparison | Problem | EngineChange) -> tuple[str, str, str]:
    """The model, or a server that hosts many; the precision; and the input shapes."""
    shapes = units.shapes(each.input_shapes)
    return (
        each.model or getattr(each, "tool", ""),
        "" if each.precision == UNKNOWN else each.precision,
        shapes,
    )


def _layers(engine: EngineChange) -> Iterator[Section]:
    name = " ".join(filter(None, _names(engine)))
    yield from _timed(engine.layers, "run_ms", units.milliseconds, f"{name}: time in layers")
    yield from _timed(engine.layers, "build_seconds", units.duration, f"{name}: time to build the layers")
    has_times = any(each.run_ms for each in engine.layers)
    changed = [
        each for each in engine.layers if each.changed or not (has_times or (each.baseline and each.current))
    ]
    changed.sort(key=lambda each: _LEAST_COMMON_FIRST.index(_kinds_of_change(each)[0]))
    if changed:
        counts = Counter(word for each in changed for word in _kinds_of_change(each))
        summary = ", ".join(
            f"{count:,} {'changed ' * (word in TRAITS)}{word}" for word, count in counts.items()
        )
        rows = [Row((_what_changed(each, with_tactics=True), each.name)) for each in changed]
        yield Section(f"{name}: of its layers, {summary}", ("HOW", "LAYER"), rows, max_rows=MAX_LAYER_ROWS)


def _timed(changes: Sequence[LayerChange], field: str, in_words: _InWords, heading: str) -> Iterator[Section]:
    """The layers that moved most in the direction in which the whole has moved."""
    gains = [(gain, each) for each in changes if (gain := getattr(each, field))]
    if not gains:
        return
    total = round(sum(gain for gain, _ in gains), 6)
    gains.sort(key=lambda item: item[0], reverse=total >= 0)

    def signed(gain: float) -> str:
        return ("-" if gain < 0 else "+") + in_words(abs(gain))

    rows = [
        Row(
            (
                *(in_words(getattr(layer, field, None)) for layer in (each.baseline, each.current)),
                signed(gain),
                _what_changed(each),
                each.name,
            )
        )
        for gain, each in gains
    ]
    bars = [
        Bar(each.name, gain, signed(gain), "bad" if gain > 0 else "good")
        for gain, each in gains[:MAX_LAYER_ROWS]
    ]
    titles = (">BASELINE", ">NOW", ">CHANGE", "HOW", "LAYER")
    yield Section(
        f"{heading} {signed(total)}", titles, rows, plot=Plot("Change in each", bars), max_rows=MAX_LAYER_ROWS
    )


def _kinds_of_change(change: LayerChange) -> Sequence[str]:
    return change.changed or [_what_changed(change)]


def _what_changed(change: LayerChange, *, with_tactics: bool = False) -> str:
    old, new = change.baseline, change.current
    if not (old and new):
        return "added" if new else "removed"
    words = {trait: f"{getattr(old, trait)} → {getattr(new, trait)}" for trait in change.changed}
    if "tactic" in words:
        words["tactic"] = f"tactic {words['tactic']}" if with_tactics and len(words) == 1 else "tactic"
    return ", ".join(words.values())
