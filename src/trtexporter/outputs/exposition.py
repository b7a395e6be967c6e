"""A view of the store as Prometheus text or OpenMetrics.

prometheus-client's encoder checks every label of every sample, and holds the event loop for longer than a
scrape may take. Our names are checked when they are declared, so the sample lines are written here, and a
test holds them equal to the library's.
"""

from collections.abc import Iterator, Mapping
from itertools import accumulate, chain, islice

from trtexporter.records.metric import Metric, SeriesKey, Value, View

_LINES_IN_A_PIECE = 256


def as_text(view: View, *, openmetrics: bool = False) -> bytes:
    """Encode the view. OpenMetrics is left without its `# EOF` line, so that more families can follow."""
    return b"".join(in_pieces(view, openmetrics=openmetrics))


def in_pieces(view: View, *, openmetrics: bool = False) -> Iterator[bytes]:
    """The same as `as_text`, a few lines at a time, so that the whole is never in memory."""
    for metric, series in view.families.items():
        if series:
            lines = chain([_header(metric, openmetrics)], _samples(metric, series))
            while piece := "".join(islice(lines, _LINES_IN_A_PIECE)):
                yield piece.encode()


def _header(metric: Metric, openmetrics: bool) -> str:
    name = metric.name.removesuffix("_total") if openmetrics else metric.name
    return f"# HELP {name} {metric.help}\n# TYPE {name} {metric.kind}\n"


def _samples(metric: Metric, series: Mapping[SeriesKey, Value]) -> Iterator[str]:
    name = metric.name
    bounds = [*map(repr, metric.buckets), "+Inf"]
    pairs = _EncodedPairs()
    for (stream_labels, values), value in series.items():
        named = sorted((*stream_labels, *zip(metric.labels, values, strict=True)))
        labels = ",".join(map(pairs.__getitem__, named))
        braced = labels and f"{{{labels}}}"
        if isinstance(value, tuple):
            *counts, total = value
            opening = f'{name}_bucket{{{labels}{labels and ","}le="'
            for bound, count in zip(bounds, accumulate(counts), strict=True):
                yield f'{opening}{bound}"}} {float(count)}\n'
            yield f"{name}_count{braced} {float(sum(counts))}\n{name}_sum{braced} {float(total)}\n"
        else:
            yield f"{name}{braced} {float(value)}\n"


class _EncodedPairs(dict[tuple[str, str], str]):
    """Caches `name="value"` texts, since most label pairs repeat from series to series."""

    def __missing__(self, pair: tuple[str, str]) -> str:
        name, value = pair
        escaped = value.replace("\\", r"\\").replace("\n", r"\n").replace('"', r"\"")
        encoded = self[pair] = f'{name}="{escaped}"'
        return encoded
