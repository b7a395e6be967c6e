"""Chooses the format of a scrape from its Accept header.

prometheus-client's own choice ignores weights, and claims whichever version and escaping it is asked for.
"""

from typing import NamedTuple

_OPENMETRICS = "application/openmetrics-text"
_TEXT = "text/plain"
_VERSIONS = {_OPENMETRICS: ("1.0.0",), _TEXT: ("0.0.4", "1.0.0")}
"""What we write. The first is for a client that names no version."""
_ESCAPINGS = ("underscores", "allow-utf-8", "values")
"""The escapings that leave our names as they are. `dots` would double each underscore."""


class Format(NamedTuple):
    media_type: str = _TEXT
    version: str = "0.0.4"
    escaping: str = "underscores"

    @property
    def is_openmetrics(self) -> bool:
        return self.media_type == _OPENMETRICS

    @property
    def content_type(self) -> str:
        escaping = "" if self.version == "0.0.4" else f"; escaping={self.escaping}"
        return f"{self.media_type}; version={self.version}; charset=utf-8{escaping}"


def format_for(accept: str) -> Format:
    """Of the formats that we write, the one with the highest weight, the first of equals; or plain text."""
    best, best_weight = Format(), 0.0
    for entry in accept.lower().split(","):
        media_type, *pairs = map(str.strip, entry.split(";"))
        parameters = {name.strip(): value.strip(' "') for name, _, value in (p.partition("=") for p in pairs)}
        weight = _weight(parameters.get("q", "1"))
        if weight > best_weight and (offered := _format(media_type, parameters)):
            best, best_weight = offered, weight
    return best


def _format(media_type: str, parameters: dict[str, str]) -> Format | None:
    if media_type in ("*/*", "text/*"):
        return Format()
    versions = _VERSIONS.get(media_type)
    if not versions or (version := parameters.get("version", versions[0])) not in versions:
        return None
    escaping = parameters.get("escaping", "")
    return Format(media_type, version, escaping if escaping in _ESCAPINGS else _ESCAPINGS[0])


def _weight(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return 0
