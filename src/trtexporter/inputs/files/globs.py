"""Finding the files that a glob names, and the folders that keep us from looking."""

import errno
import fnmatch
import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from trtexporter.inputs.files.patterns import PathPattern
from trtexporter.records.errors import SetupError
from trtexporter.records.sources import printable

# Rotation leaves these behind. They repeat what has been read, or are half written.
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
_NEVER_FOLLOWED = (*_COMPRESSED, ".tmp")
_ABSENT = (errno.ENOENT, errno.ENOTDIR)


@dataclass
class Listing:
    paths: list[str] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    """Why a folder could not be searched."""
    effort: int = 0
    """How many folders and names were looked at."""


class Glob:
    def __init__(
        self,
        text: str,
        exclude: Iterable[str] = (),
        model: str | None = None,
        labels: Mapping[str, str] | None = None,
    ) -> None:
        self.name = printable(text)
        self.pattern = PathPattern(_normalized(text), model, labels)
        if self.pattern.is_plain_path and os.path.isdir(self.pattern.glob):
            raise SetupError(
                f"{self.name} is a folder: name its files, as in '{self.name.rstrip('/')}/*.log'"
            )
        if text.endswith(_COMPRESSED):
            raise SetupError(f"{self.name}: a compressed file cannot be followed; `scan` reads gzip")
        self._excluded = [PathPattern(_normalized(each)) for each in exclude]
        self._root = "/" if self.pattern.glob.startswith("/") else ""
        self._parts = self.pattern.glob.lstrip("/").split("/")
        if self._parts[-1] == "**":
            self._parts.append("*")
        self._wildcards = {
            part: re.compile(fnmatch.translate(part)) for part in self._parts if glob.has_magic(part)
        }

    def matches(self, path: str) -> bool:
        return self.pattern.matches(path) and self._wants(path)

    def search(self) -> Listing:
        """As in the shell, except that `glob.glob` would pass over a closed folder in silence."""
        listing = Listing()
        paths = [self._root]
        for number, part in enumerate(self._parts, 1):
            slash = "/" if number < len(self._parts) else ""
            if part == "**":
                paths = list(_with_subfolders(paths, listing))
            elif wildcard := self._wildcards.get(part):
                paths = [
                    f"{folder}{entry.name}{slash}"
                    for folder in paths
                    for entry in _entries(folder, listing)
                    if wildcard.match(entry.name) and (entry.name[0] != "." or part[0] == ".")
                ]
            else:
                paths = [f"{folder}{part}{slash}" for folder in paths]
        listing.paths = list(filter(self._wants, paths))
        return listing

    def _wants(self, path: str) -> bool:
        if path.endswith(_NEVER_FOLLOWED) and path != self.pattern.glob:
            return False
        return not self._excluded or not any(
            each.matches(path if "/" in each.text else path.rpartition("/")[2]) for each in self._excluded
        )


def is_absent(error: OSError) -> bool:
    return error.errno in _ABSENT


def status_of(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except OSError as error:
        if is_absent(error):
            return None
        raise


def _normalized(text: str) -> str:
    """Without `./`, `//` and `~`, so that one file has one name."""
    parts = os.path.expanduser(text).split("/")
    return "/" * (not parts[0]) + "/".join(part for part in parts if part not in ("", ".")) or "."


def _with_subfolders(folders: list[str], listing: Listing) -> Iterator[str]:
    waiting = list(folders)
    while waiting:
        yield (folder := waiting.pop())
        waiting += [
            f"{folder}{entry.name}/"
            for entry in _entries(folder, listing)
            if entry.name[0] != "." and entry.is_dir(follow_symlinks=False)
        ]


def _entries(folder: str, listing: Listing) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder or ".") as found:
            entries = list(found)
    except OSError as error:
        if not is_absent(error):
            listing.problems[folder] = error.strerror or str(error)
        entries = []
    listing.effort += 4 + len(entries)
    return entries
