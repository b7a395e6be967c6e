"""A line that is a JSON object: a logger's own, the journal's, or that of a collector or viewer."""

import re
from typing import Any

import msgspec

from trtexporter.decode.envelopes import loki
from trtexporter.decode.envelopes.envelope import Envelope
from trtexporter.decode.programs import program_of
from trtexporter.records.stamps import unix_time

BINARY_MESSAGE_MARKS = (b'"MESSAGE":[', b'"MESSAGE": [', b'"MESSAGE" : [')
"""journald writes a message with control bytes as an array of numbers, which no search can see into."""
PATTERN = rb"""
    (?P<json_frame> (?:data:[ ]|\x1e)(?=\{)          # journalctl's json-sse and json-seq
                  | [\w.-]{1,512}:[ ]\[\d{10}\.\d{1,9},[ ](?=\{) )  # Fluent Bit's files
"""

Record = dict[str, Any]

_MESSAGE_KEYS = ("MESSAGE", "message", "msg", "log", "textPayload", "text", "event", "body")
_TRACEBACK_KEYS = ("exc_info", "exception", "stack_trace")
_TIME_KEYS = ("time", "timestamp", "@timestamp")
_LOGGER_KEYS = ("name", "logger", "level", "levelname", "severity")
# The best name first: a Python service's identifier is only `python3`.
_OF_A_PROCESS = ("_SYSTEMD_USER_UNIT", "_SYSTEMD_UNIT", "SYSLOG_IDENTIFIER", "_COMM")
_OF_A_CONTAINER = ("SYSLOG_IDENTIFIER", "CONTAINER_NAME")
# A program's own records may name its pod too. They must stay in one stream with its plain lines.
_STERN_KEYS = frozenset(
    {"message", "namespace", "pod", "container", "podName", "containerName", "nodeName"}
    | {"timestamp", "labels", "annotations"}
)
_LOGCLI_KEYS = frozenset({"labels", "line", "timestamp"})
_LATEST_SECONDS = 1e11


def parse(line: bytes) -> Record | None:
    try:
        return msgspec.json.decode(line, type=dict)
    except (ValueError, RecursionError):
        return None


def out_of_frame(text: bytes) -> bytes | None:
    """The record that follows a frame. A model's streamed answer follows `data: ` too, and is none."""
    record = parse(text := text.rstrip().removesuffix(b"]"))
    return text if record and (is_journal_record(record) or "kubernetes" in record) else None


def is_journal_record(record: Record) -> bool:
    return "__REALTIME_TIMESTAMP" in record


def is_logcli_record(record: Record) -> bool:
    return isinstance(record.get("line"), str) and "timestamp" in record and record.keys() <= _LOGCLI_KEYS


def take_collected(record: Record, envelope: Envelope) -> bytes | None:
    """The line that a collector or viewer has wrapped, which may have envelopes of its own."""
    if is_logcli_record(record):
        text = record["line"].encode()
        loki.name_writer(_strings_in(record.get("labels")), envelope)
    elif (pod := _pod_of(record)) and (text := _message_of(record) or _nested_message(record)) is not None:
        envelope.name_pod(*pod)
        # Fluent Bit can merge a logger's fields into its own.
        envelope.header += "".join(f"{value[:64]} " for value in _strings(record, *_LOGGER_KEYS))
    else:
        return None
    envelope.rewritten, envelope.time = True, _time_of(record) or envelope.time
    return bytes(text)


def take_logged(record: Record, envelope: Envelope) -> bytes | None:
    """The message of a logger or of the journal."""
    if (text := _message_of(record)) is None:
        return None
    envelope.rewritten = True
    envelope.header += " ".join(_strings(record, *_TIME_KEYS, "asctime", *_LOGGER_KEYS))[:200] + " "
    microseconds = _first(record, "__REALTIME_TIMESTAMP")
    if re.fullmatch("[0-9]{1,18}", microseconds):
        envelope.time = int(microseconds) / 1e6
    if _strings(record, "_HOSTNAME", "CONTAINER_NAME", "SYSLOG_IDENTIFIER", "_PID"):
        _name_journal_writer(record, envelope)
    return text


def _name_journal_writer(record: Record, envelope: Envelope) -> None:
    """Name a journal entry's writer, without a container's ID, so that a restart changes only the PID."""
    host, container = _first(record, "_HOSTNAME"), _first(record, "CONTAINER_NAME")
    # A container's lines have the unit and the command of its runtime.
    program = program_of(*_strings(record, *(_OF_A_CONTAINER if container else _OF_A_PROCESS)))
    tag = program if container else _first(record, "SYSLOG_IDENTIFIER")
    name = "/".join(filter(None, (host, container, tag, _first(record, "_PID"))))
    envelope.name_writer(name, host=host, container=container, program=program)
    names = _strings(record, "_PID", "SYSLOG_IDENTIFIER", "_SYSTEMD_UNIT", "_SYSTEMD_USER_UNIT")
    envelope.aliases = tuple(name[:255].removesuffix(".service") for name in names)


def _pod_of(record: Record) -> tuple[str, str, str, str] | None:
    """Its namespace, name, container and host, as Fluent Bit, Vector and stern give them."""
    if isinstance(about := record.get("kubernetes"), dict) and (pod := _first(about, "pod_name")):
        namespace = _first(about, "namespace_name", "pod_namespace")
        return namespace, pod, _first(about, "container_name"), _first(about, "host", "pod_node_name")
    if record.keys() <= _STERN_KEYS:
        pod, container = _first(record, "podName", "pod"), _first(record, "containerName", "container")
        if pod and container:
            return _first(record, "namespace"), pod, container, _first(record, "nodeName")
    return None


def _message_of(record: Record) -> bytes | None:
    if record.get("logger") == "trtexporter":
        # Our own log quotes the lines that it has counted.
        return b""
    for key in _MESSAGE_KEYS:
        message = record.get(key)
        if isinstance(message, str):
            return "\n".join((message, *_strings(record, *_TRACEBACK_KEYS))).encode()
        if isinstance(message, list) and all(isinstance(byte, int) and 0 <= byte < 256 for byte in message):
            return bytes(message)
    return None


def _nested_message(record: Record) -> bytes | None:
    """The message as JSON text, where stern's extjson has left it as an object."""
    message = record.get("message")
    return msgspec.json.encode(message) if isinstance(message, dict) else _message_of(record)


def _time_of(record: Record) -> float | None:
    for key in (*_TIME_KEYS, "date"):
        value = record.get(key)
        if isinstance(value, str) and (time := unix_time(value)):
            return time
        if key == "date" and isinstance(value, int | float) and 0 < value < _LATEST_SECONDS:
            return float(value)
    return None


def _strings(record: Record, *keys: str) -> list[str]:
    return [value for key in keys if isinstance(value := record.get(key), str)]


def _first(record: Record, *keys: str) -> str:
    return next(iter(_strings(record, *keys)), "")


def _strings_in(labels: object) -> dict[str, str]:
    pairs = labels.items() if isinstance(labels, dict) else ()
    return {name: value for name, value in pairs if isinstance(value, str)}
