"""The user's own messages, matched against lines."""

import re
from collections.abc import Sequence

from msgspec import structs

from trtexporter.decode.search import BadPatternError, Search
from trtexporter.dialects.custom import expressions_of
from trtexporter.dialects.dialect import excerpt
from trtexporter.dialects.tensorrt_trouble import UNRECOGNISED
from trtexporter.records.errors import SetupError
from trtexporter.records.events import Event, Tally, Trouble
from trtexporter.records.reasons import Cause, Weight
from trtexporter.records.settings import Message

_MODES = re.compile(rb"(?:\(\*\w+\))+")
"""Such as (*UTF8), which must come first."""
_ANCHOR_OR_KEPT = re.compile(
    rb"""[\^$] | \\[AZz]
       | (?P<kept> \\Q.*?(?:\\E|$) | \\[pP]\{[^}]*\} | \\.        # escapes
                 | \[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\] )  # classes
    """,
    re.VERBOSE,
)


class UserMessages:
    def __init__(self, messages: Sequence[Message]) -> None:
        self._messages = messages
        expressions = expressions_of(messages)
        self.in_blocks = [_once_for_each_line(expression) for expression in expressions]
        """For searching whole blocks, where a line's text may begin after an envelope."""
        for message, exact, loose in zip(messages, expressions, self.in_blocks, strict=True):
            try:
                Search([exact, loose], literal=False)
            except BadPatternError as error:
                raise SetupError(f"message {message.name!r} has a bad pattern: {error}") from None
        self._search = Search(expressions, literal=False, once=expressions) if expressions else None

    def on(self, line: bytes) -> list[Message]:
        numbers = sorted(self._search.numbers(line)) if self._search and line else ()
        return [self._messages[number] for number in numbers]


def with_messages(events: tuple[Event, ...], messages: list[Message], text: str) -> tuple[Event, ...]:
    """Each is counted. The user's reason replaces the one that the rules found on the line, or adds one."""
    tallies = tuple(Tally("messages", message.name) for message in messages)
    reason = next((message.reason for message in messages if message.reason), None)
    if reason is None:
        return *tallies, *events
    cause = Cause(reason, Weight.USER, excerpt(text))
    if not any(getattr(event, "cause", None) for event in events):
        return *tallies, Trouble(cause), *events
    known = (event for event in events if event != UNRECOGNISED)
    return *tallies, *(structs.replace(e, cause=cause) if getattr(e, "cause", None) else e for e in known)


def _once_for_each_line(expression: bytes) -> bytes:
    """Without its anchors, and up to the line's end: an open end like `.*` would match at every byte."""
    modes = found[0] if (found := _MODES.match(expression)) else b""
    body = _ANCHOR_OR_KEPT.sub(rb"\g<kept>", expression.removeprefix(modes))
    return rb"%b(?m)(?:%b\E)[^\n]*$" % (modes, body)
