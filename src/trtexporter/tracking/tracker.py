"""One stream's tracking: it takes events and ticks, and gathers conclusions."""

from collections.abc import Callable
from typing import Any

from trtexporter.records import events as ev
from trtexporter.records.events import Line, Step
from trtexporter.records.results import Build, Conclusion, ModelLoad, ServerStart
from trtexporter.records.sources import Writer
from trtexporter.tracking.conclusions import Conclusions
from trtexporter.tracking.counting import Counting
from trtexporter.tracking.markers import Markers
from trtexporter.tracking.process import slot_of
from trtexporter.tracking.readiness import NO_VERSION
from trtexporter.tracking.routing import Routing
from trtexporter.tracking.runs import Runs
from trtexporter.tracking.state import TrackerState
from trtexporter.tracking.states import COUNTED, OPEN, SETTLING, UNDECIDED
from trtexporter.tracking.subject import Subject

SILENT_SECONDS = 6 * 3600
"""A stream that is silent for this long has died in mid-build. The stuck-build alert fires well before."""
NO_PROGRESS_SECONDS = 24 * 3600
_GPU_MEMORY_SCOPES = {"gpu_mem_mib.device": "device", "gpu_mem_mib.managed": "managed"}


class Tracker:
    def __init__(self, writer: Writer, state: TrackerState) -> None:
        self.state = state
        self.conclusions = Conclusions(writer)
        self.heard_at = max((process.heard_at for process in state.processes), default=0.0)
        self._counting = Counting(state, self.conclusions)
        self._runs = Runs(state, self._counting, self.conclusions)
        self._servers = self._counting.servers
        self._routing = Routing(state, self._counting, self._runs, self.conclusions)
        # So that a restored stream tells of its servers again, under today's labels.
        self.conclusions.server_states(state.servers)
        self.handlers: dict[type[ev.Event], Callable[[Any, Line], None]] = {
            ev.Step: self._routing.step,
            ev.Trouble: self._routing.trouble,
            ev.Name: self._name,
            ev.Figure: self._figure,
            ev.Tally: self._tally,
            ev.Readiness: self._readiness,
            ev.Lifetime: self._lifetime,
            ev.Marker: self._marker,
        }

    def handle(self, events: tuple[ev.Event, ...], line: Line) -> None:
        state, self.heard_at = self.state, line.read_at
        time, stamp = state.moment
        if line.time != time or (line.stamp is not stamp and line.stamp not in (None, stamp)):
            state.moment = line.time, line.stamp
            for process in state.processes:
                self._counting.catch_up(process)
        if state.unclaimed.cause:
            self.conclusions.runtime_errors(state.unclaimed.expire(line))
        handlers = self.handlers
        for event in events:
            handlers[type(event)](event, line)

    def set_figure(self, kind: ev.Kind, name: str, value: float | str) -> None:
        """The same as a Figure that replaces the last of its name, without the cost of the event."""
        if attempt := self.state.processes[-1].current.get(kind):
            attempt.figures[name] = value

    def subject(self, earlier: Subject | None) -> Subject:
        """What the latest line was about. It is `earlier` for as long as that goes on."""
        process = self.state.processes[-1]
        if earlier and earlier.follow(process):
            return earlier
        return Subject(self.conclusions, process, self.state.marked)

    def in_progress(self) -> list[Build]:
        """The builds at work, without those that already have a result or whose run may be dead."""
        return [
            self.conclusions.build(process, build, "in_progress")
            for process in self.state.processes
            if process.status != "silent" or self.state.runs_in_parallel
            for build in process.of("build")
            if build.state in UNDECIDED
        ]

    def settling(self) -> list[Build]:
        """The builds that have a result but are not yet counted, each with the outcome that it has so far."""
        return [
            self.conclusions.build(process, build, COUNTED[build.after("timed_out")])
            for process in self.state.processes
            for build in process.of("build")
            if build.state in SETTLING
        ]

    def getting_ready(self) -> list[ServerStart | ModelLoad]:
        """The starts and model loads that are open, unless their server is known to be gone."""
        process, servers = self.state.processes[-1], self.state.servers
        loads = process.undecided_loads() if not servers or servers[-1].is_alive else []
        return [
            *self._servers.starting(),
            *(self.conclusions.model_load(load, "in_progress") for load in loads),
        ]

    def collect(self) -> list[Conclusion]:
        self.conclusions.server_states(self.state.servers)
        return self.conclusions.collect()

    @property
    def is_waiting(self) -> bool:
        """Whether time alone could count something."""
        every = (attempt for process in self.state.processes for attempt in process.every())
        is_open = any(attempt.state not in COUNTED for attempt in every)
        return is_open or bool(self.state.unclaimed.errors) or self._servers.is_waiting

    @property
    def has_open_attempts(self) -> bool:
        return any(attempt.state in OPEN for process in self.state.processes for attempt in process.every())

    @property
    def has_work(self) -> bool:
        """Whether something would be lost if the stream were ended."""
        return bool(self.state.models or self.state.servers) or self.is_waiting

    def tick(self, now: float, silent_seconds: float) -> None:
        for process in self.state.processes:
            for attempt in process.every():
                patience = self._counting.patience(process, attempt) or NO_PROGRESS_SECONDS
                if silent_seconds > SILENT_SECONDS or now - attempt.heard_at > patience:
                    self._counting.signal(process, attempt, "timed_out")
        self._runs.tick(now)
        self._servers.tick(now, 0 if silent_seconds > SILENT_SECONDS else NO_PROGRESS_SECONDS)
        if now > self.state.unclaimed.due:
            self.conclusions.runtime_errors(self.state.unclaimed.give_up_errors())

    def end(self, *, writer_gone: bool) -> None:
        for process in list(self.state.processes):
            self._runs.close(process)
        self._servers.end(writer_gone=writer_gone)
        if writer_gone:
            self._counting.models.server_gone()

    def _marker(self, event: ev.Marker, line: Line) -> None:
        Markers(self.state, self._counting, self._runs, self._routing).take(event, line)

    def _lifetime(self, event: ev.Lifetime, line: Line) -> None:
        process = self.state.processes[-1]
        if event.in_python and self._servers.has_host:
            self._servers.step(Step("crash", "failed", cause=event.cause, opens=False), line)
            return
        # A run with a banner is a tool beside the server, so its death is its own.
        is_about_server = event.change == "restarted" or not (process.key and process.status != "ended")
        if is_about_server and self.state.servers:
            self._servers.lifetime(event, line)
        self._process_lifetime(event, line)
        if is_about_server and event.change in ("died", "restarted"):
            # A program that dies inside a block cannot take its names back.
            self.state.marked = self.state.marked_outside_blocks

    def _process_lifetime(self, event: ev.Lifetime, line: Line) -> None:
        runs, models = self._runs, self._counting.models
        if event.change in ("died", "vanished", "restarted") or (event.change == "started" and not event.key):
            models.server_gone()
        if event.change == "died":
            self._routing.death(runs.dying(event, line), event.cause, line)
        elif event.change in ("stopping", "vanished"):
            models.stopping()
        elif event.change == "identified":
            runs.identify(event, line)
        else:
            if event.change == "restarted":
                self._routing.restart(event.cause, line)
            if event.change in ("started", "restarted"):
                runs.start(event, line)
            elif event.change == "ended":
                runs.end(line, died=False)
            else:
                runs.move_on()
            if event.change == "flushed":
                self.state.unwrapped.clear()
            self.conclusions.runtime_errors(self.state.unclaimed.release())

    def _readiness(self, event: ev.Readiness, line: Line) -> None:
        """Take what a server says of a model. Its status table is news only if the log missed the load."""
        models, model, version = self._counting.models, event.model, event.version
        process = self.state.processes[-1]
        is_loading = slot_of("model_load", model) in process.loading
        if event.state == "unloaded":
            models.unloaded(model, version)
        elif event.state == "absent":
            models.absent(model)
        elif event.state == "unloading":
            if not is_loading:
                models.unloading(model, version or NO_VERSION)
        elif event.state == "unavailable":
            if not models.has(model, version, "failed"):
                step = Step("model_load", "failed", cause=event.cause, key=model, version=version)
                self._routing.step(step, line)
        elif is_loading:
            self._routing.step(Step("model_load", "succeeded", key=model, version=version), line)
        elif not models.has(model, version, "ready", "replacing"):
            models.show(model, version or NO_VERSION, "ready", line.producer.name, line.time)

    def _name(self, event: ev.Name, line: Line) -> None:
        if event.reach == "device":
            self.state.processes[-1].device |= event.names
            if version := event.names.get("trt_version"):
                self.conclusions.note_reading(f"version_seen.{version}", line.time, None, None)
        elif event.reach == "server":
            self._servers.name(event)
        elif (process := self._runs.living()).status != "interleaved":
            process.name(event, line)

    def _figure(self, event: ev.Figure, line: Line) -> None:
        process = self.state.processes[-1]
        if event.kind is None:
            model = self.state.model_of(process)
            self.conclusions.note_reading(event.name, event.value, model, process.device.get("gpu_model"))
            if (scope := _GPU_MEMORY_SCOPES.get(event.name)) and (build := process.current.get("build")):
                build.read_memory(scope, line.time, float(event.value))
        elif attempt := process.current.get(event.kind):
            if event.keep == "last":
                attempt.figures[event.name] = event.value
            else:
                attempt.measure(event, line)
        elif event.kind == "start" and self.state.servers:
            self._servers.read(event)

    def _tally(self, event: ev.Tally, line: Line) -> None:
        process = self.state.processes[-1]
        build = process.current.get("build")
        model = (build and build.state in OPEN and build.model) or self.state.model_of(process)
        is_placed = process.status != "interleaved"
        self.conclusions.tally(
            event.name, event.detail, line.producer.name, model if is_placed else None, line.times
        )
