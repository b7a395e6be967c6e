"""The YAML config file.

It is read node by node, led by the types in `Settings`. So an error can name its line, and a value stays
as it was typed: the label `release: 1.10` does not become 1.1, nor `country: no` false.
"""

import re
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import msgspec
import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from trtexporter.cli import values
from trtexporter.decode.text import decode_file
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import InputSettings, Settings

MAX_CONFIG_BYTES = 1 << 20
# Text that is pasted from a web page has no-break spaces, which YAML takes for a part of a word.
_BEFORE_VALUE = re.compile(r"^[ \xa0]*(?:-[ \xa0]+)*(?:[\w-]+:[ \xa0]+)?", re.MULTILINE)


def load(path: str) -> dict[str, Any]:
    """The settings that the file gives, by name."""
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        raise SetupError(f"cannot read the config file {path}: {error.strerror}") from None
    with values.blaming(path):
        if len(content) > MAX_CONFIG_BYTES:
            raise SetupError("a config file may hold 1 MiB at most")
        try:
            text = _BEFORE_VALUE.sub(lambda found: found[0].replace("\xa0", " "), decode_file(content))
            root = yaml.compose(text, yaml.SafeLoader)
            return {} if root is None or _is_null(root) else _fields(root, Settings)
        except yaml.MarkedYAMLError as error:
            raise SetupError(_syntax_problem(error)) from None
        except (UnicodeError, yaml.YAMLError):
            raise SetupError("this is not text in UTF-8, or in UTF-16 with a BOM") from None
        except RecursionError:
            raise SetupError("it is nested too deeply") from None


def _syntax_problem(error: yaml.MarkedYAMLError) -> str:
    place = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
    problem = ", ".join(filter(None, (error.context, error.problem)))
    if "alias" in problem:
        problem += "; quote a glob that starts with *"
    elif r"'\t'" in problem:
        problem += "; indent with spaces, not tabs"
    elif "'`'" in problem:
        problem += "; remove Markdown's ``` lines"
    return f"{place}not valid YAML: {problem}"


def _at(node: Node, name: str = "") -> AbstractContextManager[None]:
    return values.blaming(f"line {node.start_mark.line + 1}" + (f": {name}" if name else ""))


def _is_null(node: Node) -> bool:
    return bool(node.tag == "tag:yaml.org,2002:null")


def _text(node: Node) -> str:
    if not isinstance(node, ScalarNode):
        hint = "; quote a value that starts with { or [" if getattr(node, "flow_style", False) else ""
        raise SetupError(f"expected a single value{hint}")
    return str(node.value)


def _items(node: Node) -> list[Node]:
    """A list's items. A single value stands for a list of one."""
    return list(node.value) if isinstance(node, SequenceNode) else [node]


def _entries(node: Node) -> dict[str, tuple[Node, Node]]:
    """A mapping's key and value nodes, with those that `<<` merges in."""
    if not isinstance(node, MappingNode):
        with _at(node):
            raise SetupError("expected lines of `key: value`")
    entries: dict[str, tuple[Node, Node]] = {}
    for key, value in node.value:
        with _at(key):
            if _text(key) in entries:
                raise SetupError(f"{key.value!r} is given twice")
        entries[key.value] = key, value
    if merge := entries.pop("<<", None):
        for other in _items(merge[1]):
            entries = _entries(other) | entries
        # An anchor that is merged many times over is then worked out once.
        node.value = list(entries.values())
    return entries


def _fields(node: Node, record: type[msgspec.Struct]) -> dict[str, Any]:
    hints = get_type_hints(record, include_extras=True)
    found: dict[str, Any] = {}
    for spelling, (key, value) in _entries(node).items():
        name = spelling.replace("-", "_")
        with _at(key):
            if name not in hints:
                raise SetupError(f"unknown key {spelling!r}; {values.suggestion(name, hints)}")
            if name in found:
                raise SetupError(f"{name!r} is given twice")
        if not _is_null(value):
            found[name] = _value(name, hints[name], value)
    return found


def _value(name: str, hint: Any, node: Node) -> Any:
    if get_origin(hint) is tuple:
        return tuple(_value(name, get_args(hint)[0], item) for item in _items(node))
    if get_origin(hint) is dict:
        return _labels(node)
    if isinstance(hint, type) and issubclass(hint, msgspec.Struct):
        return _record(name, hint, node)
    with _at(node, name):
        return values.scalar(name, hint, _text(node))


def _labels(node: Node) -> dict[str, str]:
    """A mapping, or KEY=VALUE as on the command line."""
    entries = _entries(node) if isinstance(node, MappingNode) else None
    with _at(node, "label"):
        if entries is None:
            return values.labels(values.label_pair(_text(item)) for item in _items(node))
        return values.labels((name, _text(value)) for name, (_, value) in entries.items())


def _record(name: str, record: type[msgspec.Struct], node: Node) -> msgspec.Struct:
    found = _fields(node, record)
    with _at(node, name):
        if record is InputSettings and ("file" in found) == ("syslog" in found):
            raise SetupError("each input needs either `file` or `syslog`")
        return msgspec.convert(found, record)
