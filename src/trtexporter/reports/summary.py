"""The report that an engineer reads: failures first, each with the line that shows why."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import median
from typing import Literal, TypeVar

from trtexporter.analysis.findings import Benchmark, Build, Findings
from trtexporter.records.reasons import REASONS
from trtexporter.records.results import EngineLoad, Error, ModelLoad, Result, ServerStart
from trtexporter.reports import units
from trtexporter.reports.document import Bar, Check, Plot, Row, Section
from trtexporter.reports.units import counted

_MAX_UNGROUPED = 30
_ORDER = {"failed": 0, "unfinished": 1, "succeeded": 2}
_VERDICTS: dict[str, Literal["passed", "failed", "skipped"]] = {
    "failed": "failed",
    "unfinished": "skipped",
    "succeeded": "passed",
}
_GROUPED = "Like builds share a row: median time and throughput, highest peak. --all lists each one."

R = TypeVar("R", bound=Result)
_Run = TypeVar("_Run", Build, Benchmark)
_Columns = dict[str, Callable[[Sequence[R]], str]]
"""By title: what a group of like results shows there."""


class Summary:
    def __init__(self, findings: Findings, *, every: bool) -> None:
        self._findings = findings
        self._every = every
        results = (*findings.results, *findings.models, *findings.errors)
        sources = list({result.source for result in results})
        self._has_several_sources = len(sources) > 1
        self._common_folder = os.path.commonprefix(sources).rfind("/") + 1  # noqa: RUF071 - not all are paths

    def results(self) -> list[Section]:
        parts = (self._starts, self._crashes, self._builds, self._benchmarks, self._loads, self._models)
        return [section for part in (*parts, self._errors) for section in part()]

    def closing(self) -> list[Section]:
        """What follows the results, and any sections that a command puts after those."""
        sections = (self._tallies(), self._advice(), Section("", paragraphs=self._findings.notes))
        return [section for section in sections if section.paragraphs]

    def _starts(self) -> Iterator[Section]:
        if starts := self._findings.server_starts:
            groups = self._grouped(starts)
            bars = [
                Bar(f"{group[0].model or group[0].tool}: {name}", seconds, units.duration(seconds))
                for group in groups
                for name, seconds in _phase_seconds(group).items()
            ]
            section = self._table(_headline(starts, "server start"), groups, _START_COLUMNS)
            yield section._replace(plot=Plot("Time in each phase", bars))

    def _crashes(self) -> Iterator[Section]:
        if crashes := self._findings.server_crashes:
            yield self._failures(f"{len(crashes):,} server crash{'es' if crashes[1:] else ''}", crashes)

    def _builds(self) -> Iterator[Section]:
        if builds := self._findings.builds:
            groups = self._grouped(builds)
            section = self._table(_headline(builds, "build"), groups, _with_shapes(builds, _BUILD_COLUMNS))
            plot = Plot("Build time", _bars(groups, lambda build: build.seconds, units.duration))
            yield section._replace(plot=plot, paragraphs=[_GROUPED] if len(groups) < len(builds) else [])
        elif not (self._findings.server_starts or self._findings.server_crashes):
            yield Section("No builds")

    def _benchmarks(self) -> Iterator[Section]:
        """The benchmarks that failed, or that no build's row shows already."""
        built = {build.build_id for build in self._findings.builds}
        if runs := [run for run in self._findings.benchmarks if run.reason or run.build_id not in built]:
            groups = self._grouped(runs)
            section = self._table(
                _headline(runs, "benchmark"), groups, _with_shapes(runs, _BENCHMARK_COLUMNS)
            )
            yield section._replace(
                plot=Plot("Throughput", _bars(groups, lambda r: r.throughput_qps, units.rate))
            )

    def _loads(self) -> Iterator[Section]:
        """A headline for each kind of load, and a row for each failure."""
        kinds: dict[str, Sequence[EngineLoad | ModelLoad]] = {
            "engine load": self._findings.engine_loads,
            "model load": self._findings.model_loads,
        }
        for noun, loads in kinds.items():
            if loads:
                yield self._failures(_headline(loads, noun), [load for load in loads if load.reason])

    def _failures(self, heading: str, failed: Sequence[R]) -> Section:
        return self._table(heading, self._grouped(failed), {"REASON": _reason})

    def _errors(self) -> Iterator[Section]:
        rows = [
            Row((f"{e.count:,}", e.model, e.tool, e.kind, e.reason, self._source([e])), e.evidence)
            for e in self._findings.errors
        ]
        if rows:
            titles = (">COUNT", "MODEL", "TOOL", "KIND", "REASON", "SOURCE")
            yield Section("Runtime errors and fallbacks", titles, rows)

    def _models(self) -> Iterator[Section]:
        models = sorted(self._findings.models, key=lambda model: model.ready)
        rows = [
            Row(
                (
                    model.model,
                    model.version,
                    "ready" if model.ready else "not ready",
                    model.reason or "",
                    model.source[self._common_folder :] if self._has_several_sources else "",
                )
            )
            for model in models
        ]
        if rows:
            heading = (
                f"{counted(len(models), 'model')} at the end: {sum(each.ready for each in models):,} ready"
            )
            yield Section(heading, ("MODEL", "VERSION", "STATE", "REASON", "SOURCE"), rows)

    def _tallies(self) -> Section:
        findings = self._findings
        tallies = {
            "Warnings": findings.warnings,
            "Runtime errors": findings.runtime_errors,
            "Fallbacks": findings.fallbacks,
            "Your messages": findings.messages,
            "Dropped": findings.dropped,
        }
        lines = [
            f"{title}: " + ", ".join(f"{count:,} {name}" for name, count in counts.items())
            for title, counts in tallies.items()
            if counts
        ]
        return Section("", paragraphs=lines)

    def _advice(self) -> Section:
        """The advice, each piece once however many failures it is for."""
        failures = (*self._findings.results, *self._findings.errors)
        pieces = Counter((each.reason, each.advice) for each in failures if each.reason)
        lines = [
            f"{reason}: {REASONS[reason].meaning} {advice}" for (reason, advice), _ in pieces.most_common()
        ]
        return Section("What to try", paragraphs=lines)

    def _grouped(self, results: Sequence[R]) -> list[list[R]]:
        """Group results into rows: one each while they fit on a screen, otherwise similar ones together."""
        groups: dict[object, list[R]] = defaultdict(list)
        for index, result in enumerate(results):
            likeness = (
                result.tool,
                result.model,
                _variant(result),
                result.outcome,
                result.reason,
            )
            groups[index if self._every or len(results) <= _MAX_UNGROUPED else likeness].append(result)
        return sorted(groups.values(), key=lambda group: _ORDER[group[0].outcome])

    def _table(self, heading: str, groups: list[list[R]], columns: _Columns[R]) -> Section:
        """A row for each group, with `columns` between its name and its source."""
        with_counts = any(group[1:] for group in groups)
        rows = [
            Row(
                (
                    f"{len(group):,}" if with_counts else "",
                    group[0].model,
                    group[0].tool,
                    *(cell(group) for cell in columns.values()),
                    self._source(group),
                ),
                group[0].evidence,
                _check(group[0]),
            )
            for group in groups
        ]
        return Section(heading, (">COUNT", "MODEL", "TOOL", *columns, "SOURCE"), rows)

    def _source(self, group: Sequence[Result | Error]) -> str:
        if not self._has_several_sources:
            return ""
        others = len({result.source for result in group}) - 1
        return group[0].source[self._common_folder :] + (f" and {others:,} more" if others else "")


