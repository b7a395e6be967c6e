"""`run --report`."""

from pathlib import Path

import structlog

from trtexporter.analysis.collector import Collector
from trtexporter.analysis.saved import FailedCommand
from trtexporter.decode.safe_text import safe
from trtexporter.records.report import Report
from trtexporter.records.results import UNKNOWN
from trtexporter.records.settings import Settings
from trtexporter.records.sources import Origin
from trtexporter.reports.formats import json_pieces, scan_json

log = structlog.get_logger()


class ReportFile:
    def __init__(self, path: str, origin: Origin, settings: Settings) -> None:
        # No log is kept in which to look the layers up later.
        self.collector = Collector(layers=True, evidence=settings.evidence)
        self._path = Path(path)
        self._origin = origin

    def write(self, report: Report, exit_status: int) -> None:
        findings = self.collector.findings(report, [self._origin.key])
        document = scan_json(findings, layers=bool(findings.engines))
        if exit_status and all(result.outcome == "succeeded" for result in findings.results):
            model = safe(self._origin.model or self._origin.default_model or UNKNOWN)
            document["failed_command"] = FailedCommand(model, exit_status)
        try:
            # It was emptied at the start. Appending also suits /dev/stdout, which holds the command's output.
            with self._path.open("ab") as file:
                file.writelines(json_pieces(document))
        except OSError as error:
            log.error("the report could not be written", file=str(self._path), cause=error.strerror)
