"""Between the pipeline's own structs and the saved schema. Fields of the same name are copied."""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar, get_args

import msgspec
from msgspec import Raw, Struct, structs

from trtexporter.decode.envelopes.envelope import EnvelopeState
from trtexporter.decode.lines import LineCutter
from trtexporter.decode.reader import ReaderState
from trtexporter.decode.records import OpenLine, RecordJoiner
from trtexporter.decode.text import TextState
from trtexporter.dialects.registry import DIALECTS
from trtexporter.metrics import catalogue
from trtexporter.metrics.store import StoreState
from trtexporter.pipeline.history import HistoryState
from trtexporter.pipeline.hosts import Host
from trtexporter.pipeline.open_stream import NamedStreamState
from trtexporter.pipeline.packing import Packed
from trtexporter.pipeline.pipeline import Packers, PipelineState
from trtexporter.pipeline.readiness import ReadinessState
from trtexporter.pipeline.source import SourceState
from trtexporter.pipeline.stream import StreamState
from trtexporter.records.events import PLAIN, Producer, Stage
from trtexporter.records.metric import Metric, SeriesKey, Value
from trtexporter.records.reasons import Cause, Weight
from trtexporter.records.results import UNKNOWN
from trtexporter.state import schema
from trtexporter.tracking.attempt import Attempt
from trtexporter.tracking.buffered import UnwrappedBuild
from trtexporter.tracking.causes import RuntimeFault, Unclaimed
from trtexporter.tracking.process import Process
from trtexporter.tracking.server import Server
from trtexporter.tracking.state import TrackerState
from trtexporter.tracking.states import State
from trtexporter.tracking.timeline import Timeline

_To = TypeVar("_To", bound=Struct)
_STAGES = ("first_stage", "stage", "until")
_METRICS = {metric.name: metric for metric in catalogue.ALL}
_PRODUCERS = {each.name: each for each in (PLAIN, *(d.producer for d in DIALECTS if d.producer))}
_SOURCE, _STREAM = msgspec.json.Decoder(schema.Source), msgspec.json.Decoder(schema.Stream)
_SERIES = msgspec.json.Decoder(schema.Series)


def saved_form(live: PipelineState, inputs: schema.Checkpoints, counting_since: float | None) -> schema.State:
    families: dict[str, list[Any]] = live.store.series
    metrics = {name: schema.Family(_METRICS[name].labels, series) for name, series in families.items()}
    sources: list[Any] = [each if isinstance(each, Packed) else _pack_source(each) for each in live.sources]
    streams: list[Any] = [each if isinstance(each, Packed) else _pack_stream(each) for each in live.streams]
    history = _copy(schema.History, live.history, **structs.asdict(live.readiness))
    hosts = [_copy(schema.Host, host) for host in live.hosts]
    return schema.State(
        live.clock,
        counting_since,
        metrics,
        live.store.ended,
        history,
        sources,
        streams,
        inputs,
        hosts,
        live.store.closed,
        live.store.closed_at_cap,
    )


def live_form(saved: schema.State) -> PipelineState:
    """It raises ValueError or KeyError for a name that this release does not know, and so does unpacking."""
    shared = cache(lambda names: names)
    series = {
        name: _series(_METRICS[name], each, shared)
        for name, each in saved.metrics.items()
        if name in _METRICS
    }
    sources = [_PackedSource(_checked(each, _SOURCE)) for each in saved.sources]
    streams = [_PackedStream(_checked(each, _STREAM)) for each in saved.streams]
    history, readiness = _copy(HistoryState, saved.history), _copy(ReadinessState, saved.history)
    store = StoreState(series, saved.ended_labels, saved.closed_counters, saved.closed_at_cap)
    hosts = [_copy(Host, host) for host in saved.hosts]
    return PipelineState(store, history, readiness, sources, streams, saved.clock, hosts)


class _PackedSource(Packed[SourceState]):
    __slots__ = ()

    def unpack(self) -> SourceState:
        return _live_source(_SOURCE.decode(self.saved()))


