"""gzip, zstd, xz and bzip2, known by their first bytes. A library is imported only once it is needed."""

import re
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Protocol

from trtexporter.inputs.finished import limits
from trtexporter.inputs.finished.content import CHUNK_BYTES, Content, RefusalError

_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<xz>\xfd7zXZ\0)|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))"
    # pzstd begins with a frame that is to be skipped.
    rb"|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
)
# The end of one frame copies what is left of the input, so many small frames need a small input.
_INPUT_BYTES = 32 << 10
_WITH_GZIP_HEADER = 16 + zlib.MAX_WBITS


class _Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, /, max_length: int) -> bytes: ...


_Library = tuple[Callable[[], _Decompressor], type[Exception]]
"""What reads one frame, and what that raises for damage."""


def compression_of(head: bytes) -> str | None:
    found = _MAGIC.match(head)
    return found.lastgroup if found else None


def decompressed(content: Content, kind: str) -> Iterator[bytes]:
    """Decompress frame by frame. The libraries' file classes limit no memory, and may overlook damage."""
    try:
        new_frame, damage = _LIBRARIES[kind]()
    except ImportError as error:
        raise RefusalError(f"this Python cannot read {kind} ({error})") from None
    try:
        while content.skip_nuls():
            frame = new_frame()
            while not frame.eof:
                data = content.read_some(_INPUT_BYTES) if frame.needs_input else b""
                if frame.needs_input and not data:
                    raise EOFError("it ends in the middle")
                yield frame.decompress(data, CHUNK_BYTES)
            content.put_back(len(frame.unused_data))
    except (EOFError, damage) as error:
        raise RefusalError(f"its {kind} data is cut short or damaged ({error})") from None


class _GzipFrame:
    """zlib's decompressor, with the interface of the other three."""

    def __init__(self) -> None:
        self.eof, self.needs_input, self.unused_data = False, True, b""
        self._zlib = zlib.decompressobj(_WITH_GZIP_HEADER)

    def decompress(self, data: bytes, /, max_length: int) -> bytes:
        text = self._zlib.decompress(self._zlib.unconsumed_tail + data, max_length)
        self.eof, self.unused_data = self._zlib.eof, self._zlib.unused_data
        self.needs_input = len(text) < max_length
        return text


def _gzip() -> _Library:
    return _GzipFrame, zlib.error


def _zstd() -> _Library:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    options = {int(zstd.DecompressionParameter.window_log_max): limits.MAX_WINDOW_BYTES.bit_length() - 1}
    return partial(zstd.ZstdDecompressor, options=options), zstd.ZstdError


def _xz() -> _Library:
    import lzma

    return partial(lzma.LZMADecompressor, memlimit=limits.MAX_WINDOW_BYTES), lzma.LZMAError


def _bzip2() -> _Library:
    import bz2

    return bz2.BZ2Decompressor, OSError


_LIBRARIES = {"gzip": _gzip, "zstd": _zstd, "xz": _xz, "bzip2": _bzip2}
