"""stern's `[namespace] pod container text`, which has no mark that an ordinary line could not have."""

import re
from collections.abc import Iterator
from zlib import crc32

from trtexporter.decode.envelopes.envelope import Envelope, EnvelopeState

MAX_KNOWN_WRITERS = 256
ARROW = " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} ".encode()
"""In `+ pod > container`, with which stern announces each writer on its standard error."""

_POD = rb"(?=[\d.-]{0,16}[a-z])[a-z0-9][a-z0-9.-]{0,252}"
_NAME = rb"[a-z0-9][a-z0-9-]{0,62}"
_PLAIN = re.compile(rb"()(%b) (%b)(?: |$)" % (_POD, _NAME))
_WITH_NAMESPACE = re.compile(rb"(%b) (%b) (%b)(?: |$)" % (_NAME, _POD, _NAME))
_ANNOUNCEMENT = re.compile(rb"[+-] ((?:%b )?%b)%b(%b)" % (_NAME, _POD, ARROW, _NAME))
MAY_BEGIN = re.compile(rb"[a-z0-9][a-z0-9.-]{0,252} [a-z0-9][a-z0-9.-]{0,252} |[+-] ")

# A Deployment's or a CronJob's pod has two generated parts, which no word has.
_SURE_SUFFIX = re.compile(rb"-(?:(?=[a-z]{0,9}\d)[a-z0-9]{8,10}|[b-df-hj-np-tv-xz]{8,10})-[a-z0-9]{5}$")
# A Job's, a DaemonSet's or a StatefulSet's has one, but so have `worker-1` and `resnet-bs256`.
_LIKELY_SUFFIX = re.compile(rb"-(?:[b-df-hj-np-tv-xz24-9]{5}|\d{1,3})$")
_RANK = re.compile(rb"(?:local-)?rank-\d+")
_NO_CONTAINER = re.compile(rb"trace|debug|verbose|info|warn(?:ing)?|error|fatal|std(?:out|err)|[\d-]+")
_ADDED_STAMP = re.compile(rb"\d{4}-\d\d-\d\dT[\d:]{8}\.\d{9}[-+Z]")
_SHORT_STAMP = re.compile(rb"\d\d-\d\d \d\d:\d\d:\d\d ")
_LOGGERS_PREFIX = re.compile(
    rb"""\[[^\s\]] | [ ]?\{" | [|=*#] | \(\w{1,64}[ ]pid= | &&&&[ ] | [IWEF]\d{4}[ ]
       | (?:DEBUG|INFO|WARN|WARNING|ERROR)\b | Traceback[ ]\(
       | (?:\d{4}[-/])?\d\d[-/]\d\d[T ]\d | \d\d?:\d\d:\d\d""",
    re.VERBOSE,
)


def announcement_ends(block: bytes) -> Iterator[int]:
    """An offset in each line that may be stern's announcement of a writer."""
    # One byte is far quicker to look for, and most blocks lack it.
    position = block.find(ARROW) if ARROW[1] in block else -1
    while position >= 0:
        yield position + len(ARROW)
        position = block.find(ARROW, block.find(b"\n", position))


def take(line: bytes, envelope: Envelope, state: EnvelopeState) -> bytes | None:
    """The text after the prefix, if the line has one."""
    if announced := _ANNOUNCEMENT.fullmatch(line):
        _remember(b" ".join(announced.groups()), state)
        envelope.rewritten = True
        return b""
    readings = [found for form in (_WITH_NAMESPACE, _PLAIN) if (found := form.match(line))]
    found = next((each for each in readings if crc32(each[0].rstrip()) in state.stern_writers), None)
    if not found:
        if not (found := next(filter(_is_convincing, readings), None)):
            return None
        _remember(found[0].rstrip(), state)
    envelope.name_pod(*(name.decode() for name in found.groups()))
    if stamp := _SHORT_STAMP.match(line, found.end()):
        envelope.header = stamp[0].decode()
    return line[(stamp or found).end() :]


def _is_convincing(found: re.Match[bytes]) -> bool:
    """Whether this is stern's prefix. The less a name looks like a pod's, the more the rest must show it."""
    (namespace, pod, container), line, end = found.groups(), found.string, found.end()
    if _NO_CONTAINER.fullmatch(container) or _RANK.fullmatch(pod) or _NO_CONTAINER.fullmatch(namespace):
        return False
    if _ADDED_STAMP.match(line, end):
        return True
    is_sure = _SURE_SUFFIX.search(pod)
    if not (is_sure or _LIKELY_SUFFIX.search(pod)):
        return False
    if _LOGGERS_PREFIX.match(line, end) or b"-%b-" % container in b"-%b" % pod:
        return True
    # A sentence about a pod goes on in lower case: `api-5d9c7b6f44-x7k2p exited with code 137`.
    return bool(is_sure) and not namespace and not line[end : end + 1].islower()


def _remember(prefix: bytes, state: EnvelopeState) -> None:
    if (checksum := crc32(prefix)) not in state.stern_writers:
        state.stern_writers = (*state.stern_writers[1 - MAX_KNOWN_WRITERS :], checksum)
