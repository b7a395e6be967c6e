import subprocess
import sys
from itertools import accumulate

import pytest
from opentelemetry.proto.metrics.v1.metrics_pb2 import AGGREGATION_TEMPORALITY_CUMULATIVE
from opentelemetry.proto.trace.v1.trace_pb2 import Status

from tests.support import logs, server_logs
from tests.support.exporter import exporter
from tests.support.otlp import attributes, require_protocol, rotel, silent_port
from tests.support.outputs import build, served
from tests.support.processes import TRTEXPORTER, events, eventually, free_port, running, trtexporter
from tests.support.reading import START, Reading
from tests.support.scrape import Scrape
from trtexporter.outputs.otlp import environment, outbox
from trtexporter.records.errors import SetupError
from trtexporter.records.results import ModelLoad, Phase

PROTOCOLS = ["http/protobuf", "grpc"]
ENDPOINT = "OTEL_EXPORTER_OTLP_ENDPOINT"
TRACE, PARENT = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"


def samples_of(push):
    """As a scrape would have them: (name, labels, value)."""
    for metric in (metric for scope in push.scope_metrics for metric in scope.metrics):
        assert metric.unit == ""
        kind = metric.WhichOneof("data")
        data = getattr(metric, kind)
        assert (kind == "sum" and data.is_monotonic) == metric.name.endswith("_total")
        assert kind == "gauge" or data.aggregation_temporality == AGGREGATION_TEMPORALITY_CUMULATIVE
        for point in (point for point in data.data_points if not point.flags):
            labels = attributes(point)
            if kind != "histogram":
                yield metric.name, labels, point.as_double
                continue
            bounds = [*map(str, point.explicit_bounds), "+Inf"]
            for bound, count in zip(bounds, accumulate(point.bucket_counts), strict=True):
                yield f"{metric.name}_bucket", labels | {"le": bound}, count
            yield f"{metric.name}_count", labels, point.count
            yield f"{metric.name}_sum", labels, point.sum


def steady(samples):
    """Without what moves between a scrape and a push."""
    own = ("process_", "trtexporter_")
    return {
        (name, *sorted(labels.items())): value
        for name, labels, value, *_ in samples
        if not name.startswith(own)
    }


def spans_of(collector, *results, **settings):
    with served(**settings) as site:
        for result in results:
            site.outputs.on_result(result)
        site.wait(site.outputs.flush())
    return {span.name: span for span in collector.spans}


def seconds(span):
    return span.start_time_unix_nano / 1e9, span.end_time_unix_nano / 1e9


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_real_collector_receives_the_values_of_the_scrape(tmp_path, protocol):
    with rotel(protocol) as (variables, behind):
        variables |= {"OTEL_METRIC_EXPORT_INTERVAL": "200"}
        with exporter(
            tmp_path, logs.passed() + logs.failed("bert"), "--label=team=vision", env=variables
        ) as daemon:
            daemon.wait_for_builds(2)
            eventually(
                lambda: (
                    behind.pushes and steady(samples_of(behind.pushes[-1])) == steady(daemon.scrape().samples)
                )
            )
            assert eventually(
                lambda: daemon.scrape().total(
                    "trtexporter_pushes_total", target="otlp_metrics", outcome="succeeded"
                )
            )
    names = {name for name, *_ in samples_of(behind.pushes[-1])}
    assert {"engine_build_seconds_bucket", "trt_gpu_mem_mib", "build_failures_total"} <= names


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_job_that_ends_before_the_first_interval_still_reports(protocol):
    with rotel(protocol) as (variables, behind):
        variables |= {"TRACEPARENT": f"00-{TRACE}-{PARENT}-01"}
        job = trtexporter("run", "--listen=off", "--", "cat", input=logs.failed("bert"), env=variables)
        assert (job.returncode, events(job.stderr)) == (0, ["build failed"])
        push = eventually(lambda: behind.pushes)[-1]
        span = eventually(lambda: [span for span in behind.spans if span.name == "build bert"])[0]
    assert [value for name, _, value in samples_of(push) if name == "build_failures_total"] == [1]
    assert (span.trace_id.hex(), span.parent_span_id.hex()) == (TRACE, PARENT)
    assert (span.status.code, span.status.message) == (Status.STATUS_CODE_ERROR, "out_of_memory")


def test_a_build_is_a_span_with_the_logs_times_and_its_phases_as_children(collector):
    phases = (Phase("parse", 1000, 4), Phase("tactic_selection", 1004, None), Phase("untimed", None, None))
    found = spans_of(
        collector,
        build(started_at=1000, ended_at=1060, seconds=55.5, phases=phases, labels={"pod": "job-1"}),
        build("no-start", ended_at=2000, seconds=30),
    )
    whole = found.pop("build resnet")
    assert seconds(found.pop("build no-start")) == (1970, 2000)
    assert (seconds(whole), whole.status.code, whole.parent_span_id) == (
        (1000, 1060),
        Status.STATUS_CODE_UNSET,
        b"",
    )
    assert {"pod": "job-1", "trt.precision": "fp16", "trt.seconds": 55.5}.items() <= attributes(whole).items()
    assert {name: seconds(span) for name, span in found.items()} == {
        "parse": (1000, 1004),
        "tactic_selection": (1004, 1060),
    }
    assert {span.parent_span_id for span in found.values()} == {whole.span_id}


