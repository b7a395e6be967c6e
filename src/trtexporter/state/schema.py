"""State format 3: all that is saved, apart from the structs that the pipeline works on.

It holds no settings, and names its enums and labels, so that the code may reorder them. A new field needs a
default, which for a list or a dictionary is the empty one. Any other change needs a new format, and a step in
`migrations.py`. Results and file positions are saved as their own records, which change only by gaining
fields. The items of the long lists are Raw, so that they can be decoded one at a time.
"""

from typing import Literal

from msgspec import Raw, Struct

from trtexporter.records.events import Kind, Signal
from trtexporter.records.reasons import Reason
from trtexporter.records.results import (
    Benchmark,
    Build,
    EngineLoad,
    Error,
    ModelLoad,
    ModelState,
    ServerCrash,
    ServerStart,
    ServerState,
)
from trtexporter.records.sources import Labels, Sender
from trtexporter.records.stamps import Moment, Stamp
from trtexporter.state.positions import FilePositions, JournalPosition


class Cause(Struct, omit_defaults=True):
    reason: Reason
    weight: str
    evidence: str | None = None
    reason_in_build: Reason | None = None


class Attempt(Struct, omit_defaults=True):
    kind: Kind
    producer: str
    start: Moment
    latest: Moment
    first_digest: int
    state: str
    names: dict[str, str] = {}
    key: str | None = None
    version: str | None = None
    rank: str | None = None
    cause: Cause | None = None
    first_stage: str = "none"
    stage: str = "none"
    until: str = "none"
    message_ids: tuple[str, ...] = ()
    passes: int = 1
    end: Moment | None = None
    last_digest: int = 0
    is_current: bool = False
    heard_at: float = 0
    patience: float | None = None
    seconds: dict[str, float] = {}
    figures: dict[str, int | float | str] = {}
    phases: list[tuple[str, Moment]] = []
    memory: dict[str, list[tuple[float, float]]] = {}
    marked: dict[str, str] = {}


class Process(Struct, omit_defaults=True):
    key: str | None = None
    tasks: tuple[Kind, ...] | None = None
    status: str = "writing"
    latest: Moment = (0, None)
    heard_at: float = 0
    attempts: list[Attempt] = []
    names: dict[str, str] = {}
    next_names: dict[str, str] = {}
    lasting_names: dict[str, str] = {}
    device: dict[str, str] = {}


class RuntimeFault(Struct, array_like=True):
    tool: str
    model: str | None
    reason: Reason
    evidence: str | None = None
    time: float = 0
    count: int = 1


class Unclaimed(Struct, omit_defaults=True):
    cause: Cause | None = None
    latest: Moment = (0, None)
    errors: list[RuntimeFault] = []
    first: Moment = (0, None)
    due: float = 0


class UnwrappedBuild(Struct):
    verdict: Signal | None
    end: Moment
    seconds: float | None
    model: str | None


class Timeline(Struct, omit_defaults=True):
    first: Stamp | None = None
    last: Stamp | None = None
    began: dict[str, float] = {}
    reported: dict[str, dict[str, float]] = {}
    stamped: dict[str, float] = {}
    open: dict[str, str] = {}


class Server(Struct, omit_defaults=True):
    producer: str
    attempt: Attempt
    timeline: Timeline
    unclaimed: Unclaimed
    latest: Moment = (0, None)
    replica: str | None = None
    status: Literal["unknown", "starting", "ready", "stopping", "vanished", "dead"] = "unknown"
    names: dict[str, str] = {}
    failed_load: Cause | None = None
    readings: dict[str, tuple[float, str | None]] = {}
    engine_stage: str = "none"
    errors_seen: dict[str, Moment] = {}


class Tracker(Struct, omit_defaults=True):
    processes: list[Process]
    unclaimed: Unclaimed
    servers: list[Server] = []
    models: dict[str, dict[str, str]] = {}
    unwrapped: list[UnwrappedBuild] = []
    moment: Moment = (0, None)
    runs_in_parallel: bool = False
    marked: dict[str, str] = {}
    marked_outside_blocks: dict[str, str] = {}


class Stream(Struct, omit_defaults=True):
    origin_key: str
    """The key of the stream's source."""
    writer: str
    tracker: Tracker
    claimant: str
    labels: dict[str, str] = {}
    aliases: tuple[str, ...] = ()
    awake: bool = False
    digest: int = 0
    stamp: Stamp | None = None
    lines_to_follow: int = 0
    topic: str = "error"
    last_handler: tuple[int, int, int] = (0, 0, 0)
    last_message: int = 0


class UnfinishedLine(Struct, omit_defaults=True):
    unfinished: bytes = b""
    long_line_prefix: bytes | None = None
    skipping: bool = False


class UnfinishedRecord(Struct):
    line: UnfinishedLine
    time: bytes


class Envelopes(Struct, frozen=True, omit_defaults=True):
    stern_writers: tuple[int, ...] = ()
    has_microseconds: bool = False
    has_bare_continuations: bool = False
    last_prefix: bytes = b""


class Source(Struct, omit_defaults=True):
    key: str
    last_written_at: float
    silent_since: float
    line: UnfinishedLine
    sender: Sender | None = None
    encoding: str | None = None
    last_bytes: bytes = b""
    records: dict[str, UnfinishedRecord] = {}
    """By descriptor."""
    following: int = 0
    journal_entry: bytes = b""
    envelopes: Envelopes = Envelopes()


Series = tuple[tuple[Labels, tuple[str, ...]], int | float | tuple[int | float, ...]]
"""The stream's labels and the values of the family's; then a number, or a histogram's buckets and sum."""


class Family(Struct):
    labels: tuple[str, ...]
    series: list[Raw]
    """Each is a Series."""


class History(Struct):
    builds: list[tuple[float, Build]]
    benchmarks: list[tuple[float, Benchmark]]
    failed_engine_loads: list[EngineLoad]
    failed_model_loads: list[ModelLoad]
    models: list[ModelState]
    servers: list[ServerState] = []
    starts: list[tuple[float, ServerStart]] = []
    crashes: list[ServerCrash] = []
    errors: list[Error] = []


class Host(Struct, frozen=True, array_like=True):
    input: str
    name: str
    last_message: float
    first_heard_at: float
    heard_at: float
    is_known: bool


class Checkpoints(Struct, omit_defaults=True):
    """How far each input has come."""

    files: FilePositions = FilePositions()
    echo: FilePositions | None = None
    syslog: dict[str, float] = {}
    journal: JournalPosition | None = None


class State(Struct):
    clock: float
    """Seconds that the exporter has run, over all its starts. Timers are by this clock."""
    counting_since: float | None
    metrics: dict[str, Family]
    ended_labels: list[tuple[Labels, float]]
    history: History
    sources: list[Raw]
    """Each is a Source, and each of the next a Stream."""
    streams: list[Raw]
    inputs: Checkpoints
    hosts: list[Host] = []
    closed_counters: list[str] = []
    """Where counters have folded in the last day, as `DIGEST@TIME;`, and the series cap that folded them."""
    closed_at_cap: int = 0