def _headline(results: Sequence[R], noun: str) -> str:
    outcomes = Counter[str](result.outcome for result in results)
    parts = [f"{outcomes[outcome]:,} {outcome}" for outcome in _ORDER if outcome in outcomes]
    return f"{counted(len(results), noun)}: {', '.join(parts)}"


def _check(result: Result) -> Check:
    name = " ".join(filter(None, (_variant(result), result.kind.replace("_", " "))))
    return Check(result.model or result.tool, name, _VERDICTS[result.outcome], result.advice)


def _variant(result: Result) -> str:
    return (
        units.variant(result.precision, result.input_shapes) if isinstance(result, Build | Benchmark) else ""
    )


def _with_shapes(runs: Sequence[_Run], columns: _Columns[_Run]) -> _Columns[_Run]:
    """Add a column of input shapes, if they tell a model's runs apart."""
    variants = {(run.model, tuple(run.input_shapes.values())) for run in runs if run.input_shapes}
    if len(variants) == len(dict(variants)):
        return columns
    return {"SHAPES": lambda group: units.shapes(group[0].input_shapes), **columns}


def _bars(
    groups: list[list[R]], figure: Callable[[R], float | None], in_words: Callable[[float], str]
) -> list[Bar]:
    return [
        Bar(f"{group[0].model} {_variant(group[0])}", value, in_words(value), group[0].reason and "bad")
        for group in groups
        if (value := _of(median, map(figure, group)))
    ]


def _phase_seconds(starts: Sequence[ServerStart]) -> dict[str, float]:
    by_start = [start.phase_seconds for start in starts]
    names = dict.fromkeys(name for phases in by_start for name in phases)
    return {name: median(each[name] for each in by_start if name in each) for name in names}


def _phases(starts: Sequence[ServerStart]) -> str:
    return ", ".join(f"{name} {units.duration(seconds)}" for name, seconds in _phase_seconds(starts).items())


def _outcome(group: Sequence[Result]) -> str:
    return group[0].outcome


def _reason(group: Sequence[Result]) -> str:
    return group[0].reason or ""


def _time(group: Sequence[Build | ServerStart]) -> str:
    return units.duration(_of(median, (each.seconds for each in group)))


def _throughput(group: Sequence[Build | Benchmark]) -> str:
    return units.rate(_of(median, (each.throughput_qps for each in group)))


_START_COLUMNS: _Columns[ServerStart] = {
    "OUTCOME": _outcome,
    ">TIME": _time,
    "REASON": _reason,
    "PHASES": _phases,
}
_BUILD_COLUMNS: _Columns[Build] = {
    "PRECISION": lambda group: group[0].precision,
    "OUTCOME": _outcome,
    ">TIME": _time,
    ">PEAK GPU": lambda group: units.mebibytes(_of(max, (build.peak_gpu_mib for build in group))),
    ">THROUGHPUT": _throughput,
    "REASON": _reason,
}
_BENCHMARK_COLUMNS: _Columns[Benchmark] = {"OUTCOME": _outcome, ">THROUGHPUT": _throughput, "REASON": _reason}


def _of(statistic: Callable[[list[float]], float], values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistic(known) if known else None
