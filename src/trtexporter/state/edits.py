"""The difference between two states, as an edit to the JSON of the first. It knows nothing of the schema.

Objects are edited field by field, and lists item by item: an item is either kept or written whole. A field
that the JSON leaves out, since it had its default, is taken to be empty.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import msgspec
from msgspec import Raw, Struct, structs

from trtexporter.state.conversion import as_json

_Run = tuple[int, int, list[Raw]]
"""Keep the items from one index up to another, and then add these."""


class Edit(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A new value, changed fields or changed items: exactly one of the three."""

    value: Raw = Raw()
    fields: "dict[str, Edit | None] | None" = None
    """Those that have changed. None removes one."""
    items: list[_Run] | None = None


def edit_between(old: Any, new: Any) -> Edit:
    if type(old) is type(new):
        if isinstance(new, Struct):
            return edit_between(structs.asdict(old), structs.asdict(new))
        if isinstance(new, dict):
            return Edit(fields=_changed_fields(old, new))
        if isinstance(new, list | tuple):
            return Edit(items=_runs(old, new))
    return Edit(value=_raw(new))


def edited(tree: Any, edit: Edit) -> Any:
    """`tree` is JSON that is parsed only as far as edits have reached: the rest is Raw. It is used up.

    Raises ValueError, LookupError or TypeError if the edit does not fit.
    """
    if edit.fields is not None:
        fields = _parsed(tree, dict, dict[str, Raw])
        for name, each in edit.fields.items():
            # The last to change comes last, as in the dictionaries whose order matters.
            old = fields.pop(name, None)
            if each:
                fields[name] = edited(old, each)
        return fields
    if edit.items is not None:
        old, items = _parsed(tree, list, list[Raw]), []
        for start, stop, added in edit.items:
            if not 0 <= start <= stop <= len(old):
                raise IndexError("it keeps items that are not there")
            items += old[start:stop]
            items += added
        return items
    if not edit.value:
        raise ValueError("an edit is empty")
    return edit.value


def _parsed(tree: Any, kind: type, one_level: Any) -> Any:
    if isinstance(tree, Raw):
        return msgspec.json.decode(tree, type=one_level)
    if not isinstance(tree, kind | None):
        raise TypeError(f"it edits a {kind.__name__} where there is none")
    return tree or kind()


def _changed_fields(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Edit | None]:
    changed: dict[str, Edit | None] = dict.fromkeys(old.keys() - new.keys())
    for name, value in new.items():
        if name not in old:
            changed[name] = Edit(value=_raw(value))
        elif old[name] is not value and old[name] != value:
            changed[name] = edit_between(old[name], value)
    return changed


def _runs(old: Sequence[Any], new: Sequence[Any]) -> list[_Run]:
    # Only what lies between a common start and a common end needs an index.
    head = _common_length(old, new)
    tail = _common_length(old[head:][::-1], new[head:][::-1])
    index_of = {_identity(old[index]): index for index in range(head, len(old) - tail)}
    runs: list[_Run] = []
    start, stop = 0, head
    added: list[Raw] = []
    for item in new[head : len(new) - tail]:
        if not added and stop < len(old) and old[stop] is item:
            stop += 1
        elif (index := index_of.get(_identity(item))) is None:
            added.append(_raw(item))
        elif index == stop and not added:
            stop += 1
        else:
            runs.append((start, stop, added))
            start, stop, added = index, index + 1, []
    runs += (start, stop, added), (len(old) - tail, len(old), [])
    return [run for run in runs if run[0] < run[1] or run[2]]


def _common_length(one: Sequence[Any], other: Sequence[Any]) -> int:
    """Found by halving, since comparing slices is far faster than a loop over their items."""
    alike, most = 0, min(len(one), len(other))
    while alike < most:
        middle = (alike + most + 1) // 2
        alike, most = (middle, most) if one[alike:middle] == other[alike:middle] else (alike, middle - 1)
    return alike


def _identity(item: Any) -> Hashable:
    """The same only for equal items. Those without a hash are never changed, so their address will do."""
    try:
        hash(item)
    except TypeError:
        return "at", tuple(map(id, item)) if isinstance(item, tuple) else id(item)
    return "is", item


def _raw(value: Any) -> Raw:
    return Raw(as_json(value))
