"""What rsyslog does to a message's text: it escapes control bytes, and folds repeats into one line."""

import re

MAX_READINGS = 100
"""How often a folded line is read. One of the readings stands for all the repeats past this."""
FOLD_MARK = b"message repeated "

_ESCAPES = ((b"#012", b"\n"), (b"#011", b"\t"), (b"#015", b"\r"), (b"#033", b"\x1b"))
# rsyslog keeps 800 bytes of the text.
_FOLD = re.compile(rb" ?%b([1-9]\d{0,9}) times: \[ ?(.{0,1024})\]" % FOLD_MARK, re.DOTALL)


def unescape(text: bytes) -> bytes:
    """Undo rsyslog's octal escapes. It leaves `#` itself alone, so only the usual four are safe to undo."""
    if b"#0" in text:
        for escape, byte in _ESCAPES:
            text = text.replace(escape, byte)
    return text


def as_lines(text: bytes) -> bytes:
    """Unescape a message. A folded one stays on one line, or only its first line would be repeated."""
    return text.replace(b"\n", b"#012") if _FOLD.fullmatch(text) else unescape(text)


def unfold(text: bytes) -> tuple[bytes, list[int]] | None:
    """The text of a folded message, and how many repeats each reading of it stands for."""
    if not (found := _FOLD.fullmatch(text)):
        return None
    repeats = int(found[1])
    readings = [1] * min(repeats, MAX_READINGS)
    # The first errors may fail something, and the last may explain a later verdict. Those between only count.
    readings[len(readings) // 2] += repeats - len(readings)
    return unescape(found[2]), readings
