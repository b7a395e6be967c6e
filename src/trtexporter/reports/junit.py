"""A report for a CI system's list of tests: a case for each row that stands for a check."""

from collections import Counter
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from trtexporter.decode.safe_text import plain
from trtexporter.reports.document import QUOTE, Check, Row, Section

_TAGS = {"failed": "failure", "skipped": "skipped"}


def render(sections: Iterable[Section], title: str) -> str:
    root = Element("testsuites", name=title)
    suite = SubElement(root, "testsuite", name=title)
    names, verdicts, context = Counter[tuple[str, str]](), Counter[str](), []
    for section in sections:
        if not any(row.check for row in section.rows):
            context += [
                section.heading,
                *(_in_words(section, row) for row in section.rows[: section.max_rows]),
            ]
            context += section.paragraphs
        for row in section.rows:
            if check := row.check:
                verdicts[check.verdict] += 1
                names[check.group, check.name] += 1
                _add_case(suite, check, names[check.group, check.name], _in_words(section, row), row.evidence)
    SubElement(suite, "system-out").text = "\n".join(plain(line) for line in context if line)
    counts = {"tests": verdicts.total(), "failures": verdicts["failed"], "errors": 0}
    root.attrib |= {name: str(count) for name, count in counts.items()}
    suite.attrib |= root.attrib | {"skipped": str(verdicts["skipped"])}
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode")


def _add_case(suite: Element, check: Check, repeat: int, message: str, evidence: str | None) -> None:
    # CI systems keep only one of the cases that share a name.
    name = check.name if repeat == 1 else f"{check.name} ({repeat})"
    case = SubElement(suite, "testcase", classname=plain(check.group), name=plain(name))
    if tag := _TAGS.get(check.verdict):
        lines = filter(None, (message, evidence and QUOTE + evidence, check.advice))
        SubElement(case, tag, message=plain(message)).text = "\n".join(map(plain, lines))


def _in_words(section: Section, row: Row) -> str:
    named = zip(section.titles, row.cells, strict=True)
    return ", ".join(f"{title.lstrip('>').lower()} {cell}".strip() for title, cell in named if cell)
