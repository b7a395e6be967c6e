"""Taking less memory, and giving it back to the system."""

import ctypes
from typing import TypeVar

_Value = TypeVar("_Value")
_M_ARENA_MAX = -8


def shared_if_equal(value: _Value, other: _Value) -> _Value:
    """`value`, without keeping a second copy of `other`."""
    return other if value == other else value


def share_one_heap() -> None:
    """glibc gives each thread a heap, whose free memory no other can use. Our threads take turns anyway."""
    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_option(_M_ARENA_MAX, 1)


def return_free_memory() -> None:
    """Compiling a search takes some 20 MiB, and a backlog several, which glibc would keep for good."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
