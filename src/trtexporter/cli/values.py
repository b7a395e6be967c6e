"""A setting's value from what was typed, whether in a flag, a variable or the config file."""

import difflib
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from trtexporter.inputs.files.patterns import PathPattern
from trtexporter.metrics.label_names import check_label_name
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings
from trtexporter.records.sources import printable

_TRUE = ("true", "yes", "on", "1")
_FALSE = ("false", "no", "off", "0")
_MINIMUM = {"max_series": 1000, "linger": 0, "truncate_at_mib": 0.1}
# A comma inside braces is part of a glob, and one inside a label's value is not followed by `name=`.
_ITEM_SEPARATOR = re.compile(r"\n|,(?![^{}]*\})")
_LABEL_SEPARATOR = re.compile(r"\n|,(?=\s*[^\s,=]+=)")


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Say where a refused value was given."""
    try:
        yield
    except SetupError as error:
        raise SetupError(f"{place}: {error}") from None


def from_flag(name: str, given: str | tuple[str, ...]) -> Any:
    if isinstance(given, str):
        return scalar(name, get_type_hints(Settings)[name], given)
    return labels(map(label_pair, given)) if name == "label" else tuple(scalar(name, str, g) for g in given)


def from_variable(name: str, text: str) -> Any:
    """A list is split at commas and line breaks, never at spaces; or it is a JSON array."""
    if not isinstance(getattr(Settings(), name), tuple | dict):
        return from_flag(name, text)
    if re.match(r'\[\s*["\]]', text):
        try:
            return from_flag(name, msgspec.json.decode(printable(text), type=tuple[str, ...]))
        except msgspec.DecodeError as error:
            raise SetupError(f"not a JSON array of strings: {error}") from None
    items = (_LABEL_SEPARATOR if name == "label" else _ITEM_SEPARATOR).split(text)
    return from_flag(name, tuple(filter(None, map(str.strip, items))))


def scalar(name: str, hint: Any, text: str) -> Any:
    """The value of the setting `name`, whose type is `hint`."""
    if type(None) in get_args(hint):
        hint = get_args(hint)[0]
    if get_origin(hint) is Literal:
        return _choice(text, get_args(hint))
    if hint is bool:
        return _choice(text, _TRUE + _FALSE, "true or false") in _TRUE
    if hint in (int, float):
        return _number(text, hint, _MINIMUM.get(name, 0))
    if "\0" in text:
        raise SetupError(f"{text!r} holds a NUL")
    if name in ("file", "exclude"):
        PathPattern(text)
    return printable(text) if name == "model" else text


def label_pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise SetupError(f"{text!r} is not KEY=VALUE")
    return name.strip(), value


def labels(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    found = {}
    for name, value in pairs:
        check_label_name(name)
        if name in found:
            raise SetupError(f"label {name!r} is given twice")
        found[name] = printable(value)
    return found


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message that refuses `word`."""
    known = list(known)
    nearest = difflib.get_close_matches(word.lower(), known, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"use one of {', '.join(known)}"


def _choice(text: str, choices: tuple[str, ...], wanted: str | None = None) -> str:
    if text.lower() not in choices:
        raise SetupError(f"{text!r} is not {wanted or 'known; ' + suggestion(text, choices)}")
    return text.lower()


def _number(text: str, kind: type[float], minimum: float) -> float:
    try:
        number = kind(text)
    except ValueError:
        number = math.nan
    if not minimum <= number < 1e12:
        raise SetupError(f"{text!r} is not a {'whole ' * (kind is int)}number of at least {minimum}")
    return number
