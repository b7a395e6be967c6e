"""What is worked out once for each shape of line, so that the lines themselves cost little."""

from functools import lru_cache

from msgspec import Struct

from trtexporter.decode.safe_text import redact
from trtexporter.decode.shapes import shape_of
from trtexporter.decode.text import decode_line
from trtexporter.dialects.repeats import LastReading
from trtexporter.dialects.rulebook import Candidate, Rulebook
from trtexporter.records.events import Event, Figure, Step, Tally

_MAX_CACHED_BYTES = 1024
_MAX_CACHED = 1024


class Plan(Struct, frozen=True, gc=False):
    candidates: list[Candidate]
    is_harmless: bool
    """Its lines hold no credential and no control character."""


class Plans:
    def __init__(self, rulebook: Rulebook) -> None:
        self.routine: dict[bytes, Candidate] = {}
        """By shape: the rule for lines that are the bulk of a log, and need few checks."""
        self._rulebook = rulebook
        self._cached = lru_cache(_MAX_CACHED)(self._plan)

    def of(self, shape: bytes, numbers: tuple[int, ...], awake: bool, header: str = "") -> Plan:
        plan = self._cached if len(shape) < _MAX_CACHED_BYTES else self._plan
        return plan(shape, numbers, awake, shape_of(header.encode()) if header else b"")

    def learn(self, shape: bytes, rule: Candidate, events: tuple[Event, ...]) -> None:
        """`rule` is the first to be tried on harmless lines of this shape, and has given these events."""
        is_routine = isinstance(rule.gives, LastReading) or all(
            type(each) in (Step, Figure, Tally) and not getattr(each, "cause", None) for each in events
        )
        if is_routine and rule.wakes and len(shape) < _MAX_CACHED_BYTES:
            if len(self.routine) >= _MAX_CACHED:
                self.routine.clear()
            self.routine[shape] = rule

    def _plan(self, shape: bytes, numbers: tuple[int, ...], awake: bool, header: bytes) -> Plan:
        text = decode_line(shape)
        is_harmless = text.isprintable() and redact(text) == text
        return Plan(self._rulebook.candidates(text, numbers, awake, decode_line(header)), is_harmless)
