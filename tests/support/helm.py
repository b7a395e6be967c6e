"""Rendering the chart and its examples with the real helm."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import yaml

from tests.support.components import require

DEPLOY = Path(__file__).parents[2] / "deploy"
CHART = DEPLOY / "helm" / "trtexporter"
EXAMPLES = DEPLOY / "examples"
OPERATOR_KINDS = ("PodMonitor", "PrometheusRule")


class RefusedError(Exception):
    """helm or kubectl said no."""


def call(program, *arguments, stdin="", kubeconfig=os.devnull):
    """Never reads the developer's own kubeconfig, so it cannot reach a real cluster."""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("HELM_", "KUBE"))
    }
    done = subprocess.run(
        [require(program), *map(str, arguments)],
        input=stdin,
        env=environment | {"KUBECONFIG": str(kubeconfig)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    if done.returncode:
        raise RefusedError(done.stderr)
    return done.stdout


def template(chart, values=None, *options, release="trtexporter"):
    arguments = ["template", release, chart, "--namespace=monitoring", "--values=-", *options]
    return call("helm", *arguments, stdin=json.dumps(values or {}))


def render(values=None, *, chart=CHART, operator=True, release="trtexporter"):
    """The chart's objects, less its hooks, for a cluster with or without the Prometheus Operator."""
    known = [f"--api-versions=monitoring.coreos.com/v1/{kind}" for kind in OPERATOR_KINDS if operator]
    return parse(template(chart, values, "--no-hooks", *known, release=release))


def hooks(values=None):
    return [
        found
        for found in parse(template(CHART, values))
        if "helm.sh/hook" in found["metadata"].get("annotations", {})
    ]


def platform(name):
    return yaml.safe_load((EXAMPLES / "values" / f"{name}.yaml").read_text())


def secret(name, data):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data}


def parse(text):
    return [document for document in yaml.safe_load_all(text) if document]


def of_kind(objects, *kinds):
    return [found for found in objects if found["kind"] in kinds]


def only(objects, kind):
    (found,) = of_kind(objects, kind)
    return found


def selects(selector, labels):
    wanted = [expression["key"] for expression in selector.get("matchExpressions", ())]
    return selector.get("matchLabels", {}).items() <= labels.items() and all(key in labels for key in wanted)


def scrape_job(monitor, address, discovered, secrets=(), folder=None):
    """What the operator would make of a PodMonitor, for one pod with these labels.

    It reads `secrets`, and writes a CA into `folder`.
    """
    (endpoint,) = monitor["spec"]["podMetricsEndpoints"]
    spelling = {"targetLabel": "target_label", "sourceLabels": "source_labels"}

    def steps(key):
        return [{spelling.get(k, k): value for k, value in step.items()} for step in endpoint.get(key, ())]

    def read(selector):
        (found,) = (each for each in secrets if each["metadata"]["name"] == selector["name"])
        return found["stringData"][selector["key"]]

    job = {
        "job_name": f"monitor-{monitor['metadata']['name']}",
        "honor_labels": endpoint["honorLabels"],
        "scheme": endpoint.get("scheme", "http"),
        "static_configs": [{"targets": [address], "labels": discovered}],
        "relabel_configs": steps("relabelings"),
        "metric_relabel_configs": steps("metricRelabelings"),
    }
    if tls := endpoint.get("tlsConfig"):
        job["tls_config"] = {"server_name": tls["serverName"]}
        if "ca" in tls:
            ca = folder / f"{tls['ca']['secret']['name']}-ca.pem"
            ca.write_text(read(tls["ca"]["secret"]))
            job["tls_config"]["ca_file"] = str(ca)
    if "basicAuth" in endpoint:
        job["basic_auth"] = {key: read(selector) for key, selector in endpoint["basicAuth"].items()}
    if "authorization" in endpoint:
        job["authorization"] = {"credentials": read(endpoint["authorization"]["credentials"])}
    return job


def monitor_of(objects, component):
    (found,) = (m for m in of_kind(objects, "PodMonitor") if m["metadata"]["name"].endswith(component))
    return found


def example_chart(folder):
    """A copy of the example chart, with its dependency fetched as a user would fetch it."""
    shutil.copytree(CHART, folder / "helm" / "trtexporter")
    chart = shutil.copytree(
        EXAMPLES / "chart", folder / "examples" / "chart", ignore=shutil.ignore_patterns("charts", "*.lock")
    )
    call("helm", "dependency", "update", "--skip-refresh", chart)
    return chart
