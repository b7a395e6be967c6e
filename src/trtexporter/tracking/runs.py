"""Runs: one command that builds or loads one engine between two banners, and may benchmark it."""

from msgspec import Struct

from trtexporter.records import events as ev
from trtexporter.records.events import Cause, Command, Line, Stage
from trtexporter.records.results import UNKNOWN, Benchmark
from trtexporter.records.stamps import Stamp, distance
from trtexporter.tracking.builds import Builds
from trtexporter.tracking.context import QUIET_SECONDS, Context, Subject, seconds_since
from trtexporter.tracking.loads import Loads

_ABANDONED_SECONDS = 600


class OpenRun(Struct, omit_defaults=True):
    tool: str
    command: Command
    first_digest: int
    inferring: bool = False
    qps: float | None = None
    latency: dict[str, dict[str, float]] = {}
    stage: str | None = None
    measured: tuple[float, int] | None = None
    """The time and digest of the throughput line."""
    stamp: Stamp | None = None
    due: float | None = None
    benchmarked: bool = False


class Runs:
    def __init__(self, context: Context, builds: Builds, loads: Loads, run: OpenRun | None) -> None:
        self._context = context
        self._builds = builds
        self._loads = loads
        self.run = run

    def builds_nothing_more(self, line: Line) -> bool:
        subject = self._context.subject
        if self.run is None or not subject.in_run:
            # stderr can arrive after the banner that stdout ended with.
            return distance(subject.passed_at, line.stamp) == 0
        return self.run.command.task in ("load", "neither") or any(b.built for b in self._builds.builds)

    def start(self, command: Command, line: Line) -> None:
        self._settle_last_run()
        # Errors with neither start nor banner, just before a banner, are somebody's quotation.
        self._builds.discard(lambda b: b.producer == line.producer and b.stage < 0 and b.outcome == "failed")
        self.close()
        self.run = OpenRun(line.producer.name, command, line.digest)
        self._context.subject = Subject(in_run=True, device=ev.Device(command.trt_version))
        self._context.subject.describe(ev.Described(command.model, command.precision))
        if command.task in ("build", "unclear"):
            launch = ev.BuildProgress(Stage.LAUNCH, starts=True, tentative=command.task == "unclear")
            self._builds.advance(launch, line)

    def loads(self, model: str | None, line: Line) -> None:
        self._builds.discard(lambda build: build.stage <= Stage.LAUNCH and not build.has_result)
        self._current(line).command = Command("load", model)
        self._context.subject.describe(ev.Described(model))

    def setup_failed(self, cause: Cause, line: Line) -> None:
        if (self.run and self.run.command.task == "load") or self._loads.just_failed(line):
            self._loads.fail(cause, line)
        elif not any(build.built for build in self._builds.builds):
            self._builds.fail(ev.BuildFailed("setup", cause), line)

    def inference_started(self, line: Line) -> None:
        self._current(line).inferring = True
        self._loads.context_created(line)
        self._builds.engine_in_use(line)

    def throughput(self, qps: float, line: Line) -> None:
        self.inference_started(line)
        run = self._current(line)
        run.stamp = line.stamp
        # Version 7 prints 0 for networks with an explicit batch.
        run.qps, run.measured, run.due = qps or None, (line.time, line.digest), line.read_at + QUIET_SECONDS

    def latency(self, event: ev.Latency, line: Line) -> None:
        run = self._current(line)
        run.stage = event.stage or run.stage
        if run.stage and event.seconds:
            run.latency.setdefault(run.stage, {}).update(event.seconds)

    def end(self, event: ev.RunEnded, line: Line) -> None:
        self._settle_last_run()
        started, command = self.run and self.run.command, event.command
        if started and started.model and command.model and started.model != command.model:
            self.close()
        run = self._current(line)
        run.command = command if command.task != "unclear" else run.command
        self._adopt(run.command, line)
        stamp = run.stamp or next((build.latest[1] for build in self._builds.builds), None)
        if run.command.task == "load":
            got_engine = self._end_load(run, event.cause, line)
        else:
            got_engine = run.command.task != "neither" and self._end_build(run, event.cause, line)
        if got_engine and (run.inferring or event.cause):
            self._benchmark(run, line, event.cause and (self._context.held.cause or event.cause))
        if event.cause and self._awaits_stderr(event.cause):
            self.run = None
            self._context.subject = Subject(device=self._context.subject.device, run_ended=True)
        else:
            self.close()
            self._context.subject.passed_at = None if event.cause else stamp

    def close_if_abandoned(self, line: Line) -> None:
        """A run makes one builder, at its start. One made long after is another program's."""
        if self._context.subject.in_run and any(
            build.stage >= Stage.TACTICS and seconds_since(build.latest, line) > _ABANDONED_SECONDS
            for build in self._builds.builds
        ):
            self.close()

    def crashed(self, cause: Cause, line: Line) -> None:
        run = self.run
        if run and run.inferring:
            self._benchmark(run, line, cause)
        elif run and run.command.task == "load" and not self._loads.loads:
            self._loads.fail(cause, line)
        subject = self._context.subject
        if subject.in_run:
            subject.in_run = subject.model_lasts = subject.precision_lasts = False
        self.run = None

    def tick(self, now: float) -> None:
        if self.run and self.run.due is not None and now >= self.run.due:
            self._benchmark(self.run, None, None)

    def close(self) -> None:
        if self.run and self.run.measured:
            self._benchmark(self.run, None, None)
        self._builds.settle_all()
        self._loads.settle_all()
        self._context.release_errors()
        # The device stays: a memory line can follow the banner.
        self.run, self._context.subject = None, Subject(device=self._context.subject.device)

    def _awaits_stderr(self, banner: Cause) -> bool:
        """Whether the banner is all that tells of a failure, as when stdout overtakes stderr."""
        causes = [build.cause for build in self._builds.builds] + [load.cause for load in self._loads.loads]
        return banner in causes

    def _settle_last_run(self) -> None:
        self._builds.settle_where(lambda build: build.failed and "banner" in build.wordings)
        if self._context.subject.run_ended:
            self._loads.settle_all()

    def _current(self, line: Line) -> OpenRun:
        if self.run is None:
            self.run = OpenRun(line.producer.name, Command("unclear"), line.digest)
        return self.run

    def _adopt(self, command: Command, line: Line) -> None:
        """Where the log began in mid-run, the last banner is the first to name the model."""
        subject = self._context.subject
        if not subject.in_run:
            subject.in_run, subject.model, subject.taken = True, None, False
            subject.describe(ev.Described(command.model, command.precision))
            subject.device = subject.device if subject.device.trt_version else ev.Device(command.trt_version)
        for build in self._builds.builds:
            build.model = command.model or build.model
            build.precision = build.precision or command.precision
            build.producer = line.producer if build.producer == ev.PLAIN else build.producer
        for load in self._loads.loads:
            load.tool, load.model = line.producer.name, self._context.model()

    def _end_build(self, run: OpenRun, cause: Cause | None, line: Line) -> bool:
        if run.command.task == "unclear":
            self._builds.drop_tentative()
            if not self._builds.builds and (cause is None or run.inferring or self._loads.loads):
                return run.inferring
        built = any(build.built for build in self._builds.builds)
        if cause is None or run.inferring or self._loads.loads:
            if not built:
                self._builds.succeed(ev.EngineBuilt("banner", ends=True), line)
            self._builds.engine_in_use(line)
        elif not built:
            self._builds.fail(ev.BuildFailed("banner", cause), line)
        succeeded = all(build.outcome == "succeeded" for build in self._builds.builds)
        return succeeded and not self._loads.just_failed(line)

    def _end_load(self, run: OpenRun, cause: Cause | None, line: Line) -> bool:
        for build in self._builds.discard(lambda build: build.stage < 0):
            if cause and build.outcome == "failed":
                self._loads.fail(build.cause or cause, line)
        if cause and not run.inferring and any(load.pending for load in self._loads.loads):
            self._loads.fail(cause, line)
        if (cause is None or run.inferring) and not self._loads.loads:
            self._loads.succeed(ev.EngineLoaded("banner"), line)
        return not self._loads.just_failed(line)

    def _benchmark(self, run: OpenRun, line: Line | None, cause: Cause | None) -> None:
        ended = run.measured or (line and (line.time, line.digest))
        if run.benchmarked or not ended:
            return
        run.benchmarked, context = True, self._context
        build = self._builds.builds[-1] if self._builds.builds and run.command.task != "load" else None
        digests = (build.first_digest, build.last_digest) if build else (run.first_digest, ended[1])
        context.ledger.result(
            Benchmark(
                source=context.source,
                labels=context.labels,
                tool=run.tool,
                model=context.model(build.model if build else run.command.model),
                build_id=context.identify(*digests),
                precision=(build and build.precision) or UNKNOWN,
                outcome="failed" if cause else "succeeded",
                throughput_qps=run.qps,
                latency_seconds={stage: stats.copy() for stage, stats in run.latency.items()},
                reason=cause.reason if cause else None,
                evidence=(cause and cause.evidence) or None,
                ended_at=ended[0],
                gpu_model=context.subject.device.gpu_model,
            )
        )
