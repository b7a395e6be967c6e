"""How far each file, and the journal, has been read."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta, Struct

HEAD_BYTES = 1024
BEHIND_BYTES = 4096

_Offset = Annotated[int, Meta(ge=0, lt=1 << 62)]


class Cursor(Struct, frozen=True, omit_defaults=True):
    """A place in a file. Inodes are reused and runs share their first line, so it takes all of this."""

    inode: int
    offset: _Offset = 0
    head: int = 0
    """The CRC-32 of what has been read of the first HEAD_BYTES."""
    behind: int = 0
    """The CRC-32 of the BEHIND_BYTES before the offset."""
    size: _Offset = 0
    """With `mtime_ns`, as last seen."""
    mtime_ns: int = 0
    skipped: _Offset = 0
    """How much of its start `--from-end` passed over."""
    after: str | None = None
    """For a pod's log, the date in the name of the rotation before it; empty if there is none."""


class FilePositions(Struct, frozen=True):
    followed: dict[str, tuple[Cursor, ...]] = {}
    """By percent-encoded path: the file being read, then those that have taken its place since."""
    finished: tuple[Cursor, ...] = ()
    """Files that were read under one name, and must not be read again under another."""
    searched_at: float | None = None
    """When the globs were searched. A file that was written later and is not listed here is unread."""


class PositionBook:
    """The positions up to which the pipeline has been fed."""

    def __init__(self, saved: FilePositions) -> None:
        self.revision = 0
        self.followed = dict(saved.followed)
        self._finished = saved.finished
        self._searched_at = saved.searched_at

    def update(
        self,
        followed: Mapping[str, tuple[Cursor, ...]],
        finished: tuple[Cursor, ...] | None,
        searched_at: float | None,
    ) -> None:
        for name, cursors in followed.items():
            if cursors != self.followed.get(name, ()):
                self.revision += 1
                if cursors:
                    self.followed[name] = cursors
                else:
                    del self.followed[name]
        if finished is not None and finished != self._finished:
            self.revision += 1
            self._finished = finished
        self._searched_at = searched_at or self._searched_at

    def positions(self) -> FilePositions:
        return FilePositions(dict(self.followed), self._finished, self._searched_at)


class ServiceRun(Struct, frozen=True):
    """One run of a unit or a container, as the journal shows it."""

    id: str
    """Empty where an entry does not say."""
    process: str
    """The last one to write."""

    def is_over_by(self, later: "ServiceRun") -> bool:
        # journald can give a run's last lines the id of the next, so the process must differ too.
        return bool(self.id and later.id) and later.id != self.id and later.process != self.process


class Bookmark(Struct, frozen=True):
    """The last entry read of a boot."""

    cursor: str
    microseconds: int


class JournalPosition(Struct, frozen=True, omit_defaults=True):
    boot: str = ""
    """Of the last entry read."""
    bookmarks: dict[str, Bookmark] = {}
    """By boot, for those that are not finished. The latest is last."""
    finished_boots: tuple[str, ...] = ()
    runs: dict[str, ServiceRun] = {}
