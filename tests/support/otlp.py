"""A real collector, Rotel, forwarding to a receiver that decodes what arrives."""

import gzip
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.components import require, require_module
from tests.support.processes import eventually, free_port, running


def attributes(message):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in message.attributes}


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.status = 200
        self.first_statuses = []
        """For the first requests, before `status` applies. None never answers, and 0 never ends its answer."""
        self.answer_headers = {}
        self.answers = {}
        """The body for each path."""
        self.closing = threading.Event()
        self.requests = []
        self.headers = []
        self.pushes = []
        """One ResourceMetrics for each push."""
        self.spans = []
        self.logs = []


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers["Content-Encoding"] == "gzip":
            body = gzip.decompress(body)
        self.server.headers.append(self.headers)
        self.server.requests.append(body)
        status = self.server.first_statuses.pop(0) if self.server.first_statuses else self.server.status
        if not status:
            self._stall(trickling=status == 0)
            return
        if status == 200 and self.path == "/v1/metrics":
            self.server.pushes += ExportMetricsServiceRequest.FromString(body).resource_metrics
        elif status == 200 and self.path == "/v1/logs":
            resources = ExportLogsServiceRequest.FromString(body).resource_logs
            self.server.logs += [
                log for r in resources for scope in r.scope_logs for log in scope.log_records
            ]
        elif status == 200:
            resources = ExportTraceServiceRequest.FromString(body).resource_spans
            self.server.spans += [s for r in resources for scope in r.scope_spans for s in scope.spans]
        answer = self.server.answers.get(self.path, b"")
        self.send_response(status)
        for name, value in (self.server.answer_headers | {"Content-Length": len(answer)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer)

    def _stall(self, trickling):
        self.wfile.write(b"HTTP/1.1 200 OK\r\nSlow: " * trickling)
        while not self.server.closing.wait(0.05):
            self.wfile.write(b"." * trickling)

    do_PUT = do_POST  # noqa: N815 (the base class picks the name)

    def log_message(self, *_):
        pass


@contextmanager
def receiver():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


def require_protocol(protocol):
    if protocol == "grpc":
        require_module("opentelemetry.exporter.otlp.proto.grpc.metric_exporter")


@contextmanager
def grpc_receiver(answers):
    """Its URL. `answers` has the serialized answer for each of /v1/metrics and /v1/traces."""
    require_protocol("grpc")
    grpc = require_module("grpc")
    services = {"metrics.v1.MetricsService": "/v1/metrics", "trace.v1.TraceService": "/v1/traces"}
    handlers = [
        grpc.method_handlers_generic_handler(
            f"opentelemetry.proto.collector.{service}",
            {"Export": grpc.unary_unary_rpc_method_handler(lambda *_, path=path: answers[path])},
        )
        for service, path in services.items()
    ]
    server = grpc.server(ThreadPoolExecutor(2), handlers)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        server.stop(0).wait()


@contextmanager
def rotel(protocol):
    """The variables that point an exporter at Rotel, and the receiver behind it."""
    require_protocol(protocol)
    ports = {"grpc": free_port(), "http/protobuf": free_port()}
    with (
        receiver() as behind,
        running(
            require("rotel-agent"),
            "start",
            f"--otlp-grpc-endpoint=127.0.0.1:{ports['grpc']}",
            f"--otlp-http-endpoint=127.0.0.1:{ports['http/protobuf']}",
            "--exporter=otlp",
            "--otlp-exporter-protocol=http",
            f"--otlp-exporter-endpoint={behind.url}",
            stdout=subprocess.DEVNULL,
        ),
    ):
        eventually(lambda: socket.create_connection(("127.0.0.1", ports[protocol])).close() is None)
        variables = {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{ports[protocol]}"}
        yield variables | ({"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"} if protocol == "grpc" else {}), behind


@contextmanager
def silent_port():
    """A URL that accepts connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        yield f"http://127.0.0.1:{silent.getsockname()[1]}"
