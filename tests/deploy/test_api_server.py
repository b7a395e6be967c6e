"""A real API server judges the chart and the examples. `helm lint` alone passes a misspelt field."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

from tests.support import logs
from tests.support.helm import (
    CHART,
    EXAMPLES,
    RefusedError,
    hooks,
    of_kind,
    only,
    parse,
    platform,
    render,
    secret,
)
from tests.support.kubernetes import api_server
from tests.support.pods import LocalPod, write_pod_log
from tests.support.processes import eventually
from trtexporter.daemon.changes import RELOADABLE

EVERYTHING = yaml.safe_load((Path(__file__).parent / "everything.yaml").read_text())
NO_DAEMONSET = {"daemonset": {"enabled": False}}
MODES = {
    "default": ({}, {"DaemonSet"}),
    "stateless": ({"daemonset": {"stateHostPath": ""}, "networkPolicy": {"enabled": True}}, {"DaemonSet"}),
    "gateway": (NO_DAEMONSET | {"gateway": {"enabled": True}}, {"Deployment"}),
    "sidecars-only": (NO_DAEMONSET, set()),
    "autopilot": (platform("gke-autopilot"), {"DaemonSet"}),
    "openshift": (platform("openshift"), {"DaemonSet"}),
    "openshift-gateway": (
        NO_DAEMONSET | {"gateway": platform("openshift")["gateway"] | {"enabled": True}},
        {"Deployment"},
    ),
    "logs-at-our-mount": ({"daemonset": {"podLogs": "/var/lib/trtexporter/"}}, {"DaemonSet"}),
    "everything": (EVERYTHING, {"DaemonSet", "Deployment"}),
}
MANIFESTS = sorted(set(EXAMPLES.glob("*.yaml")) - set(EXAMPLES.glob("*.patch.yaml")))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with api_server(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.add_operator_kinds()
        yield cluster


@pytest.mark.parametrize(("values", "kinds"), MODES.values(), ids=MODES)
def test_each_mode_installs_and_its_pods_are_admitted(cluster, values, kinds):
    namespace = cluster.namespace("privileged" if "DaemonSet" in kinds else "restricted")
    cluster.helm("install", "gpu", CHART, f"--namespace={namespace}", values=values)

    installed = cluster.get(namespace, "daemonsets,deployments,podmonitors,prometheusrules")
    assert {found["kind"] for found in installed} == kinds | {"PodMonitor", "PrometheusRule"}
    for workload in of_kind(installed, *kinds):
        cluster.admit_pod(namespace, workload)
    for hook in hooks(values):
        cluster.admit_pod(cluster.namespace("restricted"), hook)


def test_only_a_setting_that_the_daemon_cannot_reload_replaces_the_pods(cluster):
    namespace = cluster.namespace("privileged")
    cluster.create([secret("token", {"old": "a", "new": "b"})], f"--namespace={namespace}")

    def upgrade(values):
        """Kubernetes counts each change to a workload's spec."""
        cluster.helm(
            "upgrade", "--install", "gpu", CHART, f"--namespace={namespace}", "--reuse-values", values=values
        )
        return [found["metadata"]["generation"] for found in cluster.get(namespace, "daemonsets,deployments")]

    reloaded = {
        "model": "m",
        "label": {"a": "b"},
        "messages": [{"name": "n", "contains": "c"}],
        "log_level": "debug",
    }
    read_once = {
        "max_series": 5000,
        "evidence": False,
        "public_evidence": True,
        "evidence_in_metrics": True,
        "from_end": True,
    }
    schema = json.loads((CHART / "values.schema.json").read_text())
    assert set(reloaded | read_once) == set(schema["properties"]["config"]["properties"])
    assert set(reloaded) == set(reloaded | read_once) & set(RELOADABLE)
    changes = [{"config": {key: value}} for key, value in read_once.items()]
    changes += [{"web": {"bearerToken": {"secretName": "token", "key": key}}} for key in ("old", "new")]

    assert upgrade({"gateway": {"enabled": True, "tls": {"secretName": "syslog"}}}) == [1, 1]
    assert upgrade({"config": reloaded, "daemonset": {"namespaces": ["ml"], "excludeContainers": ["a"]}}) == [
        1,
        1,
    ]
    assert "/ml_*/" in str(cluster.get(namespace, "configmaps"))
    for generation, values in enumerate(changes, 2):
        assert upgrade(values) == [generation, generation], values
    assert upgrade({"gateway": {"tls": {"verifyClients": True}}}) == [generation, generation + 1]


@pytest.mark.parametrize(
    "more", [[], ["a <no value> b"], ["a\u2028b\u2029c"]], ids=["block", "helm", "breaks"]
)
def test_odd_values_reach_the_daemon_as_typed(cluster, tmp_path, more):
    texts = [
        "007",
        "1.10",
        "1e3",
        "0x1F",
        "no",
        "null",
        "~",
        "<<",
        "$HOME",
        "$(POD_NAME) $$ ${A}",
        "{{ .a }}",
    ]
    texts += [
        'it\'s "so"',
        "a: b # c",
        " padded ",
        "back\\slash",
        "*a &b",
        "é日本🙂",
        "word " * 30 + "end",
        *more,
    ]
    label = {f"l{number}": text for number, text in enumerate(texts)} | {"y": "n", "null": "on"}
    messages = [{"name": "cost", "pattern": r"""costs \$\d+ '(a|b)' "c"$"""}]
    config = {"label": label, "model": "1.10", "messages": messages, "max_series": 12_000_000}
    namespace = cluster.namespace("privileged")
    cluster.helm("install", "gpu", CHART, f"--namespace={namespace}", values={"config": config})

    installed = cluster.get(namespace, "daemonsets,configmaps")
    pod = LocalPod(tmp_path, only(installed, "DaemonSet"), installed)
    write_pod_log(pod, logs.build_start() + """costs $5 'a' "c"\n""" + logs.build_failure())
    with pod.start():
        scrape = pod.scrape_when("build_failures_total", 1)
    (failure,) = scrape.select("build_failures_total", model="1.10")
    spelled_out = {0x2028: r"\u2028", 0x2029: r"\u2029"}  # As the daemon shows them in any label.
    for name, text in label.items():
        assert failure.labels[name] == text.translate(spelled_out)
    assert 'message="cost"' in scrape.text
    assert scrape.total("trtexporter_series_limit") > 1_000_000


