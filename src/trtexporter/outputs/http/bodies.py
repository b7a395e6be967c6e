"""Makes the bodies of answers, so that a crowd of clients costs little more memory than one.

A body is gzipped as it is written, to about a twentieth of its size, and is kept only in that form. Bodies
are made one at a time, and the requests that wait for the same one share it.
"""

import asyncio
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

PIECE_BYTES = 8 << 10
# The probes and the inputs get their turn in these pauses.
_BYTES_BETWEEN_PAUSES = 256 << 10
# Each client that takes no gzip needs a window of its own. Lines repeat their neighbours, so 4 KiB will do.
_GZIP = 16 + 12

V = TypeVar("V", bound=Hashable)


@dataclass(frozen=True, eq=False, slots=True)
class Body:
    gzipped: bytes
    plain_size: int

    def gzipped_pieces(self) -> Iterator[bytes]:
        return (self.gzipped[at : at + PIECE_BYTES] for at in range(0, len(self.gzipped), PIECE_BYTES))

    def plain_pieces(self) -> Iterator[bytes]:
        unpacker = zlib.decompressobj(_GZIP)
        for packed in self.gzipped_pieces():
            while piece := unpacker.decompress(packed, PIECE_BYTES):
                packed = unpacker.unconsumed_tail
                yield piece


class BodyMaker:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._waiting: dict[Hashable, asyncio.Task[Body]] = {}

    async def make(self, write: Callable[[V], Iterable[bytes]], variant: V) -> Body:
        """The body from `write(variant)`. That runs after this call, so no body predates its request."""
        if (write, variant) not in self._waiting:
            self._waiting[write, variant] = asyncio.create_task(self._make_in_turn(write, variant))
        return await asyncio.shield(self._waiting[write, variant])

    async def _make_in_turn(self, write: Callable[[V], Iterable[bytes]], variant: V) -> Body:
        async with self._turn:
            del self._waiting[write, variant]
            return await _pack(write(variant))


async def _pack(pieces: Iterable[bytes]) -> Body:
    packer = zlib.compressobj(level=1, wbits=_GZIP)
    packed, size, pause_at = [], 0, _BYTES_BETWEEN_PAUSES
    for piece in pieces:
        packed.append(packer.compress(piece))
        size += len(piece)
        if size > pause_at:
            pause_at = size + _BYTES_BETWEEN_PAUSES
            await asyncio.sleep(0)
    return Body(b"".join([*packed, packer.flush()]), size)
