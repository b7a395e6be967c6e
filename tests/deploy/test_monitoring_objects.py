"""The PodMonitors, the PrometheusRule and the dashboards' ConfigMaps."""

import json
import subprocess

import pytest

from tests.support.alerts import by_name, plain_rules
from tests.support.components import TOOLS, require_file
from tests.support.helm import (
    DEPLOY,
    EXAMPLES,
    OPERATOR_KINDS,
    RefusedError,
    call,
    of_kind,
    only,
    parse,
    render,
    scrape_job,
    selects,
)
from tests.support.processes import eventually, free_port
from tests.support.prometheus import prometheus

BOTH_MODES = {"gateway": {"enabled": True}}
VALIDATE = """
import json, sys
from cloudcoil.models.prometheus_operator import v1
for found in json.load(sys.stdin):
    try:
        getattr(v1, found["kind"]).model_validate(found, extra="forbid")
    except ValueError as error:
        print(*(problem["loc"][-1] for problem in error.errors()))
"""


def refused_fields(objects):
    require_file(TOOLS / "operator-models/installed")
    python = require_file(TOOLS / "operator-models/venv/bin/python")
    return subprocess.check_output([python, "-c", VALIDATE], input=json.dumps(objects), text=True).split()


def test_the_operators_schemas_accept_them():
    labelled = {"labels": {"release": "stack"}}
    objects = of_kind(
        render(BOTH_MODES | {"podMonitor": labelled, "prometheusRule": labelled}), *OPERATOR_KINDS
    )
    assert [found["metadata"]["labels"]["release"] for found in objects] == 4 * ["stack"]
    misspelt = json.loads(json.dumps(of_kind(objects, "PodMonitor")[0]).replace("honorL", "honourL"))
    assert refused_fields([*objects, misspelt]) == ["honourLabels"]


@pytest.mark.parametrize("credential", ["basicAuth", "bearerToken"])
def test_the_operators_schemas_accept_protected_scrapes_and_relabelings(credential):
    web = {"tls": {"secretName": "web"}, credential: {"secretName": "login"}}
    drop = {"action": "drop", "sourceLabels": ["__name__"], "regex": "process_.*"}
    values = {"web": web, "sidecar": {"web": web}, "podMonitor": {"metricRelabelings": [drop]}}
    monitors = of_kind(render(BOTH_MODES | values), "PodMonitor")
    endpoints = [monitor["spec"]["podMetricsEndpoints"][0] for monitor in monitors]
    assert [(each["scheme"], each["metricRelabelings"][-1]) for each in endpoints] == 3 * [("https", drop)]
    assert refused_fields(monitors) == []


def test_without_the_operator_pods_ask_to_be_scraped_by_annotation():
    objects = render(operator=False)
    assert not of_kind(objects, *OPERATOR_KINDS)
    assert (
        only(objects, "DaemonSet")["spec"]["template"]["metadata"]["annotations"]["prometheus.io/port"]
        == "10480"
    )
    assert "prometheus.io" not in str(only(render(), "DaemonSet"))


def test_exactly_one_monitor_scrapes_each_kind_of_pod():
    objects = render(BOTH_MODES)
    for path in set(EXAMPLES.glob("*.yaml")) - set(EXAMPLES.glob("*.patch.yaml")):
        objects += parse(path.read_text())
    pods = [workload["spec"]["template"] for workload in of_kind(objects, "DaemonSet", "Deployment", "Job")]
    assert len(pods) == 5
    for pod in pods:
        monitors = [found["spec"] for found in of_kind(objects, "PodMonitor")]
        (monitor,) = (spec for spec in monitors if selects(spec["selector"], pod["metadata"]["labels"]))
        (endpoint,) = monitor["podMetricsEndpoints"]
        containers = pod["spec"].get("initContainers", []) + pod["spec"]["containers"]
        assert [port["name"] for c in containers for port in c.get("ports", ())].count(endpoint["port"]) == 1
        assert endpoint["honorLabels"] is True


