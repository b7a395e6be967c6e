"""Errors that wait for a verdict to claim them, since an error can come before anything names its attempt."""

from msgspec import Struct, structs

from trtexporter.records.events import Line
from trtexporter.records.reasons import Cause, heavier
from trtexporter.records.stamps import Moment, seconds_between
from trtexporter.tracking.states import QUIET_SECONDS

_CAUSE_SECONDS = 300
_MAX_ERRORS = 20


class RuntimeFault(Struct, gc=False):
    tool: str
    model: str | None
    cause: Cause
    time: float
    count: int = 1
    """0 for a repeat, which only shows that the error goes on."""


class Unclaimed(Struct):
    """A stream's or a server's waiting errors. The caller counts those returned as runtime errors."""

    cause: Cause | None = None
    latest: Moment = (0, None)
    errors: list[RuntimeFault] = []
    first: Moment = (0, None)
    """When the first of `errors` came. They wait only a few seconds, and the cause waits longer."""
    due: float = 0

    def hold(self, cause: Cause, line: Line, error: RuntimeFault | None) -> None:
        self.cause, self.latest = heavier(self.cause, cause), (line.time, line.stamp)
        if error:
            if not self.errors:
                self.first, self.due = self.latest, line.read_at + QUIET_SECONDS
            self.errors.append(error)

    def hold_repeats(self, error: RuntimeFault, line: Line) -> list[RuntimeFault]:
        """Hold a folded error as if each repeat had a line of its own, and return those that overflow."""
        waiting, given_up = (len(self.errors) + error.count - 1) % _MAX_ERRORS + 1, []
        if waiting < len(self.errors) + error.count:
            given_up = [*self.give_up_errors(), structs.replace(error, count=error.count - waiting)]
        one = structs.replace(error, count=1)
        self.hold(error.cause, line, one)
        self.errors += [one] * (waiting - len(self.errors))
        return given_up

    def claim(self) -> Cause | None:
        cause, self.cause, self.errors = self.cause, None, []
        return cause

    def expire(self, line: Line) -> list[RuntimeFault]:
        now = line.time, line.stamp
        if seconds_between(self.latest, now) > _CAUSE_SECONDS:
            return self.release()
        is_due = len(self.errors) >= _MAX_ERRORS or seconds_between(self.first, now) > QUIET_SECONDS
        return self.give_up_errors() if is_due else []

    def release(self) -> list[RuntimeFault]:
        """Forget the cause and give up the errors, since they cannot explain what has now begun."""
        self.cause = None
        return self.give_up_errors()

    def give_up_errors(self) -> list[RuntimeFault]:
        errors, self.errors = self.errors, []
        return errors
