"""Trying ports beside a daemon that may hold them."""

import errno
import socket
from collections.abc import Callable


def try_binding(bind: Callable[[], socket.socket]) -> None:
    """Raise the OSError that binding gives, such as for a privileged port, unless the port is only in use."""
    try:
        bind().close()
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
