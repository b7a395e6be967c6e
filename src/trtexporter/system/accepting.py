"""Accepting connections, for the web port and for syslog.

We accept them ourselves, so that one that never finishes its TLS handshake counts against the limit too. A
new client is never refused: an old connection makes room for it.
"""

import asyncio
import socket
from collections.abc import Callable
from typing import Any, NoReturn, Protocol

_EXHAUSTED_PAUSE_SECONDS = 0.01
_ACCEPTED_AT_ONCE = 32


class Crowd(Protocol):
    """The connections of one listener."""

    @property
    def is_full(self) -> bool: ...

    def evict_stalest(self) -> None:
        """Close the connection that is least likely to be missed, if there is any."""


async def accept_forever(
    listening: socket.socket, crowd: Crowd, admit: Callable[[socket.socket, Any], None]
) -> NoReturn:
    """Hand each new connection and its peer's address to `admit`, until cancelled."""
    while True:
        try:
            accepted, address = await asyncio.get_running_loop().sock_accept(listening)
        except ConnectionError:
            continue
        except OSError:  # Out of descriptors or memory.
            crowd.evict_stalest()
            await asyncio.sleep(_EXHAUSTED_PAUSE_SECONDS)
            continue
        if crowd.is_full:
            crowd.evict_stalest()
        admit(accepted, address)
        _admit_waiting(listening, crowd, admit)
        # A backlog of clients is accepted without a wait, which would starve everything else.
        await asyncio.sleep(0)


def _admit_waiting(
    listening: socket.socket, crowd: Crowd, admit: Callable[[socket.socket, Any], None]
) -> None:
    """Take a few more at once, or a health probe would wait a turn of a busy loop for each one ahead of it.

    Not when full: each would push out the one before it, unheard.
    """
    for _ in range(_ACCEPTED_AT_ONCE):
        if crowd.is_full:
            return
        try:
            accepted, address = listening.accept()
        except OSError:
            return
        accepted.setblocking(False)
        admit(accepted, address)
