"""File descriptors: raising and sharing out the limit, and coping with the standard ones as inherited."""

import os
import resource
import select
from contextlib import suppress

_WANTED = 8192
# The web server's 128 connections, the state folder, pushes, listening sockets and the event loop.
_ALWAYS_RESERVED = 192


def allow_more_descriptors() -> None:
    """Raise the soft limit: the usual 1,024 is too few for a listener that a whole cluster sends to."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft < _WANTED:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, _WANTED), hard))


def spare_descriptors(reserved: int) -> int:
    """How many descriptors are left beyond the reserved ones; at least an eighth of the limit."""
    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return max(limit - _ALWAYS_RESERVED - reserved, limit // 8)


def write_all(descriptor: int, data: bytes) -> None:
    """Write all of `data`, waiting for room even if the descriptor is non-blocking. Raises OSError."""
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:
            select.select([], [descriptor], [])


def fill_closed_descriptors() -> None:
    """Open /dev/null on any of descriptors 0 to 2 that is closed.

    Otherwise a pipe or socket would get that number, and uvloop aborts when it closes it.
    """
    with suppress(OSError):
        while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
            pass
        os.close(descriptor)
