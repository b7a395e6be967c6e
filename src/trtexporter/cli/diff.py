"""`trtexporter diff`."""

import click
from msgspec import structs

from trtexporter import __version__
from trtexporter.analysis.comparison import compare
from trtexporter.analysis.measures import read_thresholds
from trtexporter.analysis.sides import read_side
from trtexporter.cli.options import with_settings
from trtexporter.cli.reporting import print_json, print_sections, progress, report_options
from trtexporter.inputs.finished import STDIN, find_logs
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings
from trtexporter.reports.diff import diff_sections
from trtexporter.reports.formats import DOCUMENT_FORMATS


@click.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "--check",
    is_flag=True,
    help="Exit with 1 for a regression, a new failure, a build that never finished, or a missing model.",
)
@report_options(*DOCUMENT_FORMATS, "json")
@with_settings("model", "evidence", "inputs")
def diff(
    settings: Settings,
    old: str,
    new: str,
    form: str,
    check: bool,
    every: bool,
    thresholds: tuple[str, ...],
    allow_missing: bool,
) -> int:
    """Say what got slower, and why.

    OLD and NEW are each a log or the JSON of scan, or a folder, archive or quoted glob of either.
    """
    if old == new == STDIN:
        raise SetupError("only one side can be standard input")
    limits = read_thresholds(thresholds)
    old_logs, new_logs = find_logs([old], settings), find_logs([new], settings)
    with progress([*old_logs, *new_logs]) as advance:
        baseline, current = read_side(old_logs, settings, advance), read_side(new_logs, settings, advance)
    found = compare(baseline, current, limits, allow_missing=allow_missing)
    if form == "json":
        print_json({"version": __version__} | structs.asdict(found))
    else:
        print_sections(form, list(diff_sections(found, every=every)), "trtexporter diff", every=every)
    return int(check and not found.passed)
