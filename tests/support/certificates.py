"""Self-signed certificates for the loopback address."""

import subprocess

from tests.support.components import require


def self_signed(folder, name, names="DNS:localhost,IP:127.0.0.1"):
    """The paths of the certificate and its key."""
    cert, key = folder / f"{name}.crt", folder / f"{name}.key"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    names = f"subjectAltName={names}"
    command = [require("openssl"), *request.split(), "-addext", names, "-out", cert, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return cert, key


def tls_data(folder, name, *names):
    """A TLS Secret's keys. One certificate serves as the server's, a client's and their authority."""
    cert, key = self_signed(folder, name, *names)
    return {"tls.crt": cert.read_text(), "tls.key": key.read_text(), "ca.crt": cert.read_text()}
