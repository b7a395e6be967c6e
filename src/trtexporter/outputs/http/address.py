"""From `--listen` to a listening socket."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from trtexporter.records.errors import SetupError
from trtexporter.system.ports import try_binding

# A client that finds the queue full tries again only after a second, and a health probe has failed by then.
_BACKLOG = 1024


class Address(NamedTuple):
    text: str
    host: str
    port: int


def parse(text: str) -> Address:
    host, colon, port = text.strip().rpartition(":")
    if not (colon and port.isdecimal() and int(port) < 2**16) or "/" in host:
        raise SetupError(f"--listen {text!r} is not HOST:PORT, such as 127.0.0.1:10480 or :10480")
    return Address(text, host.removeprefix("[").removesuffix("]"), int(port))


def bind(address: Address) -> socket.socket:
    with _refusing(address):
        listening = _create_server(address)
    listening.setblocking(False)
    return listening


def check(address: Address) -> None:
    """Refuse what `bind` would, but for a port that is in use: a running exporter may hold it."""
    with _refusing(address):
        try_binding(lambda: _create_server(address))


@contextmanager
def _refusing(address: Address) -> Iterator[None]:
    try:
        yield
    except (OSError, TypeError) as error:  # TypeError: a host name that IDNA cannot encode
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise SetupError(f"cannot listen on {address.text}: {cause}; choose another with --listen") from None


def _create_server(address: Address) -> socket.socket:
    both = address.host in ("", "::") and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if both or ":" in address.host else socket.AF_INET
    where = address.host, address.port
    return socket.create_server(where, family=family, backlog=_BACKLOG, dualstack_ipv6=both)
