"""Knowing when the config file should be read again."""

from collections.abc import Callable
from pathlib import Path

from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings
from trtexporter.system.file_version import version_of


class ConfigFile:
    """Gives the settings, with the config file as it is now. Without a file, they never change."""

    def __init__(self, path: str | None, read: Callable[[], Settings]) -> None:
        self._paths = (str(Path(path).expanduser()),) if path else ()
        self._read = read
        self._read_version = self._seen_version = version_of(*self._paths)
        self._is_rereadable = bool(self._read_version)
        """False for a pipe: a second read would find it empty, and drop every setting."""
        self.at_start = self._latest = read()

    def has_settled_anew(self) -> bool:
        """Whether the file has changed, and not again since the last call: half a file may be valid too."""
        before, self._seen_version = self._seen_version, version_of(*self._paths)
        return before == self._seen_version != self._read_version

    def read(self) -> Settings:
        self._read_version = self._seen_version = version_of(*self._paths)
        if not self._is_rereadable:
            return self.at_start
        settings = self._read()
        # Refuse an empty file, as `slow-command > config.yaml` and a full disk both leave one.
        if settings != self._latest and any(not size for _, size, _ in self._read_version or []):
            raise SetupError("the config file is empty; to drop all its settings, leave a comment in it")
        self._latest = settings
        return settings
