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
    """The chart's objects, for a cluster with or without the Prometheus Operator."""
    known = [f"--api-versions=monitoring.coreos.com/v1/{kind}" for kind in OPERATOR_KINDS if operator]
    return parse(template(chart, values, *known, release=release))


def parse(text):
    return [document for document in yaml.safe_load_all(text) if document]


def of_kind(objects, *kinds):
    return [found for found in objects if found["kind"] in kinds]


def only(objects, kind):
    (found,) = of_kind(objects, kind)
    return found


def scrape_job(monitor, address, discovered):
    """What the operator would make of a PodMonitor, for one pod with these labels."""
    (endpoint,) = monitor["spec"]["podMetricsEndpoints"]
    spelling = {"targetLabel": "target_label", "sourceLabels": "source_labels"}
    return {
        "job_name": f"monitor-{monitor['metadata']['name']}",
        "honor_labels": endpoint["honorLabels"],
        "static_configs": [{"targets": [address], "labels": discovered}],
        "relabel_configs": [
            {spelling.get(key, key): value for key, value in step.items()} for step in endpoint["relabelings"]
        ],
    }


def example_chart(folder):
    """A copy of the example chart, with its dependency fetched as a user would fetch it."""
    shutil.copytree(CHART, folder / "helm" / "trtexporter")
    chart = shutil.copytree(
        EXAMPLES / "chart", folder / "examples" / "chart", ignore=shutil.ignore_patterns("charts", "*.lock")
    )
    call("helm", "dependency", "update", "--skip-refresh", chart)
    return chart
