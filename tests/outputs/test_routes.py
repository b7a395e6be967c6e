import gzip
import json
import socket
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import pytest
from prometheus_client import parser
from prometheus_client.openmetrics.parser import text_string_to_metric_families

from tests.support.components import missing
from tests.support.outputs import build, served
from tests.support.processes import eventually, http_get
from tests.support.prometheus import prometheus
from tests.support.scrape import Scrape
from trtexporter import __version__
from trtexporter.metrics import catalogue
from trtexporter.outputs.http import listener
from trtexporter.records.errors import SetupError
from trtexporter.records.results import Benchmark, EngineLoad, Error, ModelState, ServerCrash, ServerStart


def ask(site, path, method="GET", source="127.0.0.1", **headers):
    host = "::1" if source == "::1" else "127.0.0.1"
    connection = HTTPConnection(host, site.port, timeout=30, source_address=(source, 0))
    connection.request(method, path, headers={name.replace("_", "-"): v for name, v in headers.items()})
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


def require_ipv6():
    """A container often has IPv6 sockets, but no address for them."""
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        missing("IPv6 on the loopback interface")


def is_closed(client):
    try:
        while client.recv(2**20):
            pass
    except ConnectionError:
        pass
    return True


def test_a_scrape_has_the_store_the_version_and_the_process():
    with served() as site:
        site.store.observe(catalogue.BUILD_SECONDS, ("trtexec", "resnet", "fp16"), [42])
        scrape = Scrape.of(site.port)
    assert scrape.total("engine_build_seconds_sum", model="resnet") == 42
    assert scrape.total("engine_build_seconds_bucket", le="30.0") == 0
    assert scrape.total("engine_build_seconds_bucket", le="60.0") == 1
    assert scrape.total("trtexporter_build_info", version=__version__) == 1
    assert scrape.total("process_resident_memory_bytes") > 0
    assert "_created" not in scrape.text


def test_openmetrics_and_gzip_are_given_when_asked_for():
    accept = "application/openmetrics-text;version=1.0.0,text/plain;version=0.0.4;q=0.5"
    with served() as site:
        site.store.observe(catalogue.BUILD_SECONDS, ("trtexec", "resnet", "fp16"), [42])
        response = ask(site, "/metrics", Accept=accept, Accept_Encoding="gzip")
        plain = ask(site, "/metrics", Accept_Encoding="gzip;q=0")
    assert response.headers["Content-Type"].startswith("application/openmetrics-text; version=1.0.0")
    families = {f.name for f in text_string_to_metric_families(gzip.decompress(response.body).decode())}
    assert {"engine_build_seconds", "trtexporter_dropped", "process_cpu_seconds"} <= families
    assert plain.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    assert plain.body.startswith(b"# HELP")


OPENMETRICS, TEXT = "application/openmetrics-text", "text/plain"
PROTOBUF = "application/vnd.google.protobuf;proto=io.prometheus.client.MetricFamily;encoding=delimited"
OLD_TEXT = f"{TEXT}; version=0.0.4; charset=utf-8"
OPENMETRICS_1 = f"{OPENMETRICS}; version=1.0.0; charset=utf-8; escaping="
PROMETHEUS_3 = (
    f"{OPENMETRICS};version=1.0.0;escaping=allow-utf-8;q=0.5,{OPENMETRICS};version=0.0.1;q=0.4,"
    f"{TEXT};version=1.0.0;escaping=allow-utf-8;q=0.3,{TEXT};version=0.0.4;q=0.2,*/*;q=0.1"
)


