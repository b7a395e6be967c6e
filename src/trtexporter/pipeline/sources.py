"""All open sources, of which the idle ones are packed."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from msgspec import Struct

from trtexporter.pipeline.matchers import Matchers
from trtexporter.pipeline.packing import KEPT_UNPACKED_SECONDS, Packed
from trtexporter.pipeline.shared import Shared
from trtexporter.pipeline.source import Source, SourceState
from trtexporter.records.sources import Origin


class _OpenSource(Struct, gc=False):
    origin: Origin
    form: Source | Packed[SourceState]


class Sources:
    """Iterating gives their keys, the longest idle first. `clock` is the pipeline's own."""

    def __init__(self, shared: Shared, pack: Callable[[SourceState], Packed[SourceState]] | None) -> None:
        self.shared = shared
        self._pack = pack
        self._all: dict[str, _OpenSource] = {}
        self._unpacked_until: dict[str, float] = {}

    def __len__(self) -> int:
        return len(self._all)

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __contains__(self, key: object) -> bool:
        return key in self._all

    def origin(self, key: str) -> Origin:
        return self._all[key].origin

    def origins(self) -> list[Origin]:
        return [each.origin for each in self._all.values()]

    def open(self, origin: Origin, clock: float, state: SourceState | None = None) -> Source:
        source = Source(origin, self.shared, clock, state)
        self._all[origin.key], self._unpacked_until[origin.key] = _OpenSource(origin, source), 0
        return source

    def get(self, key: str, clock: float) -> Source | None:
        if not (each := self._all.get(key)):
            return None
        if isinstance(each.form, Packed):
            each.form = Source(each.origin, self.shared, clock, each.form.unpack())
            self._unpacked_until[key] = clock + KEPT_UNPACKED_SECONDS
        return each.form

    def use(self, key: str, clock: float) -> Source | None:
        """As `get`, and it is no longer idle."""
        if each := self._all.pop(key, None):
            self._all[key] = each
        return self.get(key, clock)

    def remove(self, key: str) -> None:
        del self._all[key]
        self._unpacked_until.pop(key, None)

    def relabel(self, origin: Origin) -> None:
        each = self._all[origin.key]
        each.origin = origin
        if isinstance(each.form, Source):
            each.form.origin = origin

    def match_with(self, matchers: Matchers, clock: float) -> dict[str, Source]:
        """Rebuild those that are not packed, and return them."""
        self.shared, rebuilt = replace(self.shared, matchers=matchers), {}
        for key, each in self._all.items():
            if isinstance(each.form, Source):
                each.form = rebuilt[key] = Source(each.origin, self.shared, clock, each.form.dump())
        return rebuilt

    def pack_idle(self, clock: float) -> list[str]:
        """Pack the sources that are due, and return their keys."""
        due = [key for key, until in self._unpacked_until.items() if until <= clock]
        return list(filter(self.pack_if_idle, due))

    def pack_if_idle(self, key: str) -> bool:
        """A source stays unpacked while one of its streams is, since their timers go by its silence."""
        each = self._all[key]
        if not self._pack or isinstance(each.form, Packed):
            return False
        if each.form.reader.has_unfinished or self.shared.streams.of(key).unpacked():
            return False
        each.form = self._pack(each.form.dump())
        del self._unpacked_until[key]
        return True

    def dump(self) -> list[SourceState | Packed[SourceState]]:
        forms = (each.form for each in self._all.values())
        return [self._dump(form) if isinstance(form, Source) else form for form in forms]

    def _dump(self, source: Source) -> SourceState | Packed[SourceState]:
        if self._pack and not source.packed:
            source.packed = self._pack(source.dump())
        return source.packed or source.dump()
