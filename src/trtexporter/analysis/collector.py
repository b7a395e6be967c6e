"""Observes a pipeline, and makes findings of what it saw."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from msgspec import structs

from trtexporter.analysis.details import Details
from trtexporter.analysis.engines import MAX_CANDIDATES, MAX_LAYERS
from trtexporter.analysis.findings import Benchmark, Build, Findings
from trtexporter.analysis.notes import LogLevels
from trtexporter.analysis.options import Setup
from trtexporter.metrics import catalogue
from trtexporter.pipeline.history import with_throughput
from trtexporter.records import results
from trtexporter.records.events import Event
from trtexporter.records.reasons import REASONS
from trtexporter.records.report import Report
from trtexporter.tracking.tracker import Tracker

OnLine = Callable[[str, str, str, tuple[Event, ...]], None]
_Kind = TypeVar("_Kind", bound=results.Result)
_CUT_SHORT = (
    f"An engine has over {MAX_LAYERS:,} layers or {MAX_CANDIDATES:,} timed candidates. The later layers, "
    "or the quickest candidates, are left out."
)


class Collector:
    def __init__(self, *, layers: bool, evidence: bool, on_line: OnLine | None = None) -> None:
        self._details = Details(layers=layers, evidence=evidence)
        self._levels = LogLevels()
        self._on_line = on_line
        self._results: list[results.Result] = []
        self.literals = self._details.literals

    def on_result(self, result: results.Result) -> None:
        self._results.append(result)

    def on_line(self, source: str, text: str, producer: str, events: tuple[Event, ...]) -> None:
        self._levels.on_line(source, producer, events)
        if self._on_line:
            self._on_line(source, text, producer, events)

    def overhear(self, tracker: Tracker, text: str, events: tuple[Event, ...]) -> bool:
        return self._details.overhear(tracker, text, events)

    def streams_ended(self) -> None:
        self._details.streams_ended()

    def findings(self, report: Report, sources: Sequence[str]) -> Findings:
        """The findings, given the report that was made after every stream had ended."""
        details = self._details
        details.streams_ended()
        builds, benchmarks = self._described_runs()
        reasons = Counter(result.reason for result in self._results if result.reason)
        notes = [] if details.engines and not self._results else self._levels.notes(sources)
        return Findings(
            builds=builds,
            benchmarks=benchmarks,
            engine_loads=self._of(results.EngineLoad),
            model_loads=self._of(results.ModelLoad),
            models=list(report.models),
            server_starts=self._of(results.ServerStart),
            server_crashes=self._of(results.ServerCrash),
            servers=list(report.servers),
            errors=list(reversed(report.errors)),
            warnings=report.metrics.sum_by(catalogue.WARNINGS, "kind"),
            warning_lines=details.warnings(),
            runtime_errors=report.metrics.sum_by(catalogue.RUNTIME_ERRORS, "reason"),
            fallbacks=report.metrics.sum_by(catalogue.FALLBACKS, "tool"),
            messages=report.metrics.sum_by(catalogue.MESSAGES, "message"),
            dropped=catalogue.losses(report.metrics),
            reasons={reason: REASONS[reason]._asdict() for reason, _ in reasons.most_common()},
            notes=notes if details.has_all_layers else [*notes, _CUT_SHORT],
            engines=details.engines,
        )

    def _described_runs(self) -> tuple[list[Build], list[Benchmark]]:
        setups, nothing = self._details.setups, (Setup(), None)

        def fields(result: results.Build | results.Benchmark) -> dict[str, Any]:
            setup, version = setups.get(result.build_id, nothing)
            own = {"options": setup.options, "input_shapes": setup.input_shapes, "trt_version": version}
            return own | structs.asdict(result)

        benchmarks = self._of(results.Benchmark)
        builds = with_throughput(self._of(results.Build), benchmarks)
        return [Build(**fields(each)) for each in builds], [Benchmark(**fields(each)) for each in benchmarks]

    def _of(self, kind: type[_Kind]) -> list[_Kind]:
        return [result for result in self._results if isinstance(result, kind)]
