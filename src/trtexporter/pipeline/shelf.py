"""A bounded collection that keeps the newest results of each stream by their own time, and failures first."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Generic, TypeVar

from trtexporter.pipeline.turns import fair_share
from trtexporter.records.results import Result

R = TypeVar("R", bound=Result)
Entry = tuple[float, int, float, R]
"""When it ended, a serial number for ties, when it settled, and the result."""

# Without this bound, old failures would in the end leave no room for today's successes.
_FAILURES_SHARE = 0.8


class Shelf(Generic[R]):
    """Results pile up, and are sorted out together when they are read or take twice their room."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._entries: list[Entry[R]] = []
        self._results: tuple[R, ...] | None = ()
        """None until the entries have been sorted out. Both are then newest first."""

    def __len__(self) -> int:
        return min(len(self._entries), self._limit)

    def __iter__(self) -> Iterator[Entry[R]]:
        """Oldest first."""
        self.newest_first()
        return reversed(self._entries)

    def add(self, entry: Entry[R]) -> bool:
        """Says whether there was room. If not, one result is lost: this or another."""
        self._entries.append(entry)
        self._results, size = None, len(self._entries)
        if size > 2 * self._limit:
            self._sort_out()
        return size <= self._limit

    def drop_settled_before(self, time: float) -> None:
        self.newest_first()
        entries = [entry for entry in self._entries if entry[2] >= time]
        if len(entries) < len(self._entries):
            self._entries, self._results = entries, None

    def newest_first(self) -> tuple[R, ...]:
        if self._results is None:
            self._sort_out()
            self._results = tuple(map(itemgetter(3), self._entries))
        return self._results

    def _sort_out(self) -> None:
        entries, limit = sorted(self._entries, reverse=True), self._limit
        if len(entries) > limit:
            failures = [entry for entry in entries if entry[3].reason]
            others = [entry for entry in entries if not entry[3].reason]
            room = max(round(limit * _FAILURES_SHARE), limit - len(others))
            failures = fair_share(failures, room, itemgetter(3))
            entries = sorted(
                failures + fair_share(others, limit - len(failures), itemgetter(3)), reverse=True
            )
        self._entries = entries
