"""The file of changes since a snapshot: a line for each save, with a checksum and an edit.

The first line has the snapshot's checksum in place of an edit. Each line's checksum goes on from that of the
line before, so none can be lost or moved unnoticed.
"""

from collections.abc import Iterable, Iterator
from zlib import crc32

import msgspec

from trtexporter.state.edits import Edit

_EDIT = msgspec.json.Decoder(Edit)


class Chain:
    """Makes the lines that follow one snapshot."""

    def __init__(self, snapshot_checksum: int) -> None:
        self._checksum = 0
        self._unwritten = self._line(b"%d" % snapshot_checksum)

    def lines_for(self, edit: Edit) -> bytes:
        before, self._unwritten = self._unwritten, b""
        return before + self._line(msgspec.json.encode(edit))

    def _line(self, text: bytes) -> bytes:
        self._checksum = crc32(text, self._checksum)
        return b"%08x %b\n" % (self._checksum, text)


def edits_in(lines: Iterable[bytes], snapshot_checksum: int) -> Iterator[Edit]:
    """Raises ValueError at damage. It gives none if they follow another snapshot, which this one replaced."""
    texts = _checked(iter(lines))
    if next(texts, None) == b"%d" % snapshot_checksum:
        yield from map(_EDIT.decode, texts)


def _checked(lines: Iterator[bytes]) -> Iterator[bytes]:
    checksum = 0
    for number, line in enumerate(lines, 1):
        checksum = crc32(text := line[9:-1], checksum)
        if line.startswith(b"%08x " % checksum) and line.endswith(b"\n"):
            yield text
        elif _is_torn(line) and next(lines, None) is None:
            return
        else:
            raise ValueError(f"the checksum of line {number} of its changes is wrong")


def _is_torn(line: bytes) -> bool:
    """A crash in mid-write leaves a line short, or with holes. What it held was never published."""
    return not line.endswith(b"\n") or b"\0" in line
