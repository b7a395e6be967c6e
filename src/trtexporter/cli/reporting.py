"""What `scan` and `diff` share: their options, the progress bar, and printing."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from trtexporter.analysis.measures import DEFAULT_THRESHOLD_PERCENT, MEASURES
from trtexporter.inputs.finished import FinishedLog
from trtexporter.records.errors import SetupError
from trtexporter.reports.document import Section
from trtexporter.reports.formats import json_pieces, render

_PROGRESS_FROM_BYTES = 20 * 2**20
_Command = TypeVar("_Command", bound=Callable[..., Any])


def report_options(*formats: str) -> Callable[[_Command], _Command]:
    options = (
        click.option("--format", "form", type=click.Choice(formats), default="table", show_default=True),
        click.option("--all", "every", is_flag=True, help="Show every row, however many there are."),
        click.option(
            "--threshold",
            "thresholds",
            metavar="[MEASURE=]PERCENT",
            multiple=True,
            help=f"How much worse is a regression, for all or one of {', '.join(MEASURES)}. Repeatable.  "
            f"[default: {DEFAULT_THRESHOLD_PERCENT}]",
        ),
        click.option("--allow-missing", is_flag=True, help="Pass a model or run that only the baseline has."),
    )

    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


@contextmanager
def progress(logs: Sequence[FinishedLog], *, wanted: bool = True) -> Iterator[Callable[[int], None]]:
    total = sum(log.size for log in logs)
    hidden = not (wanted and total >= _PROGRESS_FROM_BYTES and sys.stderr.isatty())
    with click.progressbar(length=total, label="Reading", file=sys.stderr, hidden=hidden) as bar:
        yield bar.update


def print_json(document: Mapping[str, object]) -> None:
    _print(json_pieces(document))


def print_sections(form: str, sections: Sequence[Section], title: str, *, every: bool) -> None:
    text = render(form, sections, title, every=every) + "\n"
    # The other formats are UTF-8 whatever the locale.
    encoding = sys.stdout.encoding
    _print([text.encode(encoding, "replace").decode(encoding) if form == "table" else text.encode()])


def _print(pieces: Iterable[str | bytes]) -> None:
    try:
        for piece in pieces:
            click.echo(piece, nl=False)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SetupError(f"cannot write the report: {error.strerror}") from None
