"""Every generated file, by its path in the repository."""

import json

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from tools.monitoring.alerts import DEVICES, GROUPS
from tools.monitoring.builds import builds
from tools.monitoring.devices import devices
from tools.monitoring.health import health
from tools.monitoring.overview import overview
from tools.monitoring.rules import chart_file, rule_file
from tools.monitoring.runbook import runbook
from tools.monitoring.serving import serving

# A chart can read only what lies inside it, so it gets copies.
_CHART = "deploy/helm/trtexporter/files"


def generated_files() -> dict[str, str]:
    files = {
        "docs/runbook.md": runbook(),
        "deploy/prometheus/trtexporter.rules.yaml": rule_file(GROUPS),
        "deploy/prometheus/optional/devices.rules.yaml": rule_file([DEVICES]),
        f"{_CHART}/alerts.yaml": chart_file([*GROUPS, DEVICES]),
    }
    for dashboard in (overview, builds, serving, devices, health):
        text = json.dumps(dashboard(), cls=JSONEncoder, indent=2, sort_keys=True) + "\n"
        for folder in ("deploy/grafana", f"{_CHART}/dashboards"):
            files[f"{folder}/{dashboard.__name__}.json"] = text
    return files
