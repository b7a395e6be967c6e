"""Where the time of a server's start goes, by the log's own figures and stamps."""

from msgspec import Struct

from trtexporter.records.events import Line, Step
from trtexporter.records.results import Phase
from trtexporter.records.stamps import Stamp, distance

_MAX_RANKS = 256
# A clock with no date cannot tell a line that was held back from one that comes a day later.
_LONGEST_GAP_SECONDS = 12 * 3600


class Timeline(Struct):
    first: Stamp | None = None
    last: Stamp | None = None
    began: dict[str, float] = {}
    """When each phase first began, in Unix seconds."""
    reported: dict[str, dict[str, float]] = {}
    """The seconds that lines state, by phase and then by rank."""
    stamped: dict[str, float] = {}
    """The seconds between stamps, for a phase whose time no line states."""
    open: dict[str, str] = {}
    """The phase that each producer is in. A server and the engine inside it each have their own."""

    @property
    def seconds(self) -> float | None:
        return round(distance(self.first, self.last) or 0, 6) or None

    def take(self, step: Step, line: Line) -> None:
        self.run_until(line.stamp)
        if step.phase and step.seconds is not None:
            self._report(step.phase, step.seconds, step, line)
        elif step.phase:
            self.open[line.producer.name] = step.phase
            self.began.setdefault(step.phase, line.time)
            return
        if step.signal != "noted":
            self.open.pop(line.producer.name, None)

    def run_until(self, stamp: Stamp | None) -> None:
        gap = distance(self.last, stamp)
        if gap is not None and gap < _LONGEST_GAP_SECONDS:
            for phase in set(self.open.values()):
                self.stamped[phase] = self.stamped.get(phase, 0) + gap
        if stamp and (self.last is None or (gap and gap < _LONGEST_GAP_SECONDS)):
            self.first, self.last = self.first or stamp, stamp

    def phases(self) -> tuple[Phase, ...]:
        """The phases in the order in which they began. Where ranks report one, the slowest counts."""
        seconds = self.stamped | {phase: max(ranks.values()) for phase, ranks in self.reported.items()}
        in_order = sorted(self.began.items(), key=lambda item: item[1])
        return tuple(
            Phase(name, at, round(seconds[name], 6) if name in seconds else None) for name, at in in_order
        )

    def _report(self, phase: str, seconds: float, step: Step, line: Line) -> None:
        ranks, rank = self.reported.setdefault(phase, {}), step.rank or ""
        if rank in ranks or len(ranks) < _MAX_RANKS:
            earlier = ranks.get(rank, 0)
            ranks[rank] = earlier + seconds if step.timer == "builder" else max(earlier, seconds)
        self.began.setdefault(phase, line.time - seconds)
        around = self.open.get(line.producer.name)
        if around and around != phase and step.signal == "noted":
            # It happened inside the open phase, as a download does while the weights load.
            self.stamped[around] = max(0, self.stamped.get(around, 0) - seconds)
            self.began[around] = line.time
