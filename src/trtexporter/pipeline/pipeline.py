"""The one pipeline behind `serve`, `run` and `scan`."""

from collections.abc import Callable, Container, Iterator, Sequence

from msgspec import Struct

from trtexporter.decode.reader import Finder
from trtexporter.decode.safe_text import plain, safe
from trtexporter.dialects.process import crash as crash_event
from trtexporter.dialects.registry import DIALECTS
from trtexporter.dialects.rulebook import Rulebook
from trtexporter.metrics import catalogue as metrics
from trtexporter.metrics.store import Store, StoreState
from trtexporter.pipeline.history import History, HistoryState
from trtexporter.pipeline.messages import UserMessages
from trtexporter.pipeline.recorder import Recorder
from trtexporter.pipeline.scrubbing import fit_to_restore, without_evidence
from trtexporter.pipeline.source import OnLine, Shared, Source, SourceState
from trtexporter.pipeline.stream import Stream, StreamState
from trtexporter.records.report import Report
from trtexporter.records.results import Result
from trtexporter.records.settings import Message
from trtexporter.records.sources import Block, as_labels
from trtexporter.tracking.context import Context
from trtexporter.tracking.tracker import Tracker

MAX_SOURCES = 50_000
MAX_STREAMS = 5_000
MAX_UNFINISHED_BYTES = 4 << 20
"""Of unfinished lines, over all sources. Past it, a source may still hold one of ordinary length."""
_ORDINARY_LINE_BYTES = 1024
_CAUGHT_UP_SECONDS = 0.5
_UNFINISHED_LINE_SECONDS = 1.5
_EXPIRE_EVERY_SECONDS = 10


class PipelineState(Struct):
    store: StoreState
    history: HistoryState
    sources: list[SourceState]


