"""A bounded collection that keeps the newest results by their own time, and failures longest."""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from typing import Generic, TypeVar

from trtexporter.records.results import Result

R = TypeVar("R", bound=Result)
Entry = tuple[float, int, float, R]
"""When it ended, a serial number for ties, when it settled, and the result."""

# Without this bound, old failures would in the end leave no room for today's successes.
_FAILURES_SHARE = 0.8


class Shelf(Generic[R]):
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._failures: list[Entry[R]] = []
        self._others: list[Entry[R]] = []
        """Both are heaps, with the oldest on top."""

    def __len__(self) -> int:
        return len(self._failures) + len(self._others)

    def __iter__(self) -> Iterator[Entry[R]]:
        """Oldest first."""
        return iter(sorted(self._failures + self._others))

    def add(self, entry: Entry[R]) -> None:
        failures, others = self._failures, self._others
        heappush(failures if entry[3].reason else others, entry)
        if len(failures) + len(others) > self._limit:
            are_too_many = len(failures) > self._limit * _FAILURES_SHARE
            heappop(failures if not others or (are_too_many and failures[0] < others[0]) else others)

    def drop_settled_before(self, time: float) -> None:
        for entries in (self._failures, self._others):
            entries[:] = (entry for entry in entries if entry[2] >= time)
            heapify(entries)

    def newest_first(self) -> tuple[R, ...]:
        return tuple(entry[3] for entry in self)[::-1]
