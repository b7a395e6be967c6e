"""An open stream, packed or not, and what can be asked of it without unpacking it."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from trtexporter.pipeline.packing import Packed
from trtexporter.pipeline.stream import Stream, StreamState
from trtexporter.records.sources import Labels, Origin


class NamedStreamState(Struct):
    origin_key: str
    writer: str
    state: StreamState


class OpenStream(Struct, eq=False, gc=False):
    origin: Origin
    writer: str
    name: str
    """The source's key and the writer, as results show them."""
    labels: Labels
    live: Stream | None
    packed: Packed[NamedStreamState] | None = None
    """Beside `live`, it is kept from a save until the stream is next used, to spare the saves between."""

    # As they were when it was packed.
    was_active: bool = False
    had_work: bool = False
    was_heard_at: float = 0
    had_told_of_servers: bool = False

    @property
    def is_active(self) -> bool:
        """Whether it has shown a known producer."""
        return self.live.state.awake if self.live else self.was_active

    @property
    def has_work(self) -> bool:
        return self.live.tracker.has_work if self.live else self.had_work

    @property
    def heard_at(self) -> float:
        return self.live.tracker.heard_at if self.live else self.was_heard_at


class Writers:
    """One source's streams. A file with one writer has only the empty name."""

    __slots__ = ("_use", "by_name")

    def __init__(self, use: Callable[[OpenStream], Stream]) -> None:
        self.by_name: dict[str, OpenStream] = {}
        self._use = use

    def __len__(self) -> int:
        return len(self.by_name)

    def __iter__(self) -> Iterator[OpenStream]:
        return iter(self.by_name.values())

    def get(self, writer: str) -> Stream | None:
        """It is unpacked if need be. Do not keep it: a change to it later would not be saved."""
        each = self.by_name.get(writer)
        return self._use(each) if each else None

    def tick(self, clock: float, silent_seconds: float) -> bool:
        """Run the timers, and say whether there were any."""
        waiting = [(each, each.live) for each in self if each.live and each.live.tracker.is_waiting]
        for each, stream in waiting:
            stream.tracker.tick(clock, silent_seconds)
            # A tick that concludes nothing need not be saved, since a restart would do it again.
            if conclusions := stream.tracker.collect():
                each.packed = None
                stream.recorder.record(conclusions)
        return bool(waiting)

    def unpacked(self) -> list[Stream]:
        """Only to be read."""
        return [each.live for each in self.by_name.values() if each.live]
