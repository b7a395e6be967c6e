"""File descriptors: how many there are to go round, and dealing with the standard ones that we inherit."""

import os
import resource
import select
from contextlib import suppress

_WANTED = 8192
# The web server's 128 connections, the state folder, pushes, listening sockets and the event loop.
_ALWAYS_RESERVED = 192


def allow_more_descriptors() -> None:
    """The usual soft limit, 1,024, is too few for a listener that a whole cluster sends to."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft < _WANTED:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, _WANTED), hard))


def spare_descriptors(reserved: int) -> int:
    """Under a very low limit nobody can have all that is reserved for them, and an eighth is spared."""
    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return max(limit - _ALWAYS_RESERVED - reserved, limit // 8)


def write_all(descriptor: int, data: bytes) -> None:
    """Waits for room, even if whoever shares the descriptor has made it non-blocking. Raises OSError."""
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:
            select.select([], [descriptor], [])


def fill_closed_descriptors() -> None:
    """A closed one would be handed out again for a pipe or socket, and uvloop aborts when it closes that."""
    with suppress(OSError):
        while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
            pass
        os.close(descriptor)
