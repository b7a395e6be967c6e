"""Secrets that follow their files, so that a renewal needs no restart."""

from collections.abc import Callable
from typing import Generic, TypeVar

import structlog

from trtexporter.records.errors import SetupError
from trtexporter.system.file_version import version_of

_Secret = TypeVar("_Secret")

log = structlog.get_logger()


class Renewing(Generic[_Secret]):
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
