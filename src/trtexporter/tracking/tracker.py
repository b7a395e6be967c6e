"""One stream's events, each sent to the part that follows it."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from trtexporter.records import events as ev
from trtexporter.records.events import Cause, Line
from trtexporter.records.results import Build
from trtexporter.tracking.builds import Builds
from trtexporter.tracking.context import ECHO_SECONDS, Context, HeldErrors, Moment, Subject, seconds_since
from trtexporter.tracking.facts import Facts
from trtexporter.tracking.loads import Loads, OpenLoad
from trtexporter.tracking.models import Models, Version
from trtexporter.tracking.open_build import OpenBuild
from trtexporter.tracking.runs import OpenRun, Runs


class TrackerState(Struct, omit_defaults=True):
    subject: Subject
    held: HeldErrors
    builds: list[OpenBuild] = []
    loads: list[OpenLoad] = []
    models: dict[str, dict[str, Version]] = {}
    run: OpenRun | None = None
    fallback: tuple[Moment, list[str]] | None = None


class Tracker:
    def __init__(self, context: Context, state: TrackerState | None = None) -> None:
        state = state or TrackerState(Subject(), HeldErrors())
        context.subject, context.held = state.subject, state.held
        self.context = context
        self.builds = Builds(context, state.builds)
        self.loads = Loads(context, state.loads)
        self.models = Models(context, self.loads, state.models)
        self.runs = Runs(context, self.builds, self.loads, state.run)
        self.facts = Facts(context, self.builds)
        self._fallback = state.fallback

    def in_progress(self) -> list[Build]:
        return self.builds.in_progress()

    @property
    def is_waiting(self) -> bool:
        """Whether time alone could settle or count something."""
        run = self.runs.run
        unsettled = not all(each.settled for part in (self.builds.builds, self.loads.loads) for each in part)
        return unsettled or bool(self.context.held.errors or (run and run.due and not run.benchmarked))

    def tick(self, now: float, silent_since: float) -> None:
        self.builds.tick(now, silent_since)
        self.loads.tick(now)
        self.runs.tick(now)
        if now >= self.context.held.due:
            self.context.count_errors()

    def end(self, *, writer_gone: bool) -> None:
        self.runs.close()
        if writer_gone:
            self.models.writer_gone()

    def dump(self) -> TrackerState:
        context = self.context
        parts = (self.builds.builds, self.loads.loads, self.models.models, self.runs.run, self._fallback)
        return TrackerState(context.subject, context.held, *parts)

    def _error(self, event: ev.Error, line: Line) -> None:
        if not event.known:
            self.context.ledger.unrecognised_error()
        if event.scope in ("parser", "network") and line.producer.probes:
            self._explain(event.cause, line, counts=False)
        elif event.scope in ("builder", "parser") and not self.runs.builds_nothing_more(line):
            self.builds.builder_error(event, line)
        elif event.scope == "load" and (event.final or not self._is_building()):
            self.builds.drop_tentative()
            self.loads.error(event, line)
        else:
            if event.scope == "context":
                self.loads.context_created(line)
            elif event.scope == "network" and self._is_building():
                self.builds.builder_error(event, line)
            elif event.scope == "network":
                self._suspect_build(line)
            self._explain(event.cause, line, counts=True)

    def _clue(self, event: ev.Clue, line: Line) -> None:
        if event.building:
            self._suspect_build(line)
        else:
            self._explain(event.cause, line, counts=False)

    def _explain(self, cause: Cause, line: Line, counts: bool) -> None:
        explained = self.builds.explain(cause, line)
        if load := not explained and self.loads.just_failed(line):
            load.blame(cause)
        # After a verdict it may as well be the first sign of the next failure.
        if not (explained and self._is_building()):
            self.context.hold(cause, line, counts and not (explained or load))

    def _is_building(self) -> bool:
        build = self.builds.latest
        return bool(build and not (build.tentative or build.has_result))

    def _suspect_build(self, line: Line) -> None:
        if not self.runs.builds_nothing_more(line) and all(build.built for build in self.builds.builds):
            self.builds.open(line)

    def _build_failed(self, event: ev.BuildFailed, line: Line) -> None:
        if event.by_parser and line.producer.probes:
            self._explain(event.cause, line, counts=False)
        elif not self.runs.builds_nothing_more(line):
            self.builds.fail(event, line)

    def _builder_created(self, _event: ev.BuilderCreated, line: Line) -> None:
        self.runs.close_if_abandoned(line)
        if not self.runs.builds_nothing_more(line):
            self.builds.builder_created(line)

    def _load_started(self, event: ev.LoadStarted, line: Line) -> None:
        self.builds.drop_tentative()
        self.builds.other_engine_loads()
        self.context.release_errors()
        if (build := self.builds.latest) and not build.engine_bytes:
            build.engine_bytes = event.size_bytes or None
        self.loads.start(line)

    def _context_created(self, _event: ev.ContextCreated, line: Line) -> None:
        self.builds.context_created(line)
        self.loads.context_created(line)

    def _cache_lookup(self, event: ev.CacheLookup, line: Line) -> None:
        if event.hit:
            self.builds.cache_hit()
        self.context.ledger.cache_lookup(line.producer.name, self.context.model(), event.hit)

    def _fell_back(self, event: ev.FellBack, line: Line) -> None:
        """One fallback is often told in several wordings."""
        moment, wordings = self._fallback or (None, [])
        if moment is None or event.wording in wordings or seconds_since(moment, line) > ECHO_SECONDS:
            wordings = []
            self.context.ledger.fallback(line.producer.name, self.context.model())
        self._fallback = (line.time, line.stamp), [*wordings, event.wording]

    def _raised(self, event: ev.Raised, line: Line) -> None:
        self.builds.raised(event.cause, line)
        if load := self.loads.just_failed(line):
            load.blame(event.cause)

    def _crashed(self, event: ev.Crashed, line: Line) -> None:
        self.builds.crashed(event.cause, line)
        self.loads.crashed(event.cause, line)
        self.models.crashed(event.cause, line)
        self.runs.crashed(event.cause, line)

    def _boundary(self, _event: ev.ProgramBoundary, _line: Line) -> None:
        self.builds.drop_tentative()
        self.builds.settle_where(lambda build: build.has_result or build.doomed)
        self.loads.settle_all()
        self.context.release_errors()


HANDLERS: dict[type[ev.Event], Callable[[Tracker, Any, Line], object]] = {
    ev.Described: lambda t, event, line: t.facts.described(event, line),
    ev.Device: lambda t, event, line: t.facts.device(event, line),
    ev.MemoryUse: lambda t, event, line: t.facts.memory_use(event, line),
    ev.KvCache: lambda t, event, line: t.facts.kv_cache(event, line),
    ev.Warned: lambda t, event, line: t.facts.warned(event, line),
    ev.PhaseBegan: lambda t, event, line: t.facts.phase_began(event, line),
    ev.PhaseTimed: lambda t, event, line: t.facts.phase_timed(event, line),
    ev.TimingCache: lambda t, event, line: t.facts.timing_cache(event, line),
    ev.PeakMemory: lambda t, event, line: t.facts.peak_memory(event, line),
    ev.EngineMemory: lambda t, event, line: t.facts.engine_memory(event, line),
    ev.EngineSize: lambda t, event, line: t.facts.engine_size(event, line),
    ev.SparseLayers: lambda t, event, line: t.facts.sparse_layers(event, line),
    ev.BuilderCreated: Tracker._builder_created,
    ev.BuildProgress: lambda t, event, line: t.builds.advance(event, line),
    ev.Calibrating: lambda t, _, line: t.builds.calibrate(line),
    ev.EngineBuilt: lambda t, event, line: t.builds.succeed(event, line),
    ev.ContextCreated: Tracker._context_created,
    ev.EngineInUse: lambda t, _, line: t.builds.engine_in_use(line),
    ev.BuildFailed: Tracker._build_failed,
    ev.EngineSaved: lambda t, _, __: t.builds.saved(),
    ev.SaveFailed: lambda t, event, line: t.builds.save_failed(event.cause, line),
    ev.RunStarted: lambda t, event, line: t.runs.start(event.command, line),
    ev.RunLoads: lambda t, event, line: t.runs.loads(event.model, line),
    ev.SetupFailed: lambda t, event, line: t.runs.setup_failed(event.cause, line),
    ev.RunEnded: lambda t, event, line: t.runs.end(event, line),
    ev.ProgramBoundary: Tracker._boundary,
    ev.InferenceStarted: lambda t, _, line: t.runs.inference_started(line),
    ev.Throughput: lambda t, event, line: t.runs.throughput(event.qps, line),
    ev.Latency: lambda t, event, line: t.runs.latency(event, line),
    ev.LoadStarted: Tracker._load_started,
    ev.EngineLoaded: lambda t, event, line: t.loads.succeed(event, line),
    ev.LoadFailed: lambda t, event, line: t.loads.fail(event.cause, line),
    ev.CacheLookup: Tracker._cache_lookup,
    ev.FellBack: Tracker._fell_back,
    ev.ServerStarted: lambda t, _, line: t.models.started(line),
    ev.ServerStopping: lambda t, _, __: t.models.stopping(),
    ev.ModelLoading: lambda t, event, line: t.models.loading(event, line),
    ev.ModelInitializing: lambda t, event, _: t.models.initializing(event.name),
    ev.ModelLoaded: lambda t, event, line: t.models.loaded(event, line),
    ev.ModelFailed: lambda t, event, line: t.models.failed(event, line),
    ev.ModelUnloading: lambda t, event, _: t.models.unloading(event),
    ev.ModelUnloaded: lambda t, event, _: t.models.unloaded(event),
    ev.ModelStatus: lambda t, event, line: t.models.status(event, line),
    ev.Error: Tracker._error,
    ev.Clue: Tracker._clue,
    ev.Raised: Tracker._raised,
    ev.Interrupted: lambda t, _, __: t.runs.close(),
    ev.Crashed: Tracker._crashed,
}
