"""Pushes the metrics over OTLP, with their Prometheus names and no unit, so that no receiver renames them."""

import struct
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice

from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.metrics.v1.metrics_pb2 import DATA_POINT_FLAGS_NO_RECORDED_VALUE_MASK
from opentelemetry.sdk.metrics import export as otel
from opentelemetry.sdk.util.instrumentation import InstrumentationScope

from trtexporter import __version__
from trtexporter.outputs.otlp import environment
from trtexporter.outputs.otlp.exporter import Amend, Exporter, RejectedError
from trtexporter.outputs.otlp.resource import resource_of
from trtexporter.outputs.otlp.sent_series import SentSeries
from trtexporter.outputs.push.pusher import PushError, Send, UnavailableError
from trtexporter.records.metric import Metric, SeriesKey, Value, View
from trtexporter.records.report import Report

# Encoding takes several KiB for each point. It also keeps a request under the 4 MiB that gRPC accepts.
_POINTS_PER_REQUEST = 400
(_PROMETHEUS_STALE_NAN,) = struct.unpack(">d", bytes.fromhex("7ff0000000000002"))


class OtlpMetrics:
    name = "otlp_metrics"

    def __init__(self, host: str) -> None:
        self.interval = environment.seconds("OTEL_METRIC_EXPORT_INTERVAL", 60)
        self.timeout = environment.push_seconds()
        self._resource = resource_of(host)
        self._exporter = Exporter("METRICS")
        self._sent = SentSeries()

    def prepare(self, report: Report) -> Send:
        now = time.time_ns()
        return partial(self._send, report.metrics, min(round(report.counting_since * 1e9), now), now)

    def _send(self, view: View, start: int, now: int, deadline: float) -> None:
        gone, rejection = self._sent.offer(view), None
        try:
            self._export(view, start, now, deadline)
        except RejectedError as error:
            rejection = error
        self._sent.note_delivered(view)
        if gone.families:
            self._mark(gone, start, now, deadline)
        if rejection:
            raise rejection

    def _mark(self, gone: View, start: int, now: int, deadline: float) -> None:
        """Marks go in requests of their own, so that a receiver that refuses them still gets the values."""
        try:
            self._export(gone, start, now, deadline, _flag_as_gone)
        except PushError as error:
            if not isinstance(error, UnavailableError):
                self._sent.forget(gone)
            raise
        self._sent.forget(gone)

    def _export(self, view: View, start: int, now: int, deadline: float, amend: Amend | None = None) -> None:
        self._exporter.export_each(
            (self._encoded(part, start, now) for part in _in_parts(view)), deadline, amend
        )

    def _encoded(self, view: View, start: int, now: int) -> otel.MetricsData:
        metrics = [
            otel.Metric(metric.name, metric.help, "", self._data(metric, view, start, now))
            for metric, series in view.families.items()
            if series
        ]
        scope = otel.ScopeMetrics(InstrumentationScope("trtexporter", __version__), metrics, "")
        return otel.MetricsData([otel.ResourceMetrics(self._resource, [scope], "")])

    @staticmethod
    def _data(metric: Metric, view: View, start: int, now: int) -> otel.Sum | otel.Gauge | otel.Histogram:
        numbers, histograms = [], []
        for labels, value in view.series(metric):
            if isinstance(value, tuple):
                counts = [int(count) for count in value[:-1]]
                histograms.append(
                    otel.HistogramDataPoint(
                        labels, start, now, sum(counts), value[-1], counts, metric.buckets, None, None
                    )
                )
            else:
                numbers.append(otel.NumberDataPoint(labels, start, now, float(value)))
        if metric.kind == "histogram":
            return otel.Histogram(histograms, otel.AggregationTemporality.CUMULATIVE)
        if metric.kind == "counter":
            return otel.Sum(numbers, otel.AggregationTemporality.CUMULATIVE, is_monotonic=True)
        return otel.Gauge(numbers)


def _in_parts(view: View) -> Iterator[View]:
    """The SDK would split it too, but only after encoding all of it."""
    points = ((metric, *point) for metric, series in view.families.items() for point in series.items())
    while part := list(islice(points, _POINTS_PER_REQUEST)):
        families: dict[Metric, dict[SeriesKey, Value]] = {}
        for metric, key, value in part:
            families.setdefault(metric, {})[key] = value
        yield View(families)


def _flag_as_gone(request: ExportMetricsServiceRequest) -> None:
    """Some receivers ignore the flag, and read a point without a value as 0.

    So a gauge is NaN, while a counter or histogram keeps its last value, which adds nothing to a rate.
    """
    for metric in (m for r in request.resource_metrics for scope in r.scope_metrics for m in scope.metrics):
        for point in metric.gauge.data_points:
            point.as_double = _PROMETHEUS_STALE_NAN
        for data in (metric.gauge, metric.sum, metric.histogram):
            for gone in data.data_points:
                gone.flags = DATA_POINT_FLAGS_NO_RECORDED_VALUE_MASK
