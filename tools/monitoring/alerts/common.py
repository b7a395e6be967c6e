"""What an alert is, and the phrases that alerts share."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tools.monitoring.kinds import Kind
from tools.monitoring.promql import Window, across_pods, happened, select
from trtexporter.records.metric import Metric


class Dashboard(NamedTuple):
    uid: str
    filters: tuple[str, ...]
    """The alert's labels that fill its variables."""


@dataclass(frozen=True)
class Alert:
    name: str
    expr: str
    summary: str
    meaning: str
    steps: tuple[str, ...] = ()
    """What to try, beside the advice for its reason."""
    culprit: str | None = None
    """One alert stands for all the pods of a workload. Its description names the highest of this query."""
    failures: tuple[Kind, ...] = ()
    """What an alert with a `reason` is about."""
    advice_by_reason: dict[str, str] | None = None
    """For an alert whose reasons are not those of failures."""
    whereabouts: str | None = None
    """Ends the description, where no status page has more to tell."""
    dashboard: Dashboard | None = None
    """In place of its group's."""
    # Not `info`, which kube-prometheus-stack mutes.
    severity: Literal["critical", "warning"] = "warning"
    wait: str | None = None


@dataclass(frozen=True)
class Group:
    name: str
    title: str
    dashboard: Dashboard
    alerts: tuple[Alert, ...]
    interval: str | None = None
    note: str | None = None
    """For the runbook, after its alerts."""


LATELY = Window.of_minutes(15)
# Without this bound, an old log that stops in mid-attempt or after a failed load would fire for ever.
DAY = 86400

MODEL = "{{ $labels.model }}"
REASON = "{{ $labels.reason }}"
PLACE = (
    "{{ with $labels.program }}{{ . }} on {{ end }}"
    # A host is in no namespace, though a scrape may have given its series the gateway's.
    "{{ if and $labels.namespace (ne $labels.where $labels.host) }}{{ $labels.namespace }}/{{ end }}"
    "{{ $labels.where }}"
)

THRESHOLD = re.compile(r"@(\w+)=([\d.]+)@")


def threshold(name: str, default: float | str) -> str:
    """Marks a number in a query as one that the chart's values can replace."""
    return f"@{name}={default}@"


def highest(metric: Metric, duration: str) -> str:
    """A culprit. `%s` takes the alert's labels."""
    return f"max_over_time({select(metric, '%s')}[{duration}])"


def lowest(metric: Metric, duration: str) -> str:
    return f"-min_over_time({select(metric, '%s')}[{duration}])"


def oldest(began: Metric) -> str:
    return f"-({select(began, '%s')} > time() - {DAY})"


def lately(kind: Kind) -> str:
    return happened(select(kind.times, *kind.matchers), LATELY)


def on_failure(kind: Kind, name: str, summary: str, meaning: str) -> Alert:
    """Fires for 15 minutes after each failure of this kind."""
    return Alert(
        name, lately(kind), summary, meaning, culprit=highest(kind.times, LATELY.duration), failures=(kind,)
    )


def open_for(began: Metric) -> str:
    """Seconds since the time in a gauge that is set while something is open."""
    return across_pods(f"time() - {select(began)} < {DAY}")
