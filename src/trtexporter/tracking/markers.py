"""The names that a program gives its own work, and the blocks of its code that each build an engine."""

from trtexporter.records.events import Line, Marker, Name, Step
from trtexporter.records.reasons import Cause, heavier
from trtexporter.tracking.counting import Counting
from trtexporter.tracking.routing import Routing
from trtexporter.tracking.runs import Runs
from trtexporter.tracking.state import TrackerState
from trtexporter.tracking.states import FAILING, UNDECIDED


class Markers:
    def __init__(self, state: TrackerState, counting: Counting, runs: Runs, routing: Routing) -> None:
        self._state = state
        self._counting = counting
        self._runs = runs
        self._routing = routing

    def take(self, marker: Marker, line: Line) -> None:
        if marker.block == "raised":
            self._fail(marker.cause, line)
        if marker.block:
            process = self._runs.next_program(line) if marker.block == "began" else self._runs.all[-1]
            for build in process.of("build"):
                if marker.block == "began" or build.state == "suspected":
                    self._counting.signal(process, build, "ended")
        self._rename(marker)
        if marker.block == "began":
            # So that an exception or a crash finds a build to fail, even before TensorRT has said a word.
            self._routing.step(Step("build", "hinted"), line)

    def _fail(self, cause: Cause | None, line: Line) -> None:
        """Fail the build of a block that raised an exception, unless it has its engine already."""
        process = self._runs.all[-1]
        # A load displaces a build that has not begun, but one that failed has given the block no engine.
        for load in () if process.of("build") else process.of("engine_load")[-1:]:
            if load.state in FAILING:
                self._routing.step(Step("build", "failed", cause=heavier(load.cause, cause)), line)
        self._routing.step(Step("build", "failed", cause=cause, opens=False), line)

    def _rename(self, marker: Marker) -> None:
        """Take a marker's names. An attempt that is already at work keeps the name that it has."""
        state, names = self._state, marker.names
        if marker.block:
            state.marked = state.marked_outside_blocks | _given(names)
        else:
            state.marked_outside_blocks = _given(state.marked_outside_blocks | names)
            state.marked = _given(state.marked | names)
        for attempt in self._runs.all[-1].every():
            if attempt.state == "suspected" or (attempt.state in UNDECIDED and not attempt.model):
                attempt.marked = state.marked
        if names.get("model"):
            self._counting.servers.name(Name({"marked": names["model"]}))


def _given(names: dict[str, str]) -> dict[str, str]:
    return {key: name for key, name in names.items() if name}
