"""All that one stream's tracking remembers."""

from msgspec import Struct

from trtexporter.records.stamps import Moment
from trtexporter.tracking.buffered import UnwrappedBuild
from trtexporter.tracking.causes import Unclaimed
from trtexporter.tracking.process import Process
from trtexporter.tracking.readiness import Standing
from trtexporter.tracking.server import Server


class TrackerState(Struct):
    processes: list[Process]
    """The process that writes now is the last."""
    unclaimed: Unclaimed
    servers: list[Server] = []
    models: dict[str, dict[str, Standing]] = {}
    unwrapped: list[UnwrappedBuild] = []
    moment: Moment = (0, None)
    """When the latest line was written."""
    runs_in_parallel: bool = False
    """The stream has shown processes that write at once, so a silent one is likely alive."""
    marked: dict[str, str] = {}
    """The names from marker lines. Attempts share it, so it is replaced and never changed."""
    marked_outside_blocks: dict[str, str] = {}
    """What `marked` goes back to when a block of `trtexporter.build()` ends."""

    def model_of(self, process: Process) -> str | None:
        return self.marked.get("model") or process.model()

    @classmethod
    def new(cls) -> "TrackerState":
        return cls([Process()], Unclaimed())
