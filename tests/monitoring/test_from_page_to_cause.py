"""A real Triton fails to start. Its alert goes through the chart's rules, Prometheus and Alertmanager to a
webhook, and the commands in it and in the runbook are run with the real kubectl and API server."""

import json
import os
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.alerts import alertmanager, webhook
from tests.support.browser import chromium, expect, opened
from tests.support.components import require
from tests.support.dashboards import DEPLOY
from tests.support.helm import EXAMPLES, of_kind, only, parse, render, scrape_job
from tests.support.kubelet import kubelet
from tests.support.kubernetes import api_server
from tests.support.pods import LocalPod
from tests.support.processes import TRTEXPORTER, eventually, http_get
from tests.support.prometheus import prometheus
from tests.support.triton import triton, tritonserver, write_model

POD = "search-7d9f6c5b8-x7k2p"
CAUSE = "No module named 'tokenizers'"
LINKS = {"runbookUrl": "https://wiki.example/runbook", "grafanaUrl": "https://grafana.example/"}
RUNBOOK = (DEPLOY.parent / "docs" / "runbook.md").read_text()
EXPORTERS_LOG, PREVIOUS_LOG = re.findall(r"```sh\n(.*)\n```", RUNBOOK)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("models"), "ranker", "import tokenizers")


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    """Two nodes, and `paste`, which gives a command to a shell that can reach their cluster."""
    folder = tmp_path_factory.mktemp("cluster")
    with (
        api_server(folder) as cluster,
        kubelet(folder, cluster, "gpu-0") as other,
        kubelet(folder, cluster, "gpu-node-1") as ours,
    ):
        for name in ("monitoring", "prod", "inference"):
            cluster.namespace("privileged", name)
        path = f"{Path(require('kubectl')).parent}:{Path(TRTEXPORTER[0]).parent}:{os.defpath}"
        variables = {"PATH": path, "HOME": str(folder), "KUBECONFIG": str(cluster.kubeconfig)}

        def paste(command):
            return subprocess.run(
                [require("bash"), "-c", command], env=variables, capture_output=True, text=True, timeout=60
            ).stdout

        yield SimpleNamespace(ours=ours, other=other, paste=paste)


def page_for(folder, objects, component, pod, discovered, fail):
    """The alert for the start that `fail` brings about, as the webhook gets it."""
    (monitor,) = (
        each for each in of_kind(objects, "PodMonitor") if each["metadata"]["name"].endswith(component)
    )
    (folder / "rules.json").write_text(json.dumps(only(objects, "PrometheusRule")["spec"]))
    labels = discovered | {"container": "trtexporter", "__meta_kubernetes_pod_node_name": "gpu-node-1"}
    job = scrape_job(monitor, f"127.0.0.1:{pod.port('trtexporter')}", labels)
    with ExitStack() as stack:
        port, received = stack.enter_context(webhook())
        config = {"alerting": stack.enter_context(alertmanager(folder, port)), "rule_files": ["rules.json"]}
        server = stack.enter_context(prometheus(folder, scrape_configs=[job], **config))
        # An alert that fires before Prometheus has found Alertmanager is sent again only after a minute.
        eventually(lambda: server.api("alertmanagers")["activeAlertmanagers"] and server.query("up == 1"))
        assert not received
        fail()
        return eventually(
            lambda: [a for a in received if a["labels"]["alertname"] == "TensorRTServerStartFailed"]
        )[0]


def follow(description, nodes, pod):
    """Paste its command and open its link. Returns the pod that the command reached."""
    command, link = re.search(r"run `(.*)`, then open http://localhost:10480(\S*)", description).groups()
    nodes.ours.forwarded.clear()
    nodes.paste(command)
    url = f"http://127.0.0.1:{pod.port('trtexporter')}{link}"
    with chromium() as browser, opened(browser, url) as page:
        expect(page.locator("#failures samp")).to_contain_text(CAUSE)
        expect(page.locator("#failures .name")).to_have_text("ranker")
    assert not nodes.other.forwarded
    return set(nodes.ours.forwarded)


def filled_in(command, namespace, pod, container=""):
    return command.replace("NAMESPACE", namespace).replace("POD", pod).replace("CONTAINER", container)


