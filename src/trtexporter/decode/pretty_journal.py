"""`journalctl -o json-pretty`, which gives each field a line, joined into one line for each entry."""

import re

from trtexporter.decode.lines import MAX_LINE_BYTES

MARK = b'" : '
"""A block without it needs no joining, unless an entry is still open."""

_FIELD = re.compile(rb'^\t"[A-Z_][A-Z0-9_]{0,63}" : ', re.MULTILINE)
_END = re.compile(rb"^(?!\t)", re.MULTILINE)
# A message in the form of an array takes four bytes for each of its 48 KiB.
_MAX_ENTRY_BYTES = 2 * MAX_LINE_BYTES


def may_be_in(block: bytes) -> bool:
    # One byte is far quicker to look for, and other JSON has no bare tabs.
    return b"\t" in block and MARK in block


def join(open_entry: bytes, block: bytes) -> tuple[bytes, bytes]:
    """The block with each entry on one line, and the fields so far of one that goes on in the next block."""
    joined, position = [], 0
    while position < len(block):
        if not open_entry:
            start = field.start() if (field := _FIELD.search(block, position)) else len(block)
            joined.append(block[position:start])
            position = start
        end = found.start() if (found := _END.search(block, position)) else len(block)
        open_entry = (open_entry + block[position:end].translate(None, b"\t\r\n"))[:_MAX_ENTRY_BYTES]
        if end < len(block):
            joined.append(as_line(open_entry))
            open_entry = b""
        position = end
    return b"".join(joined), open_entry


def as_line(fields: bytes) -> bytes:
    return b"{%b}\n" % fields.removesuffix(b",") if fields else b""
