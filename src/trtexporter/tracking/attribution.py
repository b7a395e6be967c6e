"""Which of a process's attempts a step belongs to."""

from trtexporter.records.events import Line, Signal, Stage, Step, Trouble
from trtexporter.records.stamps import seconds_between
from trtexporter.tracking.attempt import Attempt
from trtexporter.tracking.process import Process
from trtexporter.tracking.states import FAILING, HAS_RESULT, OPEN, TRANSITIONS, UNDECIDED

SAME_MOMENT_SECONDS = 5
ECHO_SECONDS = 60
"""A failure may be told again, in other words, for this long."""
RUN_SILENCE_SECONDS = 600
"""A builder or an error this long after a run's last step is another program's."""
_SERIALIZING_SECONDS = 3600
"""A success may be told again for this long."""

BAD_NEWS = frozenset({"erred", "aborted", "raised", "failed", "revoked"})
_BY_STAGE = frozenset({"hinted", "progressed", "cancelled"})
_SAVE = Stage.SAVE
_NO_FIT, _AS_REPEAT, _FITS = range(3)


def choose(process: Process, attempts: list[Attempt], step: Step, line: Line) -> list[Attempt]:
    """The attempts that take the step; none if it shows a new one.

    Progress goes to the oldest that fits, and bad news to the newest.
    """
    if step.signal == "noted":
        attempts = sorted(attempts, key=lambda attempt: attempt is not process.current.get(attempt.kind))
    elif step.signal in BAD_NEWS and not step.key:
        attempts = attempts[::-1]
    fitting = [(how, attempt) for attempt in attempts if (how := fit(process, attempt, step, line))]
    if not fitting or _is_for_all(attempts[0], step):
        return [attempt for _, attempt in fitting]
    return [max(fitting, key=lambda each: (each[0], *_preference(each[1], step)))[1]]


def explained_by(process: Process, trouble: Trouble, line: Line) -> list[Attempt]:
    """What an error could explain: the builds that are open or have just failed, or else the latest load."""

    def has_just_failed(attempt: Attempt) -> bool:
        return attempt.state in FAILING and is_near(process, attempt, line)

    builds = [build for build in process.of("build") if build.state in UNDECIDED or has_just_failed(build)]
    return builds or [
        load
        for load in process.of("engine_load")[-1:]
        if has_just_failed(load) or (load.state in UNDECIDED and trouble.fatal_to == load.kind)
    ]


def is_near(process: Process, attempt: Attempt, line: Line, signal: Signal = "erred") -> bool:
    """Whether a line can still be about an attempt that has failed."""
    limit = SAME_MOMENT_SECONDS if process.status == "ended" else ECHO_SECONDS
    if process.tasks is not None and process.status != "ended":
        limit = RUN_SILENCE_SECONDS
    elif attempt.producer.builds_side_by_side and attempt.kind == "build" and signal in ("failed", "raised"):
        # The main process reports a worker's failure only when the other workers have finished.
        limit = _SERIALIZING_SECONDS
    return seconds_between(attempt.latest, (line.time, line.stamp)) <= limit


def fit(process: Process, attempt: Attempt, step: Step, line: Line) -> int:
    """How well a step fits an attempt: _NO_FIT, _AS_REPEAT or _FITS."""
    state, signal = attempt.state, step.signal
    if step.key and attempt.key and (step.key != attempt.key or _differ(step.version, attempt.version)):
        return _NO_FIT
    if state in FAILING and signal in BAD_NEWS and not is_near(process, attempt, line, signal):
        return _NO_FIT
    if step.rank and _differ(step.rank, attempt.rank) and is_near(process, attempt, line):
        # Ranks repeat one another, so only a failure that no other rank had is news.
        return _NO_FIT if signal == "failed" and TRANSITIONS[state][signal] == "another" else _FITS
    if TRANSITIONS[state][signal] == "another" or (step.stage is _SAVE and state not in HAS_RESULT):
        return _NO_FIT
    if state in ("succeeded", "counted_success") and step.message_id:
        is_recent = seconds_between(attempt.latest, (line.time, line.stamp)) <= _SERIALIZING_SECONDS
        return _FITS if is_recent and step.message_id not in attempt.message_ids else _NO_FIT
    has_passed = signal in _BY_STAGE and 0 < step.stage <= attempt.stage and _has_passed(attempt, step)
    if has_passed or (step.message_id in attempt.message_ids and not _is_same_moment(attempt, step, line)):
        return _AS_REPEAT if _may_repeat(process, attempt, step) else _NO_FIT
    return _FITS


def _is_for_all(attempt: Attempt, step: Step) -> bool:
    if attempt.kind == "build":
        return step.signal in ("failed", "raised")
    return step.signal == "succeeded" and bool(step.key) and not step.version


def _preference(attempt: Attempt, step: Step) -> tuple[bool, bool]:
    if step.signal in BAD_NEWS:
        return bool(step.key) and attempt.state in FAILING, False
    if step.signal == "used":
        return attempt.state in HAS_RESULT, False
    awaits_it = attempt.state == "produced" if step.stage == Stage.END else attempt.state in OPEN
    return attempt.state not in FAILING, awaits_it and step.signal in ("implied", "succeeded")


def _differ(first: str | None, second: str | None) -> bool:
    return bool(first and second and first != second)


def _has_passed(attempt: Attempt, step: Step) -> bool:
    """Whether the attempt is past this step, whose stage is the attempt's own or an earlier one."""
    if step.until == Stage.END or attempt.state in ("aborted", "between_passes"):
        return attempt.state != "suspected"
    # The builder goes through its stages once for each optimization profile.
    return step.stage < attempt.stage and (step.stage < Stage.OPTIMIZE or bool(step.message_id))


def _is_same_moment(attempt: Attempt, step: Step, line: Line) -> bool:
    since = attempt.end or attempt.latest
    return step.may_repeat and seconds_between(since, (line.time, line.stamp)) <= SAME_MOMENT_SECONDS


def _may_repeat(process: Process, attempt: Attempt, step: Step) -> bool:
    """Whether a line that the attempt has had already is still its own, as in a further pass."""
    if step.until == Stage.END:
        # A wrapper's buffered start line can land in the middle of the build that it announces.
        return attempt.until < Stage.END and attempt.state == "running"
    if step.signal == "cancelled":
        return False
    if process.tasks is not None:
        return True
    is_from_builder = step.signal not in _BY_STAGE or step.stage >= Stage.OPTIMIZE
    if attempt.awaits == Stage.END:
        return is_from_builder and not (attempt.state == "aborted" and step.signal in _BY_STAGE)
    return is_from_builder and attempt.state == "between_passes" and step.signal == "progressed"
