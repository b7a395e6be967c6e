"""An engine's layers, merged from the several lists of them that one log may hold."""

import heapq
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Literal

from msgspec import Struct, structs

MAX_LAYERS = 100_000
MAX_CANDIDATES = 200_000
_CANDIDATES_SHOWN = 10

ListName = Literal["placement", "verbose", "dump", "profile"]
Device = Literal["gpu", "dla"]


class Layer(Struct, frozen=True, gc=False):
    """One layer of an engine. A field is None where the log is silent."""

    name: str
    kind: str | None = None
    """The log's own word for its type."""
    precision: str | None = None
    """Of its first output."""
    device: Device | None = None
    tactic: str | None = None
    """Its number; or its name, where it has no number."""
    run_ms: float | None = None
    build_seconds: float | None = None

    @property
    def is_reformat(self) -> bool:
        """Whether it only converts a tensor's format. A profile states no kinds, so there the name tells."""
        return self.kind == "Reformat" if self.kind else self.name.startswith("Reformatting CopyNode")


class Candidate(Struct, frozen=True):
    """A layer or a fusion that the builder timed and did not keep."""

    name: str
    build_seconds: float


class Engine(Struct, frozen=True, kw_only=True):
    source: str = ""
    model: str
    precision: str = ""
    input_shapes: dict[str, str] = {}
    build_id: str | None = None
    """The id of its build, or of its benchmark if it was only loaded."""
    layers: list[Layer]
    discarded_seconds: float | None = None
    """The time spent on all candidates that were not kept."""
    slowest_discarded: list[Candidate] = []
    fell_off_dla: list[str] = []
    """The layers that were meant for the DLA and run on the GPU."""


class EngineDraft:
    """What has been read of one engine so far."""

    def __init__(self) -> None:
        self.lists: dict[ListName, list[Layer]] = {}
        self.is_cut_short = False
        self._refused_by_dla: dict[str, None] = {}
        self._seconds: dict[str, float] = {}
        self._all_seconds = 0.0

    def add(self, to: ListName, layer: Layer) -> None:
        layers = self.lists.setdefault(to, [])
        if len(layers) < MAX_LAYERS:
            layers.append(layer)
        else:
            self.is_cut_short = True

    def refused_by_dla(self, name: str) -> None:
        if len(self._refused_by_dla) < MAX_LAYERS:
            self._refused_by_dla[name] = None

    def timed(self, name: str, seconds: float) -> None:
        self._all_seconds += seconds
        self._seconds[name] = self._seconds.get(name, 0) + seconds
        if len(self._seconds) > MAX_CANDIDATES:
            self._seconds, self.is_cut_short = dict(_slowest(self._seconds, MAX_CANDIDATES // 2)), True

    def finish(self) -> Engine | None:
        """An engine that has yet to be given its names. None if the log showed no layer."""
        placement = self.lists.get("placement", [])
        # The placement is printed before the last fusions, so it is the engine only where no other list is.
        layers = _merged([self.lists.get(name, []) for name in ("dump", "verbose", "profile")]) or placement
        if not (layers or self._refused_by_dla):
            return None
        placed = {layer.name: layer for layer in placement}
        names_devices = bool(placed) or any(layer.device for layer in layers)
        layers = [self._completed(layer, placed.get(layer.name), names_devices) for layer in layers]
        kept = sum(layer.build_seconds or 0 for layer in layers)
        uses_dla = any(layer.device == "dla" for layer in placement)
        on_gpu = [layer.name for layer in placement if uses_dla and layer.device == "gpu"]
        return Engine(
            model="",
            layers=layers,
            discarded_seconds=round(max(0, self._all_seconds - kept), 6) if self._all_seconds else None,
            slowest_discarded=[
                Candidate(name, round(seconds, 9))
                for name, seconds in _slowest(self._seconds, _CANDIDATES_SHOWN)
            ],
            fell_off_dla=on_gpu or list(self._refused_by_dla),
        )

    def _completed(self, layer: Layer, placed: Layer | None, names_devices: bool) -> Layer:
        """Add the layer's device and build time. That time leaves `_seconds`, where the discarded stay."""
        seconds = self._seconds.pop(layer.name, None)
        # What the builder adds after the placement, such as a reformat, runs on the GPU.
        device = layer.device or (placed.device if placed else "gpu" if names_devices else None)
        kind = layer.kind or (placed.kind if placed else None)
        # A log of many runs names the same layers again and again.
        return Layer(
            name=sys.intern(layer.name),
            kind=kind and sys.intern(kind),
            precision=layer.precision and sys.intern(layer.precision),
            device=device,
            tactic=layer.tactic and sys.intern(layer.tactic),
            run_ms=layer.run_ms,
            build_seconds=seconds and round(seconds, 9),
        )


def total_run_ms(layers: Iterable[Layer]) -> float:
    return sum(layer.run_ms or 0 for layer in layers)


def by_name(
    layers: Iterable[Layer], name_of: Callable[[Layer], str] = lambda layer: layer.name
) -> dict[tuple[str, int], Layer]:
    """The layers by name and occurrence, so that those that share a name stay apart."""
    named, seen = {}, Counter[str]()
    for layer in layers:
        name = name_of(layer)
        seen[name] += 1
        named[name, seen[name]] = layer
    return named


def _merged(lists: list[list[Layer]]) -> list[Layer]:
    """Merge lists of the same layers. Where two state a field, the earlier list wins."""
    merged: dict[tuple[str, int], Layer] = {}
    for layers in lists:
        for key, layer in by_name(layers).items():
            known = structs.asdict(merged[key]).items() if key in merged else ()
            merged[key] = structs.replace(layer, **{field: v for field, v in known if v is not None})
    return list(merged.values())


def _slowest(seconds: dict[str, float], count: int) -> list[tuple[str, float]]:
    return heapq.nlargest(count, seconds.items(), key=lambda item: item[1])
