"""`trtexporter scan`."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click
import msgspec

from trtexporter.cli.options import with_settings
from trtexporter.decode.safe_text import safe
from trtexporter.inputs.finished import FinishedLog, UnreadableLogError, find_logs
from trtexporter.metrics.store import Store
from trtexporter.outputs.scan import baseline
from trtexporter.outputs.scan.explain import Explainer
from trtexporter.outputs.scan.findings import Findings, findings_of
from trtexporter.outputs.scan.summary import Summary
from trtexporter.pipeline.pipeline import Pipeline
from trtexporter.records.errors import SetupError
from trtexporter.records.report import Report
from trtexporter.records.results import Result
from trtexporter.records.settings import Settings

_PROGRESS_FROM_BYTES = 20 * 2**20


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--format", "form", type=click.Choice(["table", "json", "prometheus"]), default="table", show_default=True
)
@click.option(
    "--check",
    is_flag=True,
    help="Exit with 1 if a build, benchmark, load or start failed, a server crashed, or a figure regressed.",
)
@click.option("--all", "every", is_flag=True, help="List every build, however many there are.")
@click.option("--explain", is_flag=True, help="Show each recognised line, and the errors that no rule knew.")
@click.option("--baseline", "old", metavar="OLD.json", help="Compare with an earlier scan --format json.")
@click.option(
    "--threshold",
    "thresholds",
    metavar="[MEASURE=]PERCENT",
    multiple=True,
    help=f"How much worse is a regression, for all or one of {', '.join(baseline.MEASURES)}. Repeatable.  "
    f"[default: {baseline.DEFAULT_THRESHOLD_PERCENT}]",
)
@with_settings("model", "label", "max_series", "evidence", "evidence_in_metrics", "inputs")
def scan(
    settings: Settings,
    files: tuple[str, ...],
    form: str,
    check: bool,
    every: bool,
    explain: bool,
    old: str | None,
    thresholds: tuple[str, ...],
) -> int:
    """Report on finished logs. FILE may be gzipped, a quoted glob, or - for standard input."""
    if thresholds and not old:
        raise SetupError("--threshold needs --baseline")
    limits, earlier = baseline.read_thresholds(thresholds), _read_baseline(old) if old else None
    logs = find_logs(files, settings)
    # Standard output holds one document, so the rest goes to standard error unless that is the table.
    aside = partial(click.echo, err=form != "table")
    explainer, results = Explainer(aside if explain else None), list[Result]()
    pipeline = Pipeline(
        Store(settings.max_series),
        messages=settings.messages,
        evidence=settings.evidence,
        evidence_in_metrics=settings.evidence_in_metrics,
        host=os.uname().nodename,
        on_result=results.append,
        on_line=explainer.on_line,
    )
    problems = _read(logs, pipeline, with_progress=not explain)
    for problem in problems:
        click.echo(f"trtexporter: {safe(problem)}", err=True)
    if problems and not results:
        return 2
    report = pipeline.report(time.time())
    notes = explainer.notes([log.origin.key for log in logs])
    findings = findings_of(results, report, notes)
    if earlier:
        findings.comparison = baseline.compare(earlier, findings.builds, findings.benchmarks, limits)
    if explain:
        aside("\n".join(("", *explainer.unknown_errors(), "")).rstrip() + "\n")
    _print(form, findings, report, every)
    return 2 if problems else int(check and findings.has_failure)


def _read_baseline(name: str) -> baseline.Baseline:
    try:
        return baseline.read_baseline(name, Path(name).read_bytes())
    except OSError as error:
        raise SetupError(f"cannot read --baseline {name}: {error.strerror}") from None


def _read(logs: list[FinishedLog], pipeline: Pipeline, *, with_progress: bool) -> list[str]:
    """What a damaged log held before the damage still counts. Returns the problems."""
    now, problems = time.time(), []
    with _progress(sum(log.size for log in logs), with_progress) as advance:
        for stream in (stream for log in logs for stream in log.streams(now, advance)):
            try:
                for block in stream.blocks:
                    pipeline.feed(block, now)
            except UnreadableLogError as error:
                problems.append(str(error))
            if stream.ending:
                pipeline.close(stream.origin.key, now, stream.ending)
            else:
                pipeline.finish(stream.origin.key, now)
    return problems


@contextmanager
def _progress(total: int, wanted: bool) -> Iterator[Callable[[int], None]]:
    hidden = not (wanted and total >= _PROGRESS_FROM_BYTES and sys.stderr.isatty())
    with click.progressbar(length=total, label="Reading", file=sys.stderr, hidden=hidden) as bar:
        yield bar.update


def _print(form: str, findings: Findings, report: Report, every: bool) -> None:
    if form == "table":
        click.echo(str(Summary(findings, every=every)))
    elif form == "json":
        click.echo(msgspec.json.format(msgspec.json.encode(findings)))
    else:
        from trtexporter.outputs.exposition import as_text  # prometheus-client is slow to import.

        click.echo(as_text(report.metrics), nl=False)
        for note in findings.notes:
            click.echo(note, err=True)
