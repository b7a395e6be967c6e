"""The committed dashboards, and their queries run as Grafana would run them."""

import json
import re
import time
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.prometheus import Prometheus

DEPLOY = Path(__file__).parents[2] / "deploy"
RULES = DEPLOY / "prometheus" / "trtexporter.rules.yaml"
DEVICE_RULES = DEPLOY / "prometheus" / "optional" / "devices.rules.yaml"


def dashboards():
    return {path.stem: json.loads(path.read_text()) for path in sorted((DEPLOY / "grafana").glob("*.json"))}


def panels_of(dashboard):
    """Those in collapsed rows too."""
    return [panel for item in dashboard["panels"] for panel in item.get("panels", [item])]


def all_panels():
    return {
        f"{name}/{panel['title']}": panel
        for name, board in dashboards().items()
        for panel in panels_of(board)
    }


@dataclass
class Viewer:
    """Somebody who looks at the last `seconds`, with each variable at "All" unless it is in `chosen`."""

    server: Prometheus
    seconds: int = 6 * 3600
    chosen: dict = field(default_factory=dict)

    def step(self, panel):
        return max(1, self.seconds // panel.get("maxDataPoints", 900))

    def ask(self, panel, target, now=None):
        """The `result` of Prometheus's answer."""
        now = now or time.time()
        step = self.step(panel)
        query = self.expand(target["expr"], now, step)
        if target["instant"]:
            return self.server.api("query", query=query, time=now)["result"]
        start, end = ((moment // step) * step for moment in (now - self.seconds, now))
        return self.server.api("query_range", query=query, start=start, end=end, step=step)["result"]

    def has_data(self, panel, target):
        """A table's empty column still has one cell, with no number."""
        return any(row.get("value", ())[1:] != ["NaN"] for row in self.ask(panel, target))

    def rows(self, title, ref_id="A"):
        """(labels, value) from an instant query of the panel called "dashboard/Title"."""
        panel = all_panels()[title]
        (target,) = (target for target in panel["targets"] if target["refId"] == ref_id)
        return [(row["metric"], float(row["value"][1])) for row in self.ask(panel, target)]

    def number(self, title):
        ((_, value),) = self.rows(title)
        return value

    def expand(self, query, now, step=1):
        values = dict.fromkeys(("namespace", "workload", "host", "instance", "model"), ".*") | self.chosen
        values |= {
            "__range": f"{self.seconds}s",
            "__range_s": self.seconds,
            "__interval_ms": step * 1000,
            "__rate_interval": f"{max(step + 1, 4)}s",
            "__from:date:seconds": int(now - self.seconds),
            "__to:date:seconds": int(now),
        }
        # `$1` belongs to label_replace.
        return re.sub(r"\$\{([^}]+)\}|\$([a-z_]+)", lambda found: str(values[found[1] or found[2]]), query)
