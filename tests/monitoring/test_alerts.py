"""When each alert fires, and what it says. The cases are promtool's, with each alert's summary."""

import re
from pathlib import Path

import pytest
import yaml

from tests.support.alerts import all_rules, annotations_given, by_name, plain_rules, promtool_test
from tests.support.dashboards import DEPLOY

CASES = {
    path.stem: yaml.safe_load(path.read_text())["tests"] for path in Path(__file__).parent.glob("cases/*")
}
CHECKS = [
    (case, check) for name in sorted(CASES) for case in CASES[name] for check in case["alert_rule_test"]
]
RULES = by_name(all_rules())


@pytest.mark.parametrize("name", sorted(CASES))
def test_promtool_agrees_with_every_case(tmp_path, name):
    checked = {check["alertname"] for case in CASES[name] for check in case["alert_rule_test"]}
    rules = {
        "groups": [group for group in all_rules()["groups"] if checked & by_name({"groups": [group]}).keys()]
    }
    for rule in by_name(rules).values():
        rule["annotations"] = {"summary": rule["annotations"]["summary"]}
    result = promtool_test(tmp_path, rules, CASES[name])
    assert result.returncode == 0, result.stdout


def test_every_alert_has_a_firing_and_a_quiet_case():
    covered = {(check["alertname"], bool(check["exp_alerts"])) for _, check in CHECKS}
    assert covered == {(name, firing) for name in RULES for firing in (True, False)}


def test_every_alert_points_to_its_runbook_entry():
    for rule in RULES.values():
        page, anchor = rule["annotations"]["runbook"].split("#")
        assert f"### {anchor}\n" in (DEPLOY.parent / page).read_text().lower()


def test_no_alert_has_the_severity_that_kube_prometheus_stack_mutes():
    assert {rule["labels"]["severity"] for rule in RULES.values()} == {"warning", "critical"}


@pytest.mark.parametrize("name", by_name(plain_rules()))
def test_every_description_has_advice_a_pod_and_the_way_to_its_node(tmp_path, name):
    case, check = next(each for each in CHECKS if each[1]["alertname"] == name and each[1]["exp_alerts"])
    is_about_exporter = name.startswith("TensorRTExporter")
    added = {"job": "trtexporter-node", "instance": "gpu-1", "node": "gpu-1"}
    added |= {} if is_about_exporter else {"pod": "pod-7", "workload": "app"}

    def on_a_node(series):
        metric, labels = series["series"].split("{")
        kept = dict(re.findall(r'(\w+)="(.*?)"', labels))
        labels = ",".join(f'{key}="{value}"' for key, value in (kept | added).items() if key != "host")
        return f"{metric}{{{labels}}}"

    series = {on_a_node(each): each["values"] for each in reversed(case["input_series"])}
    case = case | {"input_series": [{"series": key, "values": values} for key, values in series.items()]}
    first, *_ = annotations_given(tmp_path, case, name, check["eval_time"])
    advice, where, way = first["description"].splitlines()
    assert re.fullmatch(r"Try: \w.{20,}", advice)
    assert re.fullmatch(
        "Where: node gpu-1" if is_about_exporter else r"Where: pod (\w+/)?pod-7 on node gpu-1", where
    )
    assert "spec.nodeName=gpu-1 " in way
    assert way.endswith("http://localhost:10480/" + ("" if is_about_exporter else "?q=pod-7"))


FAILED = 'trt_last_build_timestamp_seconds{{model="bert", outcome="failed", reason="file_io", {}}}'
POD = 'namespace="ci", workload="build", pod="build-1"'
BY_NODE = (
    "run `kubectl port-forward $(kubectl get pod --all-namespaces --selector app.kubernetes.io/name=trtexporter,"
    "app.kubernetes.io/component=node --field-selector spec.nodeName=gpu-1 --output jsonpath='--namespace "
    "{.items[0].metadata.namespace} {.items[0].metadata.name}') 10480`, then open http://localhost:10480/?q=build-1"
)
GATEWAY_UP = 'up{job="trtexporter-gateway", instance="logs-gateway", namespace="mon"}'
SIDECAR = [
    "Status page: run `kubectl port-forward --namespace ci build-1 10480`, then open http://localhost:10480/?q=bert",
    "Log, also after the pod has ended: `kubectl logs --namespace ci build-1 --container trtexporter`",
]


def described(folder, series):
    inputs = [{"series": name, "values": values} for name, values in series.items()]
    (given,) = annotations_given(
        folder, {"interval": "1m", "input_series": inputs}, "TensorRTBuildFailed", "5m"
    )
    return given["description"].splitlines()