class _PackedStream(Packed[NamedStreamState]):
    __slots__ = ()

    def unpack(self) -> NamedStreamState:
        return _live_stream(_STREAM.decode(self.saved()))


def _pack_source(source: SourceState) -> Packed[SourceState]:
    return _PackedSource(msgspec.json.encode(_saved_source(source)))


def _pack_stream(stream: NamedStreamState) -> Packed[NamedStreamState]:
    return _PackedStream(msgspec.json.encode(_saved_stream(stream)))


PACKERS = Packers(_pack_source, _pack_stream)


def as_json(saved: Any) -> bytes:
    """Of the saved form or any part of it, where sources and streams are still packed."""
    return msgspec.json.encode(saved, enc_hook=lambda packed: Raw(packed.saved()))


def _checked(saved: Raw, decoder: "msgspec.json.Decoder[Any]") -> memoryview:
    decoder.decode(saved)
    return memoryview(saved)


def _copy(kind: type[_To], source: Struct, **others: Any) -> _To:
    names, get = _shared_fields(kind, type(source))
    return kind(**dict(zip(names, get(source), strict=True)) | others)


@cache
def _shared_fields(kind: type[Struct], other: type[Struct]) -> tuple[list[str], Callable[[Struct], Any]]:
    names = [name for name in kind.__struct_fields__ if name in other.__struct_fields__]
    return names, attrgetter(*names)


def _series(
    metric: Metric, family: schema.Family, shared: Callable[[Any], Any]
) -> list[tuple[SeriesKey, Value]]:
    """`shared` gives one copy of equal labels, which would otherwise be most of the state's memory."""
    decoded = map(_SERIES.decode, family.series)
    series = [((shared(at), shared(values)), value) for (at, values), value in decoded]
    if family.labels == metric.labels:
        return series
    named = ((at, dict(zip(family.labels, values, strict=True)), value) for (at, values), value in series)
    return [((at, tuple(by.get(name, UNKNOWN) for name in metric.labels)), value) for at, by, value in named]


def _saved_source(source: SourceState) -> schema.Source:
    reader = source.reader
    return schema.Source(
        source.origin_key,
        source.last_written_at,
        source.silent_since,
        _saved_line(reader.lines),
        source.sender,
        reader.text.encoding,
        reader.text.last_bytes,
        {
            n: schema.UnfinishedRecord(_saved_line(r.cutter), r.time)
            for n, r in reader.records.open_lines.items()
        },
        reader.following,
        reader.records.open_entry,
        _copy(schema.Envelopes, reader.envelopes),
    )


def _live_source(source: schema.Source) -> SourceState:
    open_lines = {name: OpenLine(_live_line(r.line), r.time) for name, r in source.records.items()}
    records, envelopes = (
        RecordJoiner(open_lines, source.journal_entry),
        _copy(EnvelopeState, source.envelopes),
    )
    reader = ReaderState(
        _copy(TextState, source), _live_line(source.line), records, source.following, envelopes
    )
    return _copy(SourceState, source, origin_key=source.key, reader=reader)


def _saved_line(line: LineCutter) -> schema.UnfinishedLine:
    return schema.UnfinishedLine(bytes(line.unfinished), line.long_line_prefix, line.skipping)


def _live_line(line: schema.UnfinishedLine) -> LineCutter:
    return LineCutter(bytearray(line.unfinished), line.long_line_prefix, line.skipping)


def _saved_stream(named: NamedStreamState) -> schema.Stream:
    stream, live = named.state, named.state.tracker
    tracker = _copy(
        schema.Tracker,
        live,
        processes=[
            _copy(
                schema.Process,
                p,
                attempts=[_saved_attempt(each, p.current.get(each.kind) is each) for each in p.every()],
            )
            for p in live.processes
        ],
        unclaimed=_saved_unclaimed(live.unclaimed),
        servers=list(map(_saved_server, live.servers)),
        unwrapped=[_copy(schema.UnwrappedBuild, build) for build in live.unwrapped],
    )
    names = {"origin_key": named.origin_key, "writer": named.writer, "claimant": stream.claimant.name}
    return _copy(schema.Stream, stream, tracker=tracker, **names)


