"""Text that a regular expression matches, drawn with a seeded generator."""

import re
import string
import sys

if sys.version_info >= (3, 11):
    from re import _parser as parser
else:
    import sre_parse as parser

_ALPHABET = string.ascii_letters + string.digits + string.punctuation + " "
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w", "NOT_DIGIT": r"\D", "NOT_SPACE": r"\S"}


def example_of(pattern, rng):
    """Anchors and look-arounds are passed over, so now and then it does not match."""
    return _draw(parser.parse(pattern), rng)


def _draw(nodes, rng):
    return "".join(_draw_node(kind.name, value, rng) for kind, value in nodes)


def _draw_node(kind, value, rng):
    if kind in ("LITERAL", "NOT_LITERAL", "IN", "ANY"):
        return (
            chr(value)
            if kind == "LITERAL"
            else rng.choice([c for c in _ALPHABET if _fits(kind, value, c)] or " ")
        )
    if kind in ("MAX_REPEAT", "MIN_REPEAT"):
        least, most, repeated = value
        return "".join(_draw(repeated, rng) for _ in range(rng.randint(least, min(most, least + 2))))
    if kind == "BRANCH":
        return _draw(rng.choice(value[1]), rng)
    return _draw(value[-1], rng) if kind == "SUBPATTERN" else ""


def _fits(kind, value, character):
    if kind == "IN":
        members = [_fits(member.name, each, character) for member, each in value if member.name != "NEGATE"]
        return any(members) == (len(members) == len(value))
    if kind == "RANGE":
        return value[0] <= ord(character) <= value[1]
    if kind == "CATEGORY":
        return bool(re.match(_CATEGORIES[value.name.removeprefix("CATEGORY_")], character))
    return kind == "ANY" or (kind == "LITERAL") == (ord(character) == value)
