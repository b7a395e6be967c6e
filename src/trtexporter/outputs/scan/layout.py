"""Figures and columns for a terminal. Log text passes through `plain` on its way there."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import click

from trtexporter.decode.safe_text import plain

NOTHING = "-"
QUOTE = "│ "
"""Marks a quoted log line, which is then not counted again if our output is logged and read."""

_COLOURS = {"failed": "red", "regressed": "red", "not ready": "red", "unfinished": "yellow"}
_COLOURS |= {"succeeded": "green", "ready": "green"}


class Row(NamedTuple):
    cells: Sequence[str]
    evidence: str | None = None


def quoted(text: str) -> str:
    return click.style(QUOTE + plain(text), dim=True)


def heading(text: str) -> str:
    return click.style(text, bold=True)


def table(titles: Sequence[str], rows: Sequence[Row]) -> Iterator[str]:
    """Lay out rows in columns, leaving out empty columns. A title that starts with `>` is right-aligned."""
    texts = [[plain(cell) for cell in row.cells] for row in rows]
    shown = [index for index in range(len(titles)) if any(cells[index] for cells in texts)]
    widths = {i: max(len(titles[i].lstrip(">")), *(_width(cells[i]) for cells in texts)) for i in shown}

    def line(cells: Sequence[str]) -> str:
        padded = []
        for index in shown:
            text = cells[index]
            padding = " " * (widths[index] - _width(text))
            text = click.style(text, fg=_COLOURS[text]) if text in _COLOURS else text
            padded.append(padding + text if titles[index].startswith(">") else text + padding)
        return "  ".join(padded).rstrip()

    yield click.style(line([title.lstrip(">") for title in titles]), dim=True)
    for cells, row in zip(texts, rows, strict=True):
        yield line(cells)
        if row.evidence:
            yield "  " + quoted(row.evidence)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    if seconds < 59.95:
        return f"{seconds:.1f} s" if seconds >= 1 or not seconds else f"{seconds:.2g} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m {rest:02}s" if minutes < 60 else f"{minutes // 60}h {minutes % 60:02}m"


def mebibytes(mib: float | None) -> str:
    return NOTHING if mib is None else f"{mib:,.0f} MiB" if mib >= 100 else f"{mib:.3g} MiB"


def rate(qps: float | None) -> str:
    return NOTHING if qps is None else f"{qps:,.1f} qps"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
