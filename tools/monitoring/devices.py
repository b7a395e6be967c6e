"""A row for each device, whether it forwards syslog or runs the exporter on its journal."""

from grafana_foundation_sdk.builders import table as table_builder
from grafana_foundation_sdk.models.dashboard import Dashboard

from tools.monitoring import board, failures, kinds, panels, promql, tables
from tools.monitoring.board import HOST, INSTANCE, Section, in_range
from tools.monitoring.panels import any_is_bad, colors, number
from tools.monitoring.promql import JOURNAL, select
from tools.monitoring.tables import Column, label, table, word
from trtexporter.metrics import catalogue

_HEARD = f"max by (host) ({in_range(select(catalogue.HOST_LAST_MESSAGE, HOST, INSTANCE))})"


def _on_devices(series: str) -> str:
    """What a device's own exporter reads from files has no `host`, so it takes that of the journal."""
    journals = in_range(select(catalogue.HOST_LAST_MESSAGE, JOURNAL, INSTANCE))
    own_host = f"sgn(topk by (job, instance) (1, {journals}))"
    from_files = f"(({series}) and on (host) vector(1)) * on (job, instance) group_left (host) {own_host}"
    return f"((({series}) or {from_files}) and on (host) {_HEARD})"


_VERSIONS = _on_devices(in_range(select(catalogue.VERSION_SEEN, INSTANCE)))
_VERSION = f"topk by (host) (1, max by (host, trt_version) ({_VERSIONS}))"
_FAILURES = (
    f"max by (host, program, kind, model, reason) ({_on_devices(failures.times_of(kinds.ALL, INSTANCE))})"
)


def devices() -> Dashboard:
    heard = select(catalogue.HOST_LAST_MESSAGE)
    return board.board(
        board.DEVICES,
        "Devices",
        "When each device was last heard, which TensorRT it runs, and what failed on it.",
        "24h",
        [board.variable("host", "Device", heard), board.variable("instance", "Exporter", heard)],
        [Section("", [*_headline(), _devices()])],
    )


def _headline() -> list[panels.Number | panels.Ranking]:
    numbers = [
        number(
            "Devices",
            "Hosts that sent syslog, or whose journal was read. An exporter remembers one for seven days.",
            f"count({_HEARD}) or vector(0)",
        ),
        number(
            "Silent",
            "Devices with no message for half an hour. One without a heartbeat may only have nothing to say.",
            f"count(time() - {_HEARD} > {promql.SILENT_SECONDS}) or vector(0)",
        ).thresholds(any_is_bad("yellow")),
        number(
            "With failures",
            "Devices on which anything failed in the time range.",
            f"count(count by (host) ({_FAILURES})) or vector(0)",
        ).thresholds(any_is_bad()),
    ]
    versions = panels.ranking(
        "TensorRT versions",
        "Devices by the version that a log of theirs last stated.",
        f"count by (trt_version) ({_VERSION})",
        "{{trt_version}}",
        color="blue",
        empty="No log has stated one",
        width=12,
    )
    return [*numbers, versions.height(4)]


def _devices() -> table_builder.Panel:
    query = "${__url_time_range}&${datasource:queryparam}&var-host=${__value.raw:percentencode}"
    link = board.link("Show what failed", f"/d/{board.OVERVIEW}?{query}")
    return table(
        "Each device",
        "Failures counts each program, kind, model and cause once in the time range; the latest follows it. "
        'TensorRT does not log its version when an engine loads: log "TensorRT version: X.Y.Z" at start-up.',
        [
            Column("Device", label="host", link=link),
            Column(
                "Last message",
                expr=f"time() - {_HEARD}",
                unit=panels.DURATION,
                decimals=0,
                width=140,
                colors=colors("text", (promql.SILENT_SECONDS, "yellow")),
            ),
            label("trt_version", "TensorRT", width=100),
            tables.ago("Stated", _VERSION),
            Column(
                "Failures",
                expr=f"count by (host) ({_FAILURES}) or 0 * {_HEARD}",
                unit=panels.COUNT,
                width=90,
                colors=colors("text", (1, "red")),
            ),
            tables.ago("Last failure", f"topk by (host) (1, {_FAILURES})"),
            label("program"),
            Column("What", label="kind", width=115, words={k.name: word(k.words) for k in kinds.ALL}),
            label("model"),
            tables.REASON,
        ],
        sort_by="Last message",
        empty="No device has sent syslog, and no exporter reads a journal",
        height=18,
    )
