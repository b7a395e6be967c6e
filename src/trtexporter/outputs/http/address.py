"""From `--listen` to a listening socket."""

import socket

from trtexporter.records.errors import SetupError


def bind(address: str) -> socket.socket:
    listening = _create_server(address, *_parse(address))
    listening.setblocking(False)
    return listening


def check(address: str) -> None:
    """Refuse what `bind` would, but leave the port itself alone: a running exporter may hold it."""
    _create_server(address, _parse(address)[0], 0).close()


def _parse(address: str) -> tuple[str, int]:
    host, colon, port = address.strip().rpartition(":")
    if not (colon and port.isdecimal() and int(port) < 2**16) or "/" in host:
        raise SetupError(f"--listen {address!r} is not HOST:PORT, such as 127.0.0.1:10480 or :10480")
    return host.removeprefix("[").removesuffix("]"), int(port)


def _create_server(address: str, host: str, port: int) -> socket.socket:
    both = host in ("", "::") and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if both or ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, dualstack_ipv6=both)
    except (OSError, TypeError) as error:  # TypeError: a host name that IDNA cannot encode
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise SetupError(f"cannot listen on {address}: {cause}; choose another with --listen") from None
