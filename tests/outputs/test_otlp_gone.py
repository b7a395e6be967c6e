"""A series that is gone is sent once more, with the flag NO_RECORDED_VALUE."""

import math
import struct
import time

import pytest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceResponse
from opentelemetry.proto.metrics.v1.metrics_pb2 import DATA_POINT_FLAGS_NO_RECORDED_VALUE_MASK as GONE

from tests.support import server_logs
from tests.support.exporter import exporter
from tests.support.otlp import attributes, rotel
from tests.support.processes import eventually
from trtexporter.metrics import catalogue
from trtexporter.metrics.store import Store
from trtexporter.outputs.otlp import sent_series
from trtexporter.outputs.otlp.metrics import OtlpMetrics
from trtexporter.outputs.push.pusher import PushError
from trtexporter.records.metric import View
from trtexporter.records.report import Report


def points(pushes, name="trt_model_ready"):
    metrics = (metric for push in pushes for scope in push.scope_metrics for metric in scope.metrics)
    return [p for m in metrics if m.name == name for p in getattr(m, m.WhichOneof("data")).data_points]


def ready(*models):
    return View({catalogue.MODEL_READY: {((), (model, "1")): 1 for model in models}})


@pytest.fixture
def push(collector):
    """Pushes a view, to which the receiver first gives `statuses`. Returns the models that arrived as gone."""
    target = OtlpMetrics("host")

    def push(view, *statuses, fails=False):
        collector.first_statuses = list(statuses)
        collector.pushes.clear()
        send = target.prepare(Report(time.time(), view))
        if statuses or fails:
            with pytest.raises(PushError):
                send(time.monotonic() + 60)
        else:
            send(time.monotonic() + 60)
        return sorted(attributes(point)["model"] for point in points(collector.pushes) if point.flags == GONE)

    return push


@pytest.mark.parametrize("protocol", ["http/protobuf", "grpc"])
def test_a_real_collector_hears_that_a_model_is_unloaded(tmp_path, protocol):
    with rotel(protocol) as (variables, behind):
        variables |= {"OTEL_METRIC_EXPORT_INTERVAL": "200", "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip"}
        with exporter(tmp_path, server_logs.triton_ready(), env=variables) as daemon:
            eventually(lambda: points(behind.pushes))
            daemon.append(server_logs.triton(20, "successfully unloaded 'ranker' version 1"))
            eventually(lambda: any(point.flags for point in points(behind.pushes)))
    *earlier, last = points(behind.pushes)
    assert {(point.flags, point.as_double) for point in earlier} == {(0, 1)}
    assert (last.flags, last.attributes) == (GONE, earlier[-1].attributes)
    assert last.time_unix_nano > earlier[-1].time_unix_nano
    assert struct.pack(">d", last.as_double).hex() == "7ff0000000000002"


def test_a_series_is_marked_once_each_time_that_it_goes(push):
    views = [ready("a", "b"), ready("b"), ready("b"), ready("a", "b"), ready("b")]
    assert [push(view) for view in views] == [[], ["a"], [], [], ["a"]]


def test_a_receiver_that_ignores_the_flag_reads_neither_a_zero_nor_a_reset(push, collector):
    store, names = Store(), ("trtexec", "resnet", "fp16")
    store.set(catalogue.MODEL_READY, ("a", "1"), 1)
    for statuses in ((), (503,)):
        store.add(catalogue.BUILDS, (*names, "succeeded"))
        store.observe(catalogue.BUILD_SECONDS, names, [40])
        push(store.view(), *statuses)
    push(Store().view())
    (gauge,), (counter,), (histogram,) = (
        points(collector.pushes, name)
        for name in ("trt_model_ready", "trt_builds_total", "engine_build_seconds")
    )
    assert gauge.flags == counter.flags == histogram.flags == GONE
    assert math.isnan(gauge.as_double)
    assert (counter.as_double, histogram.count, histogram.sum, sum(histogram.bucket_counts)) == (2, 2, 80, 2)


@pytest.mark.parametrize("statuses", [(503,), (500,), (401,), (200, 503)])
def test_marks_wait_for_a_push_that_arrives(push, statuses):
    push(ready("stays", "goes", "returns"))
    assert push(ready("stays", "brief"), *statuses) == []
    assert push(ready("stays", "returns")) == ["brief", "goes"]
    assert push(ready("stays", "returns")) == []


def test_a_receiver_that_refuses_marks_still_gets_the_values(push, collector):
    push(ready("a", "b"))
    push(ready("b"), 200, 400)
    assert [attributes(point)["model"] for point in points(collector.pushes)] == ["b"]
    assert push(ready("b")) == []


def test_a_receiver_that_always_rejects_something_still_gets_marks(push, collector):
    answer = ExportMetricsServiceResponse(partial_success={"rejected_data_points": 1})
    collector.answers = {"/v1/metrics": answer.SerializeToString()}
    views = [ready("a", "b"), ready("b"), ready("b")]
    assert [push(view, fails=True) for view in views] == [[], ["a"], []]


@pytest.mark.parametrize(("statuses", "last_to_arrive"), [((503,), "first"), ((200, 503), "brief-19")])
def test_a_long_outage_keeps_a_bounded_number_of_marks(push, monkeypatch, statuses, last_to_arrive):
    monkeypatch.setattr(sent_series, "MAX_UNCERTAIN", 5)
    push(ready("first", "stays"))
    for number in range(20):
        push(ready(f"brief-{number}", "stays"), *statuses)
    gone = push(ready("stays"))
    assert len(gone) == 5 + 1
    assert last_to_arrive in gone


def test_more_marks_than_fit_in_one_request(push):
    models = [f"m{number:04}" for number in range(4500)]
    push(ready(*models, "stays"))
    assert push(ready("stays")) == models


def test_many_series_and_their_marks_arrive_once_each_in_several_requests(push, collector):
    models = sorted(map(str, range(2500)))
    assert push(ready(*models)) == []
    assert sorted(attributes(point)["model"] for point in points(collector.pushes)) == models
    assert len(collector.pushes) == 7
    assert push(ready()) == models
