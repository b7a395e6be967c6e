"""The pipeline, run over finished logs."""

import os
import time
from collections.abc import Callable, Iterable
from functools import cached_property

from trtexporter.analysis.collector import Collector, OnLine
from trtexporter.analysis.findings import Findings
from trtexporter.decode.safe_text import safe
from trtexporter.inputs.finished import FinishedLog, SavedStream, UnreadableLogError
from trtexporter.metrics.store import Store
from trtexporter.pipeline.pipeline import Pipeline
from trtexporter.records.report import Report
from trtexporter.records.settings import Settings


class Scan:
    def __init__(self, settings: Settings, *, layers: bool, on_line: OnLine | None = None) -> None:
        self.problems: list[str] = []
        """Why logs could not be read to their end. What they held before the damage still counts."""
        self._now = time.time()
        self._sources: list[str] = []
        self._collector = Collector(layers=layers, evidence=settings.evidence, on_line=on_line)
        self._pipeline = Pipeline(
            Store(settings.max_series),
            messages=settings.messages,
            evidence=settings.evidence,
            evidence_in_metrics=settings.evidence_in_metrics,
            host=os.uname().nodename,
            observer=self._collector,
        )

    def read(self, logs: Iterable[FinishedLog], advance: Callable[[int], None] = lambda _size: None) -> None:
        for log in logs:
            for stream in log.streams(self._now, advance):
                self.read_stream(stream)

    def read_stream(self, stream: SavedStream) -> None:
        self._sources.append(stream.origin.key)
        try:
            for block in stream.blocks:
                self._pipeline.feed(block, self._now)
        except UnreadableLogError as error:
            self.problems.append(safe(str(error)))
        if stream.ending:
            self._pipeline.close(stream.origin.key, self._now, stream.ending)
        else:
            self._pipeline.finish(stream.origin.key, self._now)
        self._collector.streams_ended()

    @cached_property
    def report(self) -> Report:
        """The final report. Ask for it, and for the findings, only when every log has been read."""
        return self._pipeline.report(time.time())

    def findings(self) -> Findings:
        return self._collector.findings(self.report, self._sources)
