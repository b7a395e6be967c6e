"""Each failure as a line of our own log, as an OTLP log record and, on request, in a metric."""

import json
import os
import pty
import subprocess
from uuid import NAMESPACE_URL, uuid5

import pytest
from opentelemetry.proto.logs.v1.logs_pb2 import SEVERITY_NUMBER_ERROR

from tests.support import logs, server_logs
from tests.support.exporter import exporter
from tests.support.otlp import attributes, receiver, rotel
from tests.support.processes import TRTEXPORTER, events, eventually, running, trtexporter
from tests.support.reading import Reading, read
from tests.support.scrape import Scrape
from tests.support.serving import serving
from trtexporter.records.sources import Origin

ENGINE_REFUSED = (
    "[TRT] [I] Loaded engine size: 5 MiB\n"
    "[TRT] [E] IRuntime::deserializeCudaEngine: Error Code 1: Serialization (Version tag does not match)\n"
)
RUNTIME_ERROR = (
    "[TRT] [E] IExecutionContext::enqueueV3: Error Code 1: Cuda Runtime (invalid resource handle)\n"
)
FAILED_START = (
    server_logs.triton_begins()
    + server_logs.loading(1, "ranker")
    + server_logs.not_loaded(2, "ranker")
    + server_logs.TRITON_GIVES_UP
)
CRASH = server_logs.triton_ready() + "Signal (11) received.\n"
EVERY_KIND = {
    logs.failed(): {"build"},
    logs.failed_benchmark(): {"benchmark", "runtime"},
    ENGINE_REFUSED: {"engine_load"},
    FAILED_START: {"model_load", "start"},
    CRASH: {"crash"},
    RUNTIME_ERROR * 1000: {"runtime"},
    logs.passed(): set(),
}


def run(log, *flags, **options):
    return trtexporter("run", "--listen=off", *flags, "cat", input=log, **options)


@pytest.mark.parametrize(("log", "kinds"), EVERY_KIND.items(), ids=range(len(EVERY_KIND)))
def test_under_run_each_failure_is_one_line_and_the_output_is_untouched(log, kinds):
    job = run(log)
    lines = [json.loads(line) for line in job.stderr.splitlines()]
    assert sorted(line["kind"] for line in lines) == sorted(kinds)
    assert all(line["evidence"] in log and line["advice"] and line["reason"] for line in lines)
    assert job.stdout == log


def test_the_line_names_the_pod_and_a_restart_does_not_repeat_it(tmp_path):
    log = tmp_path / "pods" / "prod_search-0_1f" / "main" / "0.log"
    log.parent.mkdir(parents=True)
    log.write_text(logs.failed("ranker"))
    flags = ("--file", log, "--state-dir", tmp_path / "state", "--label=level=gold")
    told = []
    for _ in range(2):
        with serving(tmp_path, *flags) as server:
            server.wait_for_builds(1)
        told += server.logged("warning")
    (line,) = told
    expected = {"event": "build failed", "model": "ranker", "reason": "out_of_memory", "pod": "search-0"}
    assert line.items() >= (expected | {"namespace": "prod", "labels": {"level": "gold"}}).items()


def test_no_evidence_and_the_log_level_apply():
    assert "OutOfMemory" not in (told := run(logs.failed(), "--no-evidence").stderr)
    assert events(told) == ["build failed"]
    assert run(logs.failed(), "--log-level=error").stderr == ""


def test_an_error_is_told_again_only_after_a_pause():
    told = []
    reading = Reading(on_failure=told.append)
    for pause in (600, 600, 1000, 5):
        reading.feed(RUNTIME_ERROR).wait(5).wait(pause)
    assert len(told) == 2


@pytest.fixture(scope="module")
def own_lines():
    """As JSON and as on a terminal, each with and without evidence."""
    lines = []
    for log, flag in ((log, flag) for log in EVERY_KIND for flag in ("--evidence", "--no-evidence")):
        lines += run(log, flag).stderr.splitlines()
        ours, theirs = pty.openpty()
        command = [*TRTEXPORTER, "run", "--listen=off", flag, "cat"]
        subprocess.run(command, input=log.encode(), stdout=subprocess.DEVNULL, stderr=theirs, check=True)
        os.write(theirs, b"\n")
        lines += os.read(ours, 1 << 16).decode().strip().splitlines()
        os.close(ours)
        os.close(theirs)
    return lines


@pytest.mark.parametrize(
    "prefix", ["", "2026-03-14T09:00:00Z stderr F ", "Mar 14 09:00:00 orin trtexporter[7]: ", "step 3 | "]
)
def test_our_own_lines_count_as_nothing_when_they_are_read_back(own_lines, prefix):
    assert len(own_lines) == 4 * sum(map(len, EVERY_KIND.values()))
    quoted = "".join(f"{prefix}{line}\n" for line in own_lines)
    built = "".join(prefix + line for line in logs.passed().splitlines(keepends=True))
    reading = read(built + quoted)
    assert (reading.outcomes, reading.report.failures) == (["succeeded"], [])


