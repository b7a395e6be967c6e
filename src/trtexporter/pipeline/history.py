"""The latest results one by one: those that the status page lists, and those with series of their own."""

from collections.abc import Iterable
from itertools import count
from operator import itemgetter
from typing import Any

from msgspec import Struct, structs

from trtexporter.metrics.store import Store
from trtexporter.pipeline.shelf import Entry, R, Shelf
from trtexporter.pipeline.turns import fair_share
from trtexporter.records.results import (
    Benchmark,
    Build,
    EngineLoad,
    Error,
    ModelLoad,
    Result,
    ServerCrash,
    ServerStart,
    wording_of,
)

SHOWN_SECONDS = 15 * 60
MAX_RECENT = 500
MAX_FAILED = 100
"""Of each kind that is kept only when it fails."""
MAX_ERRORS = 200
_ERROR_IS_NEW_AFTER_SECONDS = 15 * 60
_ERRORS_SORTED_OUT_AT = 250
_FLOOD_WORDINGS = 10
"""An error that quotes each request has no end of wordings. Past these, a new one is no news."""


class HistoryState(Struct):
    """Builds, benchmarks and starts come with the time at which they settled."""

    builds: list[tuple[float, Build]]
    benchmarks: list[tuple[float, Benchmark]]
    failed_engine_loads: list[EngineLoad]
    failed_model_loads: list[ModelLoad]
    starts: list[tuple[float, ServerStart]]
    crashes: list[ServerCrash]
    errors: list[Error]


class History:
    """The page keeps a result for as long as there is room, but its series last only SHOWN_SECONDS.

    Each use has its own shelves, so that the page's older results take no room from a burst of new series.
    """

    def __init__(self, store: Store) -> None:
        # Each has up to twelve samples: with one in progress, a benchmark, a start and a failure's evidence.
        self.limit = max(1, min(MAX_RECENT, store.max_series // 40))
        self._shown: dict[type, Shelf[Any]] = {
            kind: Shelf(self.limit) for kind in (Build, Benchmark, ServerStart)
        }
        self._kept: dict[type, Shelf[Any]] = {kind: Shelf(self.limit) for kind in self._shown}
        self._kept |= {kind: Shelf(MAX_FAILED) for kind in (EngineLoad, ModelLoad, ServerCrash)}
        self._errors: dict[tuple[str, ...], Error] = {}
        self._serials = count()
        self._store = store

    def add(self, result: Result, settled_at: float) -> None:
        shown = self._shown.get(type(result))
        if shown is not None or result.reason:
            entry = self._keep(result, settled_at)
            if shown is not None and not shown.add(entry):
                self._store.drop("recent_limit")

    def add_error(self, error: Error) -> bool:
        """Repeats of one error share an entry. Says whether it is new, or has come back after a pause."""
        key = error.source, error.kind, error.tool, error.model, error.reason, wording_of(error.evidence)
        if known := self._errors.pop(key, None):
            self._errors[key] = known.repeated(error.count, error.ended_at)
            return error.ended_at - known.ended_at > _ERROR_IS_NEW_AFTER_SECONDS
        if not error.count:
            return False
        alike = [other for other in self._errors if other[:-1] == key[:-1]]
        since = error.ended_at - _ERROR_IS_NEW_AFTER_SECONDS
        is_flood = sum(self._errors[other].ended_at >= since for other in alike) >= _FLOOD_WORDINGS
        self._errors[key] = error
        if len(self._errors) >= _ERRORS_SORTED_OUT_AT:
            self._sort_out_errors()
        return not is_flood

    def kept(self, kind: type[R]) -> tuple[R, ...]:
        """Newest first."""
        return self._kept[kind].newest_first()

    def shown(self, kind: type[R]) -> tuple[R, ...]:
        return self._shown[kind].newest_first()

    def errors(self) -> tuple[Error, ...]:
        self._sort_out_errors()
        return tuple(reversed(self._errors.values()))

    def expire(self, now: float) -> bool:
        """End the series whose time is up, and say whether there were any."""
        before = sum(map(len, self._shown.values()))
        for shelf in self._shown.values():
            shelf.drop_settled_before(now - SHOWN_SECONDS)
        return sum(map(len, self._shown.values())) < before

    def dump(self) -> HistoryState:
        def settled(kind: type[R]) -> list[tuple[float, R]]:
            on_either_shelf = {entry[:2]: entry[2:] for entry in (*self._kept[kind], *self._shown[kind])}
            return [on_either_shelf[order] for order in sorted(on_either_shelf)]

        def oldest_first(kind: type[R]) -> list[R]:
            return list(reversed(self.kept(kind)))

        return HistoryState(
            settled(Build),
            settled(Benchmark),
            oldest_first(EngineLoad),
            oldest_first(ModelLoad),
            settled(ServerStart),
            oldest_first(ServerCrash),
            list(reversed(self.errors())),
        )

    def restore(self, state: HistoryState, now: float) -> None:
        settled: list[tuple[float, Result]] = [*state.builds, *state.benchmarks, *state.starts]
        for settled_at, result in settled:
            entry = self._keep(result, settled_at)
            if now - settled_at <= SHOWN_SECONDS:
                self._shown[type(result)].add(entry)
        failures: list[Result] = [*state.failed_engine_loads, *state.failed_model_loads, *state.crashes]
        for result in failures:
            self.add(result, now)
        for error in state.errors:
            self.add_error(error)

    def _keep(self, result: Result, settled_at: float) -> Entry[Result]:
        entry = result.ended_at or settled_at, next(self._serials), settled_at, result
        self._kept[type(result)].add(entry)
        return entry

    def _sort_out_errors(self) -> None:
        if len(self._errors) > MAX_ERRORS:
            newest_first = sorted(self._errors.items(), key=lambda each: each[1].ended_at)[::-1]
            kept = dict(fair_share(newest_first, MAX_ERRORS, itemgetter(1)))
            self._errors = {key: error for key, error in self._errors.items() if key in kept}


def with_throughput(builds: Iterable[Build], benchmarks: Iterable[Benchmark]) -> list[Build]:
    rates = {benchmark.build_id: benchmark.throughput_qps for benchmark in benchmarks}
    return [
        structs.replace(build, throughput_qps=rates[build.build_id]) if build.build_id in rates else build
        for build in builds
    ]
