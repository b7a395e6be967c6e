"""The result of one pass over the files, which the reading thread hands to the event loop."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from trtexporter.inputs.files.globs import Glob
from trtexporter.inputs.input import Sink
from trtexporter.metrics.catalogue import DropReason
from trtexporter.records.sources import DELETED, Block, Ending, Origin
from trtexporter.state.positions import Cursor


class Rewind(NamedTuple):
    key: str


class Close(NamedTuple):
    key: str
    ending: Ending = DELETED


class Relabel(NamedTuple):
    origins: dict[str, Origin]

    def origin_of(self, present: Origin) -> Origin:
        return self.origins.get(present.key, present)


@dataclass
class GlobHealth:
    matched: int = 0
    active: int = 0
    unreadable: int = 0
    behind_bytes: int = 0
    problems: list[str] = field(default_factory=list)


@dataclass
class Batch:
    """What one pass read, and the positions after it.

    Both are applied in one go, so the saved offsets always belong to the saved builds.
    """

    actions: list[Block | Rewind | Close | Relabel] = field(default_factory=list)
    drops: list[DropReason] = field(default_factory=list)
    bytes_read: Counter[Glob] = field(default_factory=Counter)
    followed: dict[str, tuple[Cursor, ...]] = field(default_factory=dict)
    """The positions that may have changed; empty for a path that is no longer followed."""
    behind: dict[str, bool] = field(default_factory=dict)
    more: bool = False
    """Whether the next pass has work at once."""
    waits_for_save: bool = False

    # None where this pass did not look.
    finished: tuple[Cursor, ...] | None = None
    health: dict[Glob, GlobHealth] | None = None
    fifos: dict[str, Glob] | None = None
    searched_at: float | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.actions or self.drops or self.followed or self.fifos) and self.finished is None

    def play(self, sink: Sink) -> None:
        """Hand the actions and drops to the sink, in order."""
        for action in self.actions:
            if isinstance(action, Block):
                sink.feed(action)
            elif isinstance(action, Rewind):
                sink.rewind(action.key)
            elif isinstance(action, Relabel):
                sink.relabel(action.origin_of)
            else:
                sink.close(action.key, action.ending)
        for reason in self.drops:
            sink.drop(reason)
