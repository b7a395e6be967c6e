"""What the chart renders, and what it refuses."""

import itertools
import json
import re

import pytest

from tests.support.helm import CHART, EXAMPLES, RefusedError, call, of_kind, only, render
from tools import examples
from trtexporter import __version__
from trtexporter.metrics.label_names import RESERVED_LABELS
from trtexporter.records.settings import Settings

SCHEMA = json.loads((CHART / "values.schema.json").read_text())


def pod_of(values, kind="DaemonSet"):
    return only(render(values), kind)["spec"]["template"]


def test_lint():
    assert "0 chart(s) failed" in call("helm", "lint", "--strict", CHART)


def test_the_default_image_tag_is_the_package_version():
    (container,) = pod_of({})["spec"]["containers"]
    assert container["image"] == f"trtexporter:{__version__}"


def test_the_plain_examples_match_the_example_chart(example_chart):
    for name, text in examples.generate(example_chart).items():
        assert (EXAMPLES / name).read_text() == text, "run `make examples`"


def test_the_daemonset_has_the_least_privilege_that_reads_pod_logs():
    objects = render()
    pod = only(objects, "DaemonSet")["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    assert not of_kind(objects, "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding")
    assert pod["automountServiceAccountToken"] is False
    assert container["securityContext"]["capabilities"] == {"drop": ["ALL"]}
    assert container["securityContext"]["readOnlyRootFilesystem"] is True
    assert [mount["name"] for mount in container["volumeMounts"] if not mount.get("readOnly")] == ["state"]


@pytest.mark.parametrize(
    ("placement", "selector"),
    [
        ({}, {"nvidia.com/gpu.present": "true"}),
        ({"nodeSelector": {"pool": "gpu"}}, {"pool": "gpu"}),
        ({"affinity": {"nodeAffinity": {}}}, {}),
    ],
)
def test_a_placement_replaces_the_default_one_instead_of_narrowing_it(placement, selector):
    assert pod_of({"daemonset": placement})["spec"]["nodeSelector"] == selector


def test_a_mode_changes_only_its_own_resources(example_chart):
    values = {
        "resources": {"limits": {"memory": "200Mi"}},
        "daemonset": {"resources": {"requests": {"cpu": "1"}, "limits": {"memory": None}}},
        "gateway": {"enabled": True, "resources": {"limits": {"memory": "1Gi"}}},
    }
    sidecar = {"resources": values["resources"], "sidecar": {"resources": {"requests": {"memory": "32Mi"}}}}
    job = only(render({"trtexporter": sidecar}, chart=example_chart), "Job")["spec"]["template"]
    containers = [pod_of(values, kind)["spec"]["containers"][0] for kind in ("DaemonSet", "Deployment")]
    assert [each["resources"] for each in containers + job["spec"]["initContainers"]] == [
        {"requests": {"cpu": "1", "memory": "72Mi"}, "limits": {}},
        {"requests": {"cpu": "10m", "memory": "72Mi"}, "limits": {"memory": "1Gi"}},
        {"requests": {"cpu": "10m", "memory": "32Mi"}, "limits": {"memory": "200Mi"}},
    ]


def test_no_file_that_can_change_is_mounted_by_subpath():
    values = {"web": {"tls": {"secretName": "a"}}, "gateway": {"enabled": True, "tls": {"secretName": "b"}}}
    assert "subPath" not in str(of_kind(render(values), "DaemonSet", "Deployment"))


def test_two_releases_on_a_node_keep_their_state_apart():
    def state(release):
        volumes = only(render(release=release), "DaemonSet")["spec"]["template"]["spec"]["volumes"]
        return next(volume["hostPath"]["path"] for volume in volumes if volume["name"] == "state")

    assert state("one") != state("two")


@pytest.mark.parametrize("endpoint", ["", "http://collector:4318"])
def test_the_network_policy_opens_the_pods_ports_and_egress_only_for_otlp(endpoint):
    gateway = {"enabled": True, "ports": {"udp": 0}, "tls": {"secretName": "tls"}}
    objects = render({"gateway": gateway, "networkPolicy": {"enabled": True}, "otlp": {"endpoint": endpoint}})
    for workload in of_kind(objects, "DaemonSet", "Deployment"):
        policies = [found["spec"] for found in of_kind(objects, "NetworkPolicy")]
        (policy,) = (spec for spec in policies if spec["podSelector"] == workload["spec"]["selector"])
        (container,) = workload["spec"]["template"]["spec"]["containers"]
        opened = {(port["port"], port["protocol"]) for rule in policy["ingress"] for port in rule["ports"]}
        assert opened == {(port["containerPort"], port.get("protocol", "TCP")) for port in container["ports"]}
        assert "Egress" in policy["policyTypes"]
        assert ("egress" in policy) == bool(endpoint)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"daemonSet": {"enabled": False}}, "daemonSet"),
        ({"daemonset": {"namespaces": "inference"}}, "namespaces"),
        ({"daemonset": {"namespaces": ["a,b"]}}, "namespaces"),
        ({"image": {"repository": "registry.example/trtexporter:0.1.0"}}, "repository"),
        ({"config": {"listen": ":1"}}, "listen"),
        ({"config": {"label": {"team-name": "ml"}}}, "team-name"),
        ({"config": {"label": {"reason": "mine"}}}, "reason"),
        ({"config": {"label": {"release": 1.10}}}, "label/release"),
        ({"extraVolumes": [{"name": "state", "emptyDir": {}}]}, "a volume called state"),
        ({"daemonset": {"podLogs": "logs"}}, "podLogs"),
        ({"otlp": {"endpoint": "collector:4318"}}, "endpoint"),
        ({"gateway": {"enabled": True, "ports": {"tcp": 0, "udp": 0}}}, "no open port"),
        ({"gateway": {"enabled": True, "tls": {"verifyClients": True}}}, "needs gateway.tls.secretName"),
        ({"prometheusRule": {"disabled": ["Misspelt"]}}, "there is no alert Misspelt"),
    ],
)
def test_a_bad_value_is_refused_by_name(values, cause):
    with pytest.raises(RefusedError, match=cause):
        render(values)


def test_the_schema_knows_the_daemons_settings_and_reserved_labels():
    """A sidecar that refused its arguments would keep its workload from becoming ready."""
    config = SCHEMA["properties"]["config"]["properties"]
    assert set(config) <= set(Settings.__struct_fields__)
    assert set(config["label"]["propertyNames"]["not"]["enum"]) == RESERVED_LABELS


def test_every_value_is_explained_where_the_docs_point():
    assert "/values.yaml)" in (CHART.parents[2] / "docs" / "deploy.md").read_text()
    as_in_kubernetes = {
        *("enabled", "repository", "pullPolicy", "resources", "requests", "limits", "labels", "annotations"),
        *("podLabels", "podAnnotations", "securityContext", "podSecurityContext", "extraVolumeMounts"),
        *("affinity", "nodeSelector", "tolerations", "priorityClassName"),
    }
    lines = (CHART / "values.yaml").read_text().splitlines()
    for above, line in itertools.pairwise(lines):
        if (key := re.match(r"(?:  )?(\w+):", line)) and key[1] not in as_in_kubernetes:
            assert above.lstrip().startswith("#"), f"{key[1]} has no comment"
