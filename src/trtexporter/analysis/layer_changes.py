"""The layers that account for the difference between two engines."""

import re

from msgspec import Struct

from trtexporter.analysis.engines import Layer, by_name

TRAITS = ("precision", "device", "tactic")
# TensorRT's compiler numbers its kernels by their place in the engine, which any change before them shifts.
_PLACE_IN_ENGINE = re.compile(r"_myl\d+_\d+$")


class LayerChange(Struct, frozen=True):
    name: str
    baseline: Layer | None
    current: Layer | None
    """None where that engine has no such layer."""
    run_ms: float | None
    build_seconds: float | None
    """The time that the layer has gained, like `run_ms`. None unless both logs time their layers."""
    changed: tuple[str, ...]
    """Which of `precision`, `device` and `tactic` both logs state, and differently."""


def layer_changes(baseline: list[Layer], current: list[Layer]) -> list[LayerChange]:
    """The layers that differ in any way, the one that slowed down most first."""
    if not (baseline and current):
        return []
    old, new = by_name(baseline, _lasting_name), by_name(current, _lasting_name)
    timed = [
        all(any(getattr(layer, field) is not None for layer in side) for side in (baseline, current))
        for field in ("run_ms", "build_seconds")
    ]
    changes = []
    for key in new | old:
        before, after = old.get(key), new.get(key)
        run_ms = _gain(before, after, "run_ms") if timed[0] else None
        build_seconds = _gain(before, after, "build_seconds") if timed[1] else None
        changed = tuple(trait for trait in TRAITS if _differs(before, after, trait))
        if run_ms or build_seconds or changed or not (before and after):
            name = (after or old[key]).name
            changes.append(LayerChange(name, before, after, run_ms, build_seconds, changed))
    return sorted(changes, key=lambda change: (-(change.run_ms or 0), -(change.build_seconds or 0)))


def _lasting_name(layer: Layer) -> str:
    return _PLACE_IN_ENGINE.sub("", layer.name)


def _gain(before: Layer | None, after: Layer | None, field: str) -> float:
    return round(float((getattr(after, field, None) or 0) - (getattr(before, field, None) or 0)), 6)


def _differs(before: Layer | None, after: Layer | None, trait: str) -> bool:
    old, new = getattr(before, trait, None), getattr(after, trait, None)
    if trait == "tactic" and old and new:
        old, new = _tactic_number(old), _tactic_number(new)
    return old is not None and new is not None and old != new


def _tactic_number(tactic: str) -> int | str:
    """A tactic's id as a number: TensorRT prints it in hex, and older versions in signed decimal."""
    try:
        return int(tactic, 16 if tactic.startswith("0x") else 10) % 2**64
    except ValueError:
        return tactic
