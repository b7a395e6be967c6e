"""What a result's span and its log record have in common."""

import os
from typing import Any

from opentelemetry.context import Context
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from trtexporter.records.results import Error, Result

_FIELDS = ("source", "tool", "model", "reason", "evidence", "advice")


def attributes_of(result: Result | Error, *more_fields: str) -> dict[str, Any]:
    ours = {f"trt.{field}": getattr(result, field, None) for field in (*_FIELDS, *more_fields)}
    ours |= {"error.type": result.reason, "trt.outcome": "failed" if result.reason else result.outcome}
    return result.labels | {key: value for key, value in ours.items() if value is not None}


def parent_context() -> Context:
    """The trace that a CI job's variables name, if any."""
    carrier = {name: os.environ.get(name.upper(), "").strip() for name in ("traceparent", "tracestate")}
    return TraceContextTextMapPropagator().extract(carrier)


def nanoseconds(seconds: float) -> int:
    """A time as OTLP wants it. That is unsigned, while a log's duration can reach back before 1970."""
    return round(max(seconds, 0) * 1e6) * 1000