def test_a_failed_load_carries_its_reason_and_its_evidence(collector):
    where = {"source": "triton.log", "labels": {}, "tool": "triton", "model": "bert", "version": "3"}
    load = ModelLoad(
        **where,
        outcome="failed",
        reason="version_mismatch",
        evidence="the line",
        started_at=5,
        ended_at=7,
    )
    span = spans_of(collector, load)["load bert"]
    assert (seconds(span), span.status.message, attributes(span)["trt.version"]) == (
        (5, 7),
        "version_mismatch",
        "3",
    )
    assert attributes(span)["trt.evidence"] == "the line"


def test_a_start_is_a_span_with_a_child_for_each_phase(collector):
    log = server_logs.vllm_begins() + server_logs.vllm(50, "Loading weights took 40.0 seconds") + "Killed\n"
    reading = Reading().feed(log, tail=log.encode()).end()
    found = spans_of(collector, reading.start)
    whole, weights = found["start acme/chat-7b"], found["weights"]
    assert (seconds(whole), seconds(weights)) == ((START - 50, START), (START - 40, START))
    assert (weights.parent_span_id, whole.status.message) == (whole.span_id, "crashed")
    assert "memory limit" in attributes(whole)["trt.advice"]


def test_a_trace_that_is_not_sampled_gets_no_spans(collector, monkeypatch):
    monkeypatch.setenv("TRACEPARENT", f"00-{TRACE}-{PARENT}-00")
    assert spans_of(collector, build()) == {}


def test_the_standard_variables_name_the_service_and_add_headers(collector, monkeypatch):
    monkeypatch.setenv("OTEL_RESOURCE_ATTRIBUTES", "service.instance.id=node-7")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-tenant=vision")
    spans_of(collector)
    resource = attributes(collector.pushes[0].resource)
    assert (resource["service.name"], resource["service.instance.id"]) == ("trtexporter", "node-7")
    assert collector.headers[0]["x-tenant"] == "vision"


def test_spans_that_are_refused_or_find_no_room_are_counted(collector, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_WAITING", 2)
    collector.status = 400
    with served() as site:
        for _ in range(3):
            site.outputs.on_result(build())
        site.wait(site.outputs.flush())
        scrape = Scrape.of(site.port)
    assert scrape.total("trtexporter_dropped_total", reason="span_lost") == 3
    assert scrape.total("trtexporter_pushes_total", outcome="failed") == 2
    assert scrape.total("trtexporter_pushes_total", outcome="succeeded") == 0


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_receiver_that_never_answers_holds_up_neither_scrapes_nor_the_end(protocol):
    require_protocol(protocol)
    port = free_port()
    command = [*TRTEXPORTER, "run", f"--listen=127.0.0.1:{port}", "--linger=600", "sh", "-c", "cat; exit 3"]
    variables = {
        "OTEL_EXPORTER_OTLP_PROTOCOL": protocol,
        "OTEL_EXPORTER_OTLP_TIMEOUT": "600",
        "OTEL_METRIC_EXPORT_INTERVAL": "1",
    }
    with (
        silent_port() as url,
        running(*command, env=variables | {ENDPOINT: url}, stdin=subprocess.PIPE) as job,
    ):
        job.stdin.write(logs.passed().encode())
        job.stdin.flush()
        eventually(lambda: Scrape.of(port).total("trt_builds_total"))
        job.stdin.close()
        eventually(lambda: Scrape.of(port).total("trtexporter_pushes_total", outcome="failed") == 2)
    assert job.returncode == 3


def test_a_receiver_that_is_down_is_reported_once_with_the_cause():
    variables = {ENDPOINT: f"http://127.0.0.1:{free_port()}", "OTEL_EXPORTER_OTLP_TIMEOUT": "3"}
    job = trtexporter("run", "--listen=off", "--", "true", env=variables)
    (warning,) = job.stderr.splitlines()
    assert (job.returncode, "Connection refused" in warning) == (0, True)


@pytest.mark.parametrize(
    ("variables", "wanted"),
    [
        ({}, []),
        ({ENDPOINT: ""}, []),
        ({ENDPOINT: "x"}, ["METRICS", "TRACES"]),
        ({"OTEL_EXPORTER_OTLP_METRICS_ENDPOINT": "x"}, ["METRICS"]),
        ({"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "x"}, ["TRACES"]),
        ({ENDPOINT: "x", "OTEL_TRACES_EXPORTER": "none"}, ["METRICS"]),
        ({ENDPOINT: "x", "OTEL_SDK_DISABLED": "True"}, []),
        ({"OTEL_TRACES_EXPORTER": "otlp"}, []),
    ],
)
def test_an_endpoint_turns_a_signal_on(monkeypatch, variables, wanted):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert [signal for signal in ("METRICS", "TRACES") if environment.is_wanted(signal)] == wanted


@pytest.mark.parametrize(
    ("name", "value"),
    [
        (ENDPOINT, "localhost:4318"),
        (ENDPOINT, "http://localhost:port"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json"),
        ("OTEL_EXPORTER_OTLP_CERTIFICATE", "absent.pem"),
        ("OTEL_METRIC_EXPORT_INTERVAL", "30s"),
        ("OTEL_BSP_SCHEDULE_DELAY", "0"),
        ("OTEL_METRIC_EXPORT_TIMEOUT", "30s"),
        ("OTEL_EXPORTER_OTLP_TIMEOUT", "soon"),
    ],
)
def test_a_wrong_variable_is_named(collector, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(SetupError, match=name), served():
        pass


def test_grpc_without_its_extra_says_what_to_install(collector, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
    monkeypatch.setitem(sys.modules, "opentelemetry.exporter.otlp.proto.grpc.metric_exporter", None)
    with pytest.raises(SetupError, match=r"trtexporter\[grpc\]"), served():
        pass
