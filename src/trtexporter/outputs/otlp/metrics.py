"""Pushes the metrics over OTLP, with their Prometheus names and no unit, so that no receiver renames them."""

import time
from functools import partial

from opentelemetry.sdk.metrics import export as otel
from opentelemetry.sdk.util.instrumentation import InstrumentationScope

from trtexporter import __version__
from trtexporter.outputs.otlp import environment
from trtexporter.outputs.otlp.exporter import Exporter
from trtexporter.outputs.otlp.resource import resource_of
from trtexporter.outputs.push.pusher import Send
from trtexporter.records.metric import Metric, View
from trtexporter.records.report import Report

# Keeps a request well under the 4 MiB that gRPC receivers accept by default.
_POINTS_PER_REQUEST = 2000


class OtlpMetrics:
    name = "otlp_metrics"

    def __init__(self, host: str) -> None:
        self.interval = environment.seconds("OTEL_METRIC_EXPORT_INTERVAL", 60)
        self.timeout = environment.push_seconds()
        self._resource = resource_of(host)
        self._exporter = Exporter("METRICS", max_export_batch_size=_POINTS_PER_REQUEST)

    def prepare(self, report: Report) -> Send:
        now = time.time_ns()
        return partial(self._send, report.metrics, min(round(report.counting_since * 1e9), now), now)

    def _send(self, view: View, start: int, now: int, deadline: float) -> None:
        metrics = [
            otel.Metric(metric.name, metric.help, "", self._data(metric, view, start, now))
            for metric, series in view.families.items()
            if series
        ]
        scope = otel.ScopeMetrics(InstrumentationScope("trtexporter", __version__), metrics, "")
        self._exporter.export(otel.MetricsData([otel.ResourceMetrics(self._resource, [scope], "")]), deadline)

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
