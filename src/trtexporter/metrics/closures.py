"""Where counters have folded lately. One that came back would begin at zero, and so seem to fall.

There is no end to the names that may fold, so only the place and the sort of counter are remembered. For a
day no new counter of that sort opens there, and those that are left count on.
"""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from itertools import takewhile

from trtexporter.metrics.folding import is_folded, is_vital
from trtexporter.records.metric import Metric, SeriesKey
from trtexporter.records.sources import Labels

CLOSED_SECONDS = 24 * 3600
# No label's name can begin with two underscores, so the saved form is never taken for a stream's labels.
_PLACE, _SORTS = "__folded_at", "__folded_sorts"

_Closure = tuple[float, str]
"""The time of the latest fold, and the sorts with spaces between them."""


class Closures:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._by_place: dict[int, _Closure] = {}
        """The oldest first. A digest stands for the labels, which take ten times the memory."""

    def close(self, metric: Metric, key: SeriesKey, now: float) -> None:
        """`now` is 0 until the store has been told the time."""
        place = _digest(key[0])
        _, sorts = self._by_place.pop(place, (0, ""))
        self._by_place[place] = _closure(now, sorts, _sort_of(metric, key[1]))
        if len(self._by_place) > self._limit:
            self._by_place = dict(list(self._by_place.items())[self._limit // 8 + 1 :])

    def is_closed(self, metric: Metric, key: SeriesKey) -> bool:
        closure = self._by_place and self._by_place.get(_digest(key[0]))
        return bool(closure and _sort_of(metric, key[1]) in closure[1].split())

    def expire(self, now: float) -> None:
        by_place = self._by_place
        for place in list(takewhile(lambda each: now - by_place[each][0] >= CLOSED_SECONDS, by_place)):
            time, sorts = by_place.pop(place)
            if not time:
                by_place[place] = _closure(now, sorts, "")

    def dump(self) -> list[tuple[Labels, float]]:
        """In the shape of the store's ended labels, with which they are saved."""
        closures = self._by_place.items()
        return [(((_PLACE, str(place)), (_SORTS, sorts)), time) for place, (time, sorts) in closures]

    def restore(self, ended: Iterable[tuple[Labels, float]]) -> list[tuple[Labels, float]]:
        """Take back what `dump` gave, and return the rest."""
        rest = []
        for labels, time in ended:
            saved = dict(labels)
            if saved.get(_PLACE, "").isdecimal():
                self._by_place[int(saved[_PLACE][:20])] = _closure(time, saved.get(_SORTS, ""), "")
            else:
                rest.append((labels, time))
        return rest


def _sort_of(metric: Metric, values: tuple[str, ...]) -> str:
    """Each counter of failures is a sort of its own, so that no other fold can cost it its names."""
    sort = metric.name if is_vital(metric, values) else metric.kind
    return f"{sort}/other" if is_folded(metric, values) else sort


@lru_cache(64)
def _closure(time: float, sorts: str, added: str) -> _Closure:
    """Cached, so that the many places that fold together share one."""
    return time, " ".join(sorted({*sorts.split(), *added.split()}))


@lru_cache(64)
def _digest(labels: Labels) -> int:
    return int.from_bytes(blake2b(ascii(labels).encode(), digest_size=7).digest(), "big")
