"""Knowing when the config file should be read again."""

from collections.abc import Callable
from pathlib import Path

from trtexporter.records.settings import Settings
from trtexporter.system.file_version import version_of


class ConfigFile:
    """Gives the settings, with the config file as it is now. Without a file, they never change."""

    def __init__(self, path: str | None, read: Callable[[], Settings]) -> None:
        self._paths = (str(Path(path).expanduser()),) if path else ()
        self._read = read
        self._read_version = self._seen_version = version_of(*self._paths)
        self._is_rereadable = bool(self._read_version)
        """A pipe is not: a second read would find it empty, and drop every setting."""
        self.at_start = read()

    def has_settled_anew(self) -> bool:
        """Whether it has changed, and has stayed so since the last call: half of a file may be valid too."""
        before, self._seen_version = self._seen_version, version_of(*self._paths)
        return before == self._seen_version != self._read_version

    def read(self) -> Settings:
        self._read_version = self._seen_version = version_of(*self._paths)
        return self._read() if self._is_rereadable else self.at_start
