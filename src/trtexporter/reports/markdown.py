"""A report for a pull request or a job's summary, in GitHub's and GitLab's Markdown."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence

from trtexporter.decode.safe_text import plain
from trtexporter.reports.document import QUOTE, TONES, Section

MAX_CHARACTERS = 65_000
"""GitHub refuses a longer comment."""

_CUT = "\n\n… The rest is too long for a comment; --all shows it."
# An underscore between letters is no emphasis, and a colon or a dot only matters where it makes a link.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=[wW]{3})\.")
_BLOCK_START = re.compile(r"^(\d*)([-+=#.)])")
# After the Markdown, the sites make links of these: a person, an issue, a merge request, an emoji.
_REFERENCE = re.compile(r"@\w|[#!]\d|:[a-z+-][\w+-]{0,40}:|\bGH-\d")


def render(sections: Iterable[Section]) -> str:
    return "\n\n".join(block for section in sections for block in _blocks(section))


def fit_for_a_comment(text: str) -> str:
    return (
        text
        if len(text) <= MAX_CHARACTERS
        else text[: text.rfind("\n", 0, MAX_CHARACTERS) + 1].rstrip() + _CUT
    )


def _blocks(section: Section) -> Iterator[str]:
    if section.heading:
        yield f"### {_text(section.heading)}"
    if section.rows:
        yield "\n".join(_table(section))
    yield from (_BLOCK_START.sub(r"\1\\\2", _text(paragraph).strip()) for paragraph in section.paragraphs)


def _table(section: Section) -> Iterator[str]:
    columns, has_evidence = section.columns, any(row.evidence for row in section.rows)
    yield _row([column.title for column in columns] + ["LOG LINE"] * has_evidence)
    yield _row(["--:" if column.is_figure else "---" for column in columns] + ["---"] * has_evidence)
    for row in section.rows:
        cells = [_cell(row.cells[column.index_]) for column in columns]
        yield _row(cells + [QUOTE + _code(row.evidence) if row.evidence else ""] * has_evidence)


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(text: str) -> str:
    return f"**{text}**" if TONES.get(text) == "bad" else _text(text)


def _text(text: str) -> str:
    return _code(text) if _REFERENCE.search(text) else _escaped(text)


def _code(text: str) -> str:
    # An empty comment inside an address keeps it from becoming a link.
    return f"<code>{_escaped(text).replace('@', '@<!-- -->')}</code>"


def _escaped(text: str) -> str:
    return html.escape(_MARKUP.sub(r"\\\g<0>", plain(text)), quote=False)
