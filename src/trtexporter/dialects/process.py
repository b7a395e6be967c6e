"""How processes die, in the words of shells, runtimes and Python. None of it shows a producer."""

import re

from trtexporter.dialects.causes import cause_of
from trtexporter.dialects.dialect import IGNORED, Dialect, Events, Match, Rule, excerpt
from trtexporter.dialects.levels import level_in
from trtexporter.records import events as ev
from trtexporter.records.events import Cause, Weight

# By itself, or as bash reports a job: `run.sh: line 3:  41 Killed  trtexec …`, `[1]+  Killed  …`
_AS_A_SHELL_SAYS = r"^\s*$|line \d+: +\d+ +$|^\[\d+\][-+]? +(?:\d+ +)?$|^zsh: $"
_FATAL_SIGNALS = "(?:4|6|7|8|9|11)"
_FATAL_NAMES = "SIG(?:SEGV|ABRT|BUS|ILL|FPE|KILL)"
_EXCEPTION_NAME = r"(?:^|[\]:] ?)\s*[\w.]{0,200}$"
_TENSORRT_SOURCE = re.compile("(?i)myelin|nvinfer1::(?:builder|rt)::|/cask")


def crash(evidence: str) -> ev.Crashed:
    return ev.Crashed(Cause("crashed", Weight.CRASH, excerpt(evidence)))


def _crashed(found: Match) -> Events:
    return crash(found.string)


def _c_assertion(found: Match) -> Events:
    if _TENSORRT_SOURCE.search(found.string):
        return ev.Crashed(Cause("internal_error", Weight.ASSERTION, excerpt(found.string)))
    return crash(found.string)


def _raised(found: Match) -> Events | None:
    if level_in(found.string[: found.start()]) not in (None, "error"):
        return None
    # What an exception says is often only an effect of the failure.
    return ev.Raised(cause_of(found.string, Weight.AFTERMATH))


def _death(literal: str, after: str = "", before: str = "") -> Rule:
    return Rule(literal, after, _crashed, before, wakes=False)


CRASHES = Dialect(
    rules=(
        _death("Segmentation fault", before="(?<![a-z] )$"),
        _death("segmentation fault", before=_AS_A_SHELL_SAYS),
        _death("(core dumped)"),
        *(
            _death(word, r"(?::? \d+)?\s*$|\s{2}", _AS_A_SHELL_SAYS)
            for word in ("Killed", "Aborted", "Bus error", "Illegal instruction", "Floating point exception")
        ),
        _death("Killed ", before=r"line \d+: +\d+ +$"),
        # The shell's word lands on the end of a line that was half flushed.
        _death("Killed", "$", before=r"\[TRT\] "),
        _death("Aborted ", before=r"line \d+: +\d+ +$"),
        _death("terminate called ", "after throwing|without an active|recursively"),
        _death("Fatal Python error: "),
        _death("received signal ", _FATAL_NAMES),
        _death("Signals.", _FATAL_NAMES, before="died with <$"),
        _death("Signal (", rf"{_FATAL_SIGNALS}\) received"),
        _death("] Signal: ", "Aborted|Bus error|Illegal|Floating"),
        _death("exited on signal ", rf"{_FATAL_SIGNALS}\b"),
        _death("process has died [pid ", rf"\d+, exit code -{_FATAL_SIGNALS}\b"),
        _death("exited with code 13", r"[2-79]\b", before="^$"),
        _death("BrokenProcessPool: "),
        Rule(": Assertion `", ".*' failed", _c_assertion, wakes=False),
    ),
)

EXCEPTIONS = Dialect(
    rules=(
        Rule("what(): ", "", lambda m: ev.Clue(cause_of(m.string, Weight.AFTERMATH)), wakes=False),
        # Ends the lines that are read as part of an error: the source code in a traceback explains nothing.
        Rule("Traceback (most recent call last)", "", IGNORED, wakes=False),
        Rule("KeyboardInterrupt", "$", ev.Interrupted(), _EXCEPTION_NAME, wakes=False),
        Rule("AssertionError", "$", _raised, _EXCEPTION_NAME, wakes=False),
        Rule("MemoryError", "$", _raised, _EXCEPTION_NAME, wakes=False),
        *(
            Rule(ending, "", _raised, _EXCEPTION_NAME + r"(?<=\w)", wakes=False)
            for ending in ("Error: ", "Exception: ")
        ),
    ),
)
