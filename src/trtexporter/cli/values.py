"""A setting's value from what was typed, whether in a flag, a variable or the config file.

click parses the text, and msgspec holds the result to the limits that `Settings` declares.
"""

import difflib
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any, Literal, get_args, get_origin

import click
import msgspec

from trtexporter.inputs.files.patterns import PathPattern
from trtexporter.metrics.label_names import check_label_name
from trtexporter.records.errors import SetupError
from trtexporter.records.sources import printable


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Say where a refused value was given."""
    try:
        yield
    except (SetupError, msgspec.MsgspecError) as error:
        raise SetupError(f"{place}: {error}") from None


def scalar(name: str, hint: Any, text: str) -> Any:
    """The value of the setting `name`, whose type is `hint`."""
    if type(None) in get_args(hint):
        hint = get_args(hint)[0]
    if hint is str:
        return _string(name, text)
    parse, wanted = _parser_of(hint, text)
    # click takes an empty text for false.
    if text.strip():
        with suppress(click.BadParameter, msgspec.ValidationError):
            return msgspec.convert(parse(text), hint)
    raise SetupError(f"{text!r} is not {wanted}")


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
        found[name] = _label_value(value)
    return found


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message that refuses `word`."""
    known = list(known)
    nearest = difflib.get_close_matches(word.lower(), known, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"use one of {', '.join(known)}"


def _parser_of(hint: Any, text: str) -> tuple[Any, str]:
    """A click type, and the words for what it wants."""
    if get_origin(hint) is Literal:
        return click.Choice(
            get_args(hint), case_sensitive=False
        ), f"known; {suggestion(text, get_args(hint))}"
    if get_origin(hint) is Annotated:
        kind, limits = get_args(hint)
        parse, noun = (click.INT, "whole number") if kind is int else (click.FLOAT, "number")
        return parse, f"a {noun} of at least {limits.ge}"
    return click.BOOL, "true or false"


def _string(name: str, text: str) -> str:
    if "\0" in text:
        raise SetupError(f"{text!r} holds a NUL")
    if name in ("file", "exclude"):
        PathPattern(text)
    return _label_value(text) if name in ("model", "name") else text


def _label_value(text: str) -> str:
    """Compose accents (NFC): macOS often gives the other encoding, which a typed query would not match."""
    return unicodedata.normalize("NFC", printable(text))
