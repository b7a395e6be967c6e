"""A gzipped rotation, read at offsets of its content as if it were a plain file."""

import gzip
import io
import zlib
from collections.abc import Callable
from functools import cached_property

from trtexporter.records.sources import TAIL_BYTES
from trtexporter.state.positions import BEHIND_BYTES, HEAD_BYTES

_CHUNK_BYTES = 64 << 10
_KEPT_BYTES = max(BEHIND_BYTES, TAIL_BYTES)

ReadAt = Callable[[int, int], bytes]
"""From an offset and a size to the bytes there."""


class _FromStart(io.RawIOBase):
    """A file object over `read_at`. It holds no descriptor, so the file may be reopened under it."""

    def __init__(self, read_at: ReadAt) -> None:
        self._read_at = read_at
        self._offset = 0

    def read(self, size: int = -1) -> bytes:
        data = self._read_at(self._offset, size)
        self._offset += len(data)
        return data


class Gzipped:
    """Random access to a gzip file's content.

    Reading forward, at the head or just behind is cheap. Going further back unpacks it from the start.
    """

    def __init__(self, read_at: ReadAt) -> None:
        self.is_damaged = False
        """Its content ends early. What comes before the damage can be read."""
        self._read_at = read_at
        self._head = b""
        self._start_over()

    @cached_property
    def size(self) -> int:
        """The content's size, found by unpacking it all: the one that gzip records can be wrong."""
        self.read(1 << 62, 1)
        return self._end

    def read(self, offset: int, size: int) -> bytes:
        if offset + size <= len(self._head):
            return self._head[offset : offset + size]
        if offset < self._end - len(self._window):
            self._start_over()
        while self._end < offset + size and (chunk := self._next_chunk()):
            if len(self._head) == self._end < HEAD_BYTES:
                self._head = (self._head + chunk)[:HEAD_BYTES]
            self._window += chunk
            self._end += len(chunk)
            del self._window[: -(max(0, self._end - offset) + _KEPT_BYTES)]
        start = offset - (self._end - len(self._window))
        return bytes(self._window[start : start + size])

    def _start_over(self) -> None:
        self._content: gzip.GzipFile | None = gzip.GzipFile(fileobj=_FromStart(self._read_at), mode="rb")
        self._window = bytearray()
        """The content just before `_end`."""
        self._end = 0

    def _next_chunk(self) -> bytes:
        try:
            return self._content.read1(_CHUNK_BYTES) if self._content else b""
        except (gzip.BadGzipFile, EOFError, zlib.error):
            self.is_damaged, self._content = True, None
            return b""
        except OSError:
            self._start_over()
            raise
