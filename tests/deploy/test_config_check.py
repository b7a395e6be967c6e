"""The hook that checks a new config, run by the real Helm, Job controller and scheduler."""

import json
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.certificates import tls_data
from tests.support.helm import CHART, RefusedError, call, hooks, of_kind, render, secret, selects
from tests.support.jobs import job_runner
from tests.support.kubernetes import api_server
from tests.support.processes import eventually

BOTH = {"gateway": {"enabled": True}}
GATEWAY = BOTH | {"daemonset": {"enabled": False}}
BAD = {"config": {"messages": [{"name": "quota", "pattern": "quota (exceeded"}]}}
CA_FILE = {"name": "OTEL_EXPORTER_OTLP_CERTIFICATE", "value": "/collector/ca.crt"}
OTLP = {"otlp": {"endpoint": "https://127.0.0.1:4318"}}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with api_server(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.add_operator_kinds()
        yield cluster


@pytest.fixture(scope="module")
def jobs(tmp_path_factory, cluster):
    with job_runner(tmp_path_factory.mktemp("jobs"), cluster) as runner:
        yield runner


class Release:
    """In a `restricted` namespace, which admits the DaemonSet and refuses only its pods."""

    def __init__(self, cluster, jobs):
        self._cluster, self._jobs = cluster, jobs
        self.namespace = cluster.namespace("restricted")

    def apply(self, values=None, *options, chart=CHART):
        arguments = ["upgrade", "--install", "gpu", chart, f"--namespace={self.namespace}", *options]
        return self._cluster.helm(*arguments, values=values)

    def create(self, *objects):
        self._cluster.create(objects, f"--namespace={self.namespace}")

    def get(self, kinds):
        return self._cluster.get(self.namespace, kinds)

    def live(self):
        """With their resource versions, so that any write shows."""
        return self.get("configmaps,daemonsets,deployments,podmonitors")

    @property
    def checks(self):
        return self._jobs.ran(self.namespace)


@pytest.fixture
def release(cluster, jobs):
    return Release(cluster, jobs)


@contextmanager
def cordoned(cluster, *nodes):
    for node in nodes:
        cluster.kubectl("cordon", node)
    try:
        yield
    finally:
        for node in nodes:
            cluster.kubectl("uncordon", node)


@pytest.mark.parametrize("mode", [{}, GATEWAY], ids=["daemonset", "gateway"])
def test_a_bad_pattern_fails_the_upgrade_with_its_cause_and_changes_nothing(release, mode):
    release.apply(mode)
    before = release.live()
    with pytest.raises(RefusedError, match=r"trtexporter: .*quota"):
        release.apply(mode | BAD)
    assert release.live() == before

    (left,) = release.get("jobs")
    assert left["spec"]["ttlSecondsAfterFinished"]
    release.apply(mode | {"config": {"messages": [{"name": "quota", "pattern": "quota (exceeded)"}]}})
    assert "quota (exceeded)" in str(release.get("configmaps"))
    eventually(lambda: not release.get("jobs,pods"))


def test_a_refused_install_makes_nothing_and_can_be_tried_again(release):
    with pytest.raises(RefusedError, match="OTEL_EXPORTER_OTLP_TIMEOUT"):
        release.apply(BOTH | OTLP | {"env": [{"name": "OTEL_EXPORTER_OTLP_TIMEOUT", "value": "10s"}]})
    assert not release.live()
    release.apply(BOTH)
    owners = [pod["metadata"]["labels"]["job-name"] for pod in release.checks[-2:]]
    assert owners == ["gpu-trtexporter-check-gateway", "gpu-trtexporter-check-node"]


def test_it_can_be_turned_off_and_a_rollback_never_waits_for_it(cluster, release):
    release.apply()
    release.apply(BAD | {"configCheck": {"enabled": False}})
    assert "quota" in str(release.get("configmaps"))
    call("helm", "rollback", "gpu", "1", f"--namespace={release.namespace}", kubeconfig=cluster.kubeconfig)
    assert "quota" not in str(release.get("configmaps"))
    assert len(release.checks) == 1


def test_secrets_may_come_after_the_install_but_not_after_an_upgrade(release, tmp_path):
    values = OTLP | {
        "web": {"tls": {"secretName": "web"}, "bearerToken": {"secretName": "token"}},
        "gateway": {"enabled": True, "ports": {"tcp": 0, "udp": 0}, "tls": {"secretName": "syslog"}},
        "extraVolumes": [{"name": "collector", "secret": {"secretName": "web", "defaultMode": 0o400}}],
        "extraVolumeMounts": [{"name": "collector", "mountPath": "/collector"}],
        "env": [CA_FILE, {"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "token", "key": "token"}}}],
    }
    notes = release.apply(values)
    assert [line.split()[3] for line in notes.splitlines() if "exist yet" in line] == [
        "syslog",
        "token",
        "web",
    ]

    release.create(secret("web", tls_data(tmp_path, "web")), secret("token", {"token": "t"}))
    with pytest.raises(RefusedError, match=r"cannot read .*/tls/tls\.crt"):
        release.apply(values)
    release.create(secret("syslog", tls_data(tmp_path, "syslog")))
    assert "exist yet" not in release.apply(values)
    with pytest.raises(RefusedError, match=r"misspelt\.crt, which is missing"):
        release.apply(values | {"env": [CA_FILE | {"value": "/collector/misspelt.crt"}]})


def test_a_parent_chart_can_make_a_secret_in_the_same_upgrade(release, tmp_path):
    (tmp_path / "templates").mkdir()
    (tmp_path / "Chart.yaml").write_text("{apiVersion: v2, name: parent, version: 1.0.0}")
    call("helm", "package", CHART, f"--destination={tmp_path}/charts")
    release.apply(chart=tmp_path)
    (tmp_path / "templates" / "secret.yaml").write_text(json.dumps(secret("token", {"token": "t"})))
    release.apply({"trtexporter": {"web": {"bearerToken": {"secretName": "token"}}}}, chart=tmp_path)
    assert len(release.checks) == 2


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"users": "no-password", "username": "u", "password": "p"}, "line 1 is not USER:PASSWORD"),
        ({"users": "u:p"}, "the Secret login has no key username"),
    ],
)
def test_a_secret_that_exists_is_checked_for_the_daemon_and_for_prometheus(release, data, cause):
    release.create(secret("login", data))
    with pytest.raises(RefusedError, match=cause):
        release.apply({"web": {"basicAuth": {"secretName": "login"}}})


