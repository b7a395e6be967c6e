"""What the cells of a Jupyter notebook printed. Their source is no log, however much it looks like one."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from trtexporter.decode.text import TextDecoder, decode_file
from trtexporter.inputs.finished.content import RefusalError

MAX_VALUE_BYTES = 32 << 20
"""The limit for one string, such as an image. The parser holds each in memory."""
_MAX_DEPTH = 1000
_NOTEBOOK = re.compile(
    r"""\s*\{\s*"(?: cells"\s*:\s*\[ | nbformat(?:_minor)?"\s*:\s*\d
                   | metadata"\s*:\s*\{.*"(?:kernelspec|language_info|colab|nbformat|cell_type)"\s*: )""",
    re.VERBOSE | re.DOTALL,
)
_IN_LIST = None
_CELL = ["cells", _IN_LIST]
_OUTPUT = [*_CELL, "outputs", _IN_LIST]


def is_notebook(head: bytes) -> bool:
    return _NOTEBOOK.match(decode_file(head, "replace")) is not None


def outputs_of(chunks: Iterable[bytes]) -> Iterator[bytes]:
    outputs = _Outputs()
    for events in _events(chunks):
        yield "".join(outputs.texts(events)).encode()


def _events(chunks: Iterable[bytes]) -> Iterator[list[tuple[str, Any]]]:
    """Parse the JSON chunk by chunk, since a notebook that holds a verbose build is as large as its log."""
    import ijson

    events, text, value_bytes = ijson.sendable_list(), TextDecoder(), 0
    parser = ijson.basic_parse_coro(events)
    try:
        for data in filter(None, map(text.decode, chunks)):
            parser.send(data)
            value_bytes = 0 if events else value_bytes + len(data)
            if value_bytes > MAX_VALUE_BYTES:
                raise RefusalError(f"one value in this notebook is longer than {MAX_VALUE_BYTES >> 20} MiB")
            yield events
            events.clear()
        parser.close()
    except (ijson.JSONError, ValueError, ArithmeticError):
        yield events
        raise RefusalError("this notebook is cut short or damaged") from None


class _Outputs:
    def __init__(self) -> None:
        self._path: list[str | None] = []
        self._stream_name = ""

    def texts(self, events: list[tuple[str, Any]]) -> Iterator[str]:
        path = self._path
        for kind, value in events:
            if kind == "string":
                if path[: len(_OUTPUT)] == _OUTPUT:
                    yield self._text_of(path[len(_OUTPUT) : len(_OUTPUT) + 2], value)
            elif kind == "map_key":
                path[-1] = value
            elif kind in ("start_map", "start_array"):
                path.append(_IN_LIST)
                if len(path) > _MAX_DEPTH:
                    raise RefusalError("this notebook is nested too deeply")
            elif kind in ("end_map", "end_array"):
                path.pop()
                if path == _CELL:
                    yield "\n"

    def _text_of(self, field: list[str | None], value: str) -> str:
        """The log text in one string of an output. A line may go on only in the same stream's next output."""
        if field == ["name"]:
            last, self._stream_name = self._stream_name, value
            return "" if value == last else "\n"
        if field[:1] == ["text"]:
            return value
        if field[:1] == ["traceback"] or field == ["data", "text/plain"]:
            return f"\n{value}\n"
        return ""
