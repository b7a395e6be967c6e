"""One program's life in a stream: what it was asked to do, what it calls things, and its attempts."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from trtexporter.records.events import Kind, Line, Name, Stage
from trtexporter.records.stamps import Moment
from trtexporter.tracking.attempt import Attempt
from trtexporter.tracking.states import COUNTED, OPEN, POLICIES, UNDECIDED

_MAX_PARENTS_TOLD_APART = 64
_UNDER_WAY = OPEN | {"suspected"}


def slot_of(kind: Kind, key: str | None) -> str:
    return f"{kind} {key}" if POLICIES[kind].at_once == "one_for_each_key" else kind


class Process(Struct, eq=False):
    key: str | None = None
    """None for a program that printed no banner."""
    tasks: tuple[Kind, ...] | None = None
    status: Literal["writing", "silent", "interleaved", "ended"] = "writing"
    """`silent` since another began to write: it is dead, or at work beside that one."""
    latest: Moment = (0, None)
    heard_at: float = 0
    attempts: dict[str, list[Attempt]] = {}
    """By `slot_of`, oldest first."""
    current: dict[Kind, Attempt] = {}
    """The attempt of each kind that took a step last. Figures and names go to it."""
    loading: dict[str, None] = {}
    """The slots of the model loads that are open, as an ordered set."""

    names: dict[str, str] = {}
    """The names, such as model and precision, of what it is working on now."""
    next_names: dict[str, str] = {}
    """Names that no build has taken yet."""
    lasting_names: dict[str, str] = {}
    device: dict[str, str] = {}

    def every(self) -> Iterator[Attempt]:
        return (attempt for attempts in list(self.attempts.values()) for attempt in attempts)

    def of(self, kind: Kind) -> list[Attempt]:
        return self.attempts.get(kind) or []

    def at_work(self, kind: Kind) -> list[Attempt]:
        """The attempts of this kind that a death of the process would fail."""
        at_once = POLICIES[kind].at_once
        if at_once == "one_for_each_key":
            return [load] if (load := self.loading_model()) else [self.attempts[s][-1] for s in self.loading]
        return self.of(kind)[-1:] if at_once == "many" else self.of(kind)

    def undecided_loads(self) -> list[Attempt]:
        return [load for slot in self.loading for load in self.attempts[slot] if load.state in UNDECIDED]

    def may_open(self, kind: Kind) -> bool:
        """Whether a new attempt fits the run: it builds only if asked to, and does its first task once."""
        if self.tasks is None or kind not in ("build", *self.tasks[:1]):
            return True
        return kind in self.tasks and not self.of(kind)

    def has_optimized(self) -> bool:
        return any(build.stage >= Stage.OPTIMIZE for build in self.of("build"))

    def add(self, attempt: Attempt) -> None:
        self.attempts.setdefault(slot_of(attempt.kind, attempt.key), []).append(attempt)
        self.note_loading(attempt)

    def remove(self, attempt: Attempt) -> None:
        slot = slot_of(attempt.kind, attempt.key)
        self.attempts[slot] = [other for other in self.attempts.get(slot, ()) if other is not attempt]
        if not self.attempts[slot]:
            del self.attempts[slot]
        if self.current.get(attempt.kind) is attempt:
            del self.current[attempt.kind]
        self.note_loading(attempt)

    def note_loading(self, attempt: Attempt) -> None:
        """Keep `loading` true to a change in this attempt's slot."""
        if attempt.kind == "model_load":
            slot = slot_of(attempt.kind, attempt.key)
            self.loading.pop(slot, None)
            if any(load.state not in COUNTED for load in self.attempts.get(slot, ())):
                self.loading[slot] = None

    def loading_model(self) -> Attempt | None:
        """The model load that TensorRT's lines belong to, if only one could have caused them."""
        if not 0 < len(self.loading) <= _MAX_PARENTS_TOLD_APART:
            return None
        loads = [self.attempts[slot][-1] for slot in self.loading]
        furthest = [load for load in loads if load.stage >= Stage.START] or loads
        return furthest[0] if len(furthest) == 1 else None

    def model(self) -> str | None:
        if self.loading and (load := self.loading_model()):
            return load.key
        return self.names.get("model")

    def names_for(self, kind: Kind) -> dict[str, str]:
        """The names for an attempt that opens now."""
        if kind == "build":
            self.names = self.lasting_names | self.next_names
        if self.loading:
            return {"model": model} if (model := self.model()) else {}
        return self.names.copy()

    def name(self, event: Name, line: Line) -> None:
        names, reach = event.names, event.reach
        build = self.current.get("build")
        if reach == "added":
            names = {field: _joined(self.names.get(field), value) for field, value in names.items()}
        if self.tasks is not None and "model" in self.lasting_names:
            # The command line knows best.
            names = names | {"model": self.lasting_names["model"]}
        if reach == "lasting" or self.tasks is not None:
            self.lasting_names = self.lasting_names | names
        if build and build.state not in COUNTED and (reach == "last" or build.state in _UNDER_WAY):
            build.touch(line)
            keeps_model = "model" in build.names and (build.state != "suspected" or self.loading)
            build.names |= names | ({"model": build.names["model"]} if keeps_model else {})
            self.names = build.names.copy()
        elif reach == "last":
            self.names = self.names | names
        else:
            self.next_names = self.next_names | names
            self.names = self.lasting_names | self.next_names


def _joined(present: str | None, value: str) -> str:
    others = [each for each in (present or "").split("+") if each not in ("", "fp32", value)]
    return "+".join([*others, value])
