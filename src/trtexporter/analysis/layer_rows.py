"""Layers from the rows of each list that TensorRT and trtexec print. A log that has lost its newlines holds
several rows in one line."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise

from trtexporter.analysis.engines import Device, Layer

VERBOSE_ROW = re.compile(r"(?:^|(?<= )|(?<=\\n))(?=Layer(?:\([\w ]{1,64}\))?: )")
TACTIC, LAYER_TYPE = ", Tactic: ", ", LayerType: "

_VERBOSE_HEAD = re.compile(r"Layer\(([\w ]{1,64})\): (.+)|Layer: (.+) \(([\w ]{1,64})\)")
_TYPE = r"(?:Float|Half|BFloat16|BF16|FP\d+\w{0,5}|U?Int\d+|Bool|E8M0)"
_TENSOR_TYPE = re.compile(rf"[\[(]({_TYPE})[(\[]")
_DATATYPE = re.compile(rf"Datatype: [^,}}]{{0,200}}?\b({_TYPE})\b", re.IGNORECASE)
_DUMPED_TACTIC = re.compile(r"Tactic(Name|Value): ([^\s,]+)")
_PLACED = re.compile(r"\[(Gpu|Dla)Layer\] (?:([A-Z][A-Z\d_]{1,32}): )?(.+)")
_PRECISIONS = {"float": "fp32", "half": "fp16", "bfloat16": "bf16"}


def verbose_layer(row: str) -> Layer | None:
    """`Layer(KIND): NAME, Tactic: ID, INPUTS -> OUTPUTS`; in TensorRT 7 also `Layer: NAME (KIND), …`."""
    head, has_tactic, rest = row.partition(TACTIC)
    if not (has_tactic and (found := _VERBOSE_HEAD.fullmatch(head))):
        return None
    kind, output = found[1] or found[4], _TENSOR_TYPE.search(rest.partition("-> ")[2])
    tactic = rest.partition(",")[0].strip() or None
    return Layer((found[2] or found[3]).strip(), kind, _precision(output), _device(kind), tactic)


def dumped_layers(text: str) -> Iterator[Layer]:
    """`Name: NAME, LayerType: KIND, Inputs: […], Outputs: […], …`"""
    parts = f" {text}".split(LAYER_TYPE)
    for before, after in pairwise(parts):
        _, has_name, name = before.rpartition(" Name: ")
        kind = after.partition(",")[0].strip()
        output = _DATATYPE.search(after.partition(", Outputs: [")[2].partition(" }")[0])
        tactics = dict(_DUMPED_TACTIC.findall(after))
        if has_name:
            tactic = tactics.get("Value") or tactics.get("Name")
            yield Layer(name.strip(), kind, _precision(output), _device(kind), tactic)


def profiled_layer(row: str, header: str) -> Layer | None:
    """Read a row of a profile. The name stands last from TensorRT 8.6, and the second figure is the mean."""
    count = 4 if "Median" in header else 3
    if header.startswith("Layer"):
        name, *figures = row.rsplit(None, count) or [""]
    else:
        *figures, name = row.split(None, count) or [""]
    try:
        numbers = [float(figure) for figure in figures]
    except ValueError:
        return None
    return (
        Layer(name.strip(), run_ms=numbers[1])
        if len(numbers) == count and math.isfinite(numbers[1])
        else None
    )


def placed_layer(text: str) -> Layer | None:
    """`[GpuLayer] KIND: NAME`, where early versions leave out the kind."""
    found = _PLACED.search(text)
    return found and Layer(found[3].strip(), found[2], device="gpu" if found[1] == "Gpu" else "dla")


def listed_layers(message: str, device: Device) -> Iterator[Layer]:
    """Split the one line in which TensorRT 7 lists a device's layers. Fused ones have commas in brackets."""
    depth, name = 0, list[str]()
    for piece in message.split(", "):
        name.append(piece)
        depth += sum(map(piece.count, "([{")) - sum(map(piece.count, ")]}"))
        if depth <= 0:
            if whole := ", ".join(name).strip(" ,"):
                yield Layer(whole, device=device)
            depth, name = 0, []


def _precision(found: re.Match[str] | None) -> str | None:
    return found and _PRECISIONS.get(found[1].lower(), found[1].lower())


def _device(kind: str) -> Device | None:
    return "dla" if kind == "DLA" else None
