"""Joins records that were cut into parts: CRI's, Docker's (rewritten as CRI's) and the journal's."""

import re
from collections.abc import Callable
from functools import partial
from typing import Literal

from msgspec import Struct

from trtexporter.decode import docker, pretty_journal
from trtexporter.decode.lines import LineCutter
from trtexporter.decode.safe_text import mask

MARKS = (docker.MARK, b" stdout P ", b" stderr P ", pretty_journal.MARK)
"""A block with none of these needs no joining, unless a line is still open."""

_CRI = re.compile(rb"(\d{4}-\d\d-\d\dT[\w:.+-]{9,30}) (stdout|stderr) ([PF])(?: |$)")
_PARTIAL = re.compile(rb" std(?:out|err) P ")

OnDrop = Callable[[Literal["long_line", "torn_record"]], None]


class OpenLine(Struct):
    cutter: LineCutter
    time: bytes


class RecordJoiner(Struct):
    open_lines: dict[str, OpenLine] = {}
    """By descriptor: stdout and stderr are cut independently."""
    open_entry: bytes = b""
    """The fields so far of an entry of the journal."""

    def join(self, block: bytes, on_drop: OnDrop) -> bytes:
        if self.open_entry or pretty_journal.may_be_in(block):
            block, self.open_entry = pretty_journal.join(self.open_entry, block)
        if docker.MARK in block:
            block = docker.as_cri(block, partial(on_drop, "torn_record"))
        joined, position = [], 0
        while position < len(block):
            if not self.open_lines:
                found = _PARTIAL.search(block, position)
                start = block.rfind(b"\n", 0, found.start()) + 1 if found else len(block)
                joined.append(block[position:start])
                position = start
            end = block.find(b"\n", position) + 1 or len(block)
            joined.append(self._join_record(block[position:end], on_drop))
            position = end
        return b"".join(joined)

    def peek(self) -> bytes:
        """The open lines, as if they ended here."""
        return pretty_journal.as_line(self.open_entry) + b"".join(
            _as_records(line.time, descriptor, line.cutter.peek())
            for descriptor, line in self.open_lines.items()
        )

    @property
    def is_open(self) -> bool:
        return bool(self.open_lines or self.open_entry)

    @property
    def unfinished_bytes(self) -> int:
        return len(self.open_entry) + sum(len(line.cutter.unfinished) for line in self.open_lines.values())

    def masked(self) -> "RecordJoiner":
        """A copy without credentials, to be saved."""
        return RecordJoiner(
            {name: OpenLine(line.cutter.masked(), line.time) for name, line in self.open_lines.items()},
            self.open_entry and mask(self.open_entry),
        )

    def _join_record(self, record: bytes, on_drop: OnDrop) -> bytes:
        found = _CRI.match(record)
        if found is None:
            return record
        descriptor, is_whole = found[2].decode(), found[3] == b"F"
        if is_whole and descriptor not in self.open_lines:
            return record
        line = self.open_lines.setdefault(descriptor, OpenLine(LineCutter(), b""))
        line.time = found[1]
        text = record[found.end() :] if is_whole else record[found.end() : -1].removesuffix(b"\r")
        if is_whole:
            del self.open_lines[descriptor]
        return _as_records(line.time, descriptor, line.cutter.feed(text, partial(on_drop, "long_line")))


def _as_records(time: bytes, descriptor: str, lines: bytes) -> bytes:
    return b"".join(b"%s %s F %s\n" % (time, descriptor.encode(), line) for line in lines.split(b"\n")[:-1])
