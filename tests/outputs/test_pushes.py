import asyncio
import base64
import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.support import logs
from tests.support.components import require
from tests.support.exporter import exporter
from tests.support.otlp import receiver
from tests.support.outputs import served
from tests.support.processes import events, eventually, free_port, http_get, running, trtexporter
from tests.support.scrape import Scrape
from trtexporter.outputs.push.prometheus import Pushgateway, Textfile
from trtexporter.records.errors import SetupError


@pytest.fixture
def gateway():
    port = free_port()
    flags = [f"--web.listen-address=127.0.0.1:{port}", "--persistence.file="]
    with running(require("prometheus-pushgateway"), *flags, stderr=subprocess.DEVNULL):
        eventually(lambda: http_get(f"http://127.0.0.1:{port}/-/ready"))
        yield port


def pushes(site, outcome):
    return Scrape.of(site.port).total("trtexporter_pushes_total", outcome=outcome)


def test_a_real_pushgateway_receives_the_result_of_a_job(gateway):
    flags = ["--listen=off", f"--pushgateway=127.0.0.1:{gateway}", "--pushgateway-job=nightly/a100"]
    job = trtexporter(
        "run", *flags, "--", "sh", "-c", "cat; exit 1", input=logs.passed() + logs.failed("bert")
    )
    assert (job.returncode, events(job.stderr)) == (1, ["build failed"])
    scrape, group = Scrape.of(gateway), {"job": "nightly/a100", "instance": socket.gethostname()}
    assert scrape.total("build_failures_total", model="bert", reason="out_of_memory", **group) == 1
    assert scrape.total("engine_build_seconds_sum", model="resnet", **group) == 42.5


def test_serve_pushes_and_writes_once_more_when_it_is_stopped(tmp_path, gateway):
    textfile = tmp_path / "trt.prom"
    flags = [f"--pushgateway=http://127.0.0.1:{gateway}/", f"--textfile={textfile}"]
    with exporter(tmp_path, logs.passed(), *flags) as daemon:
        daemon.append(logs.failed())
    assert daemon.process.returncode == 0
    written = Scrape(textfile.read_text())
    assert Scrape.of(gateway).total("trt_builds_total") == written.total("trt_builds_total") == 2
    # node_exporter has these itself, and refuses a file that repeats them.
    assert not written.select("process_cpu_seconds_total")


@contextmanager
def node_exporter(folder):
    port = free_port()
    flags = [f"--web.listen-address=127.0.0.1:{port}", f"--collector.textfile.directory={folder}"]
    only_textfiles = ["--collector.disable-defaults", "--collector.textfile"]
    with running(require("prometheus-node-exporter"), *flags, *only_textfiles, stderr=subprocess.DEVNULL):
        eventually(lambda: Scrape.of(port))
        yield port


def test_a_real_node_exporter_serves_every_series_of_the_files_in_a_folder(tmp_path):
    def run(name, seconds, *flags):
        textfile = f"--textfile={tmp_path}/{name}"
        trtexporter("run", "--listen=off", textfile, *flags, "cat", input=logs.passed(seconds=seconds))

    run("a.prom", 10)
    run("a.prom", 20)
    run('b "é".prom', 30)
    run("c.prom", 40, "--label=textfile=mine")
    with node_exporter(tmp_path) as port:
        Scrape.of(port)  # Its errors show in the next scrape.
        scrape = Scrape.of(port)
    sums = {s.labels["textfile"]: s.value for s in scrape.select("engine_build_seconds_sum")}
    assert sums == {"a.prom": 20, 'b "é".prom': 30, "c.prom": 40}
    assert scrape.total("engine_build_seconds_sum", exported_textfile="mine") == 40
    written = [sample for file in tmp_path.glob("*.prom") for sample in Scrape(file.read_text()).samples]
    assert len([sample for sample in scrape.samples if "textfile" in sample.labels]) == len(written)
    for errors in ("promhttp_metric_handler_errors_total", "node_textfile_scrape_error"):
        assert {sample.value for sample in scrape.select(errors)} == {0}


def test_pushes_go_on_after_a_failure_and_carry_the_urls_password(monkeypatch):
    monkeypatch.setattr(Pushgateway, "interval", 0.05)
    with receiver() as server:
        server.status = 500
        with served(pushgateway=server.url.replace("//", "//ann:p%40ss@")) as site:
            eventually(lambda: pushes(site, "failed"))
            assert pushes(site, "succeeded") == 0
            server.status = 202
            eventually(lambda: pushes(site, "succeeded"))
    assert server.headers[0]["Authorization"] == "Basic " + base64.b64encode(b"ann:p@ss").decode()


def test_a_jobs_last_push_is_tried_again_while_the_gateway_is_unavailable():
    with receiver() as server:
        server.first_statuses, server.status = [503, 502], 202
        job = trtexporter("run", "--listen=off", f"--pushgateway={server.url}", "cat", input=logs.failed())
    assert (job.returncode, events(job.stderr), len(server.requests)) == (0, ["build failed"], 3)
    assert Scrape(server.requests[-1].decode()).total("build_failures_total") == 1


@pytest.mark.parametrize("status", [400, 302, 308])
def test_a_push_that_is_refused_or_redirected_is_reported_and_not_repeated(status):
    with receiver() as server:
        server.status, server.answer_headers = status, {"Location": f"{server.url}/elsewhere"}
        job = trtexporter("run", "--listen=off", f"--pushgateway={server.url}", "true")
    assert (job.returncode, str(status) in job.stderr, len(server.requests)) == (0, True, 1)


def test_a_login_page_is_no_delivery():
    with receiver() as server:
        server.status, server.answer_headers = 202, {"Content-Type": "text/html"}
        server.answers = {f"/metrics/job/trtexporter/instance/{socket.gethostname()}": b"<html>Log in"}
        job = trtexporter("run", "--listen=off", f"--pushgateway={server.url}", "true")
    assert "a web page" in job.stderr


def test_the_last_push_does_not_wait_for_one_that_hangs(monkeypatch):
    monkeypatch.setattr(Pushgateway, "interval", 0.01)
    with receiver() as server:
        server.first_statuses, server.status = [None], 202
        with served(pushgateway=server.url) as site:
            eventually(lambda: server.requests)
            site.wait(site.outputs.flush())
            assert pushes(site, "succeeded") == 1


def test_incomplete_counters_are_not_pushed(tmp_path, monkeypatch):
    monkeypatch.setattr(Textfile, "interval", 0.001)
    textfile = tmp_path / "trt.prom"
    with served(ready=False, textfile=str(textfile)) as site:
        site.wait(asyncio.sleep(0.1))
        assert not textfile.exists()
        site.outputs.ready = True
        eventually(textfile.exists)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"pushgateway": "tcp://127.0.0.1:9091"}, "not a URL"),
        ({"pushgateway": "127.0.0.1:port"}, "not a URL"),
        ({"pushgateway": "http://127.0.0.1:9091/metrics/job/x"}, "base URL"),
        ({"pushgateway": "127.0.0.1:9091", "pushgateway_job": ""}, "is empty"),
        ({"textfile": "metrics.txt"}, r"ending in \.prom"),
        ({"textfile": "no/such/folder/trt.prom"}, "folder is missing"),
    ],
)
def test_a_wrong_target_is_refused_at_the_start(settings, cause):
    with pytest.raises(SetupError, match=cause), served(**settings):
        pass
