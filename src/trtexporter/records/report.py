"""The one immutable picture that every output reads."""

from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from trtexporter.records.metric import View
from trtexporter.records.results import (
    Benchmark,
    Build,
    EngineLoad,
    Error,
    Failure,
    ModelLoad,
    ModelState,
    ServerCrash,
    ServerStart,
    ServerState,
)


class InputHealth(Struct, frozen=True, kw_only=True):
    name: str
    """The `input` label: a glob, a syslog URL, `journal`, `stdin` or `child`."""
    kind: Literal["file", "stdin", "syslog", "journal", "child"]
    bytes_read: int = 0
    behind_bytes: int = 0
    last_read_at: float | None = None
    files: dict[str, int] = {}
    """For a glob: how many files are `matched`, `active` and `unreadable`."""
    ended: bool = False
    problem: str | None = None
    more_problems: tuple[str, ...] = ()
    """Of a glob's other files, up to a limit."""


@dataclass(frozen=True, slots=True)
class Report:
    time: float
    metrics: View
    in_progress: tuple[Build, ...] = ()
    """Oldest first. One that has logged an error has its reason already."""
    settling: tuple[Build, ...] = ()
    """Builds whose outcome shows, but is not counted until no later line can change it."""
    starting: tuple[ServerStart, ...] = ()
    loading: tuple[ModelLoad, ...] = ()
    models: tuple[ModelState, ...] = ()
    servers: tuple[ServerState, ...] = ()
    builds: tuple[Build, ...] = ()
    """This and the next five hold the latest that have settled, newest first."""
    failed_benchmarks: tuple[Benchmark, ...] = ()
    failed_loads: tuple[EngineLoad | ModelLoad, ...] = ()
    server_starts: tuple[ServerStart, ...] = ()
    server_crashes: tuple[ServerCrash, ...] = ()
    errors: tuple[Error, ...] = ()
    kept: int = 0
    """The most builds, and the most starts, that a report holds."""
    inputs: tuple[InputHealth, ...] = ()
    counting_since: float = 0
    """When the counters were zero: with a state folder, perhaps many restarts ago."""

    @property
    def failures(self) -> list[Failure]:
        """Of every kind, newest first."""
        results: list[Failure] = [*self.builds, *self.failed_benchmarks, *self.failed_loads]
        results += (*self.server_starts, *self.server_crashes, *self.errors)
        return sorted((each for each in results if each.reason), key=lambda each: -(each.ended_at or 0))