@pytest.mark.parametrize(
    ("labels", "where", "way"),
    [
        (
            f'job="trtexporter-node", instance="gpu-1", node="gpu-1", {POD}',
            "pod ci/build-1 on node gpu-1",
            [f"Status page: {BY_NODE}"],
        ),
        (f'job="trtexporter", instance="gpu-1", {POD}', "pod ci/build-1", [f"Status page: {BY_NODE}"]),
        (
            f'job="trtexporter-sidecar", instance="10.0.0.7:10480", node="gpu-1", {POD}',
            "pod ci/build-1 on node gpu-1",
            SIDECAR,
        ),
        (f'job="trtexporter", instance="build-1", {POD}', "pod ci/build-1", SIDECAR),
        (
            'job="trtexporter-gateway", instance="logs-gateway", namespace="mon", host="orin-3"',
            "host orin-3",
            [
                "Status page: run `kubectl port-forward --namespace mon deployment/logs-gateway 10480`, then open http://localhost:10480/?q=orin-3"
            ],
        ),
        (
            'instance="10.0.0.9:10480", node="gpu-1", host="orin-3"',
            "host orin-3",
            [
                "Status page: run `kubectl port-forward --namespace mon annotated-0 10480`, then open http://localhost:10480/?q=bert"
            ],
        ),
        (
            'instance="nano-1:9000"',
            "nano-1:9000",
            [
                "Status page: run `ssh -N -L 10480:localhost:9000 nano-1`, then open http://localhost:10480/?q=bert"
            ],
        ),
        (
            'instance="[2001:db8::1]:9000"',
            "[2001:db8::1]:9000",
            [
                "Status page: run `ssh -N -L 10480:localhost:9000 2001:db8::1`, then open http://localhost:10480/?q=bert"
            ],
        ),
        (
            'instance="nano-1"',
            "nano-1",
            [
                "Status page: run `ssh -N -L 10480:localhost:10480 nano-1`, then open http://localhost:10480/?q=bert"
            ],
        ),
        (
            'instance="127.0.0.1:9000"',
            "127.0.0.1:9000",
            ["Status page: on Prometheus's machine, open http://localhost:9000/?q=bert"],
        ),
    ],
    ids=[
        "DaemonSet",
        "pushing DaemonSet",
        "sidecar",
        "pushing sidecar",
        "gateway",
        "annotated pod",
        "host",
        "IPv6",
        "pushing host",
        "loopback",
    ],
)
def test_the_way_to_the_status_page_suits_the_deployment(tmp_path, labels, where, way):
    annotated = 'up{job="trtexporter", instance="10.0.0.9:10480", namespace="mon", pod="annotated-0"}'
    advice, *rest = described(
        tmp_path, {FAILED.format(labels): "60+0x9", annotated: "1+0x9", GATEWAY_UP: "1+0x9"}
    )
    assert advice.startswith("Try: Check the path, the volume's mount and free space")
    assert rest == [f"Where: {where}", *way]


def test_of_several_pods_the_latest_is_named_with_its_own_line(tmp_path):
    def pod(name):
        return f'instance="gpu-1", workload="build", pod="{name}"'

    info = 'trt_failure_info{{kind="build", model="bert", reason="file_io", evidence="{0}", advice="Mend {0}", {1}}}'
    series = {FAILED.format(pod(name)): f"{time}+0x9" for name, time in {"a": 60, "b": 90, "c": 70}.items()}
    series |= {info.format("other", pod("a")): "1+0x9", info.format("past", pod("b")): "1 stale"}
    series |= {info.format("{{ .present }}", pod("b")): "_ 1+0x8"}
    assert described(tmp_path, series)[:3] == [
        "Evidence: {{ .present }}",
        "Try: Mend {{ .present }}",
        "Where: pod b",
    ]


def test_a_label_from_a_log_stays_one_word_in_a_command_or_a_link(tmp_path):
    labels = 'job="trtexporter-sidecar", namespace="--kubeconfig=x", pod="a; $(reboot) `id` \\"&b"'
    way = described(tmp_path, {FAILED.format(labels).replace("bert", "a&b #c"): "60+0x9"})[2]
    assert way == (
        "Status page: run `kubectl port-forward --namespace kubeconfigx arebootidb 10480`, "
        "then open http://localhost:10480/?q=a%26b+%23c"
    )


def test_a_pushgateways_pod_is_not_taken_for_the_place(tmp_path):
    labels = 'job="trtexporter", instance="runner-7", namespace="monitoring", pod="pushgateway-0"'
    _, where, way = described(
        tmp_path, {FAILED.format(labels): "60+0x9", f"push_time_seconds{{{labels}}}": "60+0x9"}
    )
    assert where == "Where: a run on runner-7"
    assert "Its own output" in way


DEVICE = 'job="trtexporter-gateway", instance="logs-gateway", host="orin-3", program="detector"'
ANNOTATED = 'job="trtexporter", instance="10.0.0.9:10480", namespace="mon", pod="gateway-0", host="orin-3", program="detector"'


@pytest.mark.parametrize(
    ("labels", "target"),
    [
        (DEVICE, "deployment/logs-gateway"),
        (f'{DEVICE}, namespace="mon"', "deployment/logs-gateway"),
        (ANNOTATED, "gateway-0"),
    ],
    ids=["PodMonitor", "PodMonitor that keeps the namespace", "annotation"],
)
def test_a_devices_alert_names_its_program_and_leads_to_the_gateway(tmp_path, labels, target):
    info = (
        'trt_failure_info{{kind="build", model="bert", reason="file_io", evidence="{}", advice="Mend", {}}}'
    )
    series = {
        FAILED.format(labels): "60+0x9",
        info.format("another program's", labels.replace("detector", "a")): "1+0x9",
        info.format("its own", labels): "1 stale",
        GATEWAY_UP: "1+0x9",
        'up{job="trtexporter", instance="10.0.0.9:10480", namespace="mon", pod="gateway-0"}': "1+0x9",
    }
    assert described(tmp_path, series) == [
        "Evidence: its own",
        "Try: Mend",
        "Where: detector on host orin-3",
        f"Status page: run `kubectl port-forward --namespace mon {target} 10480`, then open http://localhost:10480/?q=orin-3",
    ]


def test_a_silent_devices_alert_says_how_to_give_it_a_heartbeat(tmp_path):
    (given,) = annotations_given(tmp_path, CASES["devices"][0], "TensorRTDeviceSilent", "200m")
    advice, where = given["description"].splitlines()
    assert 'module(load="immark"' in advice
    assert where == "Where: host orin-2"
