"""The DaemonSet's own arguments, config and variables, given to the real daemon."""

import pytest

from tests.support import logs
from tests.support.helm import only, render, secret
from tests.support.otlp import attributes, receiver
from tests.support.pods import LocalPod, write_pod_log
from tests.support.processes import eventually


def node(folder, values=None, *secrets):
    objects = render(values)
    return LocalPod(folder, only(objects, "DaemonSet"), [*objects, *secrets])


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


@pytest.mark.parametrize(
    ("folder", "in_pod"),
    [
        ("/mnt/my logs/pods/", "/mnt/my logs/pods"),  # Saved offsets name this path.
        ("/data/kubelet-logs/", "/host/pods"),
        ('/mnt/{a,b}/[x/"$(y)*?/pods', "/host/pods"),
        ("/var/lib/trtexporter", "/host/pods"),
        ("/etc/trtexporter/config/pods", "/host/pods"),
        ("/usr", "/host/pods"),
    ],
)
def test_any_log_folder_of_the_kubelet_gives_pod_labels(tmp_path, folder, in_pod):
    pod = node(tmp_path, {"daemonset": {"podLogs": folder}})
    (volume,) = (each for each in pod.spec["volumes"] if each["name"] == "logs-0")
    assert volume["hostPath"]["path"] == folder.rstrip("/")
    assert {"name": "logs-0", "mountPath": in_pod, "readOnly": True} in pod.spec["containers"][0][
        "volumeMounts"
    ]
    for namespace in ("kube-system", "inference"):
        write_pod_log(pod, logs.failed(), namespace)
    with pod.start():
        scrape = pod.scrape_when("build_failures_total", 1)
    (failure,) = scrape.select("build_failures_total")
    assert (
        failure.labels.items()
        >= {"namespace": "inference", "workload": "build", "container": "trtexec"}.items()
    )
    assert scrape.select("trt_last_build_timestamp_seconds", pod="build-x7k2p")


def test_an_extra_volume_reaches_the_daemon(tmp_path):
    values = {
        "extraVolumes": [{"name": "builds", "hostPath": {"path": "/srv/builds"}}],
        "extraVolumeMounts": [{"name": "builds", "mountPath": "/builds", "readOnly": True}],
        "env": [{"name": "TRTEXPORTER_FILE", "value": "/builds/*.log"}],
    }
    pod = node(tmp_path, values)
    assert values["extraVolumes"][0] in pod.spec["volumes"]
    (pod.volume("builds") / "nightly.log").write_text(logs.failed("bert"))
    with pod.start():
        assert pod.scrape_when("build_failures_total", 1).select("build_failures_total", model="bert")


def test_a_change_that_replaces_no_pod_reaches_the_running_one(tmp_path):
    before = {"daemonset": {"namespaces": ["inference"]}}
    messages = [{"name": "quota", "contains": "quota exceeded"}]
    config = {"model": "m", "label": {"site": "lab"}, "messages": messages, "log_level": "warning"}
    after = render({"daemonset": {"namespaces": ["inference", "new"]}, "config": config})
    assert only(after, "DaemonSet") == only(render(before), "DaemonSet")

    pod = node(tmp_path, before)
    write_pod_log(pod, logs.failed())
    with pod.start():
        pod.scrape_when("build_failures_total", 1)
        pod.update(*after)
        write_pod_log(pod, logs.build_start() + "quota exceeded\n" + logs.build_failure(), "new")
        scrape = pod.scrape_when("build_failures_total", 2)
    assert scrape.total("build_failures_total", namespace="new", model="m", site="lab") == 1
    assert 'message="quota"' in scrape.text
    assert not scrape.select("trtexporter_config_restart_needed")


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
    with receiver() as collector:
        endpoint = f"http://$(NODE_IP):{collector.server_port}"
        otlp = {
            "endpoint": endpoint,
            "intervalSeconds": 1,
            "traces": traces,
            "logs": traces,
            "headersSecret": {"name": "otlp"},
        }
        pod = node(tmp_path, {"otlp": otlp}, secret("otlp", {"headers": "x-tenant=ml"}))
        with pod.start():
            eventually(lambda: collector.pushes)
            write_pod_log(pod, logs.failed())
            pod.scrape_when("build_failures_total", 1)

    last = collector.pushes[-1]
    assert "build_failures_total" in [metric.name for scope in last.scope_metrics for metric in scope.metrics]
    assert attributes(last.resource)["service.instance.id"] == "gpu-node-1"
    assert {headers["x-tenant"] for headers in collector.headers} == {"ml"}
    assert bool(collector.spans) == bool(collector.logs) == traces
