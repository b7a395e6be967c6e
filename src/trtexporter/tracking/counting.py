"""Opens, moves and counts the attempts of one stream's processes."""

from trtexporter.records.events import PLAIN, Kind, Line, Signal, Stage, Step
from trtexporter.records.reasons import Cause, Weight
from trtexporter.records.stamps import distance, seconds_between
from trtexporter.tracking import buffered
from trtexporter.tracking.attempt import Attempt
from trtexporter.tracking.attribution import BAD_NEWS, SAME_MOMENT_SECONDS, is_near
from trtexporter.tracking.conclusions import Conclusions
from trtexporter.tracking.process import Process, slot_of
from trtexporter.tracking.readiness import MAX_MODELS, NO_VERSION, Models
from trtexporter.tracking.servers import Servers
from trtexporter.tracking.state import TrackerState
from trtexporter.tracking.states import COUNTED, FAILING, PART_OF, POLICIES, SERVER_KINDS, UNDECIDED

MAX_SIDE_BY_SIDE = 64
_END = Stage.END
_HELD_SECONDS = 60
_SAVING_SECONDS = 10
_STILL_CORRECTED = {("build", "failed"), ("build", "aborted"), *((kind, "succeeded") for kind in POLICIES)}
_SETTLED = {*COUNTED, "dropped"}
_TIMED_KINDS = [
    kind for kind, policy in POLICIES.items() if any(policy.patience.values()) and kind not in SERVER_KINDS
]


