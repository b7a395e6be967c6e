"""Takes each step, error and death to the attempts that it is about, or opens one for it."""

from msgspec import structs

from trtexporter.records.events import PLAIN, Cause, Kind, Line, Signal, Stage, Step, Trouble, Weight
from trtexporter.records.stamps import distance, seconds_between
from trtexporter.tracking import attribution
from trtexporter.tracking.attempt import Attempt
from trtexporter.tracking.attempts import Attempts, TrackerState
from trtexporter.tracking.attribution import BAD_NEWS, fit
from trtexporter.tracking.process import Process, slot_of
from trtexporter.tracking.processes import Processes
from trtexporter.tracking.states import FAILING, HAS_RESULT, OPEN, POLICIES, UNDECIDED

_ABANDONED_SECONDS = 600
"""A builder or an error this long after a run's last step is another program's."""
_DEFAULT_PLAN: tuple[Kind, ...] = ("build", "benchmark")
_BLAMED_FIRST: tuple[Kind, ...] = ("engine_load", "build", "benchmark")


class Placing:
    def __init__(self, state: TrackerState, attempts: Attempts, processes: Processes) -> None:
        self._unclaimed = state.unclaimed
        self._attempts = attempts
        self._processes = processes

    def step(self, step: Step, line: Line) -> None:
        process = self._processes.all[-1]
        if process.status != "writing" or process.plan is not None:
            if not (writer := self._writer_of(process, step, line)):
                return
            process = writer
        if step.kind is None:
            self._fail_plan(process, step, line)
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
        doubt = structs.replace(step, signal="erred") if chosen[1:] and step.signal in BAD_NEWS else step
        chosen = [each for each in chosen if step.signal != "raised" or self._meaning(each, step)]
        steps = [step if each.state in FAILING | HAS_RESULT else doubt for each in chosen]
        return sum(self._give(process, *each, line) for each in zip(chosen, steps, strict=True)) > 0

    def trouble(self, event: Trouble, line: Line) -> None:
        """Offer its cause to what it could explain. With no build at work, it also waits for a verdict."""
        process = self._processes.all[-1]
        if event.endangers == "build" and all(build.state in HAS_RESULT for build in process.of("build")):
            # A network is being defined, so the errors so far may be the coming build's.
            cause, self._unclaimed.cause = self._unclaimed.cause, None
            self.step(Step("build", "hinted"), line)
            self._unclaimed.cause, process = cause, self._processes.all[-1]
        explained = attribution.explained_by(process, event, line) if process.status != "interleaved" else []
        for attempt in explained:
            if attempt.kind == event.endangers and attempt.state in ("running", "erred"):
                self.place(process, attempt.kind, Step(attempt.kind, "erred", cause=event.cause), line)
            else:
                attempt.blame(event.cause)
        explained = [attempt for attempt in explained if attempt.state not in HAS_RESULT]
        if not any(attempt.kind == "build" and attempt.state in UNDECIDED for attempt in explained):
            is_accounted_for = explained or process.status == "interleaved"
            self._hold(process, event.cause, line, runtime_error=event.runtime_error and not is_accounted_for)

    def death(self, process: Process, cause: Cause | None, line: Line) -> None:
        """Fail what is open."""
        if process.status == "interleaved":
            # One of them has died, and the others will print their banners.
            for each in self._processes.all:
                self.place(each, "build", Step("build", "erred", cause=cause), line)
            return
        if process.plan and not process.attempts and process.status != "ended":
            self._fail_plan(process, Step(None, "failed", Stage.LAUNCH, cause=cause), line)
        for kind in POLICIES:
            for attempt in process.at_work(kind):
                if attempt.after("failed") == "failed":
                    self._attempts.take(process, attempt, Step(kind, "failed", cause=cause), "failed", line)
                    # Parts come first in POLICIES, so that the whole takes its part's cause.
                    cause = attempt.cause if POLICIES[kind].parent else cause
        self._processes.end(line, died=True)

    def _writer_of(self, process: Process, step: Step, line: Line) -> Process | None:
        """None if the step has been dealt with, or cannot be placed."""
        if process.status == "ended":
            if self._is_afterword(process, step, line):
                return None
            process = self._processes.living()
        is_idle = seconds_between(process.latest, (line.time, line.stamp)) > _ABANDONED_SECONDS
        if process.plan is not None and is_idle and _is_another_programs(process, step, line):
            line.producer = PLAIN if line.producer.needs_end_line else line.producer
            process = self._processes.next_program(line)
        process.latest, process.heard_at = (line.time, line.stamp or process.latest[1]), line.read_at
        if process.status == "interleaved":
            self._hold(process, step.cause, line)
        return process if process.status != "interleaved" else None

    def _give(self, process: Process, attempt: Attempt, step: Step, line: Line) -> bool:
        signal = self._meaning(attempt, step) if step.signal == "raised" else step.signal
        if signal is None:
            return False
        if not (attempt.patience and self._attempts.is_late(process, attempt)):
            self._attempts.take(process, attempt, step, signal, line)
            return True
        # By the log's stamps it has been counted, so it can take only a figure or a cause.
        is_news = attempt.after(signal) != attempt.state
        if not is_news:
            self._attempts.take(process, attempt, step, signal, line)
        self._attempts.signal(process, attempt, "timed_out")
        return not is_news or self.place(process, attempt.kind, step, line)

    def _place_anew(self, process: Process, kind: Kind, step: Step, line: Line) -> None:
        is_error = step.signal in ("erred", "aborted")
        # A builder that cannot read its timing cache complains in the words of a failed load.
        is_builders = kind == "engine_load" and is_error and process.is_building()
        if step.signal == "cancelled":
            self._unclaimed.claim()
        elif is_builders or not step.opens:
            self._hold(process, step.cause if step.signal != "raised" else None, line)
        elif process.may_open(kind):
            self._attempts.open(process, kind, step, line)
        elif len(self._processes.all) > 1 and not is_error and step.signal not in ("hinted", "noted"):
            self._processes.interleave(self._processes.all[-2], line)
            self._hold(process, step.cause, line)
        elif kind != "build":
            self._attempts.open(process, kind, step, line)
        elif step.cause or step.signal in ("hinted", "noted"):
            self._hold(process, step.cause, line, runtime_error=is_error)
        else:
            self._attempts.open(self._processes.next_program(line), kind, step, line)

    def _is_afterword(self, process: Process, step: Step, line: Line) -> bool:
        """Whether the step is the ended process's, whose stderr can arrive after its last banner."""
        if step.signal in BAD_NEWS or step.signal == "noted":
            kinds = (step.kind,) if step.kind else _BLAMED_FIRST
            if any(self.place(process, kind, step, line) for kind in kinds):
                return True
            if process.plan is not None and len(self._processes.all) == 1:
                return not step.opens or distance(process.latest[1], line.stamp) == 0
        return not step.opens and len(self._processes.all) == 1

    def _fail_plan(self, process: Process, step: Step, line: Line) -> None:
        """The process has failed at what it was doing, or else at what it would have done next."""
        plan = _DEFAULT_PLAN if process.plan is None else process.plan
        if process.plan is None and not step.opens:
            self._hold(process, step.cause, line)
        elif any(self.place(process, kind, step, line) for kind in _BLAMED_FIRST) or not plan:
            return
        elif process.of(plan[-1]):
            self.place(process, plan[-1], structs.replace(step, signal="revoked"), line)
        else:
            # A run that is refused at its start has tried to build, but not to load.
            is_first = not process.attempts and (plan[0] == "build" or step.stage == Stage.LAUNCH)
            self._attempts.open(process, plan[0] if is_first else plan[-1], step, line)

    def _meaning(self, attempt: Attempt, step: Step) -> Signal | None:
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
        if cause:
            error = (line.producer.name, process.model(), cause.reason) if runtime_error else None
            self._unclaimed.hold(cause, line, error)


def _is_another_programs(run: Process, step: Step, line: Line) -> bool:
    """For a step that comes long after the run's last."""
    builds = run.of("build")
    if step.kind != "build" or not step.opens or not (step.signal == "hinted" or step.cause):
        return False
    return all(
        build.stage >= Stage.OPTIMIZE and not (step.cause and fit(run, build, step, line)) for build in builds
    )
