"""Checks a receiver's URL at start-up, so that a typo does not wait for the first push."""

from urllib.parse import urlsplit

from trtexporter.records.errors import SetupError


def check_url(setting: str, url: str) -> None:
    """Raise SetupError unless it is an HTTP URL. The message leaves it out, as it may hold a password."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in url
    except ValueError:
        valid = False
    if not valid:
        raise SetupError(f"{setting} is not a URL of the form http://HOST:PORT or https://HOST:PORT")
