"""The lines that follow an error, which may hold its cause or the program's reaction to it."""

import re
from typing import Literal

from trtexporter.dialects.causes import find_cause, unexplained
from trtexporter.dialects.gives import build
from trtexporter.records.events import Event, Stage, Step, Trouble
from trtexporter.records.reasons import Weight

MAX_LINES = 16

Topic = Literal["error", "warning", "aborted_build", "traceback"]

TRACEBACK = Step("start", "erred", opens=False)
_FRAME = re.compile(r'File "([^"]*)", line \d+, in (\S+)$')
_SCRIPT_SECONDS = 120

_COMPLAINT = re.compile(r"(?i)fail|error|could not|unable|cannot")


def topic_of(event: Event) -> Topic | None:
    if event == TRACEBACK:
        return "traceback"
    if isinstance(event, Trouble) and event.request is None:
        return "warning" if event.cause.weight == Weight.WARNING else "error"
    if (
        isinstance(event, Step)
        and event.cause
        and (event.signal in ("erred", "aborted") or event.kind == "engine_load")
    ):
        return "aborted_build" if event.stage == Stage.OPTIMIZE else "error"
    return None


def lines_after(topic: Topic) -> int:
    return 1 if topic == "traceback" else MAX_LINES


def _first_frame_in(text: str) -> tuple[Event, ...]:
    """Tell from a traceback's first frame whether the exception ended the main program."""
    frame = _FRAME.search(text[:4096])
    path, function = frame.groups() if frame else ("", "")
    if function == "_run_module_as_main" or (function == "<module>" and "/bin/" in path):
        return (Step("start", "aborted", opens=False),)
    if function == "<module>" and "-packages/" not in path and path != "<string>":
        # The script may be a child's, or may have caught it.
        return (Step("start", "aborted", wait=_SCRIPT_SECONDS, opens=False),)
    return (Step("start", "progressed", opens=False),) if path.endswith("threading.py") else ()


def cause_in(text: str, topic: Topic) -> tuple[Event, ...]:
    """The cause in a line that follows an error. After a warning, it weighs no more than a warning."""
    if topic == "traceback":
        return _first_frame_in(text)
    cause = find_cause(text, Weight.WARNING if topic == "warning" else Weight.SPECIFIC)
    return (Trouble(cause),) if cause else ()


def complaint_in(text: str, topic: Topic) -> tuple[Event, ...]:
    """Fail a build if the program complains right after the builder's call has returned with an error."""
    is_complaint = topic == "aborted_build" and _COMPLAINT.search(text[:1024])
    return (build("raised", cause=unexplained(text), opens=False),) if is_complaint else ()