def test_an_upgrade_never_leaves_sidecars_unscraped_for_want_of_a_secret(release):
    alone = {"daemonset": {"enabled": False}}
    protected = alone | {"sidecar": {"web": {"tls": {"secretName": "theirs"}}}}
    release.apply(alone)
    with pytest.raises(RefusedError, match="the Secret theirs does not exist"):
        release.apply(protected)
    assert "theirs" in release.apply(protected, "--dry-run=client")


def test_a_file_on_the_nodes_is_left_unchecked(release):
    volumes = {
        "extraVolumes": [{"name": "collector", "hostPath": {"path": "/etc/collector"}}],
        "extraVolumeMounts": [{"name": "collector", "mountPath": "/collector/"}],
    }
    socket = {"name": "TRTEXPORTER_SYSLOG", "value": "unix:///collector/log.sock"}
    for _ in ("install", "upgrade"):
        release.apply(volumes | OTLP | {"env": [CA_FILE, socket]})
    assert len(release.checks) == 2


@pytest.mark.parametrize(
    ("closed", "values", "node"),
    [
        ([], {}, "gpu"),
        (["cpu"], {}, "gpu"),
        (["gpu"], {}, "cpu"),
        (["gpu"], {"daemonset": {"tolerations": [{"operator": "Exists"}]}}, "cpu"),
        (
            ["cpu"],
            GATEWAY | {"configCheck": {"tolerations": [{"operator": "Exists", "key": "nvidia.com/gpu"}]}},
            "gpu",
        ),
    ],
    ids=["prefers-gpus", "only-tainted", "no-gpus", "never-a-closed-node", "own-tolerations"],
)
def test_it_finds_a_node(cluster, release, closed, values, node):
    with cordoned(cluster, *closed):
        release.apply(values)
    assert [pod["spec"]["nodeName"] for pod in release.checks] == [node]


def test_with_no_node_it_gives_up_at_its_deadline(release):
    with pytest.raises(RefusedError, match="Failed"):
        release.apply({"configCheck": {"deadlineSeconds": 1, "nodeSelector": {"pool": "none"}}})
    (job,) = release.get("jobs")
    assert {condition["reason"] for condition in job["status"]["conditions"]} == {"DeadlineExceeded"}


def test_an_upgrade_that_reuses_values_without_the_newer_keys_is_checked(release, tmp_path):
    """`--reuse-values` puts the earlier chart's defaults in place of this one's."""
    (tmp_path / "Chart.yaml").write_text((CHART / "Chart.yaml").read_text())
    (tmp_path / "values.yaml").write_text((Path(__file__).parent / "values-0.1.0.yaml").read_text())
    release.apply(BOTH, chart=tmp_path)
    with pytest.raises(RefusedError, match=r"trtexporter: .*quota"):
        release.apply(BAD, "--reuse-values")

    release.create(secret("web", tls_data(tmp_path, "web")))
    release.apply({"web": {"tls": {"secretName": "web"}}}, "--reuse-values")
    expected = render(BOTH | {"web": {"tls": {"secretName": "web"}}}, release="gpu")
    assert [
        found["spec"]["podMetricsEndpoints"][0].get("tlsConfig") for found in release.get("podmonitors")
    ] == [
        found["spec"]["podMetricsEndpoints"][0].get("tlsConfig") for found in of_kind(expected, "PodMonitor")
    ]


def test_sidecars_alone_need_no_hook():
    assert not hooks({"daemonset": {"enabled": False}})


@pytest.mark.parametrize("operator", [True, False])
def test_nothing_selects_scrapes_or_meshes_its_pods(operator):
    own = {
        "podLabels": {"team": "ml", "sidecar.istio.io/inject": "true"},
        "podAnnotations": {"prometheus.io/scrape": "true"},
    }
    values = {"daemonset": own, "gateway": own | {"enabled": True}, "image": {"pullSecrets": ["registry"]}}
    objects = render(values, operator=operator)
    selectors = [
        found["spec"]["selector"] for found in of_kind(objects, "DaemonSet", "Deployment", "PodMonitor")
    ]
    selectors += [{"matchLabels": found["spec"]["selector"]} for found in of_kind(objects, "Service")]
    first, second = (job["spec"]["template"] for job in hooks(values))
    for pod in first, second:
        labels, annotations = pod["metadata"]["labels"], pod["metadata"]["annotations"]
        assert not [selector for selector in selectors if selects(selector, labels)]
        assert "prometheus.io/scrape" not in annotations
        assert (labels["sidecar.istio.io/inject"], annotations["linkerd.io/inject"]) == ("false", "disabled")
        assert labels["team"] == "ml"
        assert pod["spec"]["imagePullSecrets"] == [{"name": "registry"}]
