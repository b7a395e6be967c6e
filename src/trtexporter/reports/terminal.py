"""A report for a terminal. Log text passes through `plain` on its way there."""

import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import click

from trtexporter.decode.safe_text import plain
from trtexporter.reports.document import QUOTE, TONES, Section

_COLOURS = {"good": "green", "bad": "red", "doubtful": "yellow"}


def render(sections: Iterable[Section]) -> str:
    return "\n\n".join("\n".join(_lines(section)) for section in sections)


def quoted(text: str) -> str:
    return click.style(QUOTE + plain(text), dim=True)


def heading(text: str) -> str:
    return click.style(text, bold=True)


def _lines(section: Section) -> Iterator[str]:
    if section.heading:
        yield heading(plain(section.heading))
    if section.rows:
        yield from _table(section)
    for text in map(plain, section.paragraphs):
        yield textwrap.fill(text, 100, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False)


def _table(section: Section) -> Iterator[str]:
    columns = section.columns
    texts = [[plain(row.cells[column.index_]) for column in columns] for row in section.rows]
    titles = [column.title for column in columns]
    widths = [max(map(_width, cells)) for cells in zip(titles, *texts, strict=True)]

    def line(cells: Sequence[str]) -> str:
        padded = []
        for text, column, width in zip(cells, columns, widths, strict=True):
            padding = " " * (width - _width(text))
            shown = click.style(text, fg=_COLOURS[TONES[text]]) if text in TONES else text
            padded.append(padding + shown if column.is_figure else shown + padding)
        return "  ".join(padded).rstrip()

    yield click.style(line(titles), dim=True)
    for cells, row in zip(texts, section.rows, strict=True):
        yield line(cells)
        if row.evidence:
            yield "  " + quoted(row.evidence)


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
