"""A wrapper's output can be buffered, and its start and end lines then come after all of TensorRT's."""

from msgspec import Struct

from trtexporter.records.events import PLAIN, Signal, Stage, Step
from trtexporter.records.reasons import Weight
from trtexporter.records.stamps import Moment, seconds_between
from trtexporter.tracking.attempt import Attempt

_MAX_BUILDS = 64
_BUFFERED_SECONDS = 3600


class UnwrappedBuild(Struct):
    """A counted build whose wrapper's start line has not come."""

    verdict: Signal | None
    """What the wrapper has yet to say of it."""
    end: Moment
    seconds: float | None
    model: str | None


def remember(builds: list[UnwrappedBuild], build: Attempt, outcome: Signal) -> None:
    if build.first_stage or outcome == "failed":
        verdict = outcome if build.producer is PLAIN or outcome == "succeeded" else None
        end, seconds = build.end or build.latest, build.seconds.get("builder")
        builds.append(UnwrappedBuild(verdict, end, seconds, build.names.get("model")))
        del builds[:-_MAX_BUILDS]


def is_counted_already(builds: list[UnwrappedBuild], attempt: Attempt, step: Step, now: Moment) -> bool:
    """Whether a wrapper's attempt, as it ends, only repeats one of `builds`, which then leaves the list.

    The stream shows TensorRT's lines, so a build of the wrapper's own would have had some by now.
    """
    is_bare = attempt.state == "running" and attempt.stage < Stage.OPTIMIZE and not attempt.cause
    is_death, seconds = step.cause and step.cause.weight == Weight.CRASH, step.seconds
    if not is_bare or is_death or (seconds and now[0] - attempt.start[0] > max(1, seconds / 2)):
        return False
    for build in builds:
        # The wrapper's figure holds the builder's, and some more.
        agrees = not (seconds and build.seconds) or -1 <= seconds - build.seconds <= 10 + build.seconds
        agrees = agrees and len({build.model, attempt.names.get("model")} - {None}) < 2
        in_time = seconds_between(build.end, attempt.start) <= _BUFFERED_SECONDS
        # A verdict with no id, such as an exception's, may come any number of times.
        verdict = build.verdict or (None if step.message_id else "failed")
        if step.signal in (verdict, "ended", "timed_out") and agrees and in_time:
            builds.remove(build)
            return True
    return False
