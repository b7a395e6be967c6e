"""From the dotted names of figures to the fields of a result."""

from functools import cache
from typing import Any

from trtexporter.records.results import Benchmark, Build

_FIELDS = {*Build.__struct_fields__, *Benchmark.__struct_fields__}


def as_fields(figures: dict[str, float | str]) -> dict[str, Any]:
    """Nest figures by their dotted names, as a result's fields. One with no field goes into `figures`."""
    fields: dict[str, Any] = {}
    for name, value in figures.items():
        if name in _FIELDS:
            fields[name] = value
            continue
        home, (outer, inner) = fields, _path(name)
        for key in outer:
            home = home.get(key) or home.setdefault(key, {})
        home[inner] = value
    return fields


@cache
def _path(name: str) -> tuple[list[str], str]:
    *outer, inner = name.split(".")
    return (outer, inner) if name.partition(".")[0] in _FIELDS else (["figures"], name)
