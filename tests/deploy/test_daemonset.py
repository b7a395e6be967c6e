"""The DaemonSet's own arguments, config and variables, given to the real daemon."""

import pytest

from tests.support import logs
from tests.support.helm import only, render
from tests.support.otlp import attributes, receiver
from tests.support.pods import LocalPod
from tests.support.processes import eventually


def node(folder, values=None, *secrets):
    objects = render(values)
    return LocalPod(folder, only(objects, "DaemonSet"), [*objects, *secrets])


def write_pod_log(pod, text, namespace="inference", container="trtexec"):
    """As the kubelet and containerd would."""
    folder = (
        pod.volume("logs-0") / f"{namespace}_build-x7k2p_0b7f3c1e-aaaa-4bbb-8ccc-0123456789ab" / container
    )
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "0.log").open("a") as log:
        log.writelines(f"2026-03-14T09:00:00.000000000Z stdout F {line}\n" for line in text.splitlines())


@pytest.mark.parametrize(
    ("filters", "read"),
    [
        ({}, {"inference", "team-a", "team-b"}),
        ({"namespaces": ["team-*"], "excludeNamespaces": ["team-b"]}, {"team-a"}),
        ({"namespaces": ["kube-system", "team"]}, {"kube-system"}),
    ],
)
def test_it_reads_the_chosen_namespaces_and_never_a_sidecars_echo(tmp_path, filters, read):
    pod = node(tmp_path, {"daemonset": filters | {"excludeContainers": ["istio-*"]}})
    for namespace in ("inference", "kube-system", "team-a", "team-b"):
        for container in ("trtexec", "trtexporter", "istio-proxy"):
            write_pod_log(pod, logs.failed(), namespace, container)
    with pod.start():
        scrape = pod.scrape_when("build_failures_total", len(read))
        assert pod.probe("livenessProbe")
        assert pod.probe("readinessProbe")

    failures = [sample.labels for sample in scrape.select("build_failures_total")]
    assert {(f["namespace"], f["workload"], f["container"]) for f in failures} == {
        (n, "build", "trtexec") for n in read
    }
    assert scrape.total("trtexporter_input_files", state="matched") == len(read)


def test_a_replaced_pod_finishes_the_open_build_and_keeps_its_counts(tmp_path):
    pod = node(tmp_path)
    write_pod_log(pod, logs.failed("bert") + logs.build_start())
    with pod.start():
        pod.scrape_when("build_failures_total", 1)
    (log,) = pod.volume("logs-0").rglob("0.log")
    log.rename(log.with_suffix(".log.20260314-090001"))
    write_pod_log(pod, logs.build_success())
    with pod.start():
        scrape = pod.scrape_when("trt_builds_total", 2)
    assert scrape.total("trt_builds_total", model="bert", outcome="failed") == 1
    assert scrape.total("trt_builds_total", model="resnet", outcome="succeeded") == 1


def test_settings_reach_the_daemon_through_yaml_unchanged(tmp_path):
    label = {"cluster": "on", "rack": "007"}
    message = {"name": "disk_quota", "contains": "quota: {{ exceeded }}", "reason": "file_io"}
    pod = node(tmp_path, {"config": {"label": label, "messages": [message], "max_series": 2000000}})
    write_pod_log(pod, logs.build_start() + "quota: {{ exceeded }}\n" + logs.build_failure())
    with pod.start():
        scrape = pod.scrape_when("build_failures_total", 1)
    assert scrape.total("build_failures_total", **label) == 1
    assert "disk_quota" in scrape.text


@pytest.mark.parametrize("traces", [False, True])
def test_it_pushes_to_the_nodes_collector_under_the_nodes_name(tmp_path, traces):
    secret = {"kind": "Secret", "metadata": {"name": "otlp"}, "stringData": {"headers": "x-tenant=ml"}}
    with receiver() as collector:
        endpoint = f"http://$(NODE_IP):{collector.server_port}"
        otlp = {
            "endpoint": endpoint,
            "intervalSeconds": 1,
            "traces": traces,
            "logs": traces,
            "headersSecret": {"name": "otlp"},
        }
        pod = node(tmp_path, {"otlp": otlp}, secret)
        with pod.start():
            eventually(lambda: collector.pushes)
            write_pod_log(pod, logs.failed())
            pod.scrape_when("build_failures_total", 1)

    last = collector.pushes[-1]
    assert "build_failures_total" in [metric.name for scope in last.scope_metrics for metric in scope.metrics]
    assert attributes(last.resource)["service.instance.id"] == "gpu-node-1"
    assert {headers["x-tenant"] for headers in collector.headers} == {"ml"}
    assert bool(collector.spans) == bool(collector.logs) == traces
