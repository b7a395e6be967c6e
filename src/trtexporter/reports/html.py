"""A report as one HTML file, with plots and without scripts. It is built as a tree, so text stays text."""

from collections.abc import Iterable
from importlib.resources import files
from xml.etree.ElementTree import Element, SubElement, tostring

from trtexporter import __version__
from trtexporter.decode.safe_text import plain
from trtexporter.reports.document import QUOTE, TONES, Plot, Section

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_MAX_BARS = 20


def render(sections: Iterable[Section], title: str) -> str:
    root = Element("html", lang="en")
    head, body = SubElement(root, "head"), SubElement(root, "body")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", {"http-equiv": "Content-Security-Policy"}, content=_POLICY)
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "title", title)
    SubElement(head, "style").text = files(__package__).joinpath("report.css").read_text("utf-8")
    main = SubElement(body, "main")
    _add(main, "h1", title)
    for section in sections:
        _add_section(_add(main, "section"), section)
    _add(body, "footer", f"trtexporter {__version__}")
    return "<!DOCTYPE html>\n" + tostring(root, encoding="unicode", method="html")


def _add(parent: Element, tag: str, text: str = "", classes: str | None = None, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes | ({"class": classes} if classes else {}))
    element.text, element.tail = plain(text), "\n" if tag in ("tr", "section", "p", "figure", "div") else None
    return element


def _add_section(parent: Element, section: Section) -> None:
    if section.heading:
        _add(parent, "h2", section.heading)
    if section.rows:
        _add_table(_add(_add(parent, "div", classes="scrolls"), "table"), section)
    for paragraph in section.paragraphs:
        _add(parent, "p", paragraph)
    if section.plot and section.plot.bars:
        _add_plot(_add(parent, "figure"), section.plot)


def _add_table(table: Element, section: Section) -> None:
    columns = section.columns
    titles, body = _add(_add(table, "thead"), "tr"), _add(table, "tbody")
    for column in columns:
        _add(titles, "th", column.title, "figure" if column.is_figure else None)
    for row in section.rows:
        cells = _add(body, "tr")
        for column in columns:
            text = row.cells[column.index_]
            _add(
                cells,
                "td",
                text,
                "figure" if column.is_figure else "long" if len(text) > 30 else TONES.get(text),
            )
        if row.evidence:
            _add(_add(body, "tr", classes="evidence"), "td", QUOTE + row.evidence, colspan=str(len(columns)))


def _add_plot(figure: Element, plot: Plot) -> None:
    """Bars from a common zero, which is at the left unless some are negative."""
    bars = plot.bars[:_MAX_BARS]
    _add(figure, "figcaption", plot.title + (f" (the first {_MAX_BARS})" if plot.bars[_MAX_BARS:] else ""))
    low, high = min(0, *(bar.value for bar in bars)), max(0, *(bar.value for bar in bars))
    percent = 100 / (high - low or 1)
    for bar in bars:
        line = _add(figure, "div")
        _add(line, "span", bar.label, title=plain(bar.label))
        picture = _add(line, "svg", viewBox="0 0 100 1", preserveAspectRatio="none", role="presentation")
        x, width = (min(bar.value, 0) - low) * percent, max(abs(bar.value) * percent, 0.2)
        _add(picture, "rect", classes=bar.tone, x=f"{x:.2f}", width=f"{width:.2f}", height="1")
        _add(line, "span", bar.text, "figure")
