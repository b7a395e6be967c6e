"""One source of bytes: its unfinished line, and when it last wrote."""

from msgspec import Struct

from trtexporter.decode.reader import Reader, ReaderState
from trtexporter.decode.text import decode_line
from trtexporter.dialects.rulebook import first_to_fit
from trtexporter.pipeline.dating import Dating
from trtexporter.pipeline.lines import Lines
from trtexporter.pipeline.packing import Packed
from trtexporter.pipeline.shared import Shared
from trtexporter.records.events import Event, Figure, Lifetime, Readiness, Step, Trouble
from trtexporter.records.sources import Block, Origin, Sender


class SourceState(Struct):
    origin_key: str
    sender: Sender | None
    reader: ReaderState
    last_written_at: float
    silent_since: float


class Source:
    """`now` is always the pipeline's own clock."""

    def __init__(self, origin: Origin, shared: Shared, now: float, state: SourceState | None = None) -> None:
        self.reader = Reader(shared.matchers.finder, shared.drop, state.reader if state else None)
        self.silent_since = state.silent_since if state else now
        self.last_read_at: float | None = None
        self.behind_at = now
        self.peeked = False
        """The unfinished line has been looked at since it last grew."""
        self.packed: Packed[SourceState] | None = None
        """Kept from a save until it next changes, to spare the saves between."""
        self._shared = shared
        self._dating = Dating(state.last_written_at if state else 0.0)
        self._lines = Lines(origin, self.reader, shared, self._dating)
        self._tail_hash: int | None = None

    @property
    def origin(self) -> Origin:
        return self._lines.origin

    @origin.setter
    def origin(self, origin: Origin) -> None:
        self._lines.origin, self.packed = origin, None

    def feed(self, block: Block, unix_time: float, now: float) -> None:
        self.packed = None
        self._dating.read_at, self._dating.last_written_at = unix_time, min(block.time, unix_time)
        self.peeked, self.last_read_at, self.silent_since = False, now, now - max(0, unix_time - block.time)
        lines = self.reader.read(block.data)
        if hash(block.tail) != self._tail_hash:
            self._tail_hash = hash(block.tail)
            self._dating.tail_stamp = self.reader.last_stamp(block.tail) if block.tail else None
        self._lines.read(lines, now)

    def rewind(self) -> None:
        self.packed = None
        self.reader.rewind()
        for stream in self._shared.streams.visit(self.origin.key):
            # So that a daemon that begins with this file gives its builds the same ids.
            stream.state.digest = 0

    def flush(self, now: float) -> None:
        self.packed = None
        self._lines.read(self.reader.flush(), now)

    def flush_if_whole(self, now: float) -> None:
        """A last line may never get its newline; but a buffered writer also pauses in mid-line."""
        self.peeked = True
        for raw, shape, numbers, _ in self.reader.peek():
            plan = self._shared.matchers.plans.of(shape, numbers, True)
            fit = first_to_fit(plan.candidates, decode_line(raw))
            if fit and any(map(_shows_a_whole_line, fit[1])):
                self.flush(now)
                return

    def dump(self) -> SourceState:
        key, sender, written_at = self.origin.key, self.origin.sender, self._dating.last_written_at
        return SourceState(key, sender, self.reader.dump(), written_at, self.silent_since)


def _shows_a_whole_line(event: Event) -> bool:
    """Lines that end something are the ones that a program leaves without their newline."""
    if isinstance(event, Step):
        return event.kind != "benchmark" and (bool(event.cause) or event.signal in ("produced", "succeeded"))
    if isinstance(event, Lifetime):
        return event.change in ("moved_on", "flushed", "ended", "died")
    if isinstance(event, Figure):
        return event.name.startswith(("peak_gpu_mib", "gpu_mem_mib"))
    return isinstance(event, Readiness) or (isinstance(event, Trouble) and event.runtime_error)
