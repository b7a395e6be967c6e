"""The vocabulary between dialects, which read lines, and tracking, which follows builds and loads.

Many events carry a `wording`: a name for the message that gave them. One build is often told in several
wordings, but seldom twice in the same one, so a repeated wording is how tracking sees the next build.
Open builds are saved with the numbers of `Weight`, `Stage` and `Authority`: changing one needs a migration.
"""

from enum import IntEnum
from typing import Literal

from msgspec import Struct

from trtexporter.records.reasons import Reason
from trtexporter.records.stamps import Stamp


class Producer(Struct, frozen=True):
    """A tool, and the habits that change how its builds are followed."""

    name: str
    claims_plain_lines: bool = False
    """Once it has spoken, TensorRT lines that name no tool are its own."""
    has_end_line: bool = False
    """A build is not over until the tool says so, whatever TensorRT printed."""
    builds_side_by_side: bool = False
    raises: bool = False
    """An exception while it builds is its verdict."""
    probes: bool = False
    """It runs the parser to learn what TensorRT supports, so parser errors fail nothing."""


PLAIN = Producer("tensorrt")
"""TensorRT's API under an application that we do not know."""


class Weight(IntEnum):
    """The heaviest cause wins, and the earliest among equals."""

    UNEXPLAINED = 0
    CRASH = 1
    AFTERMATH = 2
    ASSERTION = 3
    NO_IMPLEMENTATION = 4
    BARE_PARSE = 5
    WARNING = 6
    SPECIFIC = 7
    USER = 8


class Cause(Struct, frozen=True):
    reason: Reason
    weight: Weight
    evidence: str | None
    reason_in_build: Reason | None = None
    """Where the same words mean something else during a build."""


class Stage(IntEnum):
    """How far a build has come. A line of a stage that the build has passed belongs to the next build."""

    LAUNCH = 0
    PARSE = 1
    NETWORK = 2
    BUILD = 3
    OPTIMIZE = 4
    TACTICS = 5
    ASSEMBLE = 6


class Authority(IntEnum):
    """Whose figure for a build's duration is taken."""

    NONE = 0
    WRAPPER = 1
    TENSORRT = 2
    WHOLE_RUN = 3


class Line(Struct, gc=False):
    """Where and when an event was seen."""

    producer: Producer
    time: float
    """When it happened, in Unix seconds."""
    stamp: Stamp | None
    read_at: float
    digest: int
    """Of this line and the recognised lines before it in the same file."""


class Event(Struct, frozen=True, gc=False):
    pass


# What is being worked on


class Described(Event, frozen=True):
    model: str | None = None
    precision: str | None = None
    lasting: bool = False
    """It holds for every build until something else is said."""
    afterwards: bool = False
    """It describes the build that has just ended."""


class Device(Event, frozen=True):
    trt_version: str | None = None
    gpu_model: str | None = None
    gpu_uuid: str | None = None
    compute_capability: str | None = None
    capacity_mib: float | None = None


class MemoryUse(Event, frozen=True):
    managed: bool
    cpu_mib: float
    gpu_mib: float


class KvCache(Event, frozen=True):
    size_bytes: int | None = None
    tokens: int | None = None


# Builds


class BuilderCreated(Event, frozen=True):
    """A build may follow. It counts only if a later line shows it."""


class BuildProgress(Event, frozen=True):
    stage: Stage
    phase: str | None = None
    """The phase that begins here."""
    starts: bool = False
    """It is the tool's own start line."""
    repeats: bool = False
    """One build may print several lines of this stage."""
    lags: bool = False
    """Some versions print it after lines of later stages."""
    tentative: bool = False
    """It is also printed where no build follows."""


class PhaseBegan(Event, frozen=True):
    phase: str


class Calibrating(Event, frozen=True):
    """The engine so far was only the calibrator's."""


class PhaseTimed(Event, frozen=True):
    phase: str
    seconds: float


class TimingCache(Event, frozen=True):
    mode: Literal["local", "global"]


class PeakMemory(Event, frozen=True):
    gpu_mib: float


class EngineMemory(Event, frozen=True):
    kind: str
    size_bytes: int


class EngineSize(Event, frozen=True):
    size_bytes: int


