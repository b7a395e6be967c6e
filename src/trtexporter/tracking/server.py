"""What is known of one inference server."""

from msgspec import Struct

from trtexporter.records.events import Line, Producer, Stage
from trtexporter.records.reasons import Cause, Weight
from trtexporter.records.stamps import Moment, seconds_between
from trtexporter.tracking.attempt import Attempt
from trtexporter.tracking.attribution import ECHO_SECONDS
from trtexporter.tracking.causes import RuntimeFault, Unclaimed
from trtexporter.tracking.states import FAILING, OPEN, SERVER_TRANSITIONS, Status, Turn
from trtexporter.tracking.timeline import Timeline

_LAST_WORDS_SECONDS = 120
"""Ranks and launchers go on telling of a server's end for this long."""
_MAX_REMEMBERED_ERRORS = 64
_BEST_NAME_FIRST = ("marked", "served_name", "model", "weights")


class Server(Struct, eq=False):
    producer: Producer
    attempt: Attempt
    """Its start; or its crash, once it has had one."""
    timeline: Timeline
    unclaimed: Unclaimed
    """Errors that may yet turn out to be why it failed."""
    latest: Moment = (0, None)
    replica: str | None = None
    status: Status = "unknown"
    names: dict[str, str] = {}
    failed_load: Cause | None = None
    """The weightiest cause among the models that failed to load while the server started."""
    readings: dict[str, tuple[float, str | None]] = {}
    """Figures, each with its model, that wait for the server's name or for the end of a trial."""
    engine_stage: Stage = Stage.NONE
    """At OPTIMIZE, the engine makes a trial run, and its figures are not the real ones."""
    errors_seen: dict[str, Moment] = {}

    @property
    def tool(self) -> str:
        return self.names.get("tool", self.producer.name)

    @property
    def model(self) -> str | None:
        return next((self.names[field] for field in _BEST_NAME_FIRST if field in self.names), None)

    @property
    def is_alive(self) -> bool:
        return self.status in ("unknown", "starting", "ready")

    @property
    def may_be_starting(self) -> bool:
        return self.status in ("unknown", "starting")

    @property
    def has_open_start(self) -> bool:
        return self.attempt.state in OPEN or self.attempt.state == "given_up"

    @property
    def has_served(self) -> bool:
        """Whether its death would be a crash. If its start was not seen, that holds only for a host."""
        return self.status in ("ready", "vanished") or (
            self.status == "unknown" and self.producer.hosts_models
        )

    @property
    def listens(self) -> bool:
        return self.attempt.stage == Stage.END

    def turn(self, turn: Turn) -> None:
        self.status = SERVER_TRANSITIONS[self.status].get(turn, self.status)

    def note_engine_stage(self, stage: Stage) -> None:
        """Drop the waiting figures when a trial run begins or ends, since they are not the real run's."""
        if stage in (Stage.OPTIMIZE, Stage.ASSEMBLE):
            self.engine_stage, self.readings = stage, {}

    def is_near(self, line: Line) -> bool:
        return seconds_between(self.latest, (line.time, line.stamp)) <= _LAST_WORDS_SECONDS

    def blame(self, cause: Cause | None, line: Line) -> None:
        """Offer a cause to the failure that is in sight, or keep it for one that may follow."""
        attempt = self.attempt
        if cause is None:
            return
        if attempt.state not in FAILING and attempt.state != "erred":
            self.unclaimed.hold(cause, line, None)
        elif not (cause.weight == Weight.CRASH and attempt.cause and attempt.cause.weight):
            # Workers die of a failure that has been told, so their deaths do not explain it.
            attempt.blame(cause)

    def hold_error(self, error: RuntimeFault, message_id: str, line: Line) -> None:
        """Keep a request's error for a moment, in case a crash follows. Repeats are kept too, to count 0."""
        told = self.unclaimed.errors[-1] if self.unclaimed.errors else None
        if told and told.cause.reason == "unknown" != error.cause.reason:
            told.cause = error.cause
        is_repeat = self._was_just_seen(f"{error.model} {error.cause.reason} {message_id}", line)
        if not (told and _retells(error, told)):
            error.count = 0 if is_repeat else 1
            self.unclaimed.hold(error.cause, line, error)

    def _was_just_seen(self, error: str, line: Line) -> bool:
        now, last = (line.time, line.stamp), self.errors_seen.pop(error, None)
        self.errors_seen[error] = now
        if len(self.errors_seen) > _MAX_REMEMBERED_ERRORS:
            del self.errors_seen[next(iter(self.errors_seen))]
        return last is not None and seconds_between(last, now) <= ECHO_SECONDS


def _retells(error: RuntimeFault, told: RuntimeFault) -> bool:
    """Whether `error` is the failed request of `told`, in the words of another layer of the server.

    An error of the model's own code never is: it is counted anew.
    """
    is_same_model = len({error.model, told.model} - {None}) < 2
    return (
        is_same_model
        and error.cause.reason in (told.cause.reason, "unknown")
        and error.cause.reason != "model_code"
    )
