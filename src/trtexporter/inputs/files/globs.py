"""Walks the file system for the paths that a glob matches, for both `serve` and `scan`."""

import errno
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from trtexporter.inputs.files.patterns import PathPattern, compile_glob, has_wildcard
from trtexporter.records.errors import SetupError
from trtexporter.records.sources import printable

# Globs pass over what rotation leaves behind, since it repeats what has been read.
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
_HALF_WRITTEN = ".tmp"
_ABSENT = (errno.ENOENT, errno.ENOTDIR)


@dataclass
class Listing:
    paths: list[str] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    """Why a folder could not be searched."""
    effort: int = 0
    """How many folders and names were looked at."""


class Glob:
    """A pattern and its exclusions. `with_archives` lets it match packed files, which only `scan` reads."""

    def __init__(
        self,
        text: str,
        exclude: Iterable[str] = (),
        model: str | None = None,
        labels: Mapping[str, str] | None = None,
        *,
        with_archives: bool = False,
    ) -> None:
        self.name = printable(text)
        self.pattern = PathPattern(_normalized(text), model, labels)
        if self.pattern.is_plain_path and os.path.isdir(self.pattern.text):
            raise SetupError(
                f"{self.name} is a folder: name its files, as in '{self.name.rstrip('/')}/*.log'"
            )
        compressed = () if with_archives else _COMPRESSED
        if text.endswith(compressed):
            raise SetupError(
                f"{self.name}: a compressed file cannot be followed; `scan` reads gzip and others"
            )
        self._skipped_suffixes = (*compressed, _HALF_WRITTEN)
        self._excluded = [PathPattern(_normalized(each)) for each in exclude]
        self._root = "/" if self.pattern.text.startswith("/") else ""
        self._parts = self.pattern.text.lstrip("/").split("/")
        if self._parts[-1] == "**":
            self._parts.append("*")
        self._wildcards = {part: compile_glob(part) for part in self._parts if has_wildcard(part)}

    @classmethod
    def beneath(cls, folder: str) -> "Glob | None":
        """`FOLDER/**/*` with archives, in which the folder's name is no pattern. None if it is no folder."""
        root = _normalized(folder)
        if not (folder and os.path.isdir(root)):
            return None
        glob = cls("**/*", with_archives=True)
        glob._root = "" if root == "." else root.removesuffix("/") + "/"
        return glob

    def matches(self, path: str) -> bool:
        return self.pattern.matches(path) and self._wants(path)

    def search(self) -> Listing:
        """List the matching paths, and the folders that could not be searched.

        A wildcard matches no leading dot, and `**` enters no link, so that a loop of links is harmless.
        """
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
                    if wildcard.fullmatch(entry.name) and (entry.name[0] != "." or part[0] == ".")
                ]
            else:
                paths = [f"{folder}{part}{slash}" for folder in paths]
        listing.paths = list(filter(self._wants, paths))
        return listing

    def _wants(self, path: str) -> bool:
        if path.endswith(self._skipped_suffixes) and path != self.pattern.text:
            return False
        return not self._excluded or not any(
            each.matches(path if "/" in each.text else path.rpartition("/")[2]) for each in self._excluded
        )


def first_to_match(globs: Iterable[Glob], path: str) -> Glob | None:
    """The glob that a path belongs to."""
    return next((glob for glob in globs if glob.matches(path)), None)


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
    """The glob without `./`, `//` and `~`, so that one file has one name."""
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
