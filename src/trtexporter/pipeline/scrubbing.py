"""Rewriting the text inside events and saved state, wherever in them it stands."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

from msgspec import Struct, structs

from trtexporter.decode.safe_text import plain, safe
from trtexporter.metrics.store import StoreState
from trtexporter.records.events import Producer

_Tree = TypeVar("_Tree")
_Rewrite = Callable[[str, Any], Any]
"""From the name of the nearest field, and a string or a number in it, to the new value."""

_TIME_FIELDS = ("started_at", "ended_at", "since")


def with_plain_text(events: _Tree) -> _Tree:
    return _rewritten(events, lambda _field, value: plain(value) if isinstance(value, str) else value)


def without_evidence(tree: _Tree) -> _Tree:
    return _rewritten(tree, _drop_evidence)


class Scrubber:
    """Gives saved state as this release would have captured it: safe text, and no event after `saved_by`."""

    def __init__(self, saved_by: float, *, evidence: bool) -> None:
        self._saved_by = saved_by
        self._evidence = evidence
        # The caches also make equal strings one string.
        self._safe, self._plain = lru_cache(4096)(safe), lru_cache(4096)(plain)

    def scrub(self, state: _Tree) -> _Tree:
        return _rewritten(state, self._rewrite)

    def _rewrite(self, field: str, value: Any) -> Any:
        if not isinstance(value, str):
            is_time = field in _TIME_FIELDS or field.endswith("_timestamp_seconds")
            return min(value, self._saved_by) if is_time else value
        if field == "evidence" and not self._evidence:
            return None
        # A source is found again by its key, and labels are mostly the user's own words.
        return value if field == "origin_key" else (self._plain if field == "labels" else self._safe)(value)


def _drop_evidence(field: str, value: Any) -> Any:
    return None if field == "evidence" else value


def _rewritten(tree: _Tree, rewrite: _Rewrite, field: str = "") -> _Tree:
    # A struct that stands in two places must still be one struct afterwards.
    copies: dict[int, Struct] = {}

    def walk(value: Any, field: str) -> Any:
        if isinstance(value, str | float):
            return rewrite(field, value)
        if isinstance(value, list | tuple):
            return type(value)(walk(item, field) for item in value)
        if isinstance(value, dict):
            return {rewrite(field, key): walk(item, field) for key, item in value.items()}
        if isinstance(value, StoreState):
            return _rewritten_store(value, rewrite)
        if not isinstance(value, Struct) or isinstance(value, Producer):
            return value
        if id(value) not in copies:
            fields = structs.asdict(value).items()
            copies[id(value)] = type(value)(**{name: walk(item, name) for name, item in fields})
        return copies[id(value)]

    try:
        return cast("_Tree", walk(tree, field))
    finally:
        # `walk` refers to itself, so only the garbage collector would free them.
        copies.clear()


def _rewritten_store(store: StoreState, rewrite: _Rewrite) -> StoreState:
    """A series has no fields of its own, so its parts go by `labels` and by the metric's name."""
    # Through the cache, the many series of one stream share their labels again.
    names = cache(lambda names, field: _rewritten(names, rewrite, field))
    series = {
        name: [
            ((names(labels, "labels"), names(values, "")), _rewritten(value, rewrite, name))
            for (labels, values), value in each
        ]
        for name, each in store.series.items()
    }
    ended = [(names(labels, "labels"), time) for labels, time in store.ended]
    return structs.replace(store, series=series, ended=ended)
