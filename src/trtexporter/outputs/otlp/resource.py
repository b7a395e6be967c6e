"""What metrics and spans need alike from the SDK: a resource and an exporter."""

import importlib
from typing import Any

from opentelemetry.sdk.resources import OTELResourceDetector, Resource

from trtexporter import __version__
from trtexporter.errors import SetupError
from trtexporter.outputs.otlp.environment import Signal, checked_protocol

_EXPORTERS = {"METRICS": "metric_exporter.OTLPMetricExporter", "TRACES": "trace_exporter.OTLPSpanExporter"}


def resource_of(host: str) -> Resource:
    # The SDK's own instance id is random, which would start new series at each restart.
    defaults = {
        "service.name": "trtexporter",
        "service.version": __version__,
        "service.instance.id": host,
        "host.name": host,
    }
    return Resource.create(defaults).merge(OTELResourceDetector().detect())


def exporter_for(signal: Signal, **options: int) -> Any:
    transport = checked_protocol(signal).partition("/")[0]
    module, _, name = f"opentelemetry.exporter.otlp.proto.{transport}.{_EXPORTERS[signal]}".rpartition(".")
    try:
        exporter_class = getattr(importlib.import_module(module), name)
    except ModuleNotFoundError:
        raise SetupError("OTLP over gRPC needs the grpc extra: install trtexporter[grpc]") from None
    try:
        return exporter_class(**options)
    except Exception as error:  # Each variable has its own way of being wrong.
        raise SetupError(f"the OTEL_EXPORTER_OTLP_* variables are not valid: {error}") from None
