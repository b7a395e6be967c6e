"""TLS and credentials on the web port: the real daemon, scraped by a real Prometheus as the PodMonitor says."""

import json
import subprocess
from urllib.error import HTTPError

import pytest

from tests.support import logs
from tests.support.alerts import by_name
from tests.support.certificates import tls_data
from tests.support.helm import RefusedError, call, monitor_of, only, render, scrape_job, secret
from tests.support.pods import LocalPod, trusting_anybody
from tests.support.processes import eventually, http_get
from tests.support.prometheus import prometheus

TLS = {"tls": {"secretName": "web"}}
PASSWORD = {"basicAuth": {"secretName": "login"}}
TOKEN = {"bearerToken": {"secretName": "token", "key": "2026"}}


@pytest.fixture
def secrets(tmp_path):
    password = "pa$$: 'word'"
    return [
        secret("web", tls_data(tmp_path, "web", "DNS:trtexporter")),
        secret(
            "login", {"users": f"ann:other\nscraper:{password}", "username": "scraper", "password": password}
        ),
        secret("token", {"2026": "s3cret"}),
    ]


def target_of(folder, monitor, pod, secrets):
    """Prometheus's view of the pod, after a scrape."""
    job = scrape_job(monitor, f"127.0.0.1:{pod.port('trtexporter')}", {}, secrets, folder)
    with prometheus(folder, scrape_configs=[job]) as server:
        (target,) = eventually(
            lambda: [each for each in server.api("targets")["activeTargets"] if each["health"] != "unknown"]
        )
    return target


def get(pod, route, scheme="https", **headers):
    return http_get(f"{scheme}://127.0.0.1:{pod.port('trtexporter')}{route}", headers, trusting_anybody())


@pytest.mark.parametrize(
    ("kind", "component", "web"),
    [
        ("DaemonSet", "node", TLS | PASSWORD),
        ("DaemonSet", "node", TOKEN),
        ("Deployment", "gateway", TLS | PASSWORD | TOKEN),
    ],
)
def test_prometheus_and_the_probes_get_in_and_nobody_else(tmp_path, secrets, kind, component, web):
    objects = render({"web": web, "gateway": {"enabled": True}})
    pod = LocalPod(tmp_path, only(objects, kind), [*objects, *secrets])
    with pod.start():
        eventually(lambda: pod.probe("readinessProbe"))
        assert pod.probe("livenessProbe")
        assert target_of(tmp_path, monitor_of(objects, component), pod, secrets)["lastError"] == ""
        with pytest.raises(HTTPError, match="401"):
            get(pod, "/metrics", "https" if "tls" in web else "http")


def test_prometheus_verifies_the_certificates_name(tmp_path, secrets):
    objects = render({"web": {"tls": {"secretName": "web", "serverName": "another"}}})
    pod = LocalPod(tmp_path, only(objects, "DaemonSet"), [*objects, *secrets])
    with pod.start():
        eventually(lambda: pod.probe("readinessProbe"))
        assert "not another" in target_of(tmp_path, monitor_of(objects, "node"), pod, secrets)["lastError"]


def test_a_rotated_secret_reaches_the_running_pod(tmp_path, secrets):
    objects = render({"web": TLS | TOKEN})
    pod = LocalPod(tmp_path, only(objects, "DaemonSet"), [*objects, *secrets])
    rotated = [secret("web", tls_data(tmp_path, "new", "DNS:trtexporter")), secret("token", {"2026": "new"})]
    with pod.start():
        eventually(lambda: pod.probe("readinessProbe"))
        pod.update(*rotated)
        assert target_of(tmp_path, monitor_of(objects, "node"), pod, rotated)["lastError"] == ""


def test_scrape_annotations_name_the_scheme():
    pod = only(render({"web": TLS}, operator=False), "DaemonSet")["spec"]["template"]
    assert pod["metadata"]["annotations"]["prometheus.io/scheme"] == "https"


def test_an_alerts_link_to_the_status_page_has_each_modes_scheme(tmp_path):
    spec = only(render({"web": TLS}), "PrometheusRule")["spec"]
    description = by_name(spec)["TensorRTBuildFailed"]["annotations"]["description"]
    assert "open {{ if $isSidecar }}http{{ else }}https{{ end }}://localhost:10480" in description
    (tmp_path / "rules.json").write_text(json.dumps(spec))
    assert "SUCCESS" in call("promtool", "check", "rules", tmp_path / "rules.json")


def test_the_daemonsets_credentials_never_go_to_a_sidecar():
    assert "login" not in str(monitor_of(render({"web": TLS | PASSWORD}), "sidecar"))


@pytest.fixture
def sidecar_monitor():
    return monitor_of(render({"sidecar": {"web": TLS | TOKEN}}), "sidecar")


def job_with_sidecar(folder, chart, web, secrets):
    values = {"trtexporter": {"sidecar": {"web": web, "lingerSeconds": 0}}}
    pod = LocalPod(folder, only(render(values, chart=chart), "Job"), secrets)
    (folder / "build.log").write_text(logs.failed())
    pod.install("trtexec", f"cat {folder}/build.log")
    return pod


def test_a_protected_sidecar_is_scraped(tmp_path, example_chart, secrets, sidecar_monitor):
    pod = job_with_sidecar(tmp_path, example_chart, TLS | TOKEN, secrets)
    with pod.start(stdout=subprocess.DEVNULL) as sidecar:
        pod.run("trtexec")
        eventually(lambda: "out_of_memory" in get(pod, "/metrics", Authorization="Bearer s3cret"))
        assert target_of(tmp_path, sidecar_monitor, pod, secrets)["lastError"] == ""
        with pytest.raises(HTTPError, match="401"):
            get(pod, "/metrics")
        sidecar.terminate()
        assert sidecar.wait(60) == 0


def test_a_sidecar_that_lacks_a_secret_runs_closed_and_shows_as_down(
    tmp_path, example_chart, secrets, sidecar_monitor
):
    pod = job_with_sidecar(tmp_path, example_chart, TLS | TOKEN, secrets[:1])
    log = tmp_path / "sidecar.log"
    with log.open("a") as output, pod.start(stdout=output, stderr=output) as sidecar:
        assert pod.run("trtexec") == 0
        eventually(lambda: "&&&& FAILED" in log.read_text())
        assert "connection refused" in target_of(tmp_path, sidecar_monitor, pod, secrets)["lastError"]
        assert sidecar.poll() is None
    assert "cannot read --bearer-token-file" in log.read_text()


def test_an_open_sidecar_shows_as_down_where_protection_is_expected(
    tmp_path, example_chart, secrets, sidecar_monitor
):
    pod = job_with_sidecar(tmp_path, example_chart, {}, [])
    with pod.start():
        eventually(pod.scrape)
        assert target_of(tmp_path, sidecar_monitor, pod, secrets)["health"] == "down"


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"web": TLS}, "for sidecars, set sidecar.web"),
        ({"web": TLS, "daemonset": {"enabled": True}}, "would leave the sidecar open"),
        ({"sidecar": {"web": TOKEN}}, "need sidecar.web.tls"),
        ({"sidecar": {"web": TLS | {"bearerToken": {"secretName": "a", "key": "b'; c"}}}}, "bearerToken/key"),
    ],
)
def test_protection_that_would_not_protect_is_refused(example_chart, values, cause):
    with pytest.raises(RefusedError, match=cause):
        render({"trtexporter": values}, chart=example_chart)
