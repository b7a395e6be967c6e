"""The one model of a report that every format renders: sections, each with a table, a plot and some text."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from trtexporter.reports.units import counted

MAX_ROWS = 60
QUOTE = "│ "
"""Marks a quoted log line, which is then not counted again if our output is logged and read."""

Tone = Literal["good", "bad", "doubtful"]
TONES: dict[str, Tone] = {
    **dict.fromkeys(("failed", "regressed", "not ready", "missing", "lost precision"), "bad"),
    **dict.fromkeys(("succeeded", "ready"), "good"),
    "unfinished": "doubtful",
}
"""The tone of a cell that holds just one of these words."""


class Check(NamedTuple):
    """What a row stands for in a CI system's list of tests."""

    group: str
    name: str
    verdict: Literal["passed", "failed", "skipped"]
    advice: str | None = None


class Row(NamedTuple):
    cells: Sequence[str]
    evidence: str | None = None
    check: Check | None = None


class Bar(NamedTuple):
    label: str
    value: float
    text: str
    tone: Tone | None = None


class Plot(NamedTuple):
    title: str
    bars: Sequence[Bar]


class Column(NamedTuple):
    index_: int
    title: str
    is_figure: bool


class Section(NamedTuple):
    heading: str
    titles: Sequence[str] = ()
    """The columns' titles. A leading `>` marks a column of figures."""
    rows: Sequence[Row] = ()
    paragraphs: Sequence[str] = ()
    plot: Plot | None = None
    """It adds nothing to the table, so a format may leave it out."""
    max_rows: int = MAX_ROWS

    @property
    def columns(self) -> list[Column]:
        """The columns that are not empty."""
        return [
            Column(index, title.lstrip(">"), title.startswith(">"))
            for index, title in enumerate(self.titles)
            if any(row.cells[index] for row in self.rows)
        ]


def shortened(sections: Iterable[Section]) -> list[Section]:
    return [_shortened(section) for section in sections]


def _shortened(section: Section) -> Section:
    if len(section.rows) <= section.max_rows:
        return section
    more = f"… and {counted(len(section.rows) - section.max_rows, 'more row')}; --all shows them."
    return section._replace(rows=section.rows[: section.max_rows], paragraphs=(more, *section.paragraphs))
