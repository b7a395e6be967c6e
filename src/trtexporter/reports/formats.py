"""A report in each format that the commands offer."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from trtexporter.analysis.findings import Findings
from trtexporter.reports import markdown, terminal
from trtexporter.reports.document import Section, shortened

DOCUMENT_FORMATS = ("table", "markdown", "html", "junit")


def render(form: str, sections: Sequence[Section], title: str, *, every: bool) -> str:
    """Render sections. Long tables are cut, unless `every` is set or the form is JUnit, which lists all."""
    if form == "junit":
        from trtexporter.reports import junit  # Only these two need the XML library.

        return junit.render(sections, title)
    shown = sections if every else shortened(sections)
    if form == "html":
        from trtexporter.reports import html

        return html.render(shown, title)
    if form == "markdown":
        return markdown.render(shown) if every else markdown.fit_for_a_comment(markdown.render(shown))
    return terminal.render(shown)


def scan_json(findings: Findings, *, layers: bool) -> dict[str, object]:
    document = msgspec.structs.asdict(findings) | {"comparison": None}
    return {key: value for key, value in document.items() if layers or key != "engines"}


def json_pieces(document: Mapping[str, object]) -> Iterator[bytes]:
    """Indented JSON, a list's item at a time: the layers of a long log can make a hundred megabytes."""
    for place, (key, value) in enumerate(document.items()):
        yield b'%b\n  "%b": ' % (b"," if place else b"{", key.encode())
        if isinstance(value, list) and value:
            for index, item in enumerate(value):
                yield (b",\n    " if index else b"[\n    ") + _indented(item, b"\n    ")
            yield b"\n  ]"
        else:
            yield _indented(value, b"\n  ")
    yield b"\n}\n"


def _indented(value: object, line_break: bytes) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)).replace(b"\n", line_break)
