"""What is peculiar to a producer belongs in its dialect, so tracking may use only the project's own words."""

import ast
import re
from pathlib import Path

import trtexporter
from trtexporter.dialects.registry import DIALECTS
from trtexporter.metrics import catalogue

SOURCE = Path(trtexporter.__file__).parent
TRACKING = sorted((SOURCE / "tracking").rglob("*.py"))

UNDECLARED_WORDS = {
    *("parse", "serialization"),  # Phases of any build.
    *("served_name", "weights"),  # Names that any server may give.
    "heading",  # Part of what a `Figure` means.
    "fp32",  # The precision that any other replaces.
    "engine_not_saved",  # Our own warning.
    "pod",  # A stream's label.
}
"""Words of ours that no type declares. One that only fits one tool needs a field of an event instead."""


def nodes_of(file):
    return list(ast.walk(ast.parse(file.read_text())))


def strings_in(nodes):
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (node for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
    return [node for node in constants if isinstance(node.value, str | bytes)]


def declared_in(file):
    """The members of its Literal types, and the names of its classes and their fields."""
    for node in nodes_of(file):
        if isinstance(node, ast.Subscript) and ast.unparse(node.value) == "Literal":
            members = (each.value for each in strings_in(list(ast.walk(node))))
            yield from (member for member in members if re.fullmatch("[a-z_]+", member))
        elif isinstance(node, ast.ClassDef):
            yield node.name
            yield from (ast.unparse(field.target) for field in node.body if isinstance(field, ast.AnnAssign))


def our_words():
    files = [*TRACKING, *(SOURCE / "records").glob("*.py"), Path(catalogue.__file__)]
    feeds = [metric.feed.source for metric in catalogue.ALL if metric.feed]
    fed = (word for source in feeds if isinstance(source, str) for word in source.split("."))
    return {*(word for file in files for word in declared_in(file)), *fed, *UNDECLARED_WORDS}


def test_tracking_names_no_tool():
    names = [dialect.producer.name.replace("_", ".?") for dialect in DIALECTS if dialect.producer]
    for file in TRACKING:
        assert not re.search("|".join(names), file.read_text(), re.IGNORECASE), file


def test_each_string_in_tracking_is_a_word_of_ours_or_a_separator():
    allowed = our_words() | {"", " ", "/", "+"}
    foreign = [
        f"{file.name}:{string.lineno}: {string.value!r}"
        for file in TRACKING
        for string in strings_in(nodes_of(file))
        if isinstance(string.value, bytes) or not allowed.issuperset(string.value.split("."))
    ]
    assert not foreign
