"""Whether a saved log runs newest first, as logcli's and `journalctl -r`'s do, and where its records begin.

One step back in time proves nothing: clocks are set, and writers' clocks differ. So the steps vote.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from trtexporter.decode import pretty_journal
from trtexporter.decode.envelopes import journal, loki
from trtexporter.decode.envelopes.envelope import EnvelopeState
from trtexporter.decode.envelopes.unwrapping import unwrap
from trtexporter.decode.text import decode_line, without_colour
from trtexporter.records.stamps import Stamp, find_stamp, signed_distance, unix_time

_FIRST_LINES = 20
_ENOUGH_VOTES = 32
_CLEAR_LEAD = 3
_MAJORITY = 4
_MAX_RECORDS = 50_000
_FORWARD, _BACK = 1, -1
_UPTIME = re.compile(r"\[ *(\d+\.\d+)")
_BANNER = re.compile(rb"&&&& (?:(RUNNING)|PASSED|FAILED) ")
_COLOURED_TIME = rb"(?:\x1b\[[\d;]{1,16}m)?\d{4}-\d\d-\d\dT[\d:.]{8,18}(?:Z|[-+]\d\d:\d\d)(?:\x1b\[0m)? "


class Form(NamedTuple):
    sign: re.Pattern[bytes]
    """Matches one of the log's first lines."""
    boundary: re.Pattern[bytes]
    """The newline before a record. A record may have several lines, which are in their own order."""
    is_ambiguous: bool = False
    """Ordinary logs look the same, so newest first needs a clear lead, and no step forward at all."""
    is_newest_first_by_default: bool = False


def _form(sign: bytes, start: bytes, **traits: bool) -> Form:
    return Form(re.compile(sign, re.VERBOSE), re.compile(rb"\n(?=%b)" % start), **traits)


_FORMS = (
    _form(loki.PATTERN, _COLOURED_TIME + rb"(?:\x1b\[[\d;]{1,16}m)?\{", is_newest_first_by_default=True),
    # Only short-unix can begin with a space, and the indent of a later line is wider.
    _form(journal.PATTERN, rb" {0,9}\S"),
    _form(rb'\t"[A-Z_]+"[ ]:[ ]', rb"\{"),
    _form(rb'(?:data:[ ]|\x1e)?\{.*"__REALTIME_TIMESTAMP"', rb"\S"),
    _form(rb'\{(?=.*"line":[ ]?")(?=.*"timestamp":)', rb"\S", is_newest_first_by_default=True),
    # logcli --no-labels
    _form(
        rb"\d{4}-\d\d-\d\dT[\d:]{8}(?:Z|[-+]\d\d:\d\d)[ ](?!std(?:out|err)[ ])",
        _COLOURED_TIME,
        is_ambiguous=True,
    ),
)


class _Record(NamedTuple):
    writer: str
    host: str
    time: Stamp
    text: bytes


def form_of(head: bytes) -> Form | None:
    """The viewer's form that the log is in, or None if no viewer would have printed it newest first."""
    lines = [without_colour(line) for line in head.split(b"\n", _FIRST_LINES)[:_FIRST_LINES]]
    return next((form for line in lines for form in _FORMS if form.sign.match(line)), None)


def is_newest_first(head: bytes, form: Form, *, is_final: bool) -> bool | None:
    """Whether the log runs newest first. None if more of it is needed, which `is_final` rules out."""
    votes, records = Counter[int](), []
    for record, step in _steps(_records(head, form)):
        records.append(record)
        votes[step] += 1
        if form.is_ambiguous and step == _FORWARD:
            return False
        if votes[_BACK] + votes[_FORWARD] >= _ENOUGH_VOTES or len(records) >= _MAX_RECORDS:
            break
    else:
        if not is_final:
            return None
    back, forward = votes[_BACK], votes[_FORWARD]
    if back >= _CLEAR_LEAD or forward or form.is_ambiguous:
        return back >= _CLEAR_LEAD and back > _MAJORITY * forward
    return _is_brief_log_newest_first(records, back, form)


def _is_brief_log_newest_first(records: list[_Record], steps_back: int, form: Form) -> bool:
    """Decide for a log too brief to vote, as when runs fail at once: by its banners, or across writers."""
    banners: dict[str, list[bool]] = {}
    for record in records:
        if found := _BANNER.search(record.text):
            banners.setdefault(record.writer, []).append(bool(found[1]))
    ends = Counter((starts[0], starts[-1]) for starts in banners.values())
    if lead := ends[False, True] - ends[True, False]:
        return lead > 0
    steps = Counter(_step(a.time, b.time) for a, b in pairwise(records) if a.host == b.host)
    is_likely = steps_back or steps[_BACK] >= _CLEAR_LEAD or form.is_newest_first_by_default
    return bool(is_likely) and not steps[_FORWARD]


def _steps(records: Iterator[_Record]) -> Iterator[tuple[_Record, int]]:
    """Each record, with the direction in time from its writer's last. The lines' own stamps break ties."""
    last: dict[str, tuple[Stamp, Stamp | None]] = {}
    for record in records:
        stamp = find_stamp(decode_line(record.text[:60]))
        time_before, stamp_before = last.get(record.writer, (record.time, None))
        last[record.writer] = record.time, stamp or (stamp_before if time_before == record.time else None)
        yield record, _step(time_before, record.time) or _step(stamp_before, stamp)


def _step(before: Stamp | None, after: Stamp | None) -> int:
    seconds = signed_distance(before, after) or 0
    return _FORWARD if seconds > 0 else _BACK if seconds < 0 else 0


def _records(head: bytes, form: Form) -> Iterator[_Record]:
    lines = pretty_journal.join(b"", without_colour(head))[0] if b'\n\t"' in head[:1024] else head
    for found in re.finditer(rb"(.+)\n", lines[: lines.rfind(b"\n") + 1]):
        line = without_colour(found[1]).rstrip()
        if form.is_ambiguous:
            written, _, text = line.partition(b" ")
            if seconds := unix_time(decode_line(written)):
                yield _Record("", "", ("dated", seconds), text)
            continue
        text, envelope = unwrap(line, EnvelopeState())
        if envelope and (time := _time_of(envelope.time, envelope.header)):
            yield _Record(envelope.writer, envelope.labels.get("host", ""), time, text)


def _time_of(seconds: float | None, header: str) -> Stamp | None:
    if seconds is not None:
        return "dated", seconds
    return ("uptime", float(uptime[1])) if (uptime := _UPTIME.match(header)) else find_stamp(header)