def test_prometheus_labels_each_target_as_the_alerts_expect(tmp_path):
    discovered = {
        "namespace": "ns",
        "pod": "pod-0",
        "container": "trtexporter",
        "__meta_kubernetes_pod_node_name": "gpu-1",
        "__meta_kubernetes_pod_label_trtexporter_workload": "triton",
    }
    address = f"127.0.0.1:{free_port()}"
    jobs = [scrape_job(monitor, address, discovered) for monitor in of_kind(render(BOTH_MODES), "PodMonitor")]
    with prometheus(tmp_path, scrape_configs=jobs) as server:
        eventually(lambda: len(server.api("targets")["activeTargets"]) == len(jobs))
        targets = server.api("targets")["activeTargets"]
    assert {target["labels"].pop("job"): target["labels"] for target in targets} == {
        "trtexporter-node": {"namespace": "ns", "instance": "gpu-1", "node": "gpu-1"},
        "trtexporter-gateway": {"namespace": "ns", "instance": "trtexporter-gateway"},
        "trtexporter-sidecar": {
            "namespace": "ns",
            "instance": address,
            "node": "gpu-1",
            "workload": "triton",
            "pod": "pod-0",
            "container": "trtexporter",
        },
    }


def test_the_rules_are_those_of_the_plain_file_but_know_the_exporters_namespace():
    plain = json.dumps(plain_rules()).replace("--all-namespaces", "--namespace monitoring")
    assert only(render(), "PrometheusRule")["spec"] == json.loads(plain)


def test_thresholds_severities_and_annotations_are_values(tmp_path):
    changes = {
        "TensorRTBuildSlower": {
            "thresholds": {"ratio": 2.25, "earlier": "10"},
            "severity": "page",
            "for": "0s",
        },
        "TensorRTExporterBehind": {
            "thresholds": {"bytes": 50_000_000},
            "annotations": {"owner": "{{ $labels.node }}"},
            "labels": {"team": "infra"},
        },
    }
    values = {"alerts": changes, "alertAnnotations": {"owner": "ml"}, "alertLabels": {"team": "ml"}}
    spec = only(render({"prometheusRule": values}), "PrometheusRule")["spec"]
    tuned, plain = by_name(spec), by_name(plain_rules())

    slower, behind = (tuned.pop(name) for name in changes)
    assert slower["expr"] == plain["TensorRTBuildSlower"]["expr"].replace("> 1.5", "> 2.25").replace(
        ">= 3", ">= 10"
    )
    assert (slower["labels"], slower["for"]) == ({"severity": "page", "team": "ml"}, "0s")
    assert float(behind["expr"].rpartition(">")[2]) == 50_000_000
    assert (behind["annotations"]["owner"], behind["labels"]["team"]) == ("{{ $labels.node }}", "infra")
    for name, rule in tuned.items():
        assert (rule["expr"], rule["annotations"]["owner"]) == (plain[name]["expr"], "ml")
    (tmp_path / "rules.json").write_text(json.dumps(spec))
    assert "SUCCESS" in call("promtool", "check", "rules", tmp_path / "rules.json")


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"BuildSlower": {"severity": "page"}}, "there is no alert BuildSlower"),
        ({"TensorRTBuildSlower": {"thresholds": {"factor": 2}}}, "no threshold factor; it has .*ratio=1.5"),
        ({"TensorRTBuildStuck": {"thresholds": {"seconds": 100_000}}}, "must be under 86400"),
        ({"TensorRTBuildFailed": {"thresholds": {"ratio": 2}}}, "no threshold ratio; it has none"),
        ({"TensorRTBuildSlower": {"thresholds": {"ratio": "2x"}}}, "thresholds/ratio"),
    ],
)
def test_a_misspelt_change_to_an_alert_is_refused(changes, told):
    with pytest.raises(RefusedError, match=told):
        render({"prometheusRule": {"alerts": changes}})


def test_alerts_can_be_left_out_and_labelled(tmp_path):
    first, *others = plain = by_name(plain_rules())
    values = {"prometheusRule": {"disabled": [first], "alertLabels": {"team": "ml"}}}
    spec = only(render(values), "PrometheusRule")["spec"]

    labels = {name: rule["labels"] for name, rule in by_name(spec).items()}
    assert labels == {name: plain[name]["labels"] | {"team": "ml"} for name in others}
    (tmp_path / "rules.json").write_text(json.dumps(spec))
    assert "SUCCESS" in call("promtool", "check", "rules", tmp_path / "rules.json")


@pytest.mark.parametrize(("namespace", "expected"), [("", "monitoring"), ("grafana", "grafana")])
def test_each_dashboard_reaches_grafanas_loader_unchanged(namespace, expected):
    maps = of_kind(render({"dashboards": {"namespace": namespace}}), "ConfigMap")
    loaded = [found for found in maps if found["metadata"]["labels"].get("grafana_dashboard") == "1"]
    texts = [text for found in loaded for text in found["data"].values()]
    assert sorted(texts) == sorted(path.read_text() for path in DEPLOY.glob("grafana/*.json"))
    assert {found["metadata"]["namespace"] for found in loaded} == {expected}