class SparseLayers(Event, frozen=True):
    state: Literal["eligible", "chosen"]
    count: int


class EngineBuilt(Event, frozen=True):
    wording: str
    seconds: float | None = None
    authority: Authority = Authority.NONE
    ends: bool = False
    """It is the tool's own end line."""


class ContextCreated(Event, frozen=True):
    """An engine exists, whether it was built or loaded."""


class EngineInUse(Event, frozen=True):
    """The tool has gone on to use the engine: nothing more can fail its build."""


class BuildFailed(Event, frozen=True):
    wording: str
    cause: Cause
    subject: str | None = None
    """The file or subgraph, where the line names one."""
    once: bool = False
    """It is printed once for each build, so a repeat is always another build."""
    needs_build: bool = False
    """It fails a build that has no engine yet, but shows none by itself."""
    by_parser: bool = False


class EngineSaved(Event, frozen=True):
    pass


class SaveFailed(Event, frozen=True):
    cause: Cause


# Runs: one command that builds or loads one engine, and may benchmark it


class Command(Struct, frozen=True):
    task: Literal["build", "load", "neither", "unclear"]
    model: str | None = None
    precision: str | None = None
    trt_version: str | None = None


class RunStarted(Event, frozen=True):
    command: Command


class RunLoads(Event, frozen=True):
    """The run loads an engine and builds none."""

    model: str | None


class SetupFailed(Event, frozen=True):
    """The run got no engine, whichever way it meant to get one."""

    cause: Cause


class RunEnded(Event, frozen=True):
    command: Command
    cause: Cause | None
    """None if it passed."""


class ProgramBoundary(Event, frozen=True):
    """Some program began or ended, which decides nothing; but what has a result now is over."""


class InferenceStarted(Event, frozen=True):
    pass


class Throughput(Event, frozen=True):
    qps: float


class Latency(Event, frozen=True):
    stage: str | None
    """None for the stage that was named last."""
    seconds: dict[str, float]


# Loads


class LoadStarted(Event, frozen=True):
    size_bytes: int | None = None


class EngineLoaded(Event, frozen=True):
    wording: str
    seconds: float | None = None
    needs_load: bool = False
    """It completes an open load, but shows none by itself."""


class LoadFailed(Event, frozen=True):
    """A wrapper's word for it, which often repeats TensorRT's."""

    cause: Cause


class CacheLookup(Event, frozen=True):
    hit: bool


class FellBack(Event, frozen=True):
    wording: str


# An inference server's models


class ServerStarted(Event, frozen=True):
    pass


class ServerStopping(Event, frozen=True):
    pass


class ModelLoading(Event, frozen=True):
    model: str
    version: str


class ModelInitializing(Event, frozen=True):
    """The engine loads that follow are this model's."""

    name: str
    """The model's, or that of one of its instances."""


class ModelLoaded(Event, frozen=True):
    model: str
    version: str | None


class ModelFailed(Event, frozen=True):
    model: str
    version: str | None
    cause: Cause
    process: str | None
    in_engine: bool = False
    """The message says that the engine did not deserialize."""


class ModelUnloading(Event, frozen=True):
    model: str
    version: str


class ModelUnloaded(Event, frozen=True):
    model: str
    version: str | None


class ModelStatus(Event, frozen=True):
    model: str
    version: str | None
    cause: Cause | None
    """None if it is ready."""


# Trouble

Scope = Literal["builder", "parser", "network", "load", "context", "any"]


class Error(Event, frozen=True):
    """An error from TensorRT itself."""

    cause: Cause
    scope: Scope = "any"
    wording: str = ""
    final: bool = False
    """The build or load call has returned with nothing."""
    known: bool = True
    """Some rule knows its text."""


class Clue(Event, frozen=True):
    """It can explain a failure, but shows none and is not counted."""

    cause: Cause
    building: bool = False
    """It comes from code that creates a builder."""


class Warned(Event, frozen=True):
    kind: str


class Raised(Event, frozen=True):
    cause: Cause


class Interrupted(Event, frozen=True):
    """Somebody stopped the program, which fails nothing."""


class Crashed(Event, frozen=True):
    cause: Cause
