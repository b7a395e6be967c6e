"""All open streams: opening them under their labels, finding them by PID, packing them, and limiting them."""

from collections.abc import Callable, Iterator

from trtexporter.decode.safe_text import plain, safe
from trtexporter.metrics import catalogue
from trtexporter.metrics.places import without_pod
from trtexporter.metrics.store import Store
from trtexporter.pipeline.open_stream import NamedStreamState, OpenStream, Writers
from trtexporter.pipeline.packing import KEPT_UNPACKED_SECONDS, Packed
from trtexporter.pipeline.readiness import Readiness
from trtexporter.pipeline.recorder import Feeds, Recorder
from trtexporter.pipeline.stream import Stream, StreamState
from trtexporter.records.results import Error, Result
from trtexporter.records.sources import Labels, Origin, Writer, as_labels
from trtexporter.system.memory import shared_if_equal
from trtexporter.tracking.tracker import Tracker

MAX_STREAMS = 5_000
IDLE_WRITER_SECONDS = 7 * 24 * 3600
_PACKED_AT_ONCE = 50


class Streams:
    def __init__(
        self,
        store: Store,
        readiness: Readiness,
        host: str,
        on_result: Callable[[Result | Error], None],
        pack: Callable[[NamedStreamState], Packed[NamedStreamState]] | None = None,
    ) -> None:
        self.now = 0.0
        self._clock = 0.0
        """The pipeline's, at the last packing."""
        self._by_source: dict[str, Writers] = {}
        self._by_alias: dict[tuple[str, str], OpenStream] = {}
        self._unpacked_until: dict[OpenStream, float] = {}
        self._left_unpacked = 0
        """How many the last packing could not pack."""
        self._none = Writers(self._use)
        self._count = 0
        self._store = store
        self._feeds = Feeds(catalogue.ALL)
        self._readiness = readiness
        self._host = host
        self._on_result = on_result
        self._pack = pack

    def __iter__(self) -> Iterator[OpenStream]:
        return (each for writers in self._by_source.values() for each in writers.by_name.values())

    def of(self, key: str) -> Writers:
        return self._by_source.get(key, self._none)

    def visit(self, key: str) -> Iterator[Stream]:
        """Each of the source's streams in turn. One that was packed is packed again before the next."""
        for each in self.of(key):
            was_packed = not each.live
            yield self._use(each)
            if was_packed:
                self._pack_if_idle(each)

    def known_as(self, host: str, alias: str) -> tuple[str, Stream] | None:
        """The latest stream of that host with that PID or name, and its source's key."""
        each = self._by_alias.get((host, alias))
        return (each.origin.key, self._use(each)) if each else None

    def open(self, origin: Origin, writer: str, state: StreamState) -> Stream:
        if self._count >= MAX_STREAMS:
            self._make_room()
        # Names come from paths, envelopes and syslog headers, so they are a stranger's text too.
        name = safe(f"{origin.key} ({writer})" if writer else origin.key)
        own = {label: plain(value) for label, value in (state.labels | dict(origin.labels)).items()}
        labels = shared_if_equal(as_labels(own), origin.labels)
        each = OpenStream(origin, writer, shared_if_equal(name, origin.key), labels, None)
        self._by_source.setdefault(origin.key, Writers(self._use)).by_name[writer] = each
        self._count += 1
        for alias in state.aliases:
            self._by_alias[own.get("host", ""), alias] = each
        return self._start(each, state, unpacked_until=0)

    def restore(self, origin: Origin, saved: NamedStreamState) -> bool:
        """Open it, and pack it if it is idle. Returns whether it was."""
        self.open(origin, saved.writer, saved.state)
        return self._pack_if_idle(self.of(origin.key).by_name[saved.writer])

    def relabel(self, origin: Origin) -> None:
        """Open the source's streams again under this origin, with their attempts."""
        for each in list(self.of(origin.key)):
            was_packed = not each.live
            self.open(origin, each.writer, self._set_down(each))
            if was_packed:
                self._pack_if_idle(self.of(origin.key).by_name[each.writer])

    def mute_superseded(self, is_superseded: Callable[[str], bool]) -> None:
        """A stream that is opened again tells of its servers again, which must not undo its successor's."""
        for each in self:
            if not is_superseded(each.name):
                continue
            if each.live:
                each.live.tracker.collect()
            else:
                each.had_told_of_servers = True

    def end(self, key: str, writer: str, *, writer_gone: bool) -> None:
        each = self._by_source[key].by_name[writer]
        self._use(each).tracker.end(writer_gone=writer_gone)
        self._set_down(each)

    def end_idle_writers(self, clock: float) -> int:
        """In a log with many writers, such as the journal, nothing tells that a process has ended."""
        idle = [
            each
            for each in self
            if each.writer and clock - each.heard_at > IDLE_WRITER_SECONDS and not each.has_work
        ]
        for each in idle:
            self.end(each.origin.key, each.writer, writer_gone=False)
        return len(idle)

    @property
    def are_piling_up(self) -> bool:
        """Whether so many have been unpacked or opened that packing should not wait for a tick."""
        room = max(_PACKED_AT_ONCE, self._left_unpacked // 4)
        return len(self._unpacked_until) > self._left_unpacked + room

    def pack_idle(self, clock: float) -> None:
        self._clock = clock
        for each in [each for each, until in self._unpacked_until.items() if until <= clock]:
            self._pack_if_idle(each)
        self._left_unpacked = len(self._unpacked_until)

    def dump(self) -> list[NamedStreamState | Packed[NamedStreamState]]:
        return [each.packed or self._dump(each) for each in self]

    def _dump(self, each: OpenStream) -> NamedStreamState | Packed[NamedStreamState]:
        if not self._pack:
            return _named(each)
        each.packed = self._pack(_named(each))
        return each.packed

    def _use(self, each: OpenStream) -> Stream:
        stream = each.live or self._unpack(each)
        each.packed = None
        return stream

    def _start(self, each: OpenStream, state: StreamState, unpacked_until: float) -> Stream:
        name, labels, origin = each.name, dict(each.labels), each.origin
        # A pod's or a sender's stream is the same whichever machine reads it.
        seed = name if labels.keys() & {"pod", "host"} else f"{self._host} {name}"
        model, default_model = (text and safe(text) for text in (origin.model, origin.default_model))
        tracker = Tracker(Writer(name, labels, model, seed, default_model), state.tracker)
        recorder = Recorder(self._store, self._feeds, self._readiness, each.labels, self._on_result)
        each.live = Stream(state, tracker, recorder)
        self._unpacked_until[each] = unpacked_until
        return each.live

    def _pack_if_idle(self, each: OpenStream) -> bool:
        if not (self._pack and (stream := each.live)) or stream.tracker.is_waiting:
            return False
        each.packed = self._pack(_named(each))
        each.was_active, each.had_work, each.was_heard_at = each.is_active, each.has_work, each.heard_at
        # All else is collected as soon as it is concluded.
        each.had_told_of_servers = not stream.tracker.collect()
        # In the recorder's place, so that its series neither expire nor fold.
        for labels in _held_by(each):
            self._store.hold(labels)
        stream.recorder.close(self.now)
        each.live = None
        del self._unpacked_until[each]
        return True

    def _unpack(self, each: OpenStream) -> Stream:
        assert each.packed
        stream = self._start(each, each.packed.unpack().state, self._clock + KEPT_UNPACKED_SECONDS)
        stream.tracker.heard_at = each.was_heard_at
        if each.had_told_of_servers:
            # A new tracker tells of them again, and would undo what a later stream has said since.
            stream.tracker.collect()
        for labels in _held_by(each):
            self._store.release(labels, self.now)
        return stream

    def _set_down(self, each: OpenStream) -> StreamState:
        """Let go of a stream without ending its attempts, so that it can be opened again."""
        stream, writers = self._use(each), self._by_source[each.origin.key]
        del writers.by_name[each.writer], self._unpacked_until[each]
        if not writers:
            del self._by_source[each.origin.key]
        stream.flush()
        stream.recorder.close(self.now)
        self._count -= 1
        for alias in stream.state.aliases:
            address = stream.writer.labels.get("host", ""), alias
            if self._by_alias.get(address) is each:
                del self._by_alias[address]
        return stream.dump()

    def _make_room(self) -> None:
        """End a fiftieth: first those with nothing to lose, then those of the source with the most."""
        ranked = sorted(self, key=lambda each: (each.has_work, -len(self.of(each.origin.key)), each.heard_at))
        for each in ranked[: max(1, MAX_STREAMS // 50)]:
            self._store.drop("stream_limit")
            self.end(each.origin.key, each.writer, writer_gone=False)


def _named(stream: OpenStream) -> NamedStreamState:
    assert stream.live
    return NamedStreamState(stream.origin.key, stream.writer, stream.live.dump())


def _held_by(stream: OpenStream) -> tuple[Labels, Labels]:
    return stream.labels, without_pod(stream.labels)
