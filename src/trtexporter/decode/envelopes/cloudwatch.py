"""The `TIME stream text` of `aws logs tail`, which a logger's `TIME name text` can look like."""

import re

from trtexporter.decode.envelopes import journal
from trtexporter.decode.envelopes.envelope import Envelope, EnvelopeState
from trtexporter.records.stamps import unix_time

ZONE, ZONE_AT = b"+00:00 ", len("2026-03-14T09:00:00.123000")
# CloudWatch keeps milliseconds, which are printed as microseconds. A stream's name is more than a word.
PREFIX = re.compile(
    rb"""(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}000\+00:00)[ ]
         (?![IWEF]\d{4}[ ]|[\d/.-]{1,10}[ ])(?=[A-Za-z.]{0,511}[\d/_-])
         ([\w/][\w./\[\]$#@=+-]{1,511})(?:[ ]|$)""",
    re.VERBOSE,
)
_NO_PROGRAM = re.compile(rb"[A-Z/]|(?:error|warning|fatal|info|what\(\))$")
_ECS_STREAM = re.compile(r"[^/]+/([\w-]+)/[0-9a-f]{32}")


def take(line: bytes, envelope: Envelope, state: EnvelopeState) -> bytes | None:
    """The text after the prefix, if the line has one. It has ZONE at ZONE_AT."""
    state.has_microseconds |= not line.endswith(b"000", 0, ZONE_AT)
    if state.has_microseconds or not (found := PREFIX.match(line)) or _is_journal_line(line, state):
        return None
    stream = found[2].decode()
    task = _ECS_STREAM.fullmatch(stream)
    envelope.time = unix_time(found[1].decode())
    envelope.name_writer(stream, container=task[1] if task else "")
    return line[found.end() :]


def _is_journal_line(line: bytes, state: EnvelopeState) -> bool:
    """Whether the line is the journal's `TIME host program: `, which `TIME stream ERROR: ` resembles."""
    if not (found := journal.PREFIX.match(line)):
        return False
    program = found["program"]
    return program.endswith(b"]") or not (_NO_PROGRAM.match(program) or state.has_bare_continuations)
