"""docs/runbook.md: an entry for each alert, and advice for each reason that an alert can name."""

import textwrap

from tools.monitoring.alerts import DEVICES, GROUPS
from tools.monitoring.alerts.common import THRESHOLD, Alert
from tools.monitoring.alerts.exporter import DROPS
from trtexporter.metrics.catalogue import DROP_REASONS
from trtexporter.records.reasons import REASONS

_INTRODUCTION = """\
<!-- Generated from tools/monitoring by `make monitoring`. -->
# Runbook

What each alert in `deploy/prometheus/trtexporter.rules.yaml` means, and what to do about it. The
thresholds are starting points, not tuned on a fleet; [dashboards.md](dashboards.md#tuning-the-alerts) says
how to change them.

## Finding the line

An alert's `where` label names the Kubernetes workload, else the host, else the pod or the exporter's
address. Its description says what to try, names the pod and node or the program and host, and gives the
command that reaches the status page with the log line. Where several pods are at fault, it names the
latest or the worst.

The line is also in the exporter's own log, which outlives the page. With the DaemonSet, put `logs` in
place of the description's `port-forward`, and leave out the port. With the sidecar or `run`:

```sh
kubectl logs --namespace NAMESPACE POD --container trtexporter | grep '"advice"'
```

For the lines around it, leave out the `grep`: that container has the workload's output, from all its
restarts. With the DaemonSet the workload has its own log, and after a restart the failure is in the one
before:

```sh
kubectl logs --namespace NAMESPACE POD --container CONTAINER --previous
```

Pipe a whole log into `trtexporter scan -` for its causes. Under systemd, the exporter's log is in
`journalctl --unit trtexporter`."""

_SEE_REASON = "[Find the line](#finding-the-line), and look up its `reason` under [Reasons](#reasons)."
_SEE_DROPS = "Look up the alert's `reason` under [Drops](#drops)."


def runbook() -> str:
    parts = [_INTRODUCTION]
    for group in (*GROUPS, DEVICES):
        parts += [f"## {group.title}", *map(_entry, group.alerts)]
        if group.note:
            parts.append(group.note)
    reasons = [f"| `{reason}` | {meaning} | {advice} |" for reason, (meaning, advice) in REASONS.items()]
    drops = [f"| `{reason}` | {DROPS[reason]} |" for reason in DROP_REASONS]
    parts += ["## Reasons", "\n".join(["| reason | meaning | what to try |", "|---|---|---|", *reasons])]
    parts += ["## Drops", "\n".join(["| reason | what happened, and what to try |", "|---|---|", *drops])]
    return "\n\n".join(parts) + "\n"


def _entry(alert: Alert) -> str:
    wait = f", after {alert.wait.replace('m', ' minutes')}" if alert.wait else ""
    defaults = ", ".join(f"`{name}` {value}" for name, value in dict(THRESHOLD.findall(alert.expr)).items())
    thresholds = f" Thresholds: {defaults}." if defaults else ""
    meaning = _wrap(f"**{alert.severity.capitalize()}{wait}.** {alert.meaning}{thresholds}")
    first_step = [_SEE_REASON] if alert.failures else [_SEE_DROPS] if alert.advice_by_reason else []
    steps = "\n".join(_wrap(f"- {step}", indent="  ") for step in (*first_step, *alert.steps))
    return f"### {alert.name}\n\n{meaning}\n\n{steps}"


def _wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(text, 110, subsequent_indent=indent, break_on_hyphens=False)
