"""`trtexporter.scan()`."""

import os
from collections.abc import Iterable

from trtexporter.analysis.findings import Findings
from trtexporter.analysis.scan import Scan
from trtexporter.inputs.finished import find_logs
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings
from trtexporter.records.sources import printable

_Path = str | os.PathLike[str]


def scan(paths: _Path | Iterable[_Path], *, layers: bool = False, model: str | None = None) -> Findings:
    """Read finished logs, folders or globs as `trtexporter scan` does. The result has the names of its JSON.

    Raises OSError if a log is not there, or cannot be read to its end, or if the CPU is too old.
    """
    names = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    settings = Settings(model=model and printable(model))
    try:
        reading = Scan(settings, layers=layers)
        reading.read(find_logs(names, settings))
    except SetupError as error:
        raise OSError(str(error)) from None
    if reading.problems:
        raise OSError("; ".join(reading.problems))
    return reading.findings()
