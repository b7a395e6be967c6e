"""Which process writes now, where several take turns in one stream or write to it at once.

Only a banner says whose it is. Other lines go to the process that started last, and when that has ended, to
the one before. If two are seen to write at once, such lines go to neither, and their banners decide.
"""

from trtexporter.records.events import PLAIN, Lifetime, Line, Stage, Step
from trtexporter.records.reasons import Weight
from trtexporter.tracking.attempt import Attempt
from trtexporter.tracking.conclusions import Conclusions
from trtexporter.tracking.counting import MAX_SIDE_BY_SIDE, Counting
from trtexporter.tracking.process import Process
from trtexporter.tracking.state import TrackerState
from trtexporter.tracking.states import COUNTED, FAILING

_PRESUMED_DEAD_SECONDS = 10
"""A silent run is presumed dead this long after the run that interrupted it has ended."""
_FORGOTTEN_SECONDS = 600


class Runs:
    def __init__(self, state: TrackerState, counting: Counting, conclusions: Conclusions) -> None:
        self.all = state.processes
        self._state = state
        self._counting = counting
        self._conclusions = conclusions

    def living(self) -> Process:
        """The process that writes now. If the last has ended, it is an earlier one, or one with no banner."""
        process = self.all[-1]
        if process.status == "ended":
            self.close(process)
            if not self.all:
                self.all.append(Process(device=process.device.copy()))
            elif self.all[-1].status == "silent":
                self.all[-1].status = "writing"
        return self.all[-1]

    def start(self, event: Lifetime, line: Line) -> None:
        last = self.all[-1]
        for build in last.of("build") if event.key and last.key is None else ():
            # A verdict with neither start nor banner, just before a banner, is somebody's quotation.
            if build.state == "failed" and build.producer is line.producer and not build.first_stage:
                last.remove(build)
        for process in list(self.all):
            is_rerun = process.key == event.key and process.has_optimized()
            if not (process.tasks and event.key) or process.status == "ended" or is_rerun:
                self.close(process)
            elif process.status == "writing":
                process.status = "silent"
        if len(self.all) >= MAX_SIDE_BY_SIDE:
            self.close(self.all[0])
        self.all.append(Process(event.key, device={} if event.key else last.device.copy()))
        self._describe(self.all[-1], event, line)

    def identify(self, event: Lifetime, line: Line) -> None:
        """Switch to the run that a line names. In a log that began in mid-run, this names its model."""
        if event.key and self.all[-1].status == "ended":
            self.living()
        process = self._find(event) if event.key else self.living()
        if process is None:
            self.start(event, line)
            return
        self._bring_forward(process, line)
        process.key = process.key or event.key
        self._describe(process, event, line)

    def dying(self, event: Lifetime, line: Line) -> Process:
        """The process whose death is reported. If that could be one of several, it is `interleaved`."""
        if event.names and (named := self._find(event)) and named.tasks and named.status != "ended":
            self._bring_forward(named, line)
            return named
        last = self.living() if self._state.runs_in_parallel else self.all[-1]
        # One that had only just started when the next did is most likely alive.
        if self.all[1:] and last.status == "writing" and not self.all[-2].has_optimized():
            self.interleave(self.all[-2], line)
        return last

    def end(self, line: Line, *, died: bool) -> None:
        """End the process that writes now. It is kept, since late stderr may yet give a failure its cause."""
        process = self.all[-1]
        for attempt in process.every():
            is_vague = attempt.cause is None or attempt.cause.weight == Weight.UNEXPLAINED
            if not (attempt.state == "failed" and (died or is_vague)):
                self._counting.signal(process, attempt, "ended")
        process.status, process.heard_at, process.names = "ended", line.read_at, {}
        others = [other for other in self.all if other.status == "interleaved"]
        if len(others) == 1:
            others[0].status = "silent"

    def move_on(self) -> None:
        """End the attempts of a process that begins other work. Those still running may be a child's."""
        process = self.all[-1]
        for attempt in process.every():
            if attempt.state not in ("running", "produced") or attempt.kind == "engine_load":
                self._counting.signal(process, attempt, "ended")
                process.remove(attempt)

    def next_program(self, line: Line) -> Process:
        """End all runs, after a step that none of them can have taken. Returns a process with no banner."""
        while (process := self.living()).tasks is not None:
            self.end(line, died=False)
        return process

    def close(self, process: Process) -> None:
        for attempt in process.every():
            self._counting.signal(process, attempt, "ended")
        self._conclusions.runtime_errors(self._state.unclaimed.give_up_errors())
        self.all.remove(process)

    def interleave(self, earlier: Process, line: Line) -> None:
        """Mark `earlier` and all later processes as writing at once, and forget their doubtful progress."""
        self._state.runs_in_parallel = True
        for process in self.all[self.all.index(earlier) :]:
            if process.status != "interleaved":
                process.status = "interleaved"
                self._forget_progress(process, line)

    def tick(self, now: float) -> None:
        last = self.all[-1]
        is_over = last.status == "ended" and now - last.heard_at > _PRESUMED_DEAD_SECONDS
        for process in self.all[:-1]:
            if is_over and not self._state.runs_in_parallel:
                for attempt in process.every():
                    self._counting.signal(process, attempt, "timed_out")
            is_done = all(attempt.state in COUNTED for attempt in process.every())
            if is_done and now - process.heard_at > _FORGOTTEN_SECONDS:
                self.all.remove(process)

    def _bring_forward(self, process: Process, line: Line) -> None:
        if process is not self.all[-1]:
            self.interleave(process, line)
            self.all.remove(process)
            self.all.append(process)
        process.status = "writing"

    def _find(self, event: Lifetime) -> Process | None:
        """Find a run by its command line, or else by its model: a saved log may have cut the line short."""
        model = event.names.get("model")
        by_key = (process for process in reversed(self.all) if event.key and process.key == event.key)
        by_model = (
            process
            for process in reversed(self.all)
            if not model or process.tasks is None or process.lasting_names.get("model") in (model, None)
        )
        return next(by_key, None) or next(by_model, None)

    def _describe(self, process: Process, event: Lifetime, line: Line) -> None:
        process.tasks = process.tasks if event.tasks is None else event.tasks
        process.latest, process.heard_at = (line.time, line.stamp or process.latest[1]), line.read_at
        model = {"model": event.names["model"]} if "model" in event.names else {}
        process.names = process.lasting_names = event.names | process.lasting_names | model
        for attempt in process.every():
            attempt.names = event.names | attempt.names | model
            attempt.producer = line.producer if attempt.producer is PLAIN else attempt.producer
            is_misread = attempt.kind == "build" and event.tasks is not None and "build" not in event.tasks
            if is_misread and attempt.stage <= Stage.LAUNCH and attempt.state not in COUNTED:
                if attempt.cause:
                    self._state.unclaimed.hold(attempt.cause, line, None)
                process.remove(attempt)

    def _forget_progress(self, process: Process, line: Line) -> None:
        for old in process.every():
            if old.state not in COUNTED:
                process.remove(old)
                if old.kind == "build":
                    anew = Attempt("build", old.producer, old.start, old.start, old.first_digest, old.names)
                    anew.marked = old.marked
                    anew.take(Step("build", "progressed", Stage.LAUNCH, until=Stage.END), "progressed", line)
                    process.add(anew)
                if old.cause and old.state in FAILING:
                    self._state.unclaimed.hold(old.cause, line, None)
        process.current.clear()
