"""The alerts as a Prometheus rule file, and as the file from which the chart makes its PrometheusRule."""

from collections.abc import Callable, Sequence
from typing import Any

import yaml

from tools.monitoring.alerts.common import THRESHOLD, Alert, Dashboard, Group
from tools.monitoring.alerts.description import description

_Rule = dict[str, Any]


def rule_file(groups: Sequence[Group]) -> str:
    return _file(groups, lambda alert, _: _rule(alert) | {"expr": THRESHOLD.sub(r"\2", alert.expr)})


def chart_file(groups: Sequence[Group]) -> str:
    """Its thresholds are still marked, and each rule has the path of its dashboard."""
    return _file(
        groups, lambda alert, group: _rule(alert) | {"dashboard": _path(alert.dashboard or group.dashboard)}
    )


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _file(groups: Sequence[Group], rule_of: Callable[[Alert, Group], _Rule]) -> str:
    written = [
        {
            "name": group.name,
            **({"interval": group.interval} if group.interval else {}),
            "rules": [rule_of(alert, group) for alert in group.alerts],
        }
        for group in groups
    ]
    text = yaml.dump({"groups": written}, Dumper=_Dumper, sort_keys=False, width=110)
    return f"# Generated from tools/monitoring/alerts by `make monitoring`.\n{text}"


def _rule(alert: Alert) -> _Rule:
    return {
        "alert": alert.name,
        "expr": alert.expr,
        **({"for": alert.wait} if alert.wait else {}),
        "labels": {"severity": alert.severity},
        "annotations": {
            "summary": alert.summary,
            "description": description(alert),
            "runbook": f"docs/runbook.md#{alert.name.lower()}",
        },
    }


def _path(dashboard: Dashboard) -> str:
    chosen = "{{ with $labels.NAME }}&var-NAME={{ urlquery . }}{{ end }}"
    filters = "".join(chosen.replace("NAME", name) for name in dashboard.filters)
    return f"/d/{dashboard.uid}?from=now-6h&to=now{filters}"
