"""The eight events that dialects read from lines, and that tracking follows."""

from enum import IntEnum
from typing import Literal

from msgspec import Struct

from trtexporter.records.reasons import Cause
from trtexporter.records.stamps import Stamp

Kind = Literal["build", "engine_load", "model_load", "benchmark", "fallback", "start", "crash"]
"""What is attempted. The last two are a server's."""

Signal = Literal[
    "hinted",  # It may be starting, but the same line is printed where nothing follows.
    "progressed",  # It is at work.
    "noted",  # It has reached a stage or a phase, and that says nothing of its outcome.
    "resumed",  # The engine so far was only the calibrator's, and the work goes on.
    "implied",  # An engine exists, but it may have come from elsewhere.
    "produced",  # It has made an engine.
    "succeeded",  # Its tool says so.
    "used",  # The tool has gone on to use the result.
    "erred",  # An error, which the call may outlive.
    "aborted",  # An error with which the call returns.
    "raised",  # The program complained, as with an exception.
    "failed",  # Its tool says so, or its process died.
    "revoked",  # Its result was lost after all, as when an engine cannot be saved.
    "cancelled",  # It was no attempt, as when a cache has the engine.
    "ended",  # Its process is over, or the next attempt has begun.
    "timed_out",  # Nothing more came of it in time.
]


class Stage(IntEnum):
    """How far an attempt has come. Progress at a stage that it has passed belongs to another attempt."""

    NONE = 0
    LAUNCH = 1
    PARSE = 2
    NETWORK = 3
    START = 4
    OPTIMIZE = 5
    ASSEMBLE = 6
    RETURN = 7
    """The builder's last line, which states its peak memory."""
    END = 8
    """The tool's own end line."""
    SAVE = 9
    USE = 10


class Producer(Struct, frozen=True):
    """A tool, and the habits that change how its builds are followed."""

    name: str
    claims_plain_lines: bool = False
    """After one of its own lines, TensorRT lines that name no tool are taken for this tool's."""
    needs_end_line: bool = False
    """Its build fails if it dies before its own end line, even though TensorRT had finished."""
    builds_side_by_side: bool = False
    buffers_output: bool = False
    raises: bool = False
    """An exception while it builds is its way of reporting a failure."""
    hosts_models: bool = False
    """It is a server for many models, and the engines inside it are no servers of their own."""
    only_launches: bool = False
    """It only launches a server. The tool of that server replaces it, once a line shows which that is."""


PLAIN = Producer("tensorrt")
"""TensorRT's API under an application that we do not know."""


class Line(Struct, gc=False):
    """Where and when an event was seen."""

    producer: Producer
    time: float
    """When it happened, in Unix seconds."""
    stamp: Stamp | None
    read_at: float
    """By the pipeline's own clock, which never steps."""
    digest: int
    """A checksum of this line and the recognised lines before it in the same file."""
    times: int = 1
    """How many errors or warnings it stands for, where rsyslog has folded repeats."""


class Event(Struct, frozen=True, gc=False):
    pass


class Step(Event, frozen=True):
    """Something happened to an attempt."""

    kind: Kind | None
    """None for whatever the process is working on."""
    signal: Signal
    stage: Stage = Stage.NONE
    message_id: str = ""
    """Names a message that an attempt prints once, so that a second one shows a second attempt."""
    cause: Cause | None = None
    key: str | None = None
    """What is attempted, where the line says: a model, a file, a subgraph, or a server's replica."""
    version: str | None = None
    rank: str | None = None
    """Which of the processes that work together on it wrote the line."""
    seconds: float | None = None
    """How long the attempt took, as `timer` measured it."""
    timer: Literal["builder", "wrapper", "run"] = "wrapper"
    """The builder times one pass, and a wrapper all of them. A run's figure beats both."""
    until: Stage = Stage.NONE
    """The attempt lasts until this stage, because a line such as this one is always followed by another."""
    phase: str | None = None
    """The phase that begins here; or, for a start with `seconds`, the one that took that long."""
    wait: float | None = None
    """How many seconds the next line may take, where that is longer than usual."""
    opens: bool = True
    """False if the step cannot open an attempt, and so counts only for one that exists."""
    may_repeat: bool = False
    """One attempt may print its message several times in the same moment."""


class Name(Event, frozen=True):
    """Labels, such as `model`, `precision` or `gpu_model`."""

    names: dict[str, str]
    reach: Literal["next", "last", "lasting", "added", "device", "server"] = "next"
    """What the names apply to.

    `next`: the open or next build. `last`: the latest build. `lasting`: every build. `added`: as `next`, but
    joined to the present names. `device`: the machine. `server`: the server that is starting.
    """


class Figure(Event, frozen=True):
    """A measurement. It goes to the record's field of that name, or else into the record's `figures`."""

    kind: Kind | None
    """The figure belongs to the latest attempt of this kind, or with None to the process."""
    name: str
    """With a dot before each key, where the field is a dictionary: `engine_memory_bytes.weights`."""
    value: float | str
    keep: Literal["last", "first", "max", "sum", "under_heading"] = "last"
    """`under_heading`: the figure named `heading` is the first part of its name."""


class Tally(Event, frozen=True):
    """Something that is counted as it comes, such as a warning."""

    name: str
    detail: str = ""


class Trouble(Event, frozen=True):
    """An error or a warning that can explain a failure, but is no failure by itself."""

    cause: Cause
    fatal_to: Kind | None = None
    """A running attempt of this kind has failed, unless a result follows."""
    runtime_error: bool = False
    """It counts as a runtime error, unless it belongs to an attempt."""
    request: str | None = None
    """Set if it failed a server's request. Errors with the same id here repeat one another."""
    model: str | None = None
    """The model that the request was for."""


class Readiness(Event, frozen=True):
    """What a server says of a model, apart from loading it."""

    model: str
    version: str | None
    state: Literal["ready", "unavailable", "unloading", "unloaded", "absent"]
    cause: Cause | None = None


BlockTurn = Literal["began", "left", "raised"]


class Marker(Event, frozen=True):
    """The program names its own work from here on, which beats the names that the log gives."""

    names: dict[str, str]
    """An empty value withdraws the earlier name."""
    block: BlockTurn | None = None
    """What became of a block of its code that is to build an engine."""
    cause: Cause | None = None


class Lifetime(Event, frozen=True):
    """A turn in the life of the process that writes the lines."""

    change: Literal[
        "started", "identified", "moved_on", "flushed", "stopping", "vanished", "ended", "died", "restarted"
    ]  # fmt: skip
    """`identified`: the line says whose it is. `moved_on`: it begins other work, so its results are final.
    `flushed`: the same, and none of its lines is still in a buffer. `vanished`: it is gone, and nothing says
    how. `restarted`: its container has started again."""
    key: str | None = None
    """Tells the processes of one stream apart."""
    tasks: tuple[Kind, ...] | None = None
    """What its command asks for, in order."""
    names: dict[str, str] = {}
    cause: Cause | None = None
    known_as: str | None = None
    """The line is about another process of this host, with that PID or unit name."""
    in_python: bool = False
    """Python tells of the death. In a server that hosts models, that is only one model's process."""
