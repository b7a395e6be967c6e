"""Noticing that files have changed, as when Kubernetes swaps the link to a Secret or a ConfigMap."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

import structlog

from trtexporter.records.errors import SetupError

_Secret = TypeVar("_Secret")
Version = list[tuple[int, int, int]] | None

log = structlog.get_logger()


def version_of(*paths: str) -> Version:
    """A value that differs once any of the files has been written, replaced or removed."""
    try:
        # A pipe, as from `<(command)`, can be read only once.
        statuses = [path.stat() for path in map(Path, paths) if path.is_file()]
    except OSError:
        return None
    return [(status.st_ino, status.st_size, status.st_ctime_ns) for status in statuses]


class Reloading(Generic[_Secret]):
    """Caches a secret, and loads it again when its files change. A bad update keeps the old value."""

    def __init__(self, load: Callable[[], _Secret], *paths: str) -> None:
        self._load = load
        self._paths = paths
        self._version = version_of(*paths)
        self._value = load()

    def __call__(self) -> _Secret:
        if (version := version_of(*self._paths)) != self._version:
            self._version = version
            try:
                self._value = self._load()
            except SetupError as error:
                log.warning("keeping the previous secret", error=str(error))
        return self._value
