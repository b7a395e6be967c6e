"""Where an engine's time goes, when it runs and when it is built."""

from collections.abc import Iterator, Sequence

from trtexporter.analysis.engines import Engine, Layer, total_run_ms
from trtexporter.analysis.groups import grouped
from trtexporter.records.results import UNKNOWN
from trtexporter.reports import units
from trtexporter.reports.document import Bar, Plot, Row, Section
from trtexporter.reports.units import counted

MAX_ENGINES = 10
MAX_LAYER_ROWS = 10

_NO_LAYERS = (
    "For the layers and their build times, build with --verbose. For their run times, add --dumpProfile "
    "--separateProfileRun; for their precisions too, --dumpLayerInfo --profilingVerbosity=detailed."
)
_NO_TIMES = "The log does not time them. trtexec does so with --dumpProfile --separateProfileRun."


def layer_sections(engines: Sequence[Engine], *, every: bool) -> Iterator[Section]:
    if not engines:
        yield Section("No layers", paragraphs=[_NO_LAYERS])
    for engine in engines if every else engines[-MAX_ENGINES:]:
        tables = (_by_precision, _slowest_to_run, _slowest_to_build, _reformats, _off_the_dla)
        yield from (section for table in tables for section in table(engine))
    if not every and (more := len(engines[MAX_ENGINES:])):
        yield Section("", paragraphs=[f"{counted(more, 'earlier engine')} left out; --all shows them."])


def _by_precision(engine: Engine) -> Iterator[Section]:
    layers, total = engine.layers, total_run_ms(engine.layers)
    variant = units.variant(engine.precision, engine.input_shapes)
    name = engine.model + (f" ({variant})" if variant else "")
    heading = f"{name}: {counted(len(layers), 'layer')}" + (f", {units.milliseconds(total)}" if total else "")
    groups = grouped(layers, lambda layer: (layer.precision or "", layer.device or ""))
    in_order = sorted(groups.items(), key=lambda item: (-total_run_ms(item[1]), -len(item[1])))
    in_order = [] if list(groups) == [("", "")] else in_order
    rows, bars = [], []
    for (precision, device), alike in in_order:
        ms, label = total_run_ms(alike), f"{precision} {device}".strip() or UNKNOWN
        time, count = units.milliseconds(ms) if total else "", f"{len(alike):,}"
        rows.append(
            Row((precision or ("" if device else UNKNOWN), device, count, time, units.share(ms, total)))
        )
        bars.append(Bar(label, ms if total else len(alike), time or count))
    plot = Plot(f"{'Time' if total else 'Layers'} by precision and device", bars if bars[1:] else [])
    titles = ("PRECISION", "DEVICE", ">LAYERS", ">TIME", ">SHARE")
    yield Section(heading, titles, rows, [_NO_TIMES] if layers and not total else [], plot)


def _slowest_to_run(engine: Engine) -> Iterator[Section]:
    if timed := [layer for layer in engine.layers if layer.run_ms]:
        section = _by_run_time("Slowest to run", timed, engine)
        slowest = sorted(timed, key=lambda layer: -(layer.run_ms or 0))[:MAX_LAYER_ROWS]
        bars = [Bar(layer.name, layer.run_ms or 0, units.milliseconds(layer.run_ms)) for layer in slowest]
        yield section._replace(plot=Plot("Average time in each", bars))


def _slowest_to_build(engine: Engine) -> Iterator[Section]:
    timed = [(each.build_seconds, each.kind or "", each.name) for each in engine.layers if each.build_seconds]
    total = sum(seconds for seconds, _, _ in timed) + (engine.discarded_seconds or 0)
    timed += [(each.build_seconds, "not kept", each.name) for each in engine.slowest_discarded]
    if not timed:
        return
    timed.sort(reverse=True)
    rows = [Row((units.duration(seconds), units.share(seconds, total), *names)) for seconds, *names in timed]
    bars = [
        Bar(name, seconds, units.duration(seconds), "doubtful" if kind == "not kept" else None)
        for seconds, kind, name in timed[:MAX_LAYER_ROWS]
    ]
    heading = f"Slowest to build: {units.duration(total)} of timing"
    if engine.discarded_seconds:
        heading += f", {units.duration(engine.discarded_seconds)} of it on candidates that were not kept"
    plot = Plot("Time that the builder spent on each", bars)
    yield Section(heading, (">TIME", ">SHARE", "KIND", "LAYER"), rows, plot=plot, max_rows=MAX_LAYER_ROWS)


def _reformats(engine: Engine) -> Iterator[Section]:
    if reformats := [layer for layer in engine.layers if layer.is_reformat]:
        heading, ms = counted(len(reformats), "reformat"), total_run_ms(reformats)
        if ms:
            heading += (
                f": {units.milliseconds(ms)}, {units.share(ms, total_run_ms(engine.layers))} of the time"
            )
        yield _by_run_time(heading, reformats, engine)._replace(max_rows=MAX_LAYER_ROWS // 2)


def _off_the_dla(engine: Engine) -> Iterator[Section]:
    if names := engine.fell_off_dla:
        known = {layer.name: layer for layer in engine.layers}
        layers = [known.get(name) or Layer(name) for name in names]
        yield _by_run_time(f"{counted(len(names), 'layer')} fell off the DLA, onto the GPU", layers, engine)


def _by_run_time(heading: str, layers: Sequence[Layer], engine: Engine) -> Section:
    total = total_run_ms(engine.layers)
    rows = [
        Row(
            (
                units.milliseconds(layer.run_ms) if total else "",
                units.share(layer.run_ms, total),
                *(text or "" for text in (layer.precision, layer.device, layer.kind, layer.name)),
            )
        )
        for layer in sorted(layers, key=lambda layer: -(layer.run_ms or 0))
    ]
    titles = (">TIME", ">SHARE", "PRECISION", "DEVICE", "KIND", "LAYER")
    return Section(heading, titles, rows, max_rows=MAX_LAYER_ROWS)
