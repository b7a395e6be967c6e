"""Takes a line's envelopes off, from the outside in."""

import re

from trtexporter.decode.envelopes import cloudwatch, journal, json_records, loki, stern
from trtexporter.decode.envelopes.envelope import Envelope, EnvelopeState
from trtexporter.records.stamps import unix_time

# A rank's tag from `srun -l` or mpirun is no envelope, and names no writer: all ranks share one stream.
_PREFIX = re.compile(
    rb"""(?P<time>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[-+]\d\d:\d\d))
            [ ]std(?:out|err)[ ][PF](?:[ ]|$)                                       # CRI
       | %b | %b
       | (?P<added_time>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6,9}(?:Z|[-+]\d\d:\d\d))[ ]  # --timestamps,
            (?![ ]?(?:INFO|WARN|ERROR|DEBUG)[ ][\w:.]{1,200}:[ ])                   # but not Rust's logger
       | \[pod/(?P<pod>[a-z0-9.-]{1,253})/(?P<container>[a-z0-9-]{1,63})\][ ]       # kubectl --prefix
       | (?!(?:debug|info|warn|warning|error)[ ])
            (?P<service>[a-z][\w.-]{0,127})[ ]{1,128}\|(?:[ ]|$)                    # compose
       | (?:\[ERROR\][ ])?\[(?P<node>[a-z][\w.-]{0,127}-\d{1,3})\]:?[ ]             # ROS 2 launch
       | %b
    """
    % (journal.PATTERN, loki.PATTERN, json_records.PATTERN),
    re.VERBOSE,
)
_MAX_ENVELOPES = 5


def may_be_wrapped(shape: bytes) -> bool:
    """False only if no line of this shape has an envelope, whatever its digits and the lines before it."""
    return bool(shape.startswith(b"{") or _PREFIX.match(shape) or stern.MAY_BEGIN.match(shape))


def cri_prefix(shape: bytes) -> tuple[int, int]:
    """Where a CRI record's time ends and its text begins, or zeros if lines of this shape may be none."""
    found = not shape.startswith(cloudwatch.ZONE, cloudwatch.ZONE_AT) and _PREFIX.match(shape)
    return (found.end("time"), found.end()) if found and found.lastgroup == "time" else (0, 0)


def prefix_of(line: bytes) -> bytes:
    """All that stands before the text, as far as this line alone shows."""
    # Unescaping would change the length of the text, from which that of the prefix is known.
    text, envelope, state = line.replace(b"#0", b"#-"), Envelope(), EnvelopeState()
    for depth in range(_MAX_ENVELOPES):
        rest = _take_prefix(text, envelope, state, is_outermost=not depth)
        if rest is None or not text.endswith(rest):
            break
        text = rest
    return line[: len(line) - len(text)]


def unwrap(line: bytes, state: EnvelopeState) -> tuple[bytes, Envelope | None]:
    envelope, is_wrapped = Envelope(), False
    for _ in range(_MAX_ENVELOPES):
        if line[:1] != b"{":
            text = _take_prefix(line, envelope, state, not is_wrapped)
        elif record := json_records.parse(line):
            text = json_records.take_collected(record, envelope)
            if text is None and (message := json_records.take_logged(record, envelope)) is not None:
                return message, envelope
        else:
            break
        if text is None:
            break
        line, is_wrapped = text, True
    return line, envelope if is_wrapped else None


def _take_prefix(line: bytes, envelope: Envelope, state: EnvelopeState, is_outermost: bool) -> bytes | None:
    may_be_cloudwatch = is_outermost and line.startswith(cloudwatch.ZONE, cloudwatch.ZONE_AT)
    if may_be_cloudwatch and (text := cloudwatch.take(line, envelope, state)) is not None:
        state.has_bare_continuations = True
        return text
    if not (found := _PREFIX.match(line)):
        may_be_stern = not envelope.writer and stern.MAY_BEGIN.match(line)
        return stern.take(line, envelope, state) if may_be_stern else None
    name, text = found.lastgroup or "", line[found.end() :]
    if name in ("time", "added_time"):
        envelope.time = unix_time(found[name].decode())
    elif name == "program":
        return journal.take(found, text, envelope)
    elif name == "loki_labels":
        loki.take(found, envelope)
        state.has_bare_continuations |= is_outermost
    elif name == "json_frame":
        return json_records.out_of_frame(text)
    elif name == "container":
        envelope.name_pod("", found["pod"].decode(), found[name].decode())
    else:
        writer = found[name].decode()
        envelope.name_writer(writer, container=writer if name == "service" else "")
        envelope.aliases = (writer,)
    return text