class Pipeline:
    """`now` is always Unix time. `host` keeps apart the builds of machines that use the same paths."""

    def __init__(
        self,
        store: Store,
        *,
        messages: Sequence[Message] = (),
        evidence: bool = True,
        host: str = "",
        on_result: Callable[[Result], None] | None = None,
        on_line: OnLine | None = None,
    ) -> None:
        rulebook, user_messages = Rulebook(DIALECTS), UserMessages(messages)
        finder = Finder([literal.encode() for literal in rulebook.literals], user_messages.in_blocks)
        self._shared = Shared(
            finder, rulebook, user_messages, self._open_stream, store.drop, on_line, evidence
        )
        self._store = store
        self._host = host
        self._on_result = on_result
        self._history = History(store.max_series)
        self._sources: dict[str, Source] = {}
        """The longest idle first."""
        self._timed: dict[str, Source] = {}
        """Those that a tick can change."""
        self._unfinished: dict[str, int] = {}
        self._unfinished_total = 0
        self._stream_count = 0
        self._now = 0.0
        self._expired_at = 0.0
        self._shown = 0
        self._changes = 0

    @property
    def revision(self) -> int:
        """Grows whenever `report` or `dump` would differ."""
        return self._changes + self._store.revision

    def is_active(self, key: str) -> bool:
        """Whether the source has shown a known producer."""
        return key in self._sources and any(stream.awake for stream in self._sources[key].streams.values())

    def feed(self, block: Block, now: float) -> None:
        self._begin_change(now)
        key = block.origin.key
        source = self._sources.pop(key, None) or self._open_source(block, now)
        self._sources[key] = self._timed[key] = source
        source.feed(block, now)
        held = self._count_unfinished(source)
        if held > _ORDINARY_LINE_BYTES and self._unfinished_total > MAX_UNFINISHED_BYTES:
            self._store.drop("long_line")
            source.flush(now)
            self._count_unfinished(source)

    def rewind(self, key: str, now: float) -> None:
        """The source goes on from the first byte of a new or truncated file."""
        if source := self._sources.get(key):
            self._begin_change(now)
            source.rewind()

    def close(self, key: str, now: float, crash: str | None = None) -> None:
        """The writer is gone. `crash` says how it died, if the log cannot."""
        self._end(key, now, crash, writer_gone=True)

    def finish(self, key: str, now: float) -> None:
        """We read no more of the source, but its writer may live on."""
        self._end(key, now, None, writer_gone=False)

    def close_all(self, now: float) -> None:
        for key in list(self._sources):
            self.finish(key, now)

    def tick(self, now: float, behind: Container[str] = ()) -> None:
        """Run the timers, but for the sources in `behind`, whose next lines are already written."""
        self._now = now
        for key, source in list(self._timed.items()):
            if key in behind:
                source.behind_at = now
            elif now - source.behind_at >= _CAUGHT_UP_SECONDS:
                self._tick_source(source, now)
        if abs(now - self._expired_at) >= _EXPIRE_EVERY_SECONDS:
            self._expired_at = now
            self._store.expire(now)
            shown = self._history.shown_count(now)
            self._changes += shown != self._shown
            self._shown = shown

    def report(self, now: float) -> Report:
        timed = (stream for source in self._timed.values() for stream in source.streams.values())
        building = [build for stream in timed for build in stream.tracker.in_progress()]
        building.sort(key=lambda build: build.started_at or 0)
        families = self._history.families(building, now)
        awake = [sum(stream.awake for stream in source.streams.values()) for source in self._with_streams()]
        dormant = len(self._sources) - sum(map(bool, awake))
        families[metrics.STREAMS] = {((), ("active",)): sum(awake), ((), ("dormant",)): dormant}
        view = self._store.view(families)
        self._shown = self._history.shown_count(now)
        models = self._history.models(view.families[metrics.MODEL_READY])
        return Report(
            now, view, tuple(building), self._history.builds(), self._history.failed_loads(), models
        )

    def dump(self) -> PipelineState:
        """It shares its parts with the pipeline: encode it before the next call."""
        sources = [source.dump() for source in self._sources.values()]
        return PipelineState(self._store.dump(), self._history.dump(), sources)

    def restore(self, state: PipelineState, saved_by: float) -> None:
        """`saved_by` is a time at which the state had been saved."""
        state = fit_to_restore(state if self._shared.evidence else without_evidence(state), saved_by)
        for saved in state.sources:
            source = Source(saved.origin, self._shared, 0, saved)
            self._sources[saved.origin.key] = self._timed[saved.origin.key] = source
            self._count_unfinished(source)
            for writer, stream in saved.streams.items():
                self._open_stream(source, writer, dict(stream.labels), stream)
        self._store.restore(state.store)
        self._history.restore(state.history)

    def _begin_change(self, now: float) -> None:
        self._now = now
        self._changes += 1

    def _count_unfinished(self, source: Source) -> int:
        held = source.reader.unfinished_bytes
        self._unfinished_total += held - self._unfinished.pop(source.origin.key, 0)
        if held:
            self._unfinished[source.origin.key] = held
        return held

    def _tick_source(self, source: Source, now: float) -> None:
        if not source.last_read_at:
            # Restored: its timers wait until the input has had a chance to say that it is behind.
            source.last_read_at = source.behind_at = now
            return
        may_flush = source.reader.has_unfinished and not source.peeked
        if may_flush and now - source.last_read_at >= _UNFINISHED_LINE_SECONDS:
            self._changes += 1
            source.flush_if_whole(now)
            self._count_unfinished(source)
        for stream in source.streams.values():
            stream.tracker.tick(now, source.last_written_at)
            stream.recorder.flush()
        if not (may_flush or any(stream.tracker.is_waiting for stream in source.streams.values())):
            del self._timed[source.origin.key]

    def _open_source(self, block: Block, now: float) -> Source:
        if len(self._sources) >= MAX_SOURCES:
            self._store.drop("stream_limit")
            dormant = (key for key, source in self._sources.items() if not source.streams)
            self.finish(next(dormant, None) or next(iter(self._sources)), now)
        return Source(block.origin, self._shared, now)

    def _with_streams(self) -> Iterator[Source]:
        return (source for source in self._sources.values() if source.streams)

    def _open_stream(
        self, source: Source, writer: str, labels: dict[str, str], state: StreamState | None = None
    ) -> Stream:
        if self._stream_count >= MAX_STREAMS:
            self._store.drop("stream_limit")
            idle = next(self._with_streams())
            self._end_stream(idle, next(iter(idle.streams)), writer_gone=False)
        origin = source.origin
        # Names come from paths, envelopes and syslog headers, so they are a stranger's text too.
        name = safe(f"{origin.key} ({writer})" if writer else origin.key)
        model = origin.model and safe(origin.model)
        if not state:
            labels = {label: plain(value) for label, value in (labels | dict(origin.labels)).items()}
        # A pod's or a sender's stream is the same whichever machine reads it.
        seed = name if labels.keys() & {"pod", "host"} else f"{self._host} {name}"
        recorder = Recorder(self._store, self._history, name, as_labels(labels), self._settled)
        tracker = Tracker(Context(name, labels, model, seed, recorder), state.tracker if state else None)
        stream = source.streams[writer] = Stream(as_labels(labels), recorder, tracker, state)
        self._stream_count += 1
        return stream

    def _settled(self, result: Result) -> None:
        self._history.add(result, self._now)
        if self._on_result:
            self._on_result(result)

    def _end(self, key: str, now: float, crash: str | None, *, writer_gone: bool) -> None:
        source = self._sources.get(key)
        if source is None:
            return
        self._begin_change(now)
        source.flush(now)
        self._count_unfinished(source)
        for writer, stream in list(source.streams.items()):
            if crash:
                stream.handle(self._shared.captured((crash_event(crash),), crash), b"", None, now, None, now)
            self._end_stream(source, writer, writer_gone=writer_gone)
        del self._sources[key]
        self._timed.pop(key, None)

    def _end_stream(self, source: Source, writer: str, *, writer_gone: bool) -> None:
        stream = source.streams.pop(writer)
        stream.tracker.end(writer_gone=writer_gone)
        stream.recorder.close(self._now)
        self._stream_count -= 1
