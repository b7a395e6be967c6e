"""Refusing a mistyped receiver at the start, and not at the first push."""

from urllib.parse import urlsplit

from trtexporter.records.errors import SetupError


def check_url(setting: str, url: str) -> None:
    """The message leaves the URL out, since it may hold a password."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in url
    except ValueError:
        valid = False
    if not valid:
        raise SetupError(f"{setting} is not a URL of the form http://HOST:PORT or https://HOST:PORT")
