"""Idle sources and streams are kept in their saved form, compressed, which is small and quick to save.

To pack one and unpack it again is the same as a restart, so it changes no count.
"""

import zlib
from typing import ClassVar, Generic, TypeVar

KEPT_UNPACKED_SECONDS = 30
"""What was needed again is likely to be needed often. What was needed only once is packed at once."""
_EXAMPLE_BYTES = 4096

_State = TypeVar("_State")


class Packed(bytes, Generic[_State]):
    """A compressed source or stream. The `state` package, which knows the saved form, subclasses it."""

    __slots__ = ()
    _example: ClassVar[bytes] = b""
    """The start of the first that a subclass packed. The others are much like it, and so shrink further."""

    def __new__(cls, saved: bytes | memoryview) -> "Packed[_State]":
        cls._example = cls._example or bytes(saved[:_EXAMPLE_BYTES])
        packer = zlib.compressobj(1, zdict=cls._example)
        return super().__new__(cls, packer.compress(saved) + packer.flush())

    def saved(self) -> bytes:
        return zlib.decompressobj(zdict=self._example).decompress(self)

    def unpack(self) -> _State:
        raise NotImplementedError


def unpacked(state: _State | Packed[_State]) -> _State:
    return state.unpack() if isinstance(state, Packed) else state
