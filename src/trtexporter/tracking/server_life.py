"""Moves one server, and its start or crash, through the tables in `states.py`, and counts what follows."""

from collections.abc import Callable

from msgspec import structs

from trtexporter.records.events import Line, Signal, Stage, Step
from trtexporter.records.reasons import LASTING, Cause, Weight, heavier
from trtexporter.records.stamps import seconds_between
from trtexporter.tracking.attempt import Attempt
from trtexporter.tracking.attribution import ECHO_SECONDS
from trtexporter.tracking.conclusions import Conclusions
from trtexporter.tracking.server import Server
from trtexporter.tracking.states import COUNTED, FAILING, OPEN, QUIET_SECONDS, TURN_AT

_FRESH_SECONDS = 15
"""An error older than this yields to a failure's own. If the server served on, it was likely a client's."""
_UNLOADING_SECONDS = 60
"""A host that gives up says so only after it has unloaded its models."""
_RESTART_SECONDS = 400
"""The kubelet waits up to five minutes before it starts a container again."""


class ServerLife:
    def __init__(self, conclusions: Conclusions, on_failure: Callable[[], None]) -> None:
        self._conclusions = conclusions
        self._on_failure = on_failure

    def progress(self, server: Server, step: Step, line: Line) -> None:
        """Move the start on by a step that does not report a failure."""
        attempt, signal = server.attempt, step.signal
        is_in_trial = server.engine_stage == Stage.OPTIMIZE and attempt.state == "running"
        is_trial_work = is_in_trial and signal == "used" and step.stage < Stage.USE
        if not server.may_be_starting or is_trial_work:
            return
        is_held_back = attempt.awaits or (signal == "produced" and server.failed_load)
        if signal in ("produced", "succeeded") and step.stage < Stage.END and is_held_back:
            # The engine is up, but the server has yet to listen, or may give up over a model that failed.
            signal = "progressed"
        if signal in ("progressed", "produced", "succeeded", "used"):
            # An error that the start outlives is no cause.
            server.unclaimed.cause = attempt.cause = None
        server.timeline.take(step, line)
        self._take(server, step, signal, line)
        if signal == "used":
            server.turn("got_ready")
            self.publish_readings(server)

    def suspect(self, server: Server, step: Step, line: Line) -> None:
        """A traceback has begun: the start has failed, unless it goes on."""
        # Once a script's engine is up, its start has succeeded, whatever the script does next.
        is_up_in_script = step.wait and server.attempt.state == "produced"
        if server.may_be_starting and not is_up_in_script:
            server.attempt.blame(server.unclaimed.claim())
            self._take(server, step, step.signal, line)

    def fail_start(self, server: Server, signal: Signal, cause: Cause | None, line: Line) -> None:
        server.timeline.run_until(line.stamp)
        server.attempt.blame(heavier(server.unclaimed.claim(), cause))
        self._take(server, Step("start", signal), signal, line)

    def crash(self, server: Server, cause: Cause | None, line: Line) -> None:
        self.signal(server, "ended")
        now = line.time, line.stamp
        server.attempt = Attempt("crash", server.producer, now, now, line.digest)
        server.attempt.blame(heavier(server.unclaimed.claim(), cause))
        self._take(server, Step("crash", "failed"), "failed", line)

    def leave(self, server: Server, line: Line) -> None:
        """Note that the server is going. An open start is unfinished, unless a verdict or restart follows."""
        attempt = server.attempt
        if attempt.state not in OPEN:
            return
        server.timeline.run_until(line.stamp)
        attempt.take(Step("start", "progressed"), "progressed", line)
        attempt.cause, attempt.patience = None, QUIET_SECONDS
        if "pod" in self._conclusions.writer.labels and attempt.state == "running":
            attempt.patience = _RESTART_SECONDS
        elif server.producer.hosts_models and server.status == "stopping":
            attempt.patience = _UNLOADING_SECONDS

    def signal(self, server: Server, signal: Signal) -> None:
        """Give its attempt a signal that no line carries."""
        if server.attempt.state != "dropped":
            before = server.attempt.state
            server.attempt.move(signal)
            if server.attempt.state != before:
                self._settle(server)

    def catch_up(self, server: Server, line: Line) -> None:
        """Do what the timers would have done by this line's stamp. A failure waits longer for its cause."""
        attempt, now, unclaimed = server.attempt, (line.time, line.stamp), server.unclaimed
        if attempt.patience:
            patience = max(attempt.patience, ECHO_SECONDS if attempt.state in FAILING else 0)
            if seconds_between(attempt.latest, now) > patience:
                self.signal(server, "timed_out")
        if cause := unclaimed.cause:
            age = seconds_between(unclaimed.latest, now)
            if age > _FRESH_SECONDS and Weight.AFTERMATH < cause.weight < Weight.USER:
                unclaimed.cause = structs.replace(cause, weight=Weight.AFTERMATH)
            is_outlived = server.status == "ready" and age > _FRESH_SECONDS and cause.reason not in LASTING
            errors = unclaimed.release() if is_outlived else unclaimed.expire(line)
            self._conclusions.runtime_errors(errors, "server")

    def publish_readings(self, server: Server) -> None:
        for name, (value, model) in server.readings.items():
            self._conclusions.note_reading(name, value, server.model or model, None)
        server.readings, server.engine_stage = {}, Stage.NONE

    def _take(self, server: Server, step: Step, signal: Signal, line: Line) -> None:
        before = server.attempt.state
        if before != "dropped":
            server.attempt.take(step, signal, line)
            if server.attempt.state != before:
                self._settle(server)

    def _settle(self, server: Server) -> None:
        attempt, before = server.attempt, server.status
        if turn := TURN_AT.get(attempt.state):
            server.turn(turn)
        if server.status == "dead" != before:
            self._on_failure()
        if turn == "got_ready" or (attempt.state in COUNTED and server.engine_stage != Stage.OPTIMIZE):
            self.publish_readings(server)
        if outcome := COUNTED.get(attempt.state):
            self._conclusions.count_for_server(server, outcome)
