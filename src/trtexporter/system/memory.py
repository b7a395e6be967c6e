"""Giving memory back to the system."""

import ctypes


def return_free_memory() -> None:
    """Compiling a search takes some 20 MiB, which glibc would keep for good."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
