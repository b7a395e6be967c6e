"""Searches the globs for files and FIFOs that are not followed yet."""

import os
import stat
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from trtexporter.inputs.files.globs import Glob, is_absent
from trtexporter.inputs.files.rotation_names import copied_from

MAX_SEARCH_INTERVAL_SECONDS = 5
# Searching then takes about half a percent of a core, however many files there are.
_PAUSE_SECONDS_PER_EFFORT = 0.001
_EFFORT_PER_ABSENT_PATH = 10


class Match(NamedTuple):
    path: str
    status: os.stat_result
    glob: Glob

    def preference(self) -> tuple[bool, bool, str]:
        """A sort key that puts a file's own name before links to it, and an original before its copies."""
        return os.path.islink(self.path), copied_from(self.path) is not None, self.path


@dataclass
class Discovery:
    files: list[Match] = field(default_factory=list)
    fifos: dict[str, Glob] = field(default_factory=dict)
    problems: dict[str, tuple[Glob, str]] = field(default_factory=dict)
    """By path, why a folder or file cannot be looked at."""
    pause_seconds: float = 0
    """How long to wait before the next search."""


def discover(globs: Sequence[Glob], followed: Container[str], absent_paths: int = 0) -> Discovery:
    """Search the globs for paths not in `followed`. A path belongs to the first glob that matches it.

    `absent_paths` is how many saved paths are looked for along with each search, which lengthens the pause.
    """
    found, seen, effort = Discovery(), set(), _EFFORT_PER_ABSENT_PATH * absent_paths
    for glob in globs:
        listing = glob.search()
        found.problems.update((folder, (glob, cause)) for folder, cause in listing.problems.items())
        new = [path for path in listing.paths if path not in followed and path not in seen]
        seen.update(new)
        effort += listing.effort + 2 * len(new)
        for path in new:
            try:
                status = os.stat(path)
            except OSError as error:
                if not is_absent(error):
                    found.problems[path] = glob, error.strerror or str(error)
                continue
            if stat.S_ISREG(status.st_mode):
                found.files.append(Match(path, status, glob))
            elif stat.S_ISFIFO(status.st_mode):
                found.fifos[path] = glob
            elif glob.pattern.is_plain_path:
                found.problems[path] = glob, "Neither a file nor a FIFO"
    found.pause_seconds = min(MAX_SEARCH_INTERVAL_SECONDS, effort * _PAUSE_SECONDS_PER_EFFORT)
    return found
