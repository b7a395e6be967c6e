"""A wrapper's output can be buffered, and its start and end lines then come after all of TensorRT's."""

from msgspec import Struct

from trtexporter.records.events import Signal, Stage
from trtexporter.records.stamps import Moment, distance, seconds_between
from trtexporter.tracking.attempt import Attempt

_END = Stage.END
_MAX_BUILDS = 64
_BUFFERED_SECONDS = 3600


class Unannounced(Struct):
    """A counted build that only TensorRT has told of."""

    verdict: Signal
    end: Moment
    seconds: float | None


def remember(builds: list[Unannounced], attempt: Attempt, verdict: Signal) -> None:
    if attempt.until is not _END and (verdict == "failed" or attempt.first_stage):
        builds.append(Unannounced(verdict, attempt.end or attempt.latest, attempt.seconds.get("builder")))
        del builds[:-_MAX_BUILDS]


def retells(
    builds: list[Unannounced], attempt: Attempt, signal: Signal, seconds: float | None = None
) -> bool:
    """Whether a wrapper's attempt, as it ends, only repeats one of `builds`, which then leaves the list.

    The stream shows TensorRT's lines, so a build of the wrapper's own would have had some by now.
    """
    is_bare = attempt.stage < Stage.OPTIMIZE and not attempt.cause
    # The tools that need their end line write through TensorRT's own logger, or flush as it does.
    if not is_bare or attempt.state != "running" or attempt.producer.needs_end_line:
        return False
    for build in builds:
        is_stamped_later = distance(build.end[1], attempt.start[1])
        in_time = not is_stamped_later and seconds_between(build.end, attempt.start) <= _BUFFERED_SECONDS
        # The wrapper's figure holds the builder's, and some more.
        agrees = not (seconds and build.seconds) or -1 <= seconds - build.seconds <= 10 + build.seconds
        if signal in (build.verdict, "ended", "timed_out") and in_time and agrees:
            builds.remove(build)
            return True
    return False
