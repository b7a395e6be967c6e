"""`trtexporter scan`."""

from functools import partial

import click
from msgspec import structs

from trtexporter.analysis.comparison import Diff, compare
from trtexporter.analysis.findings import Findings
from trtexporter.analysis.measures import read_thresholds
from trtexporter.analysis.saved import as_saved
from trtexporter.analysis.scan import Scan
from trtexporter.analysis.sides import read_side, side_of
from trtexporter.cli.options import with_settings
from trtexporter.cli.reporting import print_json, print_sections, progress, report_options
from trtexporter.inputs.finished import STDIN, find_logs
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings
from trtexporter.reports.diff import diff_sections
from trtexporter.reports.explain import Explainer
from trtexporter.reports.formats import DOCUMENT_FORMATS, scan_json
from trtexporter.reports.layers import layer_sections
from trtexporter.reports.summary import Summary


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--check",
    is_flag=True,
    help="Exit with 1 if a build, benchmark, load or start failed, a server crashed, or diff would fail.",
)
@click.option("--layers", is_flag=True, help="Show where each engine's time goes, layer by layer.")
@click.option("--explain", is_flag=True, help="Show each recognised line, and the errors that no rule knew.")
@click.option(
    "--baseline", "old", metavar="OLD", help="Compare with an earlier scan's JSON or logs, as diff does."
)
@report_options(*DOCUMENT_FORMATS, "json", "prometheus")
@with_settings("model", "label", "max_series", "evidence", "evidence_in_metrics", "inputs")
def scan(
    settings: Settings,
    files: tuple[str, ...],
    form: str,
    check: bool,
    layers: bool,
    every: bool,
    explain: bool,
    old: str | None,
    thresholds: tuple[str, ...],
    allow_missing: bool,
) -> int:
    """Report on finished logs. FILE may be an archive, a folder, a quoted glob, or - for standard input."""
    if old is None and (thresholds or allow_missing):
        raise SetupError(f"{'--threshold' if thresholds else '--allow-missing'} needs --baseline")
    if old == STDIN and STDIN in files:
        raise SetupError("only one side can be standard input")
    limits, logs = read_thresholds(thresholds), find_logs(files, settings)
    old_logs = [] if old is None else find_logs([old], settings)
    # Standard output holds one document, so the rest goes to standard error unless that is the table.
    aside = partial(click.echo, err=form != "table")
    explainer = Explainer(aside)
    reading = Scan(settings, layers=layers or bool(old_logs), on_line=explainer.on_line if explain else None)
    with progress([*old_logs, *logs], wanted=not explain) as advance:
        baseline = read_side(old_logs, settings, advance) if old_logs else None
        reading.read(logs, advance)
    findings = reading.findings()
    for problem in reading.problems:
        click.echo(f"trtexporter: {problem}", err=True)
    if reading.problems and not findings.results:
        return 2
    diff = None
    if baseline:
        diff = compare(baseline, side_of([as_saved(findings)], settings), limits, allow_missing=allow_missing)
    if explain:
        aside("\n".join(("", *explainer.unknown_errors(), "")).rstrip() + "\n")
    if form == "prometheus":
        _print_metrics(reading, findings)
    else:
        _print(form, findings, diff, layers=layers, every=every)
    return 2 if reading.problems else int(check and (findings.has_failure or bool(diff and not diff.passed)))


def _print(form: str, findings: Findings, diff: Diff | None, *, layers: bool, every: bool) -> None:
    if form == "json":
        print_json(scan_json(findings, layers=layers) | (structs.asdict(diff) if diff else {}))
        return
    summary = Summary(findings, every=every or form == "junit")
    sections = [
        *summary.results(),
        *(diff_sections(diff, every=every) if diff else ()),
        *(layer_sections(findings.engines, every=every) if layers else ()),
        *summary.closing(),
    ]
    print_sections(form, sections, "trtexporter scan", every=every)


def _print_metrics(reading: Scan, findings: Findings) -> None:
    from trtexporter.outputs.exposition import as_text  # prometheus-client is slow to import.

    click.echo(as_text(reading.report.metrics), nl=False)
    for note in findings.notes:
        click.echo(note, err=True)
