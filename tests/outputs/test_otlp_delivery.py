"""A push counts as delivered only if it was, and one that goes wrong does not take later ones with it."""

import json
import time

import pytest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)

from tests.support import logs
from tests.support.otlp import grpc_receiver
from tests.support.outputs import build, served
from tests.support.processes import events, eventually, trtexporter
from tests.support.scrape import Scrape
from tests.support.serving import serving

ENDPOINT = "OTEL_EXPORTER_OTLP_ENDPOINT"


def partial_success(rejected):
    why = {"error_message": "too many labels"}
    metrics = ExportMetricsServiceResponse(partial_success={"rejected_data_points": rejected, **why})
    traces = ExportTraceServiceResponse(partial_success={"rejected_spans": rejected, **why})
    return {"/v1/metrics": metrics.SerializeToString(), "/v1/traces": traces.SerializeToString()}


def push_three_builds():
    """How many pushes succeeded and failed, and how many spans were lost."""
    with served() as site:
        for _ in range(3):
            site.outputs.on_result(build())
        site.wait(site.outputs.flush())
        scrape = Scrape.of(site.port)
    pushes = (scrape.total("trtexporter_pushes_total", outcome=each) for each in ("succeeded", "failed"))
    return *pushes, scrape.total("trtexporter_dropped_total", reason="span_lost")


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_delivers_nothing(collector, status):
    collector.status, collector.answer_headers = status, {"Location": f"{collector.url}/moved"}
    assert push_three_builds() == (0, 2, 3)
    assert len(collector.requests) == 2
    assert f"{collector.url}/moved" in trtexporter("run", "--listen=off", "true").stderr


@pytest.mark.parametrize(("rejected", "outcome"), [(2, (0, 2, 2)), (0, (2, 0, 0))])
def test_a_partial_success_fails_if_it_rejects_anything(collector, monkeypatch, rejected, outcome):
    collector.answers = partial_success(rejected)
    assert push_three_builds() == outcome
    with grpc_receiver(collector.answers) as url:
        monkeypatch.setenv(ENDPOINT, url)
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
        assert push_three_builds() == outcome


@pytest.mark.parametrize(
    ("media_type", "answer", "outcome"),
    [
        ("text/html", "<!doctype html><title>Log in</title>", (0, 2, 3)),
        ("application/json", json.dumps({"partialSuccess": {"rejectedSpans": "1"}}), (1, 1, 1)),
        ("application/json", "{}", (2, 0, 0)),
        ("text/plain", "OK", (2, 0, 0)),
    ],
)
def test_answers_that_are_not_protobuf(collector, media_type, answer, outcome):
    collector.answers = dict.fromkeys(("/v1/metrics", "/v1/traces"), answer.encode())
    collector.answer_headers = {"Content-Type": media_type}
    assert push_three_builds() == outcome


@pytest.mark.parametrize("stall", [None, 0], ids=["silent", "trickling"])
def test_one_stalled_request_does_not_stop_later_pushes(collector, monkeypatch, stall):
    collector.first_statuses = [stall]
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "5000")
    monkeypatch.setenv("OTEL_METRIC_EXPORT_TIMEOUT", "500")
    monkeypatch.setenv("OTEL_METRIC_EXPORT_INTERVAL", "50")
    with served() as site:
        eventually(lambda: collector.pushes)
        assert Scrape.of(site.port).total("trtexporter_pushes_total", outcome="failed") >= 1


def test_spans_wait_out_an_outage_and_keep_their_ids(collector, monkeypatch):
    monkeypatch.setenv("OTEL_METRICS_EXPORTER", "none")
    monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "20")
    collector.status = 503
    with served() as site:
        site.outputs.on_result(build(ended_at=1000))
        eventually(lambda: Scrape.of(site.port).total("trtexporter_pushes_total", outcome="failed") > 1)
        collector.status = 200
        eventually(lambda: Scrape.of(site.port).total("trtexporter_pushes_total", outcome="succeeded"))
        site.wait(site.outputs.flush())
        assert Scrape.of(site.port).total("trtexporter_dropped_total") == 0
    first_try = ExportTraceServiceRequest.FromString(collector.requests[0])
    assert collector.spans == list(first_try.resource_spans[0].scope_spans[0].spans)


def test_the_start_time_stays_for_as_long_as_the_counters_do(collector, tmp_path):
    (tmp_path / "build.log").write_text(logs.passed())

    def start_time(state):
        with serving(tmp_path, "--file", tmp_path / "*.log", "--state-dir", tmp_path / state) as server:
            server.wait_for_builds(1)
        (builds,) = (m for m in collector.pushes[-1].scope_metrics[0].metrics if m.name == "trt_builds_total")
        return builds.sum.data_points[0].start_time_unix_nano

    assert 0 < start_time("state") == start_time("state") < start_time("other state") < time.time_ns()


def test_a_record_from_the_future_costs_no_span(collector):
    years = [2026] * 10 + [9999] + [2026] * 10
    log = "".join(
        f"{year}-03-14T09:00:00Z stdout F {line}\n" for year in years for line in logs.failed().splitlines()
    )
    job = trtexporter("run", "--listen=off", "cat", input=log)
    ends = [span.end_time_unix_nano for span in collector.spans if span.name == "build resnet"]
    assert (events(job.stderr), len(ends)) == (["build failed"] * 21, 21)
    assert max(ends) < time.time_ns()
