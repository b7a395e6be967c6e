"""A syslog message's sender and text, from RFC 5424, RFC 3164 or the many things in between.

Any header field may be absent. Severity and time are passed over: Docker calls all of stderr `err`, and
a message is dated by its arrival.
"""

import re
from typing import NamedTuple

from trtexporter.decode import rsyslog


class Sender(NamedTuple):
    """Empty where the header does not say."""

    host: bytes = b""
    program: bytes = b""
    pid: bytes = b""


_PRIORITY = rb"<\d{1,3}>"
_BSD_STAMP = rb"[A-Z][a-z]{2} [ \d]?\d (?:\d{4} )?\d\d:\d\d:\d\d(?:\.\d{1,9})?"
_ISO_STAMP = rb"\d{4}-\d\d-\d\dT[\d:.]{8,18}(?:Z|[+-]\d\d:?\d\d)?"
_HOST = rb"([^\s\[\]]{0,254}[^\s\[\]:])"
_PROGRAM = rb"([^\s\[\]]{1,255}?)"
_PID = rb"\[([^\s\[\]]{1,128})\]"
_STRUCTURED_DATA = rb"(?:-|(?:\[[^\]\"]*(?:\"[^\"\\]*(?:\\.[^\"\\]*)*\"[^\]\"]*)*\])+)"

# Each has three groups: host, program and PID. The first to match is the header.
_HEADERS = tuple(
    re.compile(_PRIORITY + pattern, re.DOTALL)
    for pattern in (
        # RFC 5424. rsyslog puts a second space before the text.
        rb"1 \S{1,64} (\S{1,255}) (\S{1,255}) (\S{1,128}) \S{1,255} %b(?: {1,2}(?:\xef\xbb\xbf)?|\Z)"
        % _STRUCTURED_DATA,
        # RFC 3164, with or without the host.
        rb"(?:%b|%b) (?:%b )??%b(?:%b)?:(?: |\Z)" % (_BSD_STAMP, _ISO_STAMP, _HOST, _PROGRAM, _PID),
        # rsyslog cuts a tag at 32 characters, and the colon goes with it.
        rb"%b %b (?=[^\s\[]\S{31} )([^\s\[]+)\[?(\d*)\]? " % (_BSD_STAMP, _HOST),
        rb"%b (?:%b )?()()" % (_BSD_STAMP, _HOST),
        # With no stamp, only a PID tells a tag from text such as `ERROR: `.
        rb"()%b\[(\d{1,10})\]: " % _PROGRAM,
        rb"()()()",
    )
)

Fields = tuple[bytes, ...]
"""A header's host, program and PID as they stand: cheap to compare, message after message."""


def split(message: bytes) -> tuple[Fields | None, bytes]:
    """The header's fields, or None without even a priority; and the text."""
    for header in _HEADERS:
        if found := header.match(message):
            return found.groups(b""), message[found.end() :].rstrip(b"\0\r\n")
    return None, message.rstrip(b"\0\r\n")


def sender_of(fields: Fields) -> Sender:
    return Sender(*(b"" if field == b"-" else field for field in fields))


def as_lines(texts: list[bytes]) -> bytes:
    lines = b"\n".join(texts)
    if rsyslog.FOLD_MARK in lines:
        return b"\n".join(map(rsyslog.as_lines, texts)) + b"\n"
    return rsyslog.unescape(lines) + b"\n"