def test_the_notes_tell_of_what_is_open_and_of_what_a_scrape_needs(cluster):
    def notes(**values):
        values["web"] = {"tls": {"secretName": "web"}}
        return cluster.helm(
            "install", "gpu", CHART, f"--namespace={cluster.namespace('privileged')}", values=values
        )

    assert "sidecars are open" in notes()
    protected = notes(sidecar={"web": {"tls": {"secretName": "theirs"}}})
    assert "sidecars are open" not in protected
    assert "https://localhost:10480" in protected
    assert "Secret theirs does not exist yet" in protected
    assert "Give that job those of:\n  * the Secret web" in notes(podMonitor={"enabled": False})


def test_an_upgrade_can_change_every_value_and_change_it_back(cluster):
    namespace = cluster.namespace("privileged")
    both = {"gateway": {"enabled": True}}
    secrets = [secret(name, {"current": "token"}) for name in ("web", "login", "token")]
    cluster.create(secrets, f"--namespace={namespace}")
    for values in (both, EVERYTHING | {"fullnameOverride": ""}, both):
        cluster.helm("upgrade", "--install", "gpu", CHART, f"--namespace={namespace}", values=values)
    (service,) = cluster.get(namespace, "services")
    assert {port["port"] for port in service["spec"]["ports"]} == {514, 601}


def test_the_daemonset_needs_the_namespace_label_that_the_notes_give(cluster):
    namespace = cluster.namespace("baseline")
    notes = cluster.helm("install", "gpu", CHART, f"--namespace={namespace}")
    (daemonset,) = cluster.get(namespace, "daemonsets")
    with pytest.raises(RefusedError, match="hostPath"):
        cluster.admit_pod(namespace, daemonset)

    (advice,) = (line.split() for line in notes.splitlines() if "kubectl label" in line)
    cluster.kubectl(*advice[1:])

    def is_admitted():  # Admission reads namespaces from a cache.
        with suppress(RefusedError):
            return cluster.admit_pod(namespace, daemonset)

    eventually(is_admitted)


@pytest.mark.parametrize("path", MANIFESTS, ids=lambda path: path.stem)
def test_each_example_is_admitted_at_the_restricted_level(cluster, path):
    namespace = cluster.namespace("restricted")
    cluster.kubectl("apply", f"--namespace={namespace}", f"--filename={path}")
    (workload,) = cluster.get(namespace, "deployments,jobs")
    cluster.admit_pod(namespace, workload)


def test_another_chart_can_include_the_sidecar_with_every_option(cluster, example_chart):
    namespace = cluster.namespace("restricted")
    options = {key: EVERYTHING[key] for key in ("image", "resources", "config", "env", "otlp", "sidecar")}
    options |= {key: EVERYTHING[key] for key in ("extraVolumes", "extraVolumeMounts")}
    cluster.helm("install", "app", example_chart, f"--namespace={namespace}", values={"trtexporter": options})

    installed = cluster.get(namespace, "daemonsets,deployments,jobs,podmonitors,prometheusrules,configmaps")
    assert sorted(found["kind"] for found in installed) == ["Deployment", "Job"]
    for workload in installed:
        cluster.admit_pod(namespace, workload)


def test_the_patch_turns_a_plain_triton_into_the_example(cluster):
    example = only(parse((EXAMPLES / "triton-sidecar.yaml").read_text()), "Deployment")
    expected, patched = cluster.namespace("restricted"), cluster.namespace("restricted")
    cluster.create([example], f"--namespace={expected}")

    pod = example["spec"]["template"]
    (triton,) = pod["spec"]["containers"]
    pod["metadata"] = {"labels": {"app": "triton"}}
    del pod["spec"]["initContainers"], pod["spec"]["terminationGracePeriodSeconds"], triton["command"]
    del pod["spec"]["volumes"][:2], triton["volumeMounts"][0]
    assert "trtexporter" not in str(example)
    cluster.create([example], f"--namespace={patched}")
    patch = EXAMPLES / "triton-sidecar.patch.yaml"
    cluster.kubectl("patch", "deployment", "triton", f"--namespace={patched}", f"--patch-file={patch}")

    assert cluster.get(patched, "deployments")[0]["spec"] == cluster.get(expected, "deployments")[0]["spec"]


def test_the_server_would_refuse_a_misspelt_field(cluster):
    daemonset = only(render({"daemonset": {"securityContext": {"runAsUzer": 1}}}), "DaemonSet")
    daemonset["metadata"]["namespace"] = cluster.namespace("privileged")
    with pytest.raises(RefusedError, match="runAsUzer"):
        cluster.create([daemonset])
