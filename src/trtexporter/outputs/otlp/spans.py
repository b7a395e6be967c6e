"""Each build, model load and server start as a span, written after the fact with the log's own times."""

import random
import threading
import time
from collections.abc import Iterator

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator

from trtexporter import __version__
from trtexporter.metrics.store import Store
from trtexporter.outputs.otlp import environment
from trtexporter.outputs.otlp.exporter import Exporter
from trtexporter.outputs.otlp.outbox import Batch, Outbox
from trtexporter.outputs.otlp.records import attributes_of, nanoseconds, parent_context
from trtexporter.outputs.otlp.resource import resource_of
from trtexporter.records.results import Build, ModelLoad, Result, ServerStart

_Traced = Build | ModelLoad | ServerStart

_BUILD_FIELDS: tuple[str, ...] = (
    *("build_id", "precision", "seconds", "timed_by", "peak_gpu_mib", "engine_bytes", "timing_cache"),
    *("trt_version", "gpu_model", "gpu_uuid", "compute_capability"),
)
_KINDS: dict[type, tuple[str, tuple[str, ...]]] = {
    Build: ("build", _BUILD_FIELDS),
    ModelLoad: ("load", ("version",)),
    ServerStart: ("start", ("start_id", "seconds")),
}


class _SeededIds(RandomIdGenerator, threading.local):
    random: random.Random

    def generate_span_id(self) -> int:
        return self.random.randrange(1, 2**64)

    def generate_trace_id(self) -> int:
        return self.random.randrange(1, 2**128)


class OtlpSpans(Outbox[_Traced]):
    name = "otlp_traces"

    def __init__(self, host: str, store: Store) -> None:
        super().__init__(
            Exporter("TRACES"), environment.seconds("OTEL_BSP_SCHEDULE_DELAY", 5), store, "span_lost"
        )
        self._ids = _SeededIds()
        provider = TracerProvider(resource=resource_of(host), id_generator=self._ids, shutdown_on_exit=False)
        self._tracer = provider.get_tracer("trtexporter", __version__)
        self._parent = parent_context()

    def offer(self, result: Result) -> None:
        if isinstance(result, _Traced):
            self.add(result)

    def _encode(self, batch: Batch[_Traced]) -> list[trace.Span]:
        """A result's key seeds its ids, so that a span that is sent again is the same span to a backend."""
        spans: list[trace.Span] = []
        for seed, result in batch:
            self._ids.random = random.Random(seed)
            spans += self._write(result)
        return [span for span in spans if span.get_span_context().trace_flags.sampled]

    def _write(self, result: _Traced) -> Iterator[trace.Span]:
        end = result.ended_at or time.time()
        # The start line may be missing, or have arrived together with the end line.
        start = min(result.started_at or end, end - (result.seconds or 0))
        (name, fields), phases = _KINDS[type(result)], () if isinstance(result, ModelLoad) else result.phases
        span = self._tracer.start_span(
            f"{name} {result.model or result.tool}",
            self._parent,
            attributes=attributes_of(result, *fields),
            start_time=nanoseconds(start),
        )
        for phase in phases:
            if phase.started_at is not None:
                began = min(max(phase.started_at, start), end)
                ended = end if phase.seconds is None else min(began + phase.seconds, end)
                context = trace.set_span_in_context(span)
                child = self._tracer.start_span(phase.name, context, start_time=nanoseconds(began))
                child.end(nanoseconds(ended))
                yield child
        if result.outcome == "failed":
            span.set_status(trace.StatusCode.ERROR, result.reason)
        span.end(nanoseconds(end))
        yield span
