"""Where counters have folded lately. One that came back would begin at zero, and so seem to fall.

There is no end to the names that may fold, so only the place and the sort of counter are remembered. For a
day no new counter of that sort opens there, and those that are left count on.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

from trtexporter.metrics.folding import is_folded, is_vital
from trtexporter.records.metric import Metric, SeriesKey

CLOSED_SECONDS = 24 * 3600
_PAGES = 256
_ENTRY = re.compile(r"[0-9a-f]{12}@[0-9]{10};")
_ENTRY_LENGTH = 24
_TIME = slice(13, 23)
_NO_TIME = "@0000000000"


class Closures:
    """Each is an entry `DIGEST@TIME;` in a page of text, since thousands of objects would be slow to save.

    The digest's first two digits choose the page, and a page has its oldest entry first.
    """

    def __init__(self, limit: int) -> None:
        self._page_length = max(64, limit // _PAGES) * _ENTRY_LENGTH
        self._pages: dict[str, str] = {}

    def close(self, metric: Metric, key: SeriesKey, now: float) -> None:
        """`now` is 0 until the store has been told the time."""
        self._append(f"{_digest_of(metric, key)}{_stamp(now)};")

    def is_closed(self, metric: Metric, key: SeriesKey) -> bool:
        if not self._pages:
            return False
        digest = _digest_of(metric, key)
        return digest in self._pages.get(digest[:2], "")

    def expire(self, now: float) -> None:
        for name, saved in list(self._pages.items()):
            page = saved.replace(_NO_TIME, _stamp(now))
            while page and now - int(page[_TIME]) >= CLOSED_SECONDS:
                page = page[_ENTRY_LENGTH:]
            if page:
                self._pages[name] = page
            else:
                del self._pages[name]

    def dump(self) -> list[str]:
        return list(self._pages.values())

    def restore(self, pages: Iterable[str]) -> None:
        for page in pages:
            for entry in _ENTRY.findall(page):
                self._append(entry)

    def _append(self, entry: str) -> None:
        name, digest = entry[:2], entry.partition("@")[0]
        before, found, after = self._pages.get(name, "").partition(digest)
        self._pages[name] = (before + after[_ENTRY_LENGTH - len(found) :] + entry)[-self._page_length :]


def _stamp(now: float) -> str:
    return f"@{max(0, int(now)):010}"


def _digest_of(metric: Metric, key: SeriesKey) -> str:
    """Each counter of failures is a sort of its own, so that no other fold can cost it its names."""
    labels, values = key
    return _digest(
        labels, metric.name if is_vital(metric, values) else metric.kind, is_folded(metric, values)
    )


@lru_cache(64)
def _digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=6).hexdigest()
