"""Authentication, TLS, and who may read log text. Secrets come from files, reloaded when they change."""

import base64
import hmac
import re
import ssl
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

import structlog
from aiohttp import web

from trtexporter.decode.text import decode_file
from trtexporter.outputs.http.status import Evidence
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings
from trtexporter.system.tls import server_context

T = TypeVar("T")

MAX_SECRET_BYTES = 64 * 1024
_PASSWORD_HASH = re.compile(r"\$(2[abxy]|apr1|[156y])\$|\{SHA\}")
# Not all of 127.0.0.0/8: a service mesh brings its peers in from 127.0.0.6.
_LOCAL_ADDRESSES = ("127.0.0.1", "::1", "::ffff:127.0.0.1")
_FORWARDING_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP")

log = structlog.get_logger()


class _Reloading(Generic[T]):
    """Caches `load(*paths)`, and loads again when the files change. A bad update keeps the old value."""

    def __init__(self, load: Callable[..., T], *paths: str) -> None:
        self._load = load
        self._paths = paths
        self._version = self._current_version()
        self._value = load(*paths)

    def __call__(self) -> T:
        if (version := self._current_version()) != self._version:
            self._version = version
            try:
                self._value = self._load(*self._paths)
            except SetupError as error:
                log.warning("keeping the previous secret", error=str(error))
        return self._value

    def _current_version(self) -> list[tuple[int, int, int]] | None:
        try:
            found = [Path(path) for path in self._paths]
            # A pipe, as from `<(command)`, can be read only once.
            return [(s.st_ino, s.st_size, s.st_ctime_ns) for s in map(Path.stat, filter(Path.is_file, found))]
        except OSError:
            return None


def tls_of(settings: Settings) -> Callable[[], ssl.SSLContext] | None:
    if settings.tls_cert is None:
        if settings.tls_key is not None:
            raise SetupError("--tls-key needs --tls-cert")
        return None
    return _Reloading(server_context, settings.tls_cert, settings.tls_key or settings.tls_cert)


def evidence_for(request: web.BaseRequest, settings: Settings) -> Evidence:
    """Whether this request may see log lines. It must already have passed `Credentials.allow`."""
    if not settings.evidence:
        return "off"
    has_credentials = settings.basic_auth_file is not None or settings.bearer_token_file is not None
    # Anybody can write such a header, so it never makes a client local. But a proxy on this machine does
    # not make its clients local either.
    is_forwarded = any(name in request.headers for name in _FORWARDING_HEADERS)
    is_local = request.remote in _LOCAL_ADDRESSES and not is_forwarded
    return "shown" if settings.public_evidence or has_credentials or is_local else "withheld"


class Credentials:
    """Checks Authorization headers. With both files either kind will do; with neither, all may enter."""

    def __init__(self, settings: Settings) -> None:
        self._accepted: dict[str, Callable[[], list[bytes]]] = {}
        if settings.basic_auth_file is not None:
            self._accepted["Basic"] = _Reloading(_basic_credentials, settings.basic_auth_file)
        if settings.bearer_token_file is not None:
            self._accepted["Bearer"] = _Reloading(_bearer_tokens, settings.bearer_token_file)

    @property
    def challenges(self) -> list[tuple[str, str]]:
        return [
            ("WWW-Authenticate", f'{kind} realm="trtexporter", charset="UTF-8"') for kind in self._accepted
        ]

    def allow(self, authorization: str) -> bool:
        if not self._accepted:
            return True
        kind, _, credential = authorization.partition(" ")
        offered = credential.strip().encode(errors="replace")
        accepted = self._accepted.get(kind.capitalize(), list)()
        return any(hmac.compare_digest(offered, secret) for secret in accepted)


def _basic_credentials(path: str) -> list[bytes]:
    lines = _secret_lines("--basic-auth-file", path)
    for number, line in lines.items():
        user, _, password = line.partition(":")
        if not (user and password):
            raise SetupError(f"--basic-auth-file {path}: line {number} is not USER:PASSWORD")
        if _PASSWORD_HASH.match(password):
            raise SetupError(
                f"--basic-auth-file {path}: line {number} holds a hash; write the password itself"
            )
    return [base64.b64encode(line.encode()) for line in lines.values()]


def _bearer_tokens(path: str) -> list[bytes]:
    lines = _secret_lines("--bearer-token-file", path)
    for number, line in lines.items():
        if " " in line:
            raise SetupError(f"--bearer-token-file {path}: line {number} has a space; write the token alone")
    return [line.encode() for line in lines.values()]


def _secret_lines(flag: str, path: str) -> dict[int, str]:
    """The file's non-blank lines, by number. Error messages must never quote one."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_SECRET_BYTES + 1)
        if len(data) > MAX_SECRET_BYTES:
            raise SetupError(f"{flag} {path} is larger than {MAX_SECRET_BYTES // 1024} KiB")
        text = decode_file(data)
    except OSError as error:
        raise SetupError(f"cannot read {flag} {path}: {error.strerror}") from None
    except UnicodeError:
        raise SetupError(f"{flag} {path} is not UTF-8 text") from None
    if "\0" in text:
        raise SetupError(f"{flag} {path} holds NUL bytes; save it as UTF-8 text")
    lines = {number: line.strip() for number, line in enumerate(text.splitlines(), 1) if line.strip()}
    if not lines:
        raise SetupError(f"{flag} {path} is empty")
    return lines
