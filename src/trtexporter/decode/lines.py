"""Whole lines from bytes that were cut anywhere, and the breaks in lines whose newlines were lost."""

import re
from collections.abc import Callable

from msgspec import Struct, structs

from trtexporter.decode.envelopes.unwrapping import prefix_of
from trtexporter.decode.safe_text import mask

MAX_LINE_BYTES = 128 * 1024

_BREAK = re.compile(
    rb"\r|\[\d\d/\d\d/\d{4}-\d\d:|&&&& | [IWEF]\d{4} \d\d:\d\d:\d\d\.| \d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d"
)
_BREAK_OR_NEWLINE = re.compile(rb"\n|" + _BREAK.pattern)
_LONGEST_BREAK = 24
_TAGS_ONLY = re.compile(rb"(?: ?\[[\w .-]{1,24}\]:?| ?[A-Z]{4,8}:?){1,3} ?")
# Our reports quote lines that were counted. Such a line must stay behind its mark, which rules go by.
_OUR_QUOTE = re.compile(r'(?:│|"evidence": ?")[\w .:<>\[\]\\-]*$'.encode())
_LONGEST_QUOTE_PREFIX = 100


def split_at_breaks(line: bytes) -> list[bytes]:
    """Cut at a bare CR, and before each stamp or banner that has more than a logger's tags before it."""
    pieces, start = [], 0
    for found in _BREAK.finditer(line):
        end = found.start()
        if end > start and not (
            _TAGS_ONLY.fullmatch(line, start, end)
            or (found[0] != b"\r" and _OUR_QUOTE.search(line, max(start, end - _LONGEST_QUOTE_PREFIX), end))
        ):
            pieces.append(line[start:end])
            start = end
    pieces.append(line[start:])
    return pieces


def _end_of_short_lines(data: bytes, begun: int) -> int:
    """Just past the last newline, or 0 if a line is too long. The first has `begun` bytes already."""
    end, longest = 0, MAX_LINE_BYTES - begun
    while newline := data.rfind(b"\n", end, end + longest + 1) + 1:
        end, longest = newline, MAX_LINE_BYTES
    return end if len(data) - end <= longest else 0


class LineCutter(Struct):
    """Holds back the unfinished line.

    One past MAX_LINE_BYTES becomes several, each as long as its breaks allow. Only a piece with no break in
    that many bytes is cut.
    """

    unfinished: bytearray = bytearray()
    long_line_prefix: bytes | None = None
    """While inside an overlong line, its envelope, which each part repeats."""
    skipping: bool = False
    """Inside the rest of a piece that was cut."""

    def feed(self, data: bytes, on_cut: Callable[[], None]) -> bytes:
        if not self.skipping and len(self.unfinished) + len(data) <= MAX_LINE_BYTES and b"\n" not in data:
            self.unfinished += data
            return b""
        if self.long_line_prefix is None and (end := _end_of_short_lines(data, len(self.unfinished))):
            # The usual case, in which a block is copied only once.
            whole, self.unfinished = (
                b"".join((self.unfinished, memoryview(data)[:end])),
                bytearray(data[end:]),
            )
            return whole
        data, position, lines = bytes(self.unfinished) + data, 0, []
        while True:
            if self.skipping:
                position = self._skip(data, position)
            if self.long_line_prefix is None:
                start = position
                while newline := data.rfind(b"\n", position, position + MAX_LINE_BYTES + 1) + 1:
                    position = newline
                lines.append(data[start:position])
            elif newline := data.find(b"\n", position, position + MAX_LINE_BYTES + 1) + 1:
                lines.append(self._part(data[position : newline - 1]))
                self.long_line_prefix, position = None, newline
                continue
            if len(data) - position <= MAX_LINE_BYTES:
                self.unfinished = bytearray(data[position:])
                return b"".join(lines)
            if self.long_line_prefix is None:
                self.long_line_prefix = prefix_of(data[position : position + 1024])
                position += len(self.long_line_prefix)
            else:
                part = self._longest_part(data[position : position + MAX_LINE_BYTES], on_cut)
                lines.append(self._part(part))
                position += len(part)

    def peek(self) -> bytes:
        """The unfinished line, as if it ended here."""
        if self.skipping or not self.unfinished:
            return b""
        return (self.long_line_prefix or b"") + self.unfinished + b"\n"

    def masked(self) -> "LineCutter":
        """The cutter without credentials, to be saved. It is a copy only if there were any."""
        if not self.unfinished or (masked := mask(bytes(self.unfinished))) == self.unfinished:
            return self
        return structs.replace(self, unfinished=bytearray(masked))

    def _part(self, text: bytes) -> bytes:
        return b"%s%s\n" % (self.long_line_prefix, text.lstrip())

    def _longest_part(self, text: bytes, on_cut: Callable[[], None]) -> bytes:
        if before_last_break := len(text) - len(split_at_breaks(text)[-1]):
            return text[:before_last_break]
        on_cut()
        self.skipping = True
        return text

    def _skip(self, data: bytes, position: int) -> int:
        """Skip to the next break or newline, or else to the last few bytes, which may yet begin a break."""
        if found := _BREAK_OR_NEWLINE.search(data, position):
            self.skipping = False
            return found.start()
        return max(position, len(data) - _LONGEST_BREAK)
