"""All decoding of text. It is UTF-8, unless a BOM says that it is UTF-16."""

import re

import webencodings
from msgspec import Struct

_COLOUR = re.compile(rb"\x1b\[[0-9;?]{0,32}[A-Za-z]")


def decode_file(data: bytes, errors: str = "strict") -> str:
    """The text of a file that a user saved, without its BOM. Raises UnicodeError if `errors` is strict."""
    text: str = webencodings.decode(data, "utf-8", errors)[0]
    return text


def decode_line(line: bytes) -> str:
    """The text of a log line or a part of one, with U+FFFD for what is not UTF-8."""
    return line.decode("utf-8", "replace")


def without_colour(text: bytes) -> bytes:
    return _COLOUR.sub(b"", text) if 27 in text else text


class TextState(Struct):
    encoding: str | None
    last_bytes: bytes


class TextDecoder:
    """Converts a stream of bytes, cut anywhere, to UTF-8 without NULs."""

    def __init__(self, state: TextState | None = None) -> None:
        self._decoder = webencodings.IncrementalDecoder((state and state.encoding) or "utf-8")
        self._last_bytes = b""
        self.gave_ascii = True
        """Whether the last piece was all ASCII, which a string knows without a look at it."""
        if state:
            # The decoder cannot export a half-read character, so it reads the last bytes again.
            self.decode(state.last_bytes)

    def decode(self, data: bytes) -> bytes:
        # At least four bytes, from an even offset.
        keep = 4 + (len(self._last_bytes) + len(data)) % 2
        self._last_bytes = (self._last_bytes + data[-keep:])[-keep:]
        text: str = self._decoder.decode(data)
        self.gave_ascii = text.isascii()
        # A writer that outlives copytruncate leaves a hole of NULs.
        return text.replace("\0", "").encode() if "\0" in text else text.encode()

    def dump(self) -> TextState:
        return TextState(self._decoder.encoding and self._decoder.encoding.name, self._last_bytes)
