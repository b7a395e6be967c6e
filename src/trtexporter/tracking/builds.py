"""Which build each event belongs to, and when a build is counted.

A build is tentative until a line shows that it really runs, open until it has a result, and provisional
until it settles: on a decisive line, the next build's start, a short quiet, or the end of the stream. It is
counted once, as it settles. A settled build stays in the list until the next one opens, so that a late
verdict finds it and adds nothing. The list holds one build, unless the producer builds side by side.
"""

from collections.abc import Callable

from trtexporter.records import events as ev
from trtexporter.records.events import Cause, Line, Stage
from trtexporter.records.results import Build
from trtexporter.tracking.context import ECHO_SECONDS, SAME_MOMENT_SECONDS, Context, seconds_since
from trtexporter.tracking.open_build import OpenBuild

MAX_SIDE_BY_SIDE = 64
SILENT_SECONDS = 6 * 3600
"""A stream that is silent for this long has died in mid-build. The stuck-build alert fires well before."""
NO_PROGRESS_SECONDS = 24 * 3600
_SERIALIZING_SECONDS = 3600
_GIVING_UP = ("no_implementation", "insufficient_workspace")


class Builds:
    def __init__(self, context: Context, builds: list[OpenBuild]) -> None:
        self._context = context
        self.builds = builds

    @property
    def latest(self) -> OpenBuild | None:
        """The newest build that is not counted yet."""
        return self.builds[-1] if self.builds and not self.builds[-1].settled else None

    def in_progress(self) -> list[Build]:
        """Not those that have a result and only wait for quiet."""
        running = (b for b in self.builds if not (b.tentative or b.has_result or b.due))
        return [build.record(self._context, "in_progress") for build in running]

    # Starts

    def builder_created(self, line: Line) -> None:
        for build in self.builds:
            if not build.has_result:
                return
        if not line.producer.probes:
            self._context.release_errors()
            self.open(line).start_seen = True

    def advance(self, event: ev.BuildProgress, line: Line) -> None:
        build = self._continued_by(event)
        if build is None:
            self._context.release_errors()
            build = self.open(line)
        if build.tentative:
            build.start_seen = build.start_seen or event.stage < Stage.ASSEMBLE
        self._involve(build, line, confirm=not event.tentative)
        if event.stage > build.stage:
            build.stage = event.stage
        build.awaits_end = build.awaits_end or (event.starts and build.producer.has_end_line)
        if event.phase:
            build.begin_phase(event.phase, line)

    def calibrate(self, line: Line) -> None:
        build = self.latest
        if build is None or build.ended or build.failed:
            build = self.open(line)
        self._involve(build, line)
        # The real engine is built after this, and prints the same lines again.
        build.stage, build.engine, build.wordings, build.due, build.end = Stage.BUILD, False, [], None, None
        build.seconds, build.authority = None, ev.Authority.NONE
        build.phases = [phase for phase in build.phases if phase[0] in ("parse", "calibration")]
        build.begin_phase("calibration", line)

    def open(self, line: Line) -> OpenBuild:
        if line.producer.builds_side_by_side:
            self._make_room_beside()
        else:
            self.settle_all()
        subject, now = self._context.subject, (line.time, line.stamp)
        if subject.taken:
            subject.forget()
        build = OpenBuild(line.producer, line.digest, now, now, subject.served_model or subject.model)
        build.precision, build.heard_at = subject.precision, line.read_at
        self.builds.append(build)
        return build

    # Successes

    def succeed(self, event: ev.EngineBuilt, line: Line) -> None:
        candidates = [build for build in self.builds if self._can_succeed(build, event, line)]
        if len(candidates) > 1:
            candidates.sort(
                key=lambda b: (event.wording in b.wordings, b.returned, event.ends and not b.engine)
            )
        build = candidates[0] if candidates else self.open(line)
        if event.seconds is not None and (
            event.authority > build.authority or event.wording in build.wordings
        ):
            build.seconds, build.authority = event.seconds, event.authority
        build.hear(event.wording)
        self._got_engine(build, line, event.ends)

    def context_created(self, line: Line) -> None:
        self.drop_tentative()
        build = self.latest
        if build and not (build.engine or build.failed or build.returned):
            self._got_engine(build, line, ends=False)

    def engine_in_use(self, line: Line) -> None:
        self.drop_tentative()
        if (build := self.latest) and not build.failed:
            if build.unsaved:
                build.unsaved = False
                self._context.ledger.warning(
                    build.producer.name, self._context.model(build.model), "engine_not_saved"
                )
            if not build.ended:
                self._got_engine(build, line, ends=True)
            self._settle(build)

    def saved(self) -> None:
        if build := next((build for build in self.builds if build.built and build.awaits_end), None):
            build.awaits_end = False

    def other_engine_loads(self) -> None:
        """After the builder has given up, a context made next is no sign that it succeeded."""
        build = self.latest
        if build and build.doomed and build.cause and build.cause.reason in _GIVING_UP:
            build.returned = True

    def cache_hit(self) -> None:
        """A tool may define the network before it looks in its cache."""
        self.discard(lambda build: build.tentative or (build.stage == Stage.NETWORK and not build.has_result))

    # Failures

    def fail(self, event: ev.BuildFailed, line: Line) -> None:
        targets = [build for build in self.builds if self._can_fail(build, event, line)]
        if not targets and event.needs_build:
            return
        targets = targets or [self.open(line)]
        alone = sum(not build.settled for build in targets) == 1
        for build in targets:
            build.doomed, build.subject = True, build.subject or event.subject
            build.model = build.model or (event.subject if event.by_parser else None)
            # Of several workers, those that go on to yield an engine have not failed.
            build.failed = build.failed or alone or build.returned
            build.conclude(line, arm=build.failed)
            self._involve(build, line)
            build.hear(event.wording)
            build.blame(event.cause)

    def builder_error(self, event: ev.Error, line: Line) -> None:
        targets = [build for build in self.builds if self._can_err(build, event, line)]
        build = next((b for b in targets if not b.returned), targets[-1]) if targets else self.open(line)
        self._involve(build, line)
        build.blame(event.cause)
        build.doomed = True
        if event.final:
            build.returned = True
            build.hear(event.wording)
            build.conclude(line, arm=not build.awaits_end)

    def explain(self, cause: Cause, line: Line) -> bool:
        """Offer a cause to the builds that it could explain, and say whether there is one."""
        targets = [b for b in self.builds if not (b.tentative or b.built) and self._is_near(b, line)]
        for build in targets:
            build.blame(cause)
        return bool(targets)

    def save_failed(self, cause: Cause, line: Line) -> None:
        build = self.builds[-1] if self.builds else self.open(line)
        build.unsaved, build.tentative = True, False
        build.cause = cause if build.engine or build.cause is None else build.cause
        build.conclude(line)

    def raised(self, cause: Cause, line: Line) -> None:
        for build in self.builds:
            if build.settled:
                continue
            if build.built:
                if cause.reason == "file_io" and build.awaits_end and build.producer.raises:
                    self.save_failed(cause, line)
            elif build.doomed or build.producer.raises or self._has_erred(build):
                self._involve(build, line)
                build.doomed = True
                build.blame(cause)
                build.conclude(line, arm=build.returned or len(self.builds) == 1)

    def crashed(self, cause: Cause, line: Line) -> None:
        for build in self.builds:
            if not (build.settled or build.built):
                build.failed = True
                build.conclude(line)
                self._involve(build, line)
                build.blame(cause)

    # Settling

    def tick(self, now: float, silent_since: float) -> None:
        for build in self.builds:
            abandoned = now - silent_since > SILENT_SECONDS or now - build.heard_at > NO_PROGRESS_SECONDS
            if abandoned or (build.due is not None and now >= build.due):
                self._settle(build)
        self.builds[:] = [build for build in self.builds if not (build.settled and build.tentative)]

    def settle_where(self, is_over: Callable[[OpenBuild], bool]) -> None:
        """They absorb no later verdict."""
        for build in self._take(is_over):
            self._settle(build)

    def settle_all(self) -> None:
        for build in self.builds:
            self._settle(build)
        self.builds.clear()

    def drop_tentative(self) -> None:
        if self.builds and self.builds[-1].tentative:
            self.builds.pop()

    def discard(self, is_no_build: Callable[[OpenBuild], bool]) -> list[OpenBuild]:
        return self._take(lambda build: not build.settled and is_no_build(build))

    def _take(self, is_taken: Callable[[OpenBuild], bool]) -> list[OpenBuild]:
        taken = [build for build in self.builds if is_taken(build)]
        self.builds[:] = [build for build in self.builds if not is_taken(build)]
        return taken

    def _settle(self, build: OpenBuild) -> None:
        if not (build.settled or build.tentative):
            self._context.ledger.result(build.record(self._context, build.outcome))
        build.settled = True

    def _make_room_beside(self) -> None:
        for build in self.builds:
            if build.has_result or build.returned:
                self._settle(build)
        # Its parent process may tell of a worker's failure long after, and that must find a build.
        failure = [build for build in self.builds if build.settled and build.outcome == "failed"][-1:]
        self.builds[:] = failure + [build for build in self.builds if not build.settled]
        if len(self.builds) >= MAX_SIDE_BY_SIDE:
            self._context.ledger.limit_reached()
            self._settle(self.builds.pop(len(failure)))

    def _continued_by(self, event: ev.BuildProgress) -> OpenBuild | None:
        fallback = None
        for build in self.builds:
            if build.has_result:
                continue
            if build.stage < event.stage or (event.repeats and build.stage == event.stage):
                return build
            if event.lags or (build.awaits_end and not event.starts):
                fallback = build
        return fallback

    def _involve(self, build: OpenBuild, line: Line, confirm: bool = True) -> None:
        build.touch(line)
        if build.producer is not line.producer and build.producer == ev.PLAIN:
            build.producer = line.producer
        if confirm and build.tentative:
            build.tentative = False
            build.blame(self._context.claim_errors(line))
            self._context.subject.taken = True

    def _got_engine(self, build: OpenBuild, line: Line, ends: bool) -> None:
        if build.tentative and not build.start_seen:
            self._context.release_errors()
        if not build.ended and (ends or not build.engine):
            # It ends on the tool's first end line, or failing that on the first sign of an engine.
            build.end = None
        build.engine, build.ended = True, build.ended or ends
        build.conclude(line, arm=build.built)
        self._involve(build, line)
        if not build.built:
            build.due = None
            build.begin_phase("serialization", line)

    def _has_erred(self, build: OpenBuild) -> bool:
        cause = self._context.held.cause if build.tentative else build.cause
        return cause is not None and (build.tentative or cause.weight != ev.Weight.WARNING)

    def _is_near(self, build: OpenBuild, line: Line) -> bool:
        """Whether a line can still be about a build that is over."""
        is_over = build.failed or build.returned or build.settled
        return (
            not is_over or self._context.subject.in_run or seconds_since(build.latest, line) <= ECHO_SECONDS
        )

    def _is_repeat(self, build: OpenBuild, wording: str, line: Line) -> bool:
        """Whether the same words, later, tell of another attempt."""
        if wording not in build.wordings or build.awaits_end:
            return False
        return seconds_since(build.end or build.latest, line) > SAME_MOMENT_SECONDS

    def _can_succeed(self, build: OpenBuild, event: ev.EngineBuilt, line: Line) -> bool:
        if build.failed or (build.settled and build.outcome == "failed"):
            return False
        if event.wording in build.wordings:
            return build.awaits_end and not build.ended
        return not build.has_result or seconds_since(build.latest, line) <= _SERIALIZING_SECONDS

    def _can_fail(self, build: OpenBuild, event: ev.BuildFailed, line: Line) -> bool:
        if build.built or (event.subject and build.subject and event.subject != build.subject):
            return False
        if build.producer.builds_side_by_side:
            return True
        if (event.once and event.wording in build.wordings) or self._is_repeat(build, event.wording, line):
            return False
        return self._is_near(build, line)

    def _can_err(self, build: OpenBuild, event: ev.Error, line: Line) -> bool:
        is_repeat = event.final and event.wording and self._is_repeat(build, event.wording, line)
        return not (build.built or is_repeat) and self._is_near(build, line)
