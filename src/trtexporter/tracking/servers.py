"""What each line means to a stream's servers, by the state that they are in."""

from trtexporter.records.events import Figure, Lifetime, Line, Name, Stage, Step, Trouble
from trtexporter.records.reasons import Cause, heavier
from trtexporter.records.results import ServerStart
from trtexporter.tracking.attempt import Attempt
from trtexporter.tracking.causes import RuntimeFault, Unclaimed
from trtexporter.tracking.conclusions import Conclusions
from trtexporter.tracking.readiness import Models
from trtexporter.tracking.server import Server
from trtexporter.tracking.server_attribution import begins_anew, find, is_guest
from trtexporter.tracking.server_life import ServerLife
from trtexporter.tracking.state import TrackerState
from trtexporter.tracking.states import COUNTED
from trtexporter.tracking.timeline import Timeline

MAX_REPLICAS = 64


class Servers:
    def __init__(self, state: TrackerState, conclusions: Conclusions, models: Models) -> None:
        self.all = state.servers
        """The server that the latest line was about is the last."""
        self._state = state
        self._conclusions = conclusions
        self._models = models
        self._life = ServerLife(conclusions, self._on_failure)

    def step(self, step: Step, line: Line) -> None:
        """Give a step of a start or a crash to its server, or begin a new server with it."""
        self._catch_up(line)
        server = find(self.all, step)
        if server and is_guest(server, step, line):
            self._guest_step(server, step, line)
            return
        if server is None or begins_anew(server, step, line):
            if not step.opens:
                return
            server = self._begin(server, step, line)
        elif server is not self.all[-1]:
            self.all.remove(server)
            self.all.append(server)
        if step.opens and (line.producer.hosts_models or server.producer.only_launches):
            server.producer = line.producer
        self._take(server, step, line)

    def overhear(self, step: Step, line: Line) -> None:
        """Take note of a step of a build or a load, which may be a part of the server's start."""
        self._catch_up(line)
        server = self.all[-1]
        if step.kind != "model_load" and step.signal != "raised":
            server.blame(step.cause, line)
        if step.kind == "build" and step.seconds and server.status == "starting":
            # The builder and its wrapper time the same work, so they count as two ranks do.
            took = Step(
                "start", "noted", rank=step.timer, seconds=step.seconds, timer="builder", phase="build"
            )
            server.timeline.take(took, line)

    def model_loaded(self, load: Attempt) -> None:
        """Note that a model load has ended, well or not. The errors so far cannot explain a later failure."""
        server = self.all[-1]
        self._conclusions.runtime_errors(server.unclaimed.release(), "server")
        if load.state == "counted_success":
            self._life.publish_readings(server)
        elif server.status != "ready":
            server.failed_load = heavier(server.failed_load, load.cause)

    def trouble(self, event: Trouble, line: Line) -> bool:
        """Offer an error to the server. True if it belongs to a start or a death, and is no runtime error."""
        self._catch_up(line)
        server = self.all[-1]
        if event.request is not None and not (self._is_loading and event.model is None):
            self._request_failed(server, event.request, event.cause, event.model, line)
        else:
            server.blame(event.cause, line)
        return server.status == "starting" or (not server.is_alive and server.is_near(line))

    def name(self, event: Name) -> None:
        for server in self.all[-1:]:
            if server.may_be_starting and not server.producer.hosts_models:
                server.names |= event.names

    def read(self, figure: Figure) -> None:
        server = self.all[-1]
        server.readings[figure.name] = float(figure.value), self._state.processes[-1].model()
        awaits_name = server.status == "starting" and not server.producer.hosts_models
        if not (awaits_name or server.engine_stage == Stage.OPTIMIZE):
            self._life.publish_readings(server)

    def lifetime(self, event: Lifetime, line: Line) -> None:
        """Apply a process's end or restart. It names no replica, so only a restart applies to replicas."""
        for server in self.all:
            # A start that was stopped has waited for just this.
            if server.is_alive or event.change != "restarted":
                self._life.catch_up(server, line)
            if event.change == "restarted":
                self._restart(server, event.cause, line)
            elif server.replica is None:
                self._end_in_sight(server, event, line)

    def starting(self) -> list[ServerStart]:
        """The starts in progress whose first line was seen. A node that only holds ranks is left out."""
        begun = (server for server in self.all if server.attempt.first_stage == Stage.LAUNCH)
        return [self._conclusions.start(each, "in_progress") for each in begun if each.status == "starting"]

    @property
    def has_host(self) -> bool:
        return any(server.producer.hosts_models and server.is_alive for server in self.all)

    @property
    def is_waiting(self) -> bool:
        return any(
            server.unclaimed.errors or server.attempt.state not in (*COUNTED, "dropped", "suspected")
            for server in self.all
        )

    def tick(self, now: float, give_up_after: float) -> None:
        for server in self.all:
            if now - server.attempt.heard_at > (server.attempt.patience or give_up_after):
                self._life.signal(server, "timed_out")
            if now > server.unclaimed.due:
                self._conclusions.runtime_errors(server.unclaimed.give_up_errors(), "server")

    def end(self, *, writer_gone: bool) -> None:
        """Count what is open as the stream ends. Dead servers are kept, and others if their writer lives."""
        for server in list(self.all):
            was_starting = server.status == "starting"
            self._retire(server)
            if was_starting and server.status == "unknown":
                server.turn("began")
            if server.status == "dead" or not writer_gone:
                self.all.append(server)

    @property
    def _is_loading(self) -> bool:
        return bool(self._state.processes[-1].loading)

    def _catch_up(self, line: Line) -> None:
        for server in self.all:
            self._life.catch_up(server, line)

    def _begin(self, earlier: Server | None, step: Step, line: Line) -> Server:
        for server in list(self.all):
            if server is earlier or not (server.is_alive or server.is_near(line)):
                self._retire(server)
        if len(self.all) >= MAX_REPLICAS:
            self._conclusions.tally("dropped", "build_limit")
            self._retire(self.all[0])
        now = line.time, line.stamp
        start = Attempt("start", line.producer, now, now, line.digest)
        names = {"marked": model} if (model := self._state.marked.get("model")) else {}
        self.all.append(Server(line.producer, start, Timeline(), Unclaimed(), now, step.key, names=names))
        return self.all[-1]

    def _retire(self, server: Server) -> None:
        self._life.signal(server, "ended")
        self._conclusions.runtime_errors(server.unclaimed.release(), "server")
        self.all.remove(server)

    def _take(self, server: Server, step: Step, line: Line) -> None:
        if server.is_alive:
            server.latest = line.time, line.stamp
        if step.kind == "crash" and step.signal == "cancelled":
            # Its engine is told to stop. During a start, that may be the effect of a failure.
            if server.status == "ready":
                server.turn("stopped")
        elif (
            step.kind == "crash" and step.signal == "raised" and not (server.listens or server.has_open_start)
        ):
            # One of its processes is gone, as happens at the end of a script that used it.
            server.blame(step.cause, line)
        elif step.kind == "crash":
            self._die(server, step.cause, line, self._is_under_way(server))
        elif step.signal in ("failed", "revoked"):
            self._verdict(server, step, line)
        elif step.cause:
            server.blame(step.cause, line)
        elif step.signal in ("erred", "aborted"):
            if step.opens or self._is_under_way(server):
                self._life.suspect(server, step, line)
        else:
            server.note_engine_stage(step.stage)
            self._life.progress(server, step, line)

    def _guest_step(self, host: Server, step: Step, line: Line) -> None:
        if not step.cause:
            host.note_engine_stage(step.stage)
            if host.status != "ready" and step.opens:
                host.timeline.take(step, line)
        elif step.kind == "crash" and not self._is_loading:
            self._request_failed(host, "", step.cause, None, line)
        else:
            host.blame(step.cause, line)
            if self._is_loading:
                self._state.unclaimed.hold(step.cause, line, None)

    def _verdict(self, server: Server, step: Step, line: Line) -> None:
        """Take a server's own word that it could not start."""
        state, cause = server.attempt.state, heavier(server.failed_load, step.cause)
        # A host unloads its models before it says so, and that looks like an orderly stop.
        is_giving_up = server.producer.hosts_models and (server.has_open_start or state == "suspected")
        is_muted = server.status == "stopping" and not is_giving_up
        if state == "succeeded" and not is_muted:
            self._life.fail_start(server, "revoked", step.cause, line)
        elif server.status in ("ready", "dead"):
            self._die(server, step.cause, line, is_starting=False)
        elif not is_muted:
            self._life.fail_start(server, "failed", cause, line)

    def _die(self, server: Server, cause: Cause | None, line: Line, is_starting: bool) -> None:
        if server.status == "stopping":
            return
        if server.status == "dead":
            server.blame(cause, line)
        elif is_starting:
            self._life.fail_start(server, "failed", cause, line)
        else:
            self._life.crash(server, cause, line)

    def _end_in_sight(self, server: Server, event: Lifetime, line: Line) -> None:
        is_starting = self._is_under_way(server)
        if event.change == "died":
            if is_starting or server.has_served or server.status == "dead":
                self._die(server, event.cause, line, is_starting)
        elif event.change == "stopping" and server.status == "starting" and server.failed_load:
            # It gives up over a model, and says so only on stderr, which may not be in this log.
            self._life.fail_start(server, "failed", server.failed_load, line)
        elif event.change in ("stopping", "vanished") and server.is_alive:
            server.turn("stopped" if event.change == "stopping" else "vanished")
            server.latest = line.time, line.stamp
            self._life.leave(server, line)

    def _restart(self, server: Server, cause: Cause | None, line: Line) -> None:
        state = server.attempt.state
        # A start that has aborted has failed already, and for a reason of its own.
        if self._is_under_way(server) and state != "aborted":
            self._life.fail_start(server, "failed", cause, line)
        elif server.has_served:
            self._life.crash(server, cause, line)
        self._life.signal(server, "ended")
        server.turn("stopped")
        # Whatever is said next is the next server's.
        server.latest = 0, None

    def _request_failed(
        self, server: Server, message_id: str, cause: Cause, model: str | None, line: Line
    ) -> None:
        if server.status in ("unknown", "ready"):
            server.hold_error(
                RuntimeFault(server.tool, model or server.model, cause, line.time), message_id, line
            )
        else:
            server.blame(cause, line)

    def _is_under_way(self, server: Server) -> bool:
        """Whether the server is starting. If the log began later, a load or an engine at work shows that."""
        if server.attempt.state == "suspected":
            return self._is_loading if server.producer.hosts_models else server.attempt.stage > Stage.NONE
        return server.has_open_start

    def _on_failure(self) -> None:
        self._models.server_gone()
        self._state.unclaimed.give_up_errors()
