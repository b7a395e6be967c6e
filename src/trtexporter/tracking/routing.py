"""Takes each step, error and death to the attempts that it is about, or opens one for it."""

from msgspec import structs

from trtexporter.records.events import PLAIN, Kind, Line, Signal, Stage, Step, Trouble
from trtexporter.records.reasons import Cause, Weight
from trtexporter.records.stamps import distance, seconds_between
from trtexporter.tracking import attribution
from trtexporter.tracking.attempt import Attempt
from trtexporter.tracking.attribution import BAD_NEWS, ECHO_SECONDS, RUN_SILENCE_SECONDS, fit
from trtexporter.tracking.causes import RuntimeFault
from trtexporter.tracking.conclusions import Conclusions
from trtexporter.tracking.counting import Counting
from trtexporter.tracking.process import Process, slot_of
from trtexporter.tracking.runs import Runs
from trtexporter.tracking.state import TrackerState
from trtexporter.tracking.states import FAILING, HAS_RESULT, OPEN, POLICIES, SERVER_KINDS, UNDECIDED

_DEFAULT_TASKS: tuple[Kind, ...] = ("build", "benchmark")
_BLAMED_FIRST: tuple[Kind, ...] = ("engine_load", "build", "benchmark")


class Routing:
    def __init__(self, state: TrackerState, counting: Counting, runs: Runs, conclusions: Conclusions) -> None:
        self._state = state
        self._unclaimed = state.unclaimed
        self._counting = counting
        self._runs = runs
        self._conclusions = conclusions
        self._servers = state.servers

    def step(self, step: Step, line: Line) -> None:
        if step.kind in SERVER_KINDS:
            self._counting.servers.step(step, line)
            return
        if self._servers:
            self._counting.servers.overhear(step, line)
        process = self._runs.all[-1]
        if process.status != "writing" or process.tasks is not None:
            if not (writer := self._writer_of(process, step, line)):
                return
            process = writer
        if step.kind is None:
            self._fail_task(process, step, line)
        elif not self.place(process, step.kind, step, line):
            self._place_anew(process, step.kind, step, line)

    def place(self, process: Process, kind: Kind, step: Step, line: Line) -> bool:
        """Give the step to attempts that are in sight, and say whether any took it."""
        attempts = process.attempts.get(slot_of(kind, step.key) if step.key else kind)
        if not attempts:
            return False
        if len(attempts) == 1:
            return fit(process, attempts[0], step, line) > 0 and self._give(process, attempts[0], step, line)
        chosen = attribution.choose(process, attempts, step, line)
        # A verdict that names none of several workers fails only those that yield no engine.
        as_error = structs.replace(step, signal="erred") if chosen[1:] and step.signal in BAD_NEWS else step
        chosen = [each for each in chosen if step.signal != "raised" or self._signal_of_exception(each, step)]
        steps = [step if each.state in FAILING | HAS_RESULT else as_error for each in chosen]
        return sum(self._give(process, *each, line) for each in zip(chosen, steps, strict=True)) > 0

    def trouble(self, event: Trouble, line: Line) -> None:
        """Offer an error's cause to the attempts that it could explain. With no build at work, hold it."""
        process = self._runs.all[-1]
        is_about_server = bool(self._servers) and self._counting.servers.trouble(event, line)
        if event.request is not None and (event.model or not process.loading):
            return
        if event.fatal_to == "build" and all(build.state in HAS_RESULT for build in process.of("build")):
            # A network is being defined, so the errors so far may be the coming build's.
            cause, self._unclaimed.cause = self._unclaimed.cause, None
            self.step(Step("build", "hinted"), line)
            self._unclaimed.cause, process = cause, self._runs.all[-1]
        explained = attribution.explained_by(process, event, line) if process.status != "interleaved" else []
        for attempt in explained:
            if attempt.kind == event.fatal_to and attempt.state in ("running", "erred"):
                self.place(process, attempt.kind, Step(attempt.kind, "erred", cause=event.cause), line)
            else:
                attempt.blame(event.cause)
        explained = [attempt for attempt in explained if attempt.state not in HAS_RESULT]
        if not any(attempt.kind == "build" and attempt.state in UNDECIDED for attempt in explained):
            is_accounted_for = explained or is_about_server or process.status == "interleaved"
            self._hold(process, event.cause, line, runtime_error=event.runtime_error and not is_accounted_for)

    def death(self, process: Process, cause: Cause | None, line: Line) -> None:
        """Fail the open attempts of a process that has died."""
        if process.status == "interleaved":
            # One of them has died, and the others will print their banners.
            for each in self._runs.all:
                self.place(each, "build", Step("build", "erred", cause=cause), line)
            return
        if process.tasks and not process.attempts and process.status != "ended":
            self._fail_task(process, Step(None, "failed", Stage.LAUNCH, cause=cause), line)
        for kind in POLICIES:
            for attempt in process.at_work(kind):
                if attempt.after("failed") == "failed":
                    self._counting.take(process, attempt, Step(kind, "failed", cause=cause), "failed", line)
                    # Parts come first in POLICIES, so that the whole takes its part's cause.
                    cause = attempt.cause if POLICIES[kind].parent else cause
        self._runs.end(line, died=True)

    def restart(self, cause: Cause | None, line: Line) -> None:
        """Fail the model loads that are open. Some builds end without a word, so those stay unfinished."""
        process = self._runs.all[-1]
        for load in process.undecided_loads():
            self._counting.take(process, load, Step(load.kind, "failed", cause=cause), "failed", line)

    def _writer_of(self, process: Process, step: Step, line: Line) -> Process | None:
        """The process that wrote the step. None if the step has been dealt with, or cannot be placed."""
        is_fresh_start = process.status == "ended" and step.signal == "hinted"
        if process.status == "ended":
            if self._is_late_output(process, step, line):
                return None
            process = self._runs.living()
        is_idle = seconds_between(process.latest, (line.time, line.stamp)) > RUN_SILENCE_SECONDS
        if (
            process.tasks is not None
            and (is_idle or is_fresh_start)
            and _is_from_another_program(process, step)
        ):
            line.producer = PLAIN if line.producer.needs_end_line else line.producer
            process = self._runs.next_program(line)
        process.latest, process.heard_at = (line.time, line.stamp or process.latest[1]), line.read_at
        if process.status == "interleaved":
            self._hold(process, step.cause, line)
        return process if process.status != "interleaved" else None

    def _give(self, process: Process, attempt: Attempt, step: Step, line: Line) -> bool:
        signal = self._signal_of_exception(attempt, step) if step.signal == "raised" else step.signal
        if signal is None:
            return False
        is_late = attempt.state == "aborted" and self._counting.is_late(process, attempt)
        if is_late and not _outlives(attempt, step, line):
            self._counting.signal(process, attempt, "timed_out")
            return self.place(process, attempt.kind, step, line)
        self._counting.take(process, attempt, step, signal, line)
        return True

    def _place_anew(self, process: Process, kind: Kind, step: Step, line: Line) -> None:
        is_error = step.signal in ("erred", "aborted")
        # A builder that cannot read its timing cache complains in the words of a failed load.
        is_from_builder = kind == "engine_load" and is_error and _is_building(process, line)
        if step.signal == "cancelled":
            self._unclaimed.claim()
        elif is_from_builder or not step.opens:
            self._hold(process, step.cause if step.signal != "raised" else None, line)
        elif process.may_open(kind):
            self._counting.open(process, kind, step, line)
        elif len(self._runs.all) > 1 and not is_error and step.signal not in ("hinted", "noted"):
            self._runs.interleave(self._runs.all[-2], line)
            self._hold(process, step.cause, line)
        elif kind != "build":
            self._counting.open(process, kind, step, line)
        elif step.cause or step.signal in ("hinted", "noted"):
            self._hold(process, step.cause, line, runtime_error=is_error)
        else:
            self._counting.open(self._runs.next_program(line), kind, step, line)

    def _is_late_output(self, process: Process, step: Step, line: Line) -> bool:
        """Whether the step is the ended process's, whose stderr can arrive after its last banner."""
        if step.signal in BAD_NEWS or step.signal == "noted":
            kinds = (step.kind,) if step.kind else _BLAMED_FIRST
            if any(self.place(process, kind, step, line) for kind in kinds):
                return True
            if process.tasks is not None and len(self._runs.all) == 1:
                return not step.opens or distance(process.latest[1], line.stamp) == 0
        return not step.opens and len(self._runs.all) == 1

    def _fail_task(self, process: Process, step: Step, line: Line) -> None:
        """Fail what the process was doing, or else what it would have done next."""
        tasks = _DEFAULT_TASKS if process.tasks is None else process.tasks
        if process.tasks is None and not step.opens:
            self._hold(process, step.cause, line)
        elif not step.opens and process.has_optimized() and _is_building(process, line):
            # While the builder is at work, such a line is a plugin's complaint, and not the run's verdict.
            self.place(process, "build", structs.replace(step, signal="erred"), line)
        elif any(self.place(process, kind, step, line) for kind in _BLAMED_FIRST) or not tasks:
            return
        elif process.of(tasks[-1]):
            self.place(process, tasks[-1], structs.replace(step, signal="revoked"), line)
        else:
            # A run that is refused at its start has tried to build, but not to load.
            is_first = not process.attempts and (tasks[0] == "build" or step.stage == Stage.LAUNCH)
            self._counting.open(process, tasks[0] if is_first else tasks[-1], step, line)

    def _signal_of_exception(self, attempt: Attempt, step: Step) -> Signal | None:
        """What an exception signals to this attempt. None if it is about something else."""
        if attempt.state in FAILING:
            return step.signal
        if attempt.state in HAS_RESULT:
            is_unsaved = attempt.stage == Stage.SAVE and step.cause and step.cause.reason == "file_io"
            return "revoked" if is_unsaved else None
        cause = attempt.cause if attempt.state in OPEN else self._unclaimed.cause
        # A warning is too common in a good build to make any exception its verdict.
        has_erred = cause and (cause.weight != Weight.WARNING or attempt.state != "running")
        return "raised" if has_erred or attempt.producer.raises else None

    def _hold(self, process: Process, cause: Cause | None, line: Line, runtime_error: bool = False) -> None:
        if cause and runtime_error:
            error = RuntimeFault(
                line.producer.name, self._state.model_of(process), cause, line.time, line.times
            )
            if line.times == 1:
                self._unclaimed.hold(cause, line, error)
            else:
                self._conclusions.runtime_errors(self._unclaimed.hold_repeats(error, line))
        elif cause:
            self._unclaimed.hold(cause, line, None)


def _outlives(aborted: Attempt, step: Step, line: Line) -> bool:
    """Whether the step shows that the call went on after its error, and is not a later call's."""
    if step.seconds is not None:
        return step.seconds + 2 >= seconds_between(aborted.latest, (line.time, line.stamp))
    return step.signal == "produced" or Stage.ASSEMBLE <= step.stage <= Stage.RETURN


def _is_building(process: Process, line: Line) -> bool:
    build = process.current.get("build")
    if build and build.state == "suspected":
        return seconds_between(build.latest, (line.time, line.stamp)) <= ECHO_SECONDS
    return bool(build and build.state in OPEN)


def _is_from_another_program(run: Process, step: Step) -> bool:
    """Whether a step that comes long after the run's last shows that another program is building."""
    if step.kind != "build" or not step.opens or not (step.signal == "hinted" or step.cause):
        return False
    return not any(b.state in OPEN and (step.cause or b.stage < Stage.OPTIMIZE) for b in run.of("build"))