class Counting:
    def __init__(self, state: TrackerState, conclusions: Conclusions) -> None:
        self.models = Models(state.models, conclusions)
        self.servers = Servers(state, conclusions, self.models)
        self._state = state
        self._conclusions = conclusions

    def open(self, process: Process, kind: Kind, step: Step, line: Line) -> None:
        """Begin an attempt with this step."""
        if self._state.unclaimed.cause and step.signal not in BAD_NEWS and POLICIES[kind].claims_errors:
            self._conclusions.runtime_errors(self._state.unclaimed.release())
        self._make_room(process, kind, step, line)
        now, names = (line.time, line.stamp), process.names_for(kind)
        attempt = Attempt(kind, line.producer, now, now, line.digest, names, key=step.key, rank=step.rank)
        attempt.marked = self._state.marked
        process.add(attempt)
        if kind == "model_load" and step.signal == "progressed":
            self.models.loading(step.key or "", step.version or NO_VERSION)
        self.take(process, attempt, step, step.signal, line)

    def take(self, process: Process, attempt: Attempt, step: Step, signal: Signal, line: Line) -> None:
        """Give a step to an attempt. `signal` is the step's own, or what that means for this attempt."""
        before, state = attempt.state, self._state
        process.current[attempt.kind] = attempt
        if attempt.until is _END and self._is_counted_already(attempt, step):
            attempt.take(step, signal, line)
            attempt.move("ended")
            return
        if step.cause or state.unclaimed.cause:
            self._gather_causes(process, attempt, step, signal, line)
        if step.key:
            attempt.key, attempt.version = attempt.key or step.key, attempt.version or step.version
        attempt.take(step, signal, line)
        if attempt.producer is PLAIN:
            attempt.producer = line.producer
        if before == "suspected":
            if attempt.kind == "build" and attempt.state not in ("suspected", "dropped"):
                process.next_names = {}
        elif before == "revoked" and attempt.state == "succeeded":
            model = state.model_of(process)
            self._conclusions.tally("warnings", "engine_not_saved", line.producer.name, model)
        if attempt.patience == 0:
            self.signal(process, attempt, "timed_out")
        elif attempt.state in _SETTLED and attempt.state != before:
            self._settle(process, attempt)

    def signal(self, process: Process, attempt: Attempt, signal: Signal) -> None:
        """Give an attempt a signal that no line about it carries."""
        before = attempt.state
        is_repeat = attempt.until is _END and self._is_counted_already(attempt, Step(None, signal))
        attempt.move("cancelled" if is_repeat else signal)
        if before != attempt.state:
            self._settle(process, attempt)
        if signal == "ended" and attempt.state == "given_up":
            # One that a timer gave up on is kept, since its outcome may yet come. This one is over.
            process.remove(attempt)

    def patience(self, process: Process, attempt: Attempt) -> float | None:
        """Seconds until the attempt times out: longer than usual if a line may yet name, claim or undo it."""
        if attempt.patience is None or process.status == "ended":
            return attempt.patience
        awaits_parent = attempt.state in FAILING and process.loading and POLICIES[attempt.kind].parent
        awaits_name = process.tasks is None and attempt.kind != "benchmark" and process.of("benchmark")
        if awaits_parent or awaits_name or len(self._state.processes) > 1:
            return max(attempt.patience, _HELD_SECONDS)
        is_saving = process.tasks and attempt.kind == "build" and attempt.stage == Stage.END
        return max(attempt.patience, _SAVING_SECONDS if is_saving else 0)

    def is_late(self, process: Process, attempt: Attempt) -> bool:
        """Whether the attempt's timer would have run out, by the log's own stamps."""
        now = self._state.moment
        # In a backlog, a line with no stamp may have been written at any time before the next stamp.
        if not attempt.patience or attempt.latest == now or (now[1] and not attempt.latest[1]):
            return False
        waited = seconds_between(attempt.latest, now)
        return waited > attempt.patience and waited > (self.patience(process, attempt) or 0)

    def catch_up(self, process: Process) -> None:
        """Do what the timers would have done, except where a later line may yet correct the result."""
        for kind in _TIMED_KINDS:
            for attempt in process.attempts.get(kind, ()):
                is_timed = attempt.patience and (kind, attempt.state) not in _STILL_CORRECTED
                if is_timed and self.is_late(process, attempt):
                    self.signal(process, attempt, "timed_out")

    def _is_counted_already(self, attempt: Attempt, step: Step) -> bool:
        builds, now = self._state.unwrapped, self._state.moment
        return attempt.producer.buffers_output and buffered.is_counted_already(builds, attempt, step, now)

    def _settle(self, process: Process, attempt: Attempt) -> None:
        """Count or forget an attempt, if its new state asks for that."""
        if attempt.state == "dropped":
            process.remove(attempt)
        if not (outcome := COUNTED.get(attempt.state)):
            return
        self._conclusions.count(process, attempt, outcome)
        if attempt.kind == "build" and outcome != "unfinished" and attempt.until is not _END:
            buffered.remember(self._state.unwrapped, attempt, outcome)
        elif attempt.kind == "model_load":
            process.note_loading(attempt)
            self.models.concluded(attempt)
            if self._state.servers:
                self.servers.model_loaded(attempt)
        if outcome == "succeeded" and attempt.kind in PART_OF:
            for part in process.of(PART_OF[attempt.kind]):
                is_its_part = part.names.get("model") == attempt.key or not process.loading
                if is_its_part and part.state in UNDECIDED:
                    self.signal(process, part, "succeeded")
                    self.signal(process, part, "ended")

    def _make_room(self, process: Process, kind: Kind, step: Step, line: Line) -> None:
        """End the attempts that a new one shows to be over, and forget those that are counted."""
        if kind == "engine_load":
            for build in process.of("build"):
                # The program has gone on to something else.
                if build.state == "suspected" or (build.state == "erred" and build.stage < Stage.ASSEMBLE):
                    self.signal(process, build, "ended" if build.state == "suspected" else "aborted")
        slot, side_by_side = slot_of(kind, step.key), kind == "build" and line.producer.builds_side_by_side
        staying, failure = [], []
        for attempt in process.attempts.get(slot, ()):
            if attempt.state not in COUNTED and _is_superseded(attempt, step, line):
                self.signal(process, attempt, "ended")
            if attempt.state not in _SETTLED:
                staying.append(attempt)
            elif side_by_side and attempt.state == "counted_failure":
                # A worker's failure is kept, since the main process may report it long after.
                failure = [attempt]
        process.attempts[slot] = failure + staying
        if len(staying) >= MAX_SIDE_BY_SIDE or len(process.attempts) > MAX_MODELS:
            oldest = staying[0] if staying else next(process.every())
            if oldest.state not in COUNTED and oldest.kind != "engine_load":
                self._conclusions.tally("dropped", "build_limit")
            self.signal(process, oldest, "ended")
            process.remove(oldest)

    def _gather_causes(
        self, process: Process, attempt: Attempt, step: Step, signal: Signal, line: Line
    ) -> None:
        """Blame a failed part, or the errors that came before the attempt showed or failed."""
        unclaimed, is_news = self._state.unclaimed, signal in BAD_NEWS and attempt.state not in FAILING
        if attempt.kind in PART_OF:
            behind = self._take_parts(process, attempt, line) if signal == "failed" else None
            is_vague = not step.cause or step.cause.weight < Weight.SPECIFIC
            is_vague = is_vague and not _names_another_model(unclaimed.cause, attempt, process)
            attempt.blame((behind or (unclaimed.claim() if is_vague else None)) if is_news else None)
            return
        if attempt.kind == "fallback":
            attempt.blame(_cause_of_failed(process.of("build"), process, line))
        if attempt.kind == "build" and attempt.state == "suspected":
            is_news = attempt.after(signal) not in ("suspected", "dropped")
        if is_news:
            attempt.blame(unclaimed.claim() if POLICIES[attempt.kind].claims_errors else unclaimed.cause)
        elif step.cause and signal in ("erred", "aborted") and attempt.state in ("failed", "counted_failure"):
            # After a verdict it may as well be the first sign of the next failure.
            unclaimed.hold(step.cause, line, None)

    def _take_parts(self, process: Process, parent: Attempt, line: Line) -> Cause | None:
        """Count the failed part that the parent's verdict named, once for all ranks, and give its cause."""
        parts = process.of(PART_OF[parent.kind])
        failed = [part for part in parts if part.state in FAILING and is_near(process, part, line)]
        if not (named := [part for part in failed if part.key == parent.key]):
            # A backend may build the engine as it loads the model.
            built = [each for each in process.of("build") if each.names.get("model") == parent.key]
            return _cause_of_failed(built, process, line)
        if parent.state not in FAILING:
            self.signal(process, named[0], "ended")
        is_alone = process.loading.keys() <= {slot_of(parent.kind, parent.key)}
        for part in failed if is_alone else named:
            process.remove(part)
        return named[0].cause


def _cause_of_failed(builds: list[Attempt], process: Process, line: Line) -> Cause | None:
    failing = (each for each in builds if each.state in FAILING | {"erred"})
    return next((each.cause for each in failing if is_near(process, each, line)), None)


def _names_another_model(cause: Cause | None, load: Attempt, process: Process) -> bool:
    """Whether the error's path leads into the folder of another model that is loading."""
    folders = ((cause and cause.evidence) or "").split("/")[1:-1]
    return load.key not in folders and any(slot_of(load.kind, name) in process.loading for name in folders)


def _is_superseded(attempt: Attempt, step: Step, line: Line) -> bool:
    at_once = POLICIES[attempt.kind].at_once
    if at_once != "one":
        return attempt.state == "succeeded" if at_once == "many" else attempt.version in (step.version, None)
    if attempt.state not in UNDECIDED:
        return True
    gap = distance(attempt.latest[1], line.stamp) if step.message_id in attempt.message_ids else None
    is_another_rank = gap is not None and gap <= SAME_MOMENT_SECONDS
    return not (is_another_rank or line.producer.builds_side_by_side)