@pytest.mark.parametrize(
    ("accept", "answer"),
    [
        ("", OLD_TEXT),
        ("text/html,application/xml;q=0.9,*/*;q=0.8", OLD_TEXT),
        (f"{OPENMETRICS}; version=0.0.1,{TEXT};version=0.0.4;q=0.5,*/*;q=0.1", OLD_TEXT),
        (f"{PROTOBUF};q=0.7,{TEXT};version=0.0.4;q=0.3", OLD_TEXT),
        (PROMETHEUS_3, OPENMETRICS_1 + "allow-utf-8"),
        (f"{PROTOBUF};q=0.6,{PROMETHEUS_3}", OPENMETRICS_1 + "allow-utf-8"),
        (f"{OPENMETRICS};version=2.0.0;q=0.6,{PROMETHEUS_3}", OPENMETRICS_1 + "allow-utf-8"),
        (f"{OPENMETRICS};version=2.0.0", OLD_TEXT),
        (f"{TEXT};version=2.0.0", OLD_TEXT),
        (f"{TEXT};version=1.0.0;escaping=values", f"{TEXT}; version=1.0.0; charset=utf-8; escaping=values"),
        (f"{OPENMETRICS};version=1.0.0;escaping=dots", OPENMETRICS_1 + "underscores"),
        (OPENMETRICS, OPENMETRICS_1 + "underscores"),
        (f'{TEXT};q=0.5, Application/OpenMetrics-Text; Version="1.0.0"', OPENMETRICS_1 + "underscores"),
        (f"{OPENMETRICS};version=1.0.0;q=0.2,{TEXT};version=0.0.4;q=0.9", OLD_TEXT),
        (f"{OPENMETRICS};q=0", OLD_TEXT),
        (f"{OPENMETRICS};q=nan,{OPENMETRICS};q=high;;=,", OLD_TEXT),
    ],
)
def test_the_content_type_says_what_was_written(accept, answer):
    with served() as site:
        response = ask(site, "/metrics", Accept=accept)
    text = response.body.decode()
    assert response.headers["Content-Type"] == answer
    assert text.endswith("# EOF\n") == answer.startswith(OPENMETRICS)
    parse = (
        text_string_to_metric_families
        if answer.startswith(OPENMETRICS)
        else parser.text_string_to_metric_families
    )
    kinds = {family.name: family.type for family in parse(text)}
    assert kinds["trtexporter_dropped"] == kinds["process_cpu_seconds"] == "counter"


def test_a_real_prometheus_gets_openmetrics(tmp_path):
    with served() as site, prometheus(tmp_path, site.port) as server:
        eventually(lambda: server.query("process_cpu_seconds_total"))
        # Only OpenMetrics names a counter's family without `_total`.
        assert {"trtexporter_dropped", "process_cpu_seconds"} <= server.api("metadata").keys()


def test_incomplete_counters_are_not_served():
    with served() as site:
        site.outputs.ready = False
        statuses = [
            ask(site, path).status for path in ("/metrics", "/readyz", "/healthz", "/", "/api/builds")
        ]
        assert statuses == [503, 503, 200, 200, 200]
        site.outputs.ready = True
        assert ask(site, "/readyz").status == 200


def test_other_paths_and_methods_are_refused():
    with served() as site:
        assert ask(site, "/static/../routes.py").status == 404
        assert ask(site, "/metrics", "POST").status == 405
        assert ask(site, "/metrics", "HEAD").status == 200


def test_a_header_past_the_limit_is_refused_and_kept_out_of_our_log(caplog):
    with served() as site:
        assert ask(site, "/metrics", Cookie="x" * 8000).status == 200
        assert ask(site, "/metrics", Cookie="x" * 9000).status == 400
    assert not caplog.records


def test_a_request_that_grows_past_the_limit_is_refused_before_it_ends():
    with served() as site, socket.create_connection(("127.0.0.1", site.port), 30) as client:
        headers = [b"X-%d: %b\r\n" % (number, b"x" * 8000) for number in range(5)]
        client.sendall(b"GET /metrics HTTP/1.1\r\nHost: x\r\n" + b"".join(headers))
        assert client.recv(100).startswith(b"HTTP/1.1 431")
        assert is_closed(client)


def test_requests_within_the_limit_do_not_add_up_on_one_connection():
    with served() as site, closing(HTTPConnection("127.0.0.1", site.port, timeout=30)) as connection:
        for _ in range(50):
            connection.request("GET", "/healthz", headers={f"X-{number}": "x" * 7500 for number in range(4)})
            assert connection.getresponse().read() == b"ok\n"


