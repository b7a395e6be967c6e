"""The records of Docker's json-file driver, rewritten as CRI records."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal

import msgspec
from msgspec import Struct

from trtexporter.decode.search import Search
from trtexporter.decode.text import decode_line

MARK = b'{"log":'

_LONGEST_TIME = 41
_DOCKER_RECORD = re.compile(rb'\{"log":"[^\n]*","stream":"std')
_ODD = (
    # A part of a line
    rb'(?:[^n]|[^\\]n|\\\\n)","stream":',
    # A torn record, the next one joined to it, or no record
    rb"[^}]\n",
    rb'[^\n]\{"log":',
    # A colour code, which may stand in the middle of a literal
    rb"\\u001[bB]",
)


class _Record(Struct, gc=False):
    log: str
    stream: Literal["stdout", "stderr"] = "stdout"
    time: str = ""
    kubernetes: None = None
    """Fluent Bit's records can begin as Docker's do. This fails to fit theirs, so they pass as they are."""


_DECODER = msgspec.json.Decoder(_Record)


def is_written_by_docker(block: bytes) -> bool:
    """Whether the block begins with a record as Docker itself writes them."""
    return bool(_DOCKER_RECORD.match(block))


def odd_ends(block: bytes) -> list[int]:
    """An offset in each of Docker's records that must be decoded, even if no literal shows in it."""
    return [*_odd_search().ends(block)]


@cache
def _odd_search() -> Search:
    return Search(_ODD, literal=False)


def as_cri(block: bytes, on_torn: Callable[[], None]) -> bytes:
    return "".join(
        record if isinstance(record, str) else _as_cri(record) for record in _read(block, on_torn)
    ).encode()


def _read(block: bytes, on_torn: Callable[[], None]) -> Iterator[_Record | str]:
    """Decode records one by one, so that a torn one costs no other. Other lines pass as they are."""
    for line in block.split(b"\n")[:-1]:
        if not line.startswith(MARK):
            yield decode_line(line) + "\n"
            continue
        try:
            yield _DECODER.decode(line)
        except msgspec.ValidationError:
            yield decode_line(line) + "\n"
        except (ValueError, RecursionError):
            on_torn()


def _as_cri(record: _Record) -> str:
    text = record.log
    if not 0 < len(record.time) <= _LONGEST_TIME:
        return text if text.endswith("\n") else text + "\n"
    header = f"{record.time} {record.stream}"
    if text.find("\n") == len(text) - 1 >= 0:
        return f"{header} F {text}"
    *whole, rest = text.split("\n")
    return "".join(f"{header} F {line}\n" for line in whole) + (f"{header} P {rest}\n" if rest else "")
