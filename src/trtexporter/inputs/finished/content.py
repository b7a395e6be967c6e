"""The bytes of a file or of one layer in it: read forwards only, with a look ahead."""

from collections.abc import Iterator
from typing import IO

CHUNK_BYTES = 256 << 10
_PADDING_BYTES = 4096


class RefusalError(Exception):
    """Why the rest cannot be read. It passes up through every layer, and is told once."""

    was_reported = False


class Content:
    """Chunks as a stream of bytes. All before any damage is given out, and then every read raises."""

    def __init__(self, chunks: Iterator[bytes], file: IO[bytes] | None = None) -> None:
        self.file = file
        """The same bytes, where they are a whole file that can seek."""
        self._chunks = chunks
        self._held = b""
        self._used = 0
        """How much of `_held` has been read."""
        self._refusal: RefusalError | None = None

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.read_some, b"")

    def peek(self, size: int) -> bytes:
        """The next `size` bytes, or all that can be read. It never raises."""
        if (missing := size - len(self._held) + self._used) > 0:
            parts = [self._held[self._used :]]
            while missing > 0 and (chunk := self._next_chunk()):
                parts.append(chunk)
                missing -= len(chunk)
            self._held, self._used = b"".join(parts), 0
        return self._held[self._used : self._used + size]

    def read_some(self, size: int = CHUNK_BYTES) -> bytes:
        """At most `size` bytes, and none only at the end."""
        if self._used == len(self._held):
            self._held, self._used = self._next_chunk(), 0
            if self._refusal and not self._held:
                raise self._refusal
        data = self._held[self._used : self._used + size]
        self._used += len(data)
        return data

    def skip_nuls(self) -> bool:
        """Pass over padding, and tell whether anything follows it."""
        while data := self.read_some(_PADDING_BYTES):
            if data != bytes(len(data)):
                self.put_back(len(data.lstrip(b"\0")))
                return True
        return False

    def put_back(self, size: int) -> None:
        """Unread the last `size` bytes that `read_some` gave."""
        self._used -= size

    def _next_chunk(self) -> bytes:
        try:
            return b"" if self._refusal else next(filter(None, self._chunks), b"")
        except RefusalError as refusal:
            self._refusal = refusal
        except OSError as error:
            self._refusal = RefusalError(error.strerror or str(error))
        return b""
