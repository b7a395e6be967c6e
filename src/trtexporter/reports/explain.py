"""`scan --explain`: the lines that were recognised, and the errors that no rule knew."""

from collections import Counter
from collections.abc import Callable, Iterator
from enum import Enum

from msgspec import structs

from trtexporter.decode.safe_text import plain
from trtexporter.dialects.dialect import excerpt
from trtexporter.dialects.tensorrt_trouble import UNRECOGNISED
from trtexporter.records import events as ev
from trtexporter.records.reasons import Cause
from trtexporter.reports.terminal import heading, quoted

_MAX_UNKNOWN_ERRORS = 50
_FOR_TRACKING_ONLY = frozenset(
    {"message_id", "until", "wait", "opens", "may_repeat", "reach", "keep", "rank", "timer", "request"}
)


class Explainer:
    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show
        self._shown_source = ""
        self._unknown: Counter[str] = Counter()

    def on_line(self, source: str, text: str, producer: str, events: tuple[ev.Event, ...]) -> None:
        text = excerpt(text)
        if source != self._shown_source:
            self._shown_source = source
            self._show(heading(plain(source)))
        self._show(quoted(text))
        self._show(f"    {producer}: {plain('; '.join(map(_describe, events))) or 'ignored'}")
        if UNRECOGNISED in events and (text in self._unknown or len(self._unknown) < _MAX_UNKNOWN_ERRORS):
            self._unknown[text] += 1

    def unknown_errors(self) -> Iterator[str]:
        if self._unknown:
            yield heading(
                "TensorRT errors that no rule knew; `messages` in the config file can give them a reason"
            )
        for text, count in self._unknown.items():
            yield quoted(text) + (f"  ({count:,} times)" if count > 1 else "")


def _describe(event: ev.Event) -> str:
    """Such as `build failed (cause=out_of_memory)`: what happened, and the fields that are set."""
    fields = structs.asdict(event)
    if isinstance(event, ev.Step):
        title = f"{fields.pop('kind') or 'run'} {fields.pop('signal')}".replace("_", " ")
    elif isinstance(event, ev.Figure):
        return f"{event.name} = {event.value}"
    elif isinstance(event, ev.Lifetime):
        title, fields = f"process {event.change}", {"cause": event.cause, "names": event.names}
    else:
        title = fields.pop("name", None) or type(event).__name__.lower()
    fields |= fields.pop("names", {})
    shown = [
        field if value is True else f"{field}={_value(value)}"
        for field, value in fields.items()
        if value and field not in _FOR_TRACKING_ONLY
    ]
    return f"{title} ({', '.join(shown)})" if shown else title


def _value(value: object) -> str:
    if isinstance(value, Cause):
        return value.reason
    return value.name.lower() if isinstance(value, Enum) else str(value)
