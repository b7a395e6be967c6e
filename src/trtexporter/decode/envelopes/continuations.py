"""The later lines of a record, which belong to its writer although only its first line has the prefix.

journalctl indents them by the width of that prefix. logcli and `aws logs tail` put nothing before them.
"""

import re

from trtexporter.decode.envelopes import cloudwatch, journal, loki
from trtexporter.decode.envelopes.envelope import EnvelopeState

INDENT = b" " * 16
"""The journal's shortest prefix is wider than this."""

_VIEWERS_PREFIX = re.compile(b"%b | %b" % (loki.PATTERN, cloudwatch.PREFIX.pattern), re.VERBOSE)
# Each finds the last such line, by working back from the end.
_LAST_UNINDENTED = re.compile(rb"(?s:.*)^(?=\S)", re.MULTILINE)
_LAST_OF_A_VIEWER = re.compile(rb"(?s:.*)^(?=%b)" % _VIEWERS_PREFIX.pattern, re.MULTILINE | re.VERBOSE)
_LONGEST_PREFIX = 4096


class Continuations:
    """Finds the record that a line continues, within one block. Ask about its lines in order."""

    def __init__(self, block: bytes, state: EnvelopeState) -> None:
        self._block = block
        self._state = state
        self._searched_to = 0

    def with_prefix(self, line: bytes, start: int) -> bytes | None:
        """The line at `start` as if it were a record of its own, if it continues one."""
        is_bare = self._state.has_bare_continuations
        if not (is_bare or line.startswith(INDENT)):
            return None
        self.advance(start)
        prefix = self._state.last_prefix
        if not prefix or not (is_bare or line[: len(prefix)].isspace()):
            return None
        return prefix + (line if is_bare else line[len(prefix) :])

    def advance(self, end: int) -> None:
        """Remember the prefix of the last record that begins before `end`."""
        is_bare = self._state.has_bare_continuations
        last, form = (_LAST_OF_A_VIEWER, _VIEWERS_PREFIX) if is_bare else (_LAST_UNINDENTED, journal.PREFIX)
        if record := last.match(self._block, self._searched_to, end):
            start = record.end()
            line = self._block[start : min(self._block.find(b"\n", start), start + _LONGEST_PREFIX)]
            found = form.match(line.rstrip())
            self._state.last_prefix = found[0].rstrip() + b" " if found else b""
        self._searched_to = end
