"""Wraps the SDK's exporters, to see the answer to each request.

On their own they take a redirect for success, never read what the receiver says it has rejected, tell why
they failed only in their log, and give each request of a push the whole timeout. Trying again is left to the
pusher.
"""

import importlib
import logging
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import requests
from google.protobuf import json_format
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from trtexporter.outputs.otlp import environment
from trtexporter.outputs.otlp.environment import Signal
from trtexporter.outputs.push.pusher import PushError, UnavailableError, refuse_a_web_page
from trtexporter.records.errors import SetupError

_CLASSES = {
    "METRICS": "metric_exporter.OTLPMetricExporter",
    "TRACES": "trace_exporter.OTLPSpanExporter",
    "LOGS": "log_exporter.OTLPLogExporter",
}
_ANSWERS: dict[Signal, Any] = {
    "METRICS": ExportMetricsServiceResponse,
    "TRACES": ExportTraceServiceResponse,
    "LOGS": ExportLogsServiceResponse,
}
_REJECTED = {"METRICS": "rejected_data_points", "TRACES": "rejected_spans", "LOGS": "rejected_log_records"}
# The answers after which the specification has a client try again.
_RETRY_STATUSES = (429, 502, 503, 504)
_RETRY_CODES = ("CANCELLED", "DEADLINE_EXCEEDED", "ABORTED", "OUT_OF_RANGE", "UNAVAILABLE", "DATA_LOSS")

Amend = Callable[[Any], None]
"""Changes a request of metrics after the SDK has encoded it, to set what its encoder has no field for."""


class RejectedError(PushError):
    """The receiver took the request, but not all that was in it."""

    def __init__(self, count: int, cause: str) -> None:
        super().__init__(f"the receiver rejected {count} of the items: {cause[:300] or 'it gave no cause'}")
        self.count = count


class _Push(threading.local):
    """One push's deadline and outcome. It is thread-local, so a push that hangs cannot disturb the next."""

    def __init__(self, signal: Signal) -> None:
        self.signal = signal
        self.begin(0)

    def begin(self, deadline: float, amend: Amend | None = None) -> None:
        self.amend = amend or (lambda _request: None)
        self.failure = PushError("it could not be encoded")
        """Why the latest request failed, if it did."""
        self.rejected = 0
        self.why_rejected = ""
        self._deadline = deadline

    def timeout(self, wanted: float) -> float:
        """The next request's timeout. Raises past the deadline, so an abandoned push sends no more."""
        if (left := self._deadline - time.monotonic()) <= 0:
            raise UnavailableError("it timed out")
        return min(wanted, left)

    def note(self, answer: Any) -> None:
        self.rejected += getattr(answer.partial_success, _REJECTED[self.signal])
        self.why_rejected = self.why_rejected or answer.partial_success.error_message


class Exporter:
    def __init__(self, signal: Signal) -> None:
        self._push = _Push(signal)
        options: dict[str, Any] = {}
        transport = environment.checked_protocol(signal).partition("/")[0]
        module, _, name = f"opentelemetry.exporter.otlp.proto.{transport}.{_CLASSES[signal]}".rpartition(".")
        try:
            kind = getattr(importlib.import_module(module), name)
        except ModuleNotFoundError:
            raise SetupError("OTLP over gRPC needs the grpc extra: install trtexporter[grpc]") from None
        if transport == "grpc":
            kind = _watching_grpc(kind, self._push)
        else:
            kind = _amending_http(kind, self._push)
            options["session"] = _WatchingSession(self._push)
        timeout = environment.request_seconds(signal)
        try:
            self._exporter = kind(timeout=timeout, **options)
        except Exception as error:  # Each variable has its own way of being wrong.
            raise SetupError(f"the OTEL_EXPORTER_OTLP_* variables are not valid: {error}") from None
        # The pusher logs the first failure of a series, where the SDK would log them all.
        logging.getLogger("opentelemetry.exporter").setLevel(logging.CRITICAL)

    def export(self, data: object, deadline: float) -> None:
        self.export_each([data], deadline)

    def export_each(self, parts: Iterable[object], deadline: float, amend: Amend | None = None) -> None:
        """Send a request for each. Raises PushError unless the receiver took everything."""
        push = self._push
        push.begin(deadline, amend)
        for data in parts:
            if self._exporter.export(data).name != "SUCCESS":
                raise push.failure
        if push.rejected:
            raise RejectedError(push.rejected, push.why_rejected)


class _WatchingSession(requests.Session):
    def __init__(self, push: _Push) -> None:
        super().__init__()
        self._push = push

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        """Send a request and record its answer. Failures raise PushError, which the SDK does not retry."""
        try:
            response = super().send(request, **options | {"timeout": self._push.timeout(options["timeout"])})
            _check_status(response)
        except (PushError, OSError) as error:
            self._push.failure = error if isinstance(error, PushError) else UnavailableError(str(error))
            raise self._push.failure from None
        answer = _ANSWERS[self._push.signal]()
        with suppress(DecodeError, json_format.ParseError, UnicodeError):  # Some receivers just say OK.
            if "json" in response.headers.get("Content-Type", ""):
                json_format.Parse(response.content, answer, ignore_unknown_fields=True)
            else:
                answer.ParseFromString(response.content)
            self._push.note(answer)
        return response


def _check_status(response: requests.Response) -> None:
    status = f"{response.status_code} {response.reason}"
    if response.status_code >= 400:
        raise (UnavailableError if response.status_code in _RETRY_STATUSES else PushError)(status)
    if response.status_code >= 300:
        # Following it would hand the credentials in our headers to whoever it names.
        raise PushError(f"{status}: set the endpoint to {response.headers.get('Location')}")
    refuse_a_web_page(response.headers.get("Content-Type", ""), response.content)


def _amending_http(kind: type, push: _Push) -> type:
    class Amending(kind):  # type: ignore[misc]
        """Through a private hook, since the session sees a request only when it is packed."""

        def _export_batch(self, export_request: Any) -> Any:
            push.amend(export_request)
            return super()._export_batch(export_request)

    return Amending


def _watching_grpc(kind: type, push: _Push) -> Callable[..., Any]:
    import grpc

    def watched(export: Callable[..., Any]) -> Callable[..., None]:
        def call(timeout: float, **arguments: Any) -> None:
            push.amend(arguments["request"])
            try:
                push.note(export(timeout=push.timeout(timeout), **arguments))
            except grpc.RpcError as error:
                code = error.code().name
                push.failure = (UnavailableError if code in _RETRY_CODES else PushError)(
                    f"{code}: {error.details()}"
                )
                raise

        return call

    class Watching(kind):  # type: ignore[misc]
        """Intercepts the receiver's answer through a private hook, for want of a public one."""

        def _initialize_channel_and_stub(self) -> None:
            super()._initialize_channel_and_stub()
            self._client.Export = watched(self._client.Export)

    # No failure has this code, so the SDK retries none.
    return partial(Watching, retryable_error_codes=[grpc.StatusCode.OK])
