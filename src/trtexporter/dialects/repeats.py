"""A faulted GPU logs the same error many times a second, and it is read only once a minute."""

from collections.abc import Callable

from msgspec import structs

from trtexporter.dialects.dialect import Events, Match, as_tuple
from trtexporter.records.events import Event, Step, Tally, Trouble
from trtexporter.records.reasons import Cause


class LastReading:
    """Reuses a line's events for the next of its shape, if only the stamp's `seconds` differ."""

    def __init__(self, read: Callable[[Match], Events | None], seconds: slice | None) -> None:
        self._read = read
        self._before: int = seconds.start if seconds else 0
        self._after: int = seconds.stop if seconds else 0
        self._text = ""
        self._events: tuple[Event, ...] = ()

    def __call__(self, found: Match) -> Events | None:
        text, last, before, after = found.string, self._text, self._before, self._after
        if text == last:
            return self._events
        if text[after:] == last[after:] and text[:before] == last[:before]:
            events = tuple([_quoting(text, event) for event in self._events])
        else:
            given = self._read(found)
            events = as_tuple(given or ())
            if given is None or any((cause := _cause_of(each)) and cause.evidence != text for each in events):
                return given
        self._text, self._events = text, events
        return events


def only_add_up(events: tuple[Event, ...]) -> bool:
    """Whether a line's second copy does nothing but count, while no attempt is open."""
    return all(
        isinstance(event, Tally)
        or (isinstance(event, Trouble) and event.request is None)
        or (isinstance(event, Step) and event.signal == "implied" and not event.opens)
        for event in events
    )


def _cause_of(event: Event) -> Cause | None:
    return getattr(event, "cause", None)


def _quoting(text: str, event: Event) -> Event:
    cause = _cause_of(event)
    return structs.replace(event, cause=structs.replace(cause, evidence=text)) if cause else event