def test_our_line_does_not_join_the_commands_unfinished_one():
    command = [*TRTEXPORTER, "run", "--listen=off", "sh", "-c", "printf 10%% >&2; cat"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with running(*command, text=True, **pipes) as job:
        assert job.stderr.read(3) == "10%"
        job.stdin.write(logs.failed())
        job.stdin.close()
        assert (job.stderr.readline(), events(job.stderr.readline())) == ("\n", ["build failed"])


@pytest.mark.parametrize(
    ("request_id", "lines"),
    [
        (lambda n: uuid5(NAMESPACE_URL, str(n)), 1),
        (lambda n: str(n).translate(str.maketrans("0123456789", "ghijklmnop")), 10),
    ],
    ids=["UUID", "word"],
)
def test_an_error_that_quotes_each_request_floods_neither_the_log_nor_the_page(request_id, lines):
    told = []
    reading = Reading(on_failure=told.append).feed(RUNTIME_ERROR, Origin("other.log")).wait(5)
    reading.feed(
        "".join(RUNTIME_ERROR.replace("handle", f"handle {request_id(n)}") for n in range(500))
    ).wait(5)
    assert len(told) == 1 + lines
    assert "other.log" in {error.source for error in reading.report.errors}


def test_a_log_that_nobody_reads_holds_up_neither_scrapes_nor_the_exit(tmp_path):
    with exporter(tmp_path, logs.failed() * 6000, stderr=subprocess.PIPE) as daemon:
        daemon.wait_for_builds(6000)
        assert daemon.scrape().total("trtexporter_dropped_total", reason="log_lost") > 0
        daemon.process.terminate()
        assert daemon.process.wait(60) == 0


def test_a_backlog_of_failures_is_logged_whole(tmp_path):
    (tmp_path / "build.log").write_text(logs.failed() * 6000)
    with serving(tmp_path, "--file", tmp_path / "build.log") as server:
        server.wait_for_builds(6000)
    assert len(server.logged("warning")) == 6000


@pytest.mark.parametrize("protocol", ["http/protobuf", "grpc"])
def test_a_failure_reaches_a_collector_as_a_log_record(protocol):
    with rotel(protocol) as (variables, behind):
        run(
            logs.passed() + logs.failed("bert"),
            "--label=pod=p-0",
            env=variables | {"OTEL_LOGS_EXPORTER": "otlp"},
        )
        (record,) = eventually(lambda: behind.logs)
    fields = attributes(record)
    assert (record.severity_number, record.body.string_value) == (
        SEVERITY_NUMBER_ERROR,
        "build failed: bert: out_of_memory",
    )
    assert fields.items() >= {"pod": "p-0", "trt.kind": "build", "trt.model": "bert"}.items()
    assert "OutOfMemory" in fields["trt.evidence"]
    assert "Free the GPU" in fields["trt.advice"]


def test_an_endpoint_alone_sends_no_log_records():
    with receiver() as collector:
        run(logs.failed(), env={"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url})
    assert (bool(collector.spans), collector.logs) == (True, [])


def test_log_records_that_are_refused_are_counted(tmp_path):
    with receiver() as collector:
        collector.status = 400
        variables = {
            "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT": f"{collector.url}/v1/logs",
            "OTEL_BLRP_SCHEDULE_DELAY": "50",
        }
        with exporter(tmp_path, logs.failed(), env=variables | {"OTEL_LOGS_EXPORTER": "otlp"}) as daemon:
            eventually(lambda: daemon.scrape().total("trtexporter_dropped_total", reason="log_lost") == 1)


@pytest.mark.parametrize(
    ("flags", "shown"),
    [((), False), (("--evidence-in-metrics",), True), (("--evidence-in-metrics", "--no-evidence"), False)],
)
def test_metrics_hold_log_text_only_on_request(tmp_path, flags, shown):
    with exporter(tmp_path, logs.failed(), *flags) as daemon:
        daemon.wait_for_builds(1)
        served = daemon.scrape()
    scanned = Scrape(trtexporter("scan", "-", "--format=prometheus", *flags, input=logs.failed()).stdout)
    for scrape in (served, scanned):
        assert ("OutOfMemory" in scrape.text, "trt_failure_info" in scrape.text) == (shown, shown)


def test_the_metric_tells_of_every_kind_through_a_restart():
    reading = Reading(evidence_in_metrics=True)
    for number, log in enumerate(EVERY_KIND):
        reading.feed(log, Origin(f"{number}.log"))
    shown = reading.end().restart().scrape.select("trt_failure_info")
    assert {sample.labels["kind"] for sample in shown} == set().union(*EVERY_KIND.values())
    assert all(
        sample.value == 1 and sample.labels["evidence"] and sample.labels["advice"] for sample in shown
    )


def test_the_metric_has_only_the_latest_failures_and_cuts_their_lines_short():
    reading = Reading(evidence_in_metrics=True)
    for model, line in (*((f"net{n}", "early") for n in range(80)), ("net79", 'late "\\' + "x" * 500)):
        reading.feed(logs.failed(model).replace("no further information", line)).wait(60)
    lines = {
        sample.labels["model"]: sample.labels["evidence"]
        for sample in reading.scrape.select("trt_failure_info")
    }
    assert set(lines) == {f"net{n}" for n in range(30, 80)}
    assert (len(lines["net79"]), 'late "\\x' in lines["net79"]) == (300, True)
