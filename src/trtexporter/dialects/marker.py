"""The line with which a program names its own builds: `@trtexporter model=NAME precision=P`.

`trtexporter.build()` adds `block=began` and `block=left`, or `block=raised` and then the exception.
"""

import re
from typing import cast, get_args

from trtexporter.dialects.causes import raised_by
from trtexporter.dialects.dialect import Dialect, Events, Match, Rule
from trtexporter.dialects.names import MAX_NAME
from trtexporter.dialects.process import weighed_in_build
from trtexporter.records.events import BlockTurn, Marker

_PAIR = r"""(\w{1,32})=(?:"((?:[^"\\]|\\.){0,512})"|'([^']{0,512})'|([^\s"'\\,;]*))"""
_ESCAPED = re.compile(r"\\(.)")
# CI logs and tracebacks show the source line that prints a marker, with a variable where the name will be.
_VARIABLE = re.compile(r"\$[\w({]|\{\w*[}.!:\[]|%[s(]")


def _marker(found: Match) -> Events | None:
    pairs = {key: _ESCAPED.sub(r"\1", a) or b or c for key, a, b, c in re.findall(_PAIR, found[0], re.ASCII)}
    names = {key: pairs[key].strip()[:MAX_NAME] for key in ("model", "precision") if key in pairs}
    block = cast("BlockTurn", pairs["block"]) if pairs.get("block") in get_args(BlockTurn) else None
    if not block and (not names or any(map(_VARIABLE.search, names.values()))):
        return None
    if "precision" in names:
        names["precision"] = names["precision"].lower()
    exception = found.string[found.end() :].strip()
    return Marker(names, block, weighed_in_build(raised_by(exception)) if block == "raised" else None)


DIALECT = Dialect(rules=(Rule("@trtexporter", rf"(?:[ \t]+{_PAIR}){{1,8}}", _marker),))
