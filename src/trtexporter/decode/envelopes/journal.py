"""The prefix of journalctl's `short*` and `with-unit` forms, and of rsyslog's files."""

import re

from trtexporter.decode.envelopes.envelope import Envelope
from trtexporter.decode.programs import program_of
from trtexporter.decode.rsyslog import unescape
from trtexporter.records.stamps import unix_time

PATTERN = rb"""
    (?P<date> [A-Z][a-z]{2}[ ][ \d]?\d[ ][\d:.]{8,15}                       # short, short-precise
            | \d{4}-\d\d-\d\dT[\d:.]{8,18}[-+]\d\d:?\d\d                    # short-iso, short-iso-precise
            | [A-Z][a-z]{2}[ ]\d{4}-\d\d-\d\d[ ][\d:]{8}[ ][\w+-]{2,6}      # short-full, with-unit
            | \[[ \d]{1,9}\.\d{6}(?:[ ]{16}|[ ]<[ \d]{1,9}\.\d{6}[ *]>)?\]  # short-monotonic, short-delta
            | [ \d]{9}\d\.\d{6} )                                           # short-unix
    [ ](?![A-Z]{4,8}[ \[])
    # Without a host, only a PID tells a program from text such as `loading: `.
    (?: (?P<host>[\w.-]{1,255})[ ] | (?=kernel:|[^\s\[]{1,255}\[\d) )
    # TensorRT's own errors begin as `Error[2]: `.
    (?!Error\[)(?P<program>[\w./@()\\-]{1,255}(?:\[\d{1,10}\])?):(?:[ ]|$)
"""
PREFIX = re.compile(PATTERN, re.VERBOSE)


def take(found: re.Match[bytes], text: bytes, envelope: Envelope) -> bytes:
    date, program, host = found["date"].decode(), found["program"].decode(), (found["host"] or b"").decode()
    envelope.header, envelope.time = date + " ", _time_of(date) or envelope.time
    name = program_of(program.partition("[")[0])
    envelope.name_writer(f"{host}/{program}" if host else program, host=host, program=name)
    envelope.aliases = tuple(name.removesuffix(".service") for name in program.rstrip("]").split("["))
    unescaped = unescape(text)
    envelope.rewritten |= unescaped != text
    return unescaped


def _time_of(date: str) -> float | None:
    """The date in Unix seconds. None if it names no zone, or one whose name does not give its offset."""
    if date.endswith(" UTC"):
        return unix_time(date[len("Mon ") : -len(" UTC")] + "Z")
    return float(date) if date.lstrip().replace(".", "").isdecimal() else unix_time(date)
