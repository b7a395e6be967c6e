"""Writes docs/metrics.md from the catalogue: `make metrics-reference`."""

from pathlib import Path

from trtexporter.dialects.registry import DIALECTS
from trtexporter.dialects.tensorrt_trouble import WARNING_KINDS
from trtexporter.metrics import catalogue
from trtexporter.records.events import PLAIN
from trtexporter.records.metric import Metric
from trtexporter.records.reasons import REASONS

PAGE = Path(__file__).parent.parent / "docs" / "metrics.md"

_OTHER_WARNINGS = ("tactic_skipped", "unstable_timing", "engine_not_saved", "destroyed_too_early", "other")

_TEMPLATE = """\
<!-- Generated from src/trtexporter/metrics/catalogue.py by `make metrics-reference`. -->
# Metrics

A scrape, an OTLP push and `scan --format prometheus` use the same names. A series appears when a log first
feeds it. To count or alert on builds, see [dashboards.md](dashboards.md): `increase()` misses rare builds.

## From logs

{from_logs}

The `trt_recent_*` series show each build, benchmark and start for 15 minutes from when it settles, within
[the status page's limits](http.md#the-status-page). A `build_id` or `start_id` differs
between builds, hosts and pods, and is the same when a file is read again.

`trt_failure_info` has the latest failure for each place, kind, model and reason, up to 50, with the first 300
characters of its [evidence](privacy.md). Its `kind` is `build`, `benchmark`, `engine_load`, `model_load`,
`start`, `crash`, `runtime` or `fallback`.

TensorRT logs its version only when it refuses an engine, and not always then. trtexec, TF-TRT and Ultralytics
log it; any other program can log `TensorRT version: 10.3.0` as a message of its own.

## About the exporter

{own}

The usual `process_*` metrics are served too.

## Labels

| label | values |
|---|---|
| `tool` | {tools} |
| `model` | `--model`; else Triton's name, or that of the repository folder that the engine is saved to; \
else the model file's name without folders and extension, or the nearest telling folder for a name like \
`model.onnx`; else `unknown`. For a server, [its served name](servers.md) |
| `precision` | the reduced precisions enabled, widest first, as in `fp16+int8`; `fp32` with none; \
`strongly_typed`; `unknown` |
| `reason` | see below; empty for what did not fail |
| `kind` of a warning | {warnings} |
| `namespace`, `workload`, `container`, `pod` | from a pod log's path or a line's prefix. Only gauges \
carry `pod`, so counters outlive pods |
| `host` | a syslog sender, or the host in a journal line. A sender on loopback that \
names none is this machine |
| `program` | a journal line's systemd service, unless that only starts others, as a session, \
cron or Docker does; else the syslog tag; else the container's name. At most \
64 characters, with no PID or container ID: give Docker's syslog driver \
`--log-opt tag={{{{.Name}}}}` |

Your own labels, from `--label` or a glob's placeholders, join every series that comes from a log, and
replace those above.

`workload` names the Deployment, CronJob, Job, DaemonSet or StatefulSet. It is read from the pod's name alone:

| case | pod | `workload` |
|---|---|---|
| A Job keeps its number, or its index unless a CronJob made it | `resnet-50-x7k2p` | `resnet-50` |
| An ending like a CronJob's time (8 to 10 digits) or a template hash (5 to 10 of `456789bcdf`) goes | \
`build-20260314-x7k2p` | `build` |
| Any pod that ends in up to 3 digits is taken for a StatefulSet's | `resnet-50` | `resnet` |

Kubernetes keeps only 58 characters of a name, so workloads that differ only near or past there can merge.

## Reasons

| reason | meaning |
|---|---|
{reasons}

## Histogram buckets

{buckets}

## How long series last

Counters never expire for being idle. The gauges of a pod go an hour after its log ends; the counters of a
container or host go a day after its last stream ends.

A host's last message is kept for seven days, for as many hosts as a tenth of `--max-series`. At that limit
a new host takes the place of a stranger that has been silent for an hour, or else is left out. A stranger has
shown no known producer, and was heard for less than ten minutes.
The latest sighting of each of a host's TensorRT versions is kept for as long as its last message.

`/metrics` stays under `--max-series` samples. Stored series may take 65% of that, which is what
`trtexporter_series_limit` shows; the rest is kept for the per-build series and for `other`. At the limit, the
series of ended streams fold into `model="other"`, oldest first, and after that new series go there directly.
Counters and histograms still add up, and failure timestamps still alert. Other gauges are dropped.
"""


def _table(metrics: list[Metric]) -> str:
    rows = (f"| `{m.name}` | {m.kind} | {_code(m.labels)} | {m.help} |" for m in metrics)
    return "\n".join(("| metric | type | labels | meaning |", "|---|---|---|---|", *rows))


def _code(words) -> str:
    return ", ".join(f"`{word}`" for word in words)


def render() -> str:
    own = [metric for metric in catalogue.ALL if metric.name.startswith("trtexporter_")]
    return _TEMPLATE.format(
        from_logs=_table([metric for metric in catalogue.ALL if metric not in own]),
        own=_table(own),
        tools=_code(dict.fromkeys([PLAIN.name, *(each.producer.name for each in DIALECTS if each.producer)])),
        warnings=_code([*WARNING_KINDS, *_OTHER_WARNINGS]),
        reasons="\n".join(f"| `{reason}` | {each.meaning} |" for reason, each in REASONS.items()),
        buckets="\n".join(
            f"- `{metric.name}`: {', '.join(f'{bound:g}' for bound in metric.buckets)}"
            for metric in catalogue.ALL
            if metric.buckets
        ),
    )


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