def _live_stream(stream: schema.Stream) -> NamedStreamState:
    saved = stream.tracker
    tracker = _copy(
        TrackerState,
        saved,
        processes=list(map(_live_process, saved.processes)) or [Process()],
        unclaimed=_live_unclaimed(saved.unclaimed),
        servers=list(map(_live_server, saved.servers)),
        unwrapped=[_copy(UnwrappedBuild, build) for build in saved.unwrapped],
    )
    state = _copy(StreamState, stream, tracker=tracker, claimant=_producer(stream.claimant))
    return NamedStreamState(stream.origin_key, stream.writer, state)


def _live_process(saved: schema.Process) -> Process:
    process = _copy(Process, saved, attempts={})
    for attempt in saved.attempts:
        if attempt.state == "dropped":
            raise ValueError("a process keeps no attempt that it has dropped")
        process.add(live := _live_attempt(attempt))
        if attempt.is_current:
            process.current[live.kind] = live
    return process


def _saved_server(server: Server) -> schema.Server:
    return _copy(
        schema.Server,
        server,
        producer=server.producer.name,
        attempt=_saved_attempt(server.attempt, is_current=False),
        timeline=_copy(schema.Timeline, server.timeline),
        unclaimed=_saved_unclaimed(server.unclaimed),
        failed_load=_saved_cause(server.failed_load),
        engine_stage=server.engine_stage.name.lower(),
    )


def _live_server(server: schema.Server) -> Server:
    return _copy(
        Server,
        server,
        producer=_producer(server.producer),
        attempt=_live_attempt(server.attempt),
        timeline=_copy(Timeline, server.timeline),
        unclaimed=_live_unclaimed(server.unclaimed),
        failed_load=_live_cause(server.failed_load),
        engine_stage=Stage[server.engine_stage.upper()],
    )


def _saved_unclaimed(live: Unclaimed) -> schema.Unclaimed:
    errors = [
        _copy(schema.RuntimeFault, e, reason=e.cause.reason, evidence=e.cause.evidence) for e in live.errors
    ]
    return _copy(schema.Unclaimed, live, cause=_saved_cause(live.cause), errors=errors)


def _live_unclaimed(saved: schema.Unclaimed) -> Unclaimed:
    errors = [
        _copy(
            RuntimeFault,
            e,
            cause=Cause(e.reason, Weight.SPECIFIC, e.evidence),
            time=e.time or saved.latest[0],
        )
        for e in saved.errors
    ]
    return _copy(Unclaimed, saved, cause=_live_cause(saved.cause), errors=errors)


def _saved_attempt(attempt: Attempt, is_current: bool) -> schema.Attempt:
    stages = {field: getattr(attempt, field).name.lower() for field in _STAGES}
    others = {"producer": attempt.producer.name, "cause": _saved_cause(attempt.cause)}
    return _copy(schema.Attempt, attempt, is_current=is_current, **others, **stages)


def _live_attempt(attempt: schema.Attempt) -> Attempt:
    if attempt.state not in get_args(State):
        raise ValueError(f"{attempt.state!r} is no state of an attempt")
    stages = {field: Stage[getattr(attempt, field).upper()] for field in _STAGES}
    return _copy(
        Attempt, attempt, producer=_producer(attempt.producer), cause=_live_cause(attempt.cause), **stages
    )


def _saved_cause(cause: Cause | None) -> schema.Cause | None:
    return _copy(schema.Cause, cause, weight=cause.weight.name.lower()) if cause else None


def _live_cause(cause: schema.Cause | None) -> Cause | None:
    return _copy(Cause, cause, weight=Weight[cause.weight.upper()]) if cause else None


def _producer(name: str) -> Producer:
    return _PRODUCERS.get(name) or Producer(name)
