"""From a syslog URL to a bound socket."""

import errno
import os
import socket
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from trtexporter.records.errors import SetupError
from trtexporter.system.ports import try_binding

_KINDS = {
    "udp": socket.SOCK_DGRAM,
    "tcp": socket.SOCK_STREAM,
    "tls": socket.SOCK_STREAM,
    "unix": socket.SOCK_DGRAM,
    "unix-stream": socket.SOCK_STREAM,
}
_LONGEST_PATH_BYTES = 107
_FORMS = "use udp://, tcp:// or tls://HOST:PORT, or unix:// or unix-stream:///PATH"


class Address(NamedTuple):
    url: str
    scheme: str
    host: str = ""
    port: int = 0
    path: str = ""

    @property
    def kind(self) -> socket.SocketKind:
        return _KINDS[self.scheme]


def parse(url: str) -> Address:
    scheme, separator, rest = url.partition("://")
    scheme = scheme.lower()
    if not separator or scheme not in _KINDS:
        raise SetupError(f"syslog URL {url!r} has no known scheme: {_FORMS}")
    if scheme.startswith("unix"):
        if not rest.startswith("/"):
            raise SetupError(f"syslog URL {url!r} needs an absolute path, as in {scheme}:///run/trt.sock")
        if len(os.fsencode(rest)) > _LONGEST_PATH_BYTES:
            raise SetupError(
                f"syslog URL {url!r}: a socket's path may have {_LONGEST_PATH_BYTES} bytes at most"
            )
        return Address(url, scheme, path=rest)
    try:
        parts = urlsplit(url)
        if parts.port and parts.netloc == rest.rstrip("/") and "@" not in rest:
            return Address(url, scheme, parts.hostname or "", parts.port)
    except ValueError:
        pass
    raise SetupError(f"syslog URL {url!r} is not {scheme}://HOST:PORT with a port from 1 to 65535")


def bind(address: Address) -> socket.socket:
    with _refusing(address):
        bound = _bind_path(address) if address.path else _bind_port(address)
        if address.kind == socket.SOCK_STREAM:
            bound.listen(1024)
    bound.setblocking(False)
    return bound


def check(address: Address) -> None:
    """Refuse what `bind` would, but for a port or path that is in use: a running exporter may hold it."""
    with _refusing(address):
        if not address.path:
            try_binding(lambda: _bind_port(address))
        elif not os.access(Path(address.path).parent, os.W_OK | os.X_OK):
            raise OSError(errno.EACCES, "Its folder is missing or not writable")
        else:
            _holds_a_socket(address.path)


def unbind(bound: socket.socket, address: Address) -> None:
    bound.close()
    if address.path:
        with suppress(OSError):
            Path(address.path).unlink()


@contextmanager
def _refusing(address: Address) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise SetupError(f"cannot receive syslog on {address.url}: {cause}") from None


def _bind_port(address: Address) -> socket.socket:
    """Bind to the host, or to every interface if there is none. IPv4 wins if a name has both kinds."""
    host = address.host or ("::" if socket.has_dualstack_ipv6() else "0.0.0.0")
    family, kind, _, _, target = min(
        socket.getaddrinfo(host, address.port, type=address.kind), key=lambda a: a[0]
    )
    bound = socket.socket(family, kind)
    if family == socket.AF_INET6:
        bound.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
    if kind == socket.SOCK_STREAM:
        # On UDP this would let a second process share the port unnoticed.
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    bound.bind(target)
    return bound


def _bind_path(address: Address) -> socket.socket:
    _remove_if_stale(address)
    bound = socket.socket(socket.AF_UNIX, address.kind)
    bound.bind(address.path)
    # As with /dev/log, any user may write; the folder's permissions say who gets that far.
    Path(address.path).chmod(0o666)
    return bound


def _holds_a_socket(path: str) -> bool:
    """False if nothing is at the path. Raises OSError if something else is."""
    try:
        if stat.S_ISSOCK(os.lstat(path).st_mode):
            return True
    except FileNotFoundError:
        return False
    raise OSError(errno.EEXIST, "Something that is not a socket is there")


def _remove_if_stale(address: Address) -> None:
    """Remove a socket file that a killed process left behind."""
    with socket.socket(socket.AF_UNIX, address.kind) as probe:
        probe.setblocking(False)
        if _holds_a_socket(address.path) and probe.connect_ex(address.path) == errno.ECONNREFUSED:
            Path(address.path).unlink(missing_ok=True)
