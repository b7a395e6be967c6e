"""The one pipeline behind `serve`, `run` and `scan`."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import Struct

from trtexporter.dialects.process import events_of
from trtexporter.dialects.registry import DIALECTS
from trtexporter.dialects.rulebook import Rulebook
from trtexporter.metrics import catalogue as metrics
from trtexporter.metrics.store import Store, StoreState
from trtexporter.pipeline import derived
from trtexporter.pipeline.history import History, HistoryState, with_throughput
from trtexporter.pipeline.hosts import Host, Hosts
from trtexporter.pipeline.matchers import Matchers
from trtexporter.pipeline.observer import Observer
from trtexporter.pipeline.open_stream import NamedStreamState
from trtexporter.pipeline.packing import Packed, unpacked
from trtexporter.pipeline.readiness import Readiness, ReadinessState
from trtexporter.pipeline.scrubbing import Scrubber
from trtexporter.pipeline.shared import Shared
from trtexporter.pipeline.source import Source, SourceState
from trtexporter.pipeline.sources import Sources
from trtexporter.pipeline.streams import Streams
from trtexporter.records.metric import View
from trtexporter.records.report import Report
from trtexporter.records.results import (
    Benchmark,
    Build,
    EngineLoad,
    Error,
    Failure,
    ModelLoad,
    Result,
    ServerCrash,
    ServerStart,
)
from trtexporter.records.settings import Message
from trtexporter.records.sources import CLOSED, Block, Ending, Origin, Sender

MAX_SOURCES = 50_000
MAX_UNFINISHED_BYTES = 4 << 20
"""Of unfinished lines, over all sources. Past it, a source may still hold one of ordinary length."""
_ORDINARY_LINE_BYTES = 1024
_CAUGHT_UP_SECONDS = 0.5
_UNFINISHED_LINE_SECONDS = 1.5
_EXPIRE_EVERY_SECONDS = 10


class PipelineState(Struct):
    store: StoreState
    history: HistoryState
    readiness: ReadinessState
    sources: Sequence[SourceState | Packed[SourceState]]
    streams: Sequence[NamedStreamState | Packed[NamedStreamState]]
    clock: float
    hosts: list[Host]


class Packers(NamedTuple):
    source: Callable[[SourceState], Packed[SourceState]]
    stream: Callable[[NamedStreamState], Packed[NamedStreamState]]


class Pipeline:
    """`now` is always Unix time, which dates events.

    Timers run on the pipeline's own clock, which follows `monotonic` and goes on across restarts.
    `host` keeps apart the builds of machines that use the same paths. `on_failure` hears of every kind of
    failure, but not of an error's repeats. With `packers`, what is idle is packed, unless an `observer` may
    hold on to it.
    """

    def __init__(
        self,
        store: Store,
        *,
        monotonic: Callable[[], float] = float,
        messages: Sequence[Message] = (),
        evidence: bool = True,
        evidence_in_metrics: bool = False,
        host: str = "",
        on_result: Callable[[Result], None] | None = None,
        on_failure: Callable[[Failure], None] | None = None,
        observer: Observer | None = None,
        packers: Packers | None = None,
    ) -> None:
        pack_source, pack_stream = packers if packers and not observer else (None, None)
        self._rulebook = Rulebook(DIALECTS, observer.literals if observer else ())
        self._store = store
        self._on_result = on_result
        self._on_failure = on_failure
        self._evidence_in_metrics = evidence and evidence_in_metrics
        self._history = History(store)
        self._readiness = Readiness(store)
        self._hosts = Hosts(store)
        self._streams = Streams(store, self._readiness, host, self._settled, pack_stream)
        shared = Shared(self.compile(messages), self._streams, self._wake, store.drop, observer, evidence)
        self._sources = Sources(shared, pack_source)
        self._monotonic = monotonic
        self._clock_offset = -monotonic()
        self._timed: dict[str, Source] = {}
        """The sources that a tick can change."""
        self._unfinished: dict[str, int] = {}
        self._unfinished_total = 0
        self._expired_at = 0.0
        self._changes = 0
        self._last_shown: tuple[object, derived.Families] = None, {}

    @property
    def revision(self) -> int:
        """Grows whenever `report` or `dump` would differ."""
        return self._changes + self._store.revision

    def is_active(self, key: str) -> bool:
        """Whether the source has shown a known producer."""
        return any(stream.is_active for stream in self._streams.of(key))

    def has_work(self, key: str) -> bool:
        """Whether the source has an attempt open or a model to report on."""
        return any(stream.has_work for stream in self._streams.of(key))

    def feed(self, block: Block, now: float) -> None:
        key, clock = block.origin.key, self._begin_change(now)
        if self._streams.are_piling_up:
            self._pack_idle(clock)
        source = self._timed[key] = self._sources.use(key, clock) or self._open_source(block, now)
        if source.origin is not block.origin and source.origin != block.origin:
            self._relabel(block.origin)
            self._move_readiness()
        source.feed(block, now, clock)
        self._hosts.hear(block, clock, self.is_active)
        held = self._count_unfinished(source)
        if held > _ORDINARY_LINE_BYTES and self._unfinished_total > MAX_UNFINISHED_BYTES:
            self._store.drop("long_line")
            source.flush(clock)
            self._count_unfinished(source)

    def compile(self, messages: Sequence[Message]) -> Matchers:
        """Raises SetupError. It changes nothing and can take seconds, so another thread may call it."""
        return Matchers.of(self._rulebook, messages)

    def match_with(self, matchers: Matchers, now: float) -> None:
        """Read on with other messages. Each source is rebuilt from its dump, and keeps its streams."""
        self._timed |= self._sources.match_with(matchers, self._begin_change(now))

    def relabel(self, origin_of: Callable[[Origin], Origin], now: float) -> None:
        """Give each source the origin that `origin_of` makes of its present one. Open attempts go along."""
        self._begin_change(now)
        for present in self._sources.origins():
            if (origin := origin_of(present)) != present:
                self._relabel(origin)
        self._hosts.relabel(origin_of)
        self._move_readiness()

    def rewind(self, key: str, now: float) -> None:
        """The source goes on from the first byte of a new or truncated file."""
        if source := self._sources.use(key, self._clock()):
            self._begin_change(now)
            source.rewind()

    def close(self, key: str, now: float, ending: Ending = CLOSED) -> None:
        """The writer is gone."""
        names = [key, *(stream.name for stream in self._streams.of(key))]
        self._end(key, now, ending)
        if ending.how == "deleted":
            self._readiness.forget(names, still_read=self._sources)

    def finish(self, key: str, now: float) -> None:
        """We read no more of the source, but its writer may live on."""
        self._end(key, now, None)

    def close_all(self, now: float) -> None:
        for key in list(self._sources):
            self.finish(key, now)

    def tick(self, now: float, behind: Container[str] = (), ahead: float = 0) -> None:
        """Run the timers, but for the sources in `behind`, whose next lines are already written.

        With `ahead`, also those that would run out within so many seconds.
        """
        self._streams.now, clock = now, self._clock() + ahead
        for key, source in list(self._timed.items()):
            if key in behind:
                source.behind_at = clock
            elif clock - source.behind_at >= _CAUGHT_UP_SECONDS:
                self._tick_source(source, clock)
        if abs(now - self._expired_at) >= _EXPIRE_EVERY_SECONDS:
            self._expired_at = now
            if self._store.expire(now, self._hosts.names()):
                self._readiness.forget_expired()
            self._changes += self._history.expire(now) + self._hosts.expire(clock)
            self._changes += self._streams.end_idle_writers(clock)
        self._pack_idle(clock)

    def report(self, now: float) -> Report:
        timed = [stream.tracker for key in self._timed for stream in self._streams.of(key).unpacked()]
        building = [build for tracker in timed for build in tracker.in_progress()]
        building.sort(key=lambda build: build.started_at or 0)
        getting_ready = [each for tracker in timed for each in tracker.getting_ready()]
        superseded = set(filter(self._readiness.is_superseded, {each.source for each in getting_ready}))
        getting_ready = [each for each in getting_ready if each.source not in superseded]
        history, states, benchmarks = self._history, self._readiness.dump(), self._history.kept(Benchmark)
        loads: list[EngineLoad | ModelLoad] = [*history.kept(EngineLoad), *history.kept(ModelLoad)]
        report = Report(
            now,
            View({}),
            in_progress=tuple(building),
            settling=tuple(build for tracker in timed for build in tracker.settling()),
            starting=tuple(each for each in getting_ready if isinstance(each, ServerStart)),
            loading=tuple(each for each in getting_ready if isinstance(each, ModelLoad)),
            models=tuple(sorted(states.models, key=lambda state: (state.model, state.version))),
            servers=tuple(states.servers),
            builds=tuple(with_throughput(history.kept(Build), benchmarks)),
            failed_benchmarks=tuple(each for each in benchmarks if each.reason),
            failed_loads=tuple(sorted(loads, key=lambda load: -(load.ended_at or now))),
            server_starts=history.kept(ServerStart),
            server_crashes=history.kept(ServerCrash),
            errors=history.errors(),
            kept=history.limit,
        )
        return replace(report, metrics=self._store.view(self._derived_series(report)))

    def dump(self) -> PipelineState:
        """It shares its parts with the pipeline: encode it before the next call."""
        return PipelineState(
            self._store.dump(),
            self._history.dump(),
            self._readiness.dump(),
            self._sources.dump(),
            self._streams.dump(),
            self._clock(),
            self._hosts.dump(),
        )

    def restore(
        self, state: PipelineState, saved_by: float, origin_of: Callable[[str, Sender | None], Origin]
    ) -> None:
        """`saved_by` is the Unix time of the save. `origin_of` applies today's settings to a source."""
        scrub = Scrubber(saved_by, evidence=self._sources.shared.evidence).scrub
        self._clock_offset, self._streams.now = state.clock - self._monotonic(), saved_by
        # One at a time, so that they are never all unpacked at once.
        for saved in map(scrub, map(unpacked, state.sources)):
            source = self._sources.open(origin_of(saved.origin_key, saved.sender), state.clock, saved)
            self._count_unfinished(source)
            if not self._sources.pack_if_idle(saved.origin_key):
                self._timed[saved.origin_key] = source
        for stream in map(scrub, map(unpacked, state.streams)):
            if not self._streams.restore(self._sources.origin(stream.origin_key), stream):
                self._wake(stream.origin_key)
        self._store.restore(scrub(state.store), saved_by)
        self._history.restore(scrub(state.history), saved_by)
        self._readiness.restore(scrub(state.readiness))
        self._hosts.restore(scrub(state.hosts), saved_by, origin_of)
        self._move_readiness()

    def _derived_series(self, report: Report) -> derived.Families:
        families = self._single_results() | derived.of_open_builds(report.in_progress, report.kept)
        families |= derived.of_getting_ready((*report.starting, *report.loading), report.kept)
        families[metrics.HOST_LAST_MESSAGE] = self._hosts.series()
        if self._evidence_in_metrics:
            families |= derived.of_evidence(report.failures, report.kept)
        active = [stream.origin.key for stream in self._streams if stream.is_active]
        dormant = len(self._sources) - len(set(active))
        return families | {metrics.STREAMS: {((), ("active",)): len(active), ((), ("dormant",)): dormant}}

    def _single_results(self) -> derived.Families:
        """Cached, since these series are most of a report's cost and seldom change."""
        shown = self._history.shown(Build), self._history.shown(Benchmark), self._history.shown(ServerStart)
        if shown != self._last_shown[0]:
            self._last_shown = shown, derived.of_single_results(self._history)
        return self._last_shown[1]

    def _clock(self) -> float:
        return self._monotonic() + self._clock_offset

    def _begin_change(self, now: float) -> float:
        self._streams.now = now
        self._changes += 1
        return self._clock()

    def _pack_idle(self, clock: float) -> None:
        self._streams.pack_idle(clock)
        for key in self._sources.pack_idle(clock):
            self._timed.pop(key, None)

    def _wake(self, key: str) -> None:
        if source := self._sources.get(key, self._clock()):
            self._timed[key] = source

    def _count_unfinished(self, source: Source) -> int:
        held = source.reader.unfinished_bytes
        self._unfinished_total += held - self._unfinished.pop(source.origin.key, 0)
        if held:
            self._unfinished[source.origin.key] = held
        return held

    def _tick_source(self, source: Source, clock: float) -> None:
        if source.last_read_at is None:
            # Restored: its timers wait until the input has had a chance to say that it is behind.
            source.last_read_at = source.behind_at = clock
            return
        may_flush = source.reader.has_unfinished and not source.peeked
        if may_flush and clock - source.last_read_at >= _UNFINISHED_LINE_SECONDS:
            self._changes += 1
            source.flush_if_whole(clock)
            self._count_unfinished(source)
        is_waiting = self._streams.of(source.origin.key).tick(clock, clock - source.silent_since)
        if not (may_flush or is_waiting):
            del self._timed[source.origin.key]

    def _open_source(self, block: Block, now: float) -> Source:
        if len(self._sources) >= MAX_SOURCES:
            self._store.drop("stream_limit")
            dormant = (key for key in self._sources if not self._streams.of(key))
            self.finish(next(dormant, None) or next(iter(self._sources)), now)
        return self._sources.open(block.origin, self._clock())

    def _relabel(self, origin: Origin) -> None:
        self._sources.relabel(origin)
        self._streams.relabel(origin)

    def _move_readiness(self) -> None:
        """A server may say nothing for days, so its readiness must follow it to its new labels."""
        self._streams.mute_superseded(self._readiness.is_superseded)
        self._readiness.relabel({stream.name: dict(stream.labels) for stream in self._streams})

    def _settled(self, result: Result | Error) -> None:
        if isinstance(result, Error):
            is_new_failure = self._history.add_error(result)
        else:
            is_new_failure = result.reason is not None
            self._history.add(result, self._streams.now)
            if self._on_result:
                self._on_result(result)
            if observer := self._sources.shared.observer:
                observer.on_result(result)
        if is_new_failure and self._on_failure:
            self._on_failure(result)

    def _end(self, key: str, now: float, ending: Ending | None) -> None:
        source = self._sources.get(key, self._clock())
        if source is None:
            return
        clock = self._begin_change(now)
        source.flush(clock)
        self._count_unfinished(source)
        streams = self._streams.of(key)
        for writer in [each.writer for each in streams]:
            if ending and ending.evidence and (stream := streams.get(writer)):
                events = self._sources.shared.captured(events_of(ending), ending.evidence)
                stream.handle(events, "", None, min(ending.time or now, now), None, clock)
            self._streams.end(key, writer, writer_gone=ending is not None)
        self._sources.remove(key)
        self._timed.pop(key, None)