@pytest.mark.parametrize(
    ("settings", "client", "evidence"),
    [
        ({}, {}, "shown"),
        ({"listen": ":0"}, {}, "shown"),
        ({"listen": ":0"}, {"source": "::1"}, "shown"),
        ({}, {"source": "127.0.0.6"}, "withheld"),
        ({"listen": ":0"}, {"source": "127.0.0.6"}, "withheld"),
        ({}, {"source": "127.0.0.6", "X_Forwarded_For": "127.0.0.1", "Host": "localhost"}, "withheld"),
        ({}, {"source": "127.0.0.6", "Authorization": "Bearer made-up"}, "withheld"),
        ({}, {"Forwarded": "for=192.0.2.1"}, "withheld"),
        ({"bearer_token_file": "token"}, {"source": "127.0.0.6", "Authorization": "Bearer right"}, "shown"),
        ({"public_evidence": True}, {"source": "127.0.0.6"}, "shown"),
        ({"public_evidence": True, "evidence": False}, {}, "off"),
    ],
    ids=str,
)
def test_who_is_shown_log_text(tmp_path, monkeypatch, settings, client, evidence):
    if client.get("source") == "::1":
        require_ipv6()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "token").write_text("right")
    why = {"reason": "out_of_memory", "evidence": "the secret line"}
    where = {"source": "triton.log", "labels": {}, "tool": "triton", "model": "bert"}
    records = {
        "in_progress": (build(outcome="in_progress", **why),),
        "builds": (build(outcome="failed", **why),),
        "failed_loads": (EngineLoad(outcome="failed", **where, **why),),
        "models": (ModelState(version="1", ready=False, **where, **why),),
        "settling": (build(outcome="failed", **why),),
        "failed_benchmarks": (Benchmark(build_id="a", precision="fp16", outcome="failed", **where, **why),),
        "server_starts": (ServerStart(start_id="a", outcome="failed", **where, **why),),
        "server_crashes": (ServerCrash(**where, **why),),
        "errors": (Error(kind="runtime", count=1, ended_at=5, **where, **why),),
    }
    with served(records, **settings) as site:
        site.store.add(catalogue.BUILDS, ("trtexec", "resnet", "fp16", "failed"), 3)
        text = ask(site, "/api/builds", **client).body.decode()
    assert text.count("the secret line") == (len(records) if evidence == "shown" else 0)
    status = json.loads(text)
    assert status["evidence"] == evidence
    assert status["totals"] == {"succeeded": 0, "failed": 3, "unfinished": 0}
    assert "Free the GPU" in status["reasons"][status["builds"][0]["reason"]]["advice"]


@pytest.mark.parametrize(
    "address", ["10480", "localhost", "http://localhost:80", "localhost:99999", "a:b", ""]
)
def test_a_mistyped_address_is_named(address):
    with pytest.raises(SetupError, match="is not HOST:PORT"), served(listen=address):
        pass


def test_a_busy_port_is_named_unless_tolerated():
    with served() as first:
        address = f"127.0.0.1:{first.port}"
        with pytest.raises(SetupError, match=f"{address}: Address already in use"), served(listen=address):
            pass
        with served(listen=address, tolerant=True) as second:
            assert second.url is None


@pytest.mark.parametrize("address", [":0", "0.0.0.0:0", "localhost:0"])
def test_the_usual_ways_to_write_an_address(address):
    with served(listen=address) as site:
        assert http_get(f"{site.url}/healthz") == "ok\n"


def test_idle_and_half_sent_requests_starve_nobody():
    with served() as site:
        idle = [
            socket.create_connection(("127.0.0.1", site.port), 30) for _ in range(listener.MAX_CONNECTIONS)
        ]
        for client in idle[::2]:
            client.sendall(b"GET /metrics HTTP/1.1\r\nHo")
        assert ask(site, "/metrics").status == 200
        assert is_closed(idle[0])
        idle[-1].sendall(b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n")
        assert idle[-1].recv(100).startswith(b"HTTP/1.1 200")
        for client in idle:
            client.close()


def test_the_otlp_sdk_is_not_loaded_unless_it_is_configured():
    program = "import sys; from tests.support.outputs import served\nwith served(): print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert "aiohttp" in modules
    assert "opentelemetry" not in modules
