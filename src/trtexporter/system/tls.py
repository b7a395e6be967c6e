"""The server side of TLS, from PEM files."""

import ssl
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NoReturn

from trtexporter.records.errors import SetupError
from trtexporter.system.renewal import Renewing


def renewing_context(
    cert: str, key: str | None, client_ca: str | None = None
) -> Callable[[], ssl.SSLContext]:
    """A function to call for each connection: its context has the certificate now in the files.

    With `client_ca`, clients must hold a certificate from it.
    """
    return Renewing(partial(_load, cert, key, client_ca), *filter(None, (cert, key, client_ca)))


def _load(cert: str, key: str | None, client_ca: str | None) -> ssl.SSLContext:
    for path in filter(None, (cert, key, client_ca)):
        try:
            Path(path).open("rb").close()
        except OSError as error:
            raise SetupError(f"cannot read {path}: {error.strerror}") from None

    def refuse_to_prompt() -> NoReturn:
        raise SetupError(f"the private key in {key or cert} is encrypted; give one without a passphrase")

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(cert, key, refuse_to_prompt)
    except ssl.SSLError as error:
        if error.reason == "KEY_VALUES_MISMATCH":
            raise SetupError(f"the key in {key or cert} is not that of the certificate in {cert}") from None
        files = f"{cert} and {key}" if key else cert
        raise SetupError(f"found no certificate with its private key, as PEM, in {files}") from None
    if client_ca:
        try:
            context.load_verify_locations(client_ca)
        except ssl.SSLError:
            raise SetupError(f"found no PEM certificate in {client_ca}") from None
        context.verify_mode = ssl.CERT_REQUIRED
    return context
