"""`trtexporter.build()`. It runs inside the user's program, so it imports only the standard library."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TextIO

_MAX_NAME = 128
_MAX_EXCEPTION = 1000
_names: ContextVar[tuple[str, str]] = ContextVar("names", default=("", ""))
"""The model and precision of the innermost block."""


@contextmanager
def build(model: str, *, precision: str | None = None, file: TextIO | None = None) -> Iterator[None]:
    """Name what is built inside the block, by writing marker lines to the log.

    An exception that leaves the block before there is an engine counts as one failed build, and is raised
    again. `file` must be where TensorRT's lines go, which for `trt.Logger` is the default, standard output.
    """
    outer = _names.get()
    inner = str(model), str(precision or "")
    if not inner[0].strip():
        raise ValueError("the model's name is empty")
    _names.set(inner)
    _write(inner, "began", file)
    ending = "left"
    try:
        yield
    except (Exception, SystemExit) as error:
        if not (isinstance(error, SystemExit) and error.code in (None, 0)):
            ending = f"raised {_described(error)}"
        raise
    finally:
        _names.set(outer)
        _write(outer, ending, file)


def _described(error: BaseException) -> str:
    with suppress(Exception):
        return f"{type(error).__name__}: {str(error)[:_MAX_EXCEPTION]}"
    return type(error).__name__


def _write(names: tuple[str, str], block: str, file: TextIO | None) -> None:
    model, precision = map(_quoted, names)
    line = " ".join(f"@trtexporter model={model} precision={precision} block={block}".split())
    file = file or sys.stdout
    # A log that cannot be written must not cost the build, nor hide the build's own exception.
    with suppress(OSError, ValueError, AttributeError):
        sys.stderr.flush()
    with suppress(OSError, ValueError, AttributeError):
        encoding = getattr(file, "encoding", None) or "utf-8"
        file.write(line.encode(encoding, "replace").decode(encoding) + "\n")
        file.flush()


def _quoted(name: str) -> str:
    name = name[:_MAX_NAME]
    if all(character.isalnum() or character in "_-+./:" for character in name):
        return name
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'
