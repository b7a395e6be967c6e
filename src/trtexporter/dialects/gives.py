"""Short ways to write the events that rules give."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from trtexporter.dialects.causes import cause_of
from trtexporter.dialects.dialect import Events, Match
from trtexporter.records.events import Figure, Lifetime, Name, Stage, Step, Tally, Trouble
from trtexporter.records.reasons import Cause, Weight

build = partial(Step, "build")
load = partial(Step, "engine_load")
model_load = partial(Step, "model_load")
benchmark = partial(Step, "benchmark")

MOVED_ON = Lifetime("moved_on")
CACHE_MISS = Tally("cache_lookups", "miss")
# A tool may define the network before it looks in its cache.
CACHE_HIT = build("cancelled", Stage.NETWORK, opens=False), Tally("cache_lookups", "hit")


def start_line(stage: Stage, phase: str | None = None) -> Step:
    """A wrapper's word that a build has started. The build then lasts until its end line."""
    return build("progressed", stage, phase=phase, until=Stage.END)


def end_line(message_id: str, seconds: float | None = None) -> Step:
    """A wrapper's word that a build succeeded."""
    return build("succeeded", Stage.END, message_id, seconds=seconds)


def verdict(
    message_id: str = "", *, may_repeat: bool = False, cause: Callable[[str], Cause] = cause_of
) -> Callable[[Match], Events]:
    """A tool's word that a build failed. With no `message_id`, it may say so any number of times."""
    return lambda found: build(
        "failed", message_id=message_id, cause=cause(found.string), may_repeat=may_repeat
    )


def load_failed(found: Match) -> Events:
    """A wrapper's word that an engine did not load, which often repeats TensorRT's."""
    return load("failed", cause=cause_of(found.string))


def not_saved(found: Match) -> Events:
    return build("revoked", cause=Cause("file_io", Weight.SPECIFIC, cause_of(found.string).evidence))


def fell_back(message_id: str) -> Callable[[Match], Step]:
    return lambda found: Step("fallback", "failed", message_id=message_id, cause=cause_of(found.string))


def clue(found: Match) -> Events:
    """An error line that is not TensorRT's, or that means nothing unless a failure follows."""
    return Trouble(cause_of(found.string))


def warning(kind: str) -> Tally:
    return Tally("warnings", kind)


def named(reach: Literal["next", "last", "lasting", "added", "device"] = "next", **names: str | None) -> Name:
    return Name({field: value for field, value in names.items() if value}, reach)


def version_in_use(found: Match) -> Name:
    """Name TensorRT's version, from a match of VERSION."""
    return named("device", trt_version=found[1])


def phase_took(phase: str, seconds: float) -> Figure:
    return Figure("build", f"phases.{phase}", seconds, keep="sum")
