"""`run --report`."""

from pathlib import Path

import structlog

from trtexporter.analysis.collector import Collector
from trtexporter.records.report import Report
from trtexporter.records.settings import Settings
from trtexporter.reports.formats import json_pieces, scan_json

log = structlog.get_logger()


class ReportFile:
    def __init__(self, path: str, source: str, settings: Settings) -> None:
        # No log is kept in which to look the layers up later.
        self.collector = Collector(layers=True, evidence=settings.evidence)
        self._path = Path(path)
        self._source = source

    def write(self, report: Report) -> None:
        findings = self.collector.findings(report, [self._source])
        try:
            # It was emptied at the start. Appending also suits /dev/stdout, which holds the command's output.
            with self._path.open("ab") as file:
                file.writelines(json_pieces(scan_json(findings, layers=bool(findings.engines))))
        except OSError as error:
            log.error("the report could not be written", file=str(self._path), cause=error.strerror)
