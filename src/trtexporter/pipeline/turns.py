"""Sharing a bounded room among records, so that the streams that bring the most are the ones to lose some."""

from collections.abc import Callable, Hashable, Sequence
from operator import attrgetter, itemgetter
from typing import TypeVar

from trtexporter.records.results import Record

_Item = TypeVar("_Item")
_Level = Callable[[Record], Hashable]

# The rest goes by merit alone. Otherwise hundreds of old Jobs would leave a busy stream a single place.
_SHARE_BY_TURNS = 0.8
_LEVELS: tuple[_Level, ...] = (
    lambda record: (record.labels.get("namespace"), record.labels.get("host")),
    lambda record: (record.labels.get("workload"), record.labels.get("program")),
    attrgetter("source"),
    # One error can come in no end of wordings, which must not hide the stream's other errors.
    lambda record: getattr(record, "reason", None),
)


def fair_share(best_first: Sequence[_Item], room: int, record_of: Callable[[_Item], Record]) -> list[_Item]:
    """As many as there is room for, in the order given.

    Namespaces and hosts take turns to choose their best. Within each, its workloads take turns, and so on.
    """
    if len(best_first) <= room:
        return list(best_first)
    records = list(map(record_of, best_first))
    places = range(len(records))
    # Most often one stream has written them all, and they differ at the last level at most.
    levels = _LEVELS if len(set(map(attrgetter("source"), records))) > 1 else _LEVELS[-1:]
    chosen = set(_in_turns(places, records, levels)[: round(room * _SHARE_BY_TURNS)])
    rest = [place for place in places if place not in chosen][: room - len(chosen)]
    return [best_first[place] for place in sorted([*chosen, *rest])]


def _in_turns(places: Sequence[int], records: list[Record], levels: Sequence[_Level]) -> Sequence[int]:
    if len(places) == 1 or not levels:
        return places
    level = levels[0]
    groups: dict[Hashable, list[int]] = {}
    for place in places:
        groups.setdefault(level(records[place]), []).append(place)
    queues = [_in_turns(group, records, levels[1:]) for group in groups.values()]
    if len(queues) == 1:
        return queues[0]
    turns = sorted((each for queue in queues for each in enumerate(queue)), key=itemgetter(0))
    return [place for _, place in turns]
