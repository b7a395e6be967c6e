"""All open streams: opening them under their labels, finding them by PID, and keeping their number down."""

from collections.abc import Callable, Iterator

from trtexporter.decode.safe_text import plain, safe
from trtexporter.metrics import catalogue
from trtexporter.metrics.store import Store
from trtexporter.pipeline.readiness import Readiness
from trtexporter.pipeline.recorder import Feeds, Recorder
from trtexporter.pipeline.stream import Stream, StreamState
from trtexporter.records.results import Error, Result
from trtexporter.records.sources import Origin, Writer, as_labels
from trtexporter.tracking.tracker import Tracker

MAX_STREAMS = 5_000
IDLE_WRITER_SECONDS = 7 * 24 * 3600


class Streams:
    def __init__(
        self, store: Store, readiness: Readiness, host: str, on_result: Callable[[Result | Error], None]
    ) -> None:
        self.by_source: dict[str, dict[str, Stream]] = {}
        """By the source's key, then by writer; a file with one writer has only the empty name."""
        self.now = 0.0
        self._by_alias: dict[tuple[str, str], tuple[str, Stream]] = {}
        self._count = 0
        self._store = store
        self._feeds = Feeds(catalogue.ALL)
        self._readiness = readiness
        self._host = host
        self._on_result = on_result

    def __iter__(self) -> Iterator[Stream]:
        return (stream for streams in self.by_source.values() for stream in streams.values())

    def of(self, key: str) -> dict[str, Stream]:
        return self.by_source.get(key) or {}

    def known_as(self, host: str, alias: str) -> tuple[str, Stream] | None:
        """The latest stream of that host with that PID or name, and its source's key."""
        return self._by_alias.get((host, alias))

    def open(self, origin: Origin, writer: str, state: StreamState) -> Stream:
        if self._count >= MAX_STREAMS:
            self._make_room()
        # Names come from paths, envelopes and syslog headers, so they are a stranger's text too.
        name = safe(f"{origin.key} ({writer})" if writer else origin.key)
        labels = {label: plain(value) for label, value in (state.labels | dict(origin.labels)).items()}
        # A pod's or a sender's stream is the same whichever machine reads it.
        seed = name if labels.keys() & {"pod", "host"} else f"{self._host} {name}"
        model, default_model = (each and safe(each) for each in (origin.model, origin.default_model))
        tracker = Tracker(Writer(name, labels, model, seed, default_model), state.tracker)
        recorder = Recorder(self._store, self._feeds, self._readiness, as_labels(labels), self._on_result)
        stream = self.by_source.setdefault(origin.key, {})[writer] = Stream(state, tracker, recorder)
        self._count += 1
        for alias in state.aliases:
            self._by_alias[labels.get("host", ""), alias] = origin.key, stream
        return stream

    def end(self, key: str, writer: str, *, writer_gone: bool) -> None:
        stream = self.by_source[key][writer]
        stream.tracker.end(writer_gone=writer_gone)
        self.set_down(key, writer)

    def end_idle_writers(self, clock: float) -> int:
        """In a log with many writers, such as the journal, nothing tells that a process has ended."""
        idle = [
            (key, writer)
            for key, streams in self.by_source.items()
            for writer, stream in streams.items()
            if writer
            and clock - stream.tracker.heard_at > IDLE_WRITER_SECONDS
            and not stream.tracker.has_work
        ]
        for key, writer in idle:
            self.end(key, writer, writer_gone=False)
        return len(idle)

    def set_down(self, key: str, writer: str) -> StreamState:
        """Let go of a stream without ending its attempts, so that it can be opened again."""
        stream = self.by_source[key].pop(writer)
        if not self.by_source[key]:
            del self.by_source[key]
        stream.flush()
        stream.recorder.close(self.now)
        self._count -= 1
        for alias in stream.state.aliases:
            address = stream.writer.labels.get("host", ""), alias
            if self._by_alias.get(address) == (key, stream):
                del self._by_alias[address]
        return stream.dump()

    def _make_room(self) -> None:
        """End a fiftieth: first those with nothing to lose, then those of the source with the most."""
        ranked = sorted(
            (
                (key, writer, stream)
                for key, each in self.by_source.items()
                for writer, stream in each.items()
            ),
            key=lambda entry: (
                entry[2].tracker.has_work,
                -len(self.by_source[entry[0]]),
                entry[2].tracker.heard_at,
            ),
        )
        for key, writer, _ in ranked[: max(1, MAX_STREAMS // 50)]:
            self._store.drop("stream_limit")
            self.end(key, writer, writer_gone=False)
