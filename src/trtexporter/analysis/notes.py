"""Answers to "why did nothing match?": what the log lacks."""

from collections.abc import Sequence

from trtexporter.decode.safe_text import safe
from trtexporter.dialects.registry import DIALECTS
from trtexporter.records import events as ev


class LogLevels:
    """Finds the streams whose logger lets only warnings and errors through."""

    def __init__(self) -> None:
        self._producers: dict[str, str] = {}
        self._has_info: set[str] = set()

    def on_line(self, source: str, producer: str, events: tuple[ev.Event, ...]) -> None:
        if source in self._has_info:
            return
        if events and not any(map(_shows_at_any_level, events)):
            self._has_info.add(source)
        elif self._producers.get(source, ev.PLAIN.name) == ev.PLAIN.name and not _is_only_clue(events):
            self._producers[source] = producer

    def notes(self, sources: Sequence[str]) -> list[str]:
        if not (self._producers or self._has_info):
            names = safe(sources[0]) if len(sources) == 1 else "these logs"
            return [
                f"No line of {names} comes from TensorRT, or from a server or wrapper that trtexporter "
                "knows. Was stderr kept too? docs/producers.md says what each one must log."
            ]
        settings = {(d.producer or ev.PLAIN).name: d.how_to_log_info for d in DIALECTS if d.how_to_log_info}
        quiet: dict[str, list[str]] = {}
        for source, producer in self._producers.items():
            if source not in self._has_info:
                quiet.setdefault(producer, []).append(source)
        return [
            f"{names[0]}{f' and {len(names) - 1} more' if names[1:] else ''}: only warnings and errors, "
            f"so what succeeds is invisible. To turn INFO on for {producer}: {settings[producer]}."
            for producer, names in quiet.items()
        ]


def _shows_at_any_level(event: ev.Event) -> bool:
    is_bad_news = isinstance(event, ev.Step) and event.signal in ("erred", "aborted")
    is_trouble = (
        is_bad_news or bool(getattr(event, "cause", None)) or getattr(event, "name", "") == "warnings"
    )
    return is_trouble or isinstance(event, ev.Marker)


def _is_only_clue(events: tuple[ev.Event, ...]) -> bool:
    return bool(events) and all(isinstance(e, ev.Trouble) and not e.runtime_error for e in events)
