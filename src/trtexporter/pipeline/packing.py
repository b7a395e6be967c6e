"""Idle sources and streams are kept in their saved form, compressed, which is small and quick to save.

To pack one and unpack it again is the same as a restart, so it changes no count.
"""

import zlib
from typing import Generic, TypeVar

KEPT_UNPACKED_SECONDS = 30
"""What was needed again is likely to be needed often. What was needed only once is packed at once."""

_State = TypeVar("_State")


class Packed(bytes, Generic[_State]):
    """A compressed source or stream. The `state` package, which knows the saved form, subclasses it."""

    __slots__ = ()

    def __new__(cls, saved: bytes | memoryview) -> "Packed[_State]":
        return super().__new__(cls, zlib.compress(saved, 1))

    def saved(self) -> bytes:
        return zlib.decompress(self)

    def unpack(self) -> _State:
        raise NotImplementedError


def unpacked(state: _State | Packed[_State]) -> _State:
    return state.unpack() if isinstance(state, Packed) else state
