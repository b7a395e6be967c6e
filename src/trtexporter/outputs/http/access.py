"""Authentication, TLS, and who may read log text. Secrets come from files, reloaded when they change."""

import base64
import hmac
import re
import ssl
from collections.abc import Callable
from functools import partial
from pathlib import Path

from aiohttp import web

from trtexporter.decode.text import decode_file
from trtexporter.outputs.http.status import Evidence
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings
from trtexporter.system.renewal import Renewing
from trtexporter.system.tls import renewing_context

MAX_SECRET_BYTES = 64 * 1024
_PASSWORD_HASH = re.compile(r"\$(2[abxy]|apr1|[156y])\$|\{SHA\}")
# Not all of 127.0.0.0/8: a service mesh brings its peers in from 127.0.0.6.
_LOCAL_ADDRESSES = ("127.0.0.1", "::1", "::ffff:127.0.0.1")
_FORWARDING_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP")


def tls_of(settings: Settings) -> Callable[[], ssl.SSLContext] | None:
    if settings.tls_cert is None:
        if settings.tls_key is not None:
            raise SetupError("--tls-key needs --tls-cert")
        return None
    return renewing_context(settings.tls_cert, settings.tls_key)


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
        if (path := settings.basic_auth_file) is not None:
            self._accepted["Basic"] = Renewing(partial(_basic_credentials, path), path)
        if (path := settings.bearer_token_file) is not None:
            self._accepted["Bearer"] = Renewing(partial(_bearer_tokens, path), path)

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
        # Windows tools save text with a BOM, or as UTF-16. Both are accepted.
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