def test_under_the_daemonset(tmp_path, nodes, models):
    objects = render({"prometheusRule": LINKS})
    daemonset = only(objects, "DaemonSet")
    pod = LocalPod(tmp_path, daemonset, objects)
    own_log, log = tmp_path / "own.log", pod.volume("logs-0") / f"prod_{POD}_1f" / "triton" / "0.log"
    nodes.other.run("monitoring", "trtexporter-a", daemonset["spec"]["template"])
    nodes.ours.run("monitoring", "trtexporter-b", daemonset["spec"]["template"], trtexporter=[own_log])
    workload = {"metadata": {}, "spec": {"containers": [{"name": "triton", "image": "triton"}]}}
    nodes.ours.run("prod", POD, workload, triton=[log, Path(os.devnull)])

    def fail():
        with triton(models, log) as server:
            assert server.wait(60) == 1

    with own_log.open("w") as stderr, pod.start(stderr=stderr):
        alert = page_for(
            tmp_path, objects, "node", pod, {"namespace": "monitoring", "pod": "trtexporter-b"}, fail
        )
        told = alert["annotations"]
        assert told["summary"] == "triton did not start in prod/search: missing_dependency"
        assert "Model: ranker\n" in told["description"]
        assert "Try: Install it in the image" in told["description"]
        assert f"Where: pod prod/{POD} on node gpu-node-1" in told["description"]
        assert told["runbook_url"] == "https://wiki.example/runbook#tensorrtserverstartfailed"
        assert told["dashboard_url"] == (
            "https://grafana.example/d/trtexporter-serving?from=now-6h&to=now&var-namespace=prod&var-workload=search"
        )
        assert "tokenizers" not in json.dumps(alert) + pod.scrape().text
        assert follow(told["description"], nodes, pod) == {"monitoring/trtexporter-b"}

    command = re.search(r"`(.*) 10480`", told["description"])[1]
    assert CAUSE in nodes.paste(command.replace("port-forward", "logs"))
    assert CAUSE in nodes.paste(filled_in(PREVIOUS_LOG, "prod", POD, "triton") + " | trtexporter scan -")


def test_beside_the_sidecar_with_evidence_in_metrics(tmp_path, nodes, models):
    objects = render()
    deployment = only(parse((EXAMPLES / "triton-sidecar.yaml").read_text()), "Deployment")
    pod, own_log = LocalPod(tmp_path, deployment, name=POD), tmp_path / "own.log"
    pod.containers["trtexporter"]["args"] += ["--evidence-in-metrics", "--linger=0"]
    local = "--http-address=127.0.0.1 --allow-grpc=false --allow-metrics=false"
    pod.install("tritonserver", f"exec {tritonserver()} --model-repository={models} {local}")
    nodes.ours.run("inference", POD, deployment["spec"]["template"], trtexporter=[own_log])

    def fail():
        assert pod.run("triton") == 1

    with own_log.open("a") as output, pod.start(stdout=output, stderr=output):
        eventually(lambda: http_get(f"http://127.0.0.1:{pod.port('trtexporter')}/readyz"))
        discovered = {
            "namespace": "inference",
            "pod": POD,
            "__meta_kubernetes_pod_label_trtexporter_workload": "triton",
        }
        description = page_for(tmp_path, objects, "sidecar", pod, discovered, fail)["annotations"][
            "description"
        ]
        assert CAUSE in re.search("Evidence: (.*)", description)[1]
        assert f"Where: pod inference/{POD} on node gpu-node-1" in description
        assert follow(description, nodes, pod) == {f"inference/{POD}"}

    whole_log = re.search(r"`(kubectl logs .*)`", description)[1]
    scanned = json.loads(nodes.paste(f"{whole_log} | trtexporter scan - --format json"))
    assert [start["reason"] for start in scanned["server_starts"]] == ["missing_dependency"]
    lines = nodes.paste(filled_in(EXPORTERS_LOG, "inference", POD)).splitlines()
    assert [(line["kind"], CAUSE in line["evidence"]) for line in map(json.loads, lines)] == [
        ("model_load", True),
        ("start", True),
    ]
