"""Figures in words."""

from trtexporter.analysis.options import shapes_in_words
from trtexporter.records.results import UNKNOWN

NOTHING = "-"
_MAX_SHAPES = 40


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    if not 59.95 <= seconds < 1e15:
        return f"{seconds:.1f} s" if seconds >= 1 or not seconds else f"{seconds:.2g} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m {rest:02}s" if minutes < 60 else f"{minutes // 60}h {minutes % 60:02}m"


def milliseconds(ms: float | None) -> str:
    return NOTHING if ms is None else f"{ms:,.0f} ms" if ms >= 100 else f"{ms:.3g} ms"


def mebibytes(mib: float | None) -> str:
    return NOTHING if mib is None else f"{mib:,.0f} MiB" if mib >= 100 else f"{mib:.3g} MiB"


def size(count: float | None) -> str:
    """A number of bytes in words."""
    if count is None or count >= 2**20:
        return mebibytes(count and count / 2**20)
    return f"{count:,.0f} B" if count < 10_000 else f"{count / 1024:,.0f} KiB"


def rate(qps: float | None) -> str:
    return NOTHING if qps is None else f"{qps:,.1f} qps"


def shapes(by_input: dict[str, str]) -> str:
    """Input shapes for a column, without the inputs' names if those would not fit."""
    text = shapes_in_words(by_input)
    text = text if len(text) <= _MAX_SHAPES else ",".join(by_input.values())
    return text if len(text) <= _MAX_SHAPES else text[: _MAX_SHAPES - 1] + "…"


def variant(precision: str, input_shapes: dict[str, str]) -> str:
    """What tells apart the engines of one model."""
    return f"{'' if precision == UNKNOWN else precision} {shapes(input_shapes)}".strip()


def share(part: float | None, whole: float) -> str:
    return f"{part / whole:.1%}" if part is not None and whole else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
