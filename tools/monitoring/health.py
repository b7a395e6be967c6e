"""Whether the exporters themselves can be believed."""

from grafana_foundation_sdk.builders import table as table_builder
from grafana_foundation_sdk.models.dashboard import Dashboard

from tools.monitoring import board, promql, tables
from tools.monitoring.board import INSTANCE, Section
from tools.monitoring.panels import COUNT, SHARE, any_is_bad, colored_by_outcome, colors, graph, number
from tools.monitoring.promql import IS_A_LOSS, OUR_JOB, select
from tools.monitoring.tables import Column, label, table, word
from trtexporter.metrics import catalogue
from trtexporter.records.metric import Metric


def health() -> Dashboard:
    return board.board(
        board.HEALTH,
        "Exporter health",
        "Whether each exporter is up, can read its logs and keeps up with them.",
        "1h",
        [board.variable("instance", "Exporter", select("up", OUR_JOB))],
        [_headline(), _inputs(), _resources()],
    )


def _own(metric: Metric, *matchers: str) -> str:
    return select(metric, *matchers, INSTANCE)


def _files(state: str) -> str:
    return _own(catalogue.INPUT_FILES, f'state="{state}"')


def _in_range(counter: Metric, *matchers: str) -> str:
    """increase() is right for these: they start at 0."""
    return f"round(sum(increase({_own(counter, *matchers)}[$__range])))"


def _headline() -> Section:
    up = select("up", OUR_JOB, INSTANCE)
    active = _own(catalogue.STREAMS, 'state="active"')
    return Section(
        "",
        [
            number("Up", "Exporters that Prometheus can scrape.", f"sum({up})"),
            number("Down", "Exporters that Prometheus cannot scrape.", f"sum(1 - {up})").thresholds(
                any_is_bad()
            ),
            number("TensorRT logs", "Open logs that have shown TensorRT or Triton.", f"sum({active})"),
            number(
                "Unreadable paths",
                "Files and folders that match an input but cannot be opened.",
                f"sum({_files('unreadable')}) or vector(0)",
            ).thresholds(any_is_bad()),
            number(
                "Dropped",
                "Everything cut, refused or lost in the time range.",
                _in_range(catalogue.DROPPED, IS_A_LOSS),
            ).thresholds(any_is_bad("yellow")),
            number(
                "Unrecognised errors",
                "TensorRT errors in the time range for which no rule knew a reason. "
                "trtexporter scan --explain lists them.",
                _in_range(catalogue.UNRECOGNISED_ERRORS),
            ),
            _exporters(up),
            _settings(),
        ],
    )


def _exporters(up: str) -> table_builder.Panel:
    def each(series: str) -> str:
        return f"max by (instance) ({series})"

    versions = f"max by (instance, version) ({_own(catalogue.EXPORTER_INFO)})"
    targets = f"max by (instance, node) ({up})"
    return table(
        "Exporters",
        "State is saved only with --state-dir. At the series limit, new series fold into `other`.",
        [
            label("instance", "Exporter"),
            label("node"),
            label("version"),
            Column(
                "Scrape",
                expr=f"{targets} * on (instance) group_left (version) {versions} or on (instance) {targets}",
                words={"0": word("down", "red"), "1": word("up", "green")},
            ),
            Column(
                "Series limit used",
                expr=each(f"{_own(catalogue.SERIES)} / {_own(catalogue.SERIES_LIMIT)}"),
                unit=SHARE,
                decimals=0,
                colors=colors("text", (0.8, "yellow"), (0.95, "red")),
            ),
            Column(
                "Saving state",
                expr=each(_own(catalogue.SNAPSHOT_OK)),
                words={"0": word("failing", "red"), "1": word("works", "green")},
            ),
            tables.ago("Last saved", each(_own(catalogue.SNAPSHOT_LAST_SAVE))),
        ],
        sort_by="Scrape",
        descending=False,
        empty="No scrape job has trtexporter in its name",
        height=6,
    )


def _settings() -> table_builder.Panel:
    return table(
        "Settings",
        "While a changed config file is refused, the earlier settings hold, and the exporter's log has the "
        "cause. Some settings take effect only after a restart.",
        [
            label("instance", "Exporter"),
            Column(
                "Config file",
                expr=f"min by (instance) ({_own(catalogue.CONFIG_RELOAD_OK)})",
                words={"0": word("refused", "red"), "1": word("in force", "green")},
            ),
            tables.ago("Last reloaded", f"max by (instance) ({_own(catalogue.CONFIG_LAST_RELOAD)} > 0)"),
            label("setting", "Changed setting"),
            Column(
                "Restart",
                expr=f"max by (instance, setting) ({_own(catalogue.CONFIG_RESTART_NEEDED)} == 1)",
                words={"1": word("needed", "yellow")},
            ),
        ],
        sort_by="Config file",
        descending=False,
        empty="No exporter reloads its settings",
        height=5,
    )


def _inputs() -> Section:
    def each(series: str) -> str:
        return f"max by (instance, input) ({series})"

    inputs = table(
        "Inputs",
        "A glob that matches no file, or an input that has long been silent, may be a mistake in the set-up.",
        [
            label("instance", "Exporter", width=200),
            label("input"),
            tables.count("Files", each(_files("matched"))),
            tables.count("Active", each(_files("active"))),
            Column("Unreadable", expr=each(_files("unreadable")), unit=COUNT, width=110, colors=any_is_bad()),
            Column(
                "Behind",
                expr=each(_own(catalogue.INPUT_BEHIND)),
                unit="bytes",
                width=110,
                colors=colors("text", (promql.BEHIND_BYTES, "red")),
            ),
            tables.ago("Last read", each(f"{_own(catalogue.INPUT_LAST_READ)} > 0")),
        ],
        sort_by="Unreadable",
        empty="No exporter is scraped",
        height=6,
    )
    read = f"sum by (instance) (rate({_own(catalogue.INPUT_BYTES)}[$__rate_interval]))"
    behind = f"sum by (instance) ({_own(catalogue.INPUT_BEHIND)})"
    drops = f"sum by (reason) (rate({_own(catalogue.DROPPED)}[$__rate_interval]))"
    no_drops = f'label_replace(sum({drops}) == 0, "reason", "none", "", "")'
    return Section(
        "Reading",
        [
            inputs,
            graph("Bytes read", "All inputs of each exporter.", {"{{instance}}": read}, "Bps", width=8),
            graph("Bytes behind", "Written, but not yet read.", {"{{instance}}": behind}, "bytes", width=8),
            graph(
                "Drops",
                "Everything cut, refused or lost. docs/guarantees.md explains each reason.",
                {"{{reason}}": f"{drops} > 0 or {no_drops}"},
                "cps",
                width=8,
            ),
        ],
    )


def _resources() -> Section:
    def process(name: str) -> str:
        return select(name, OUR_JOB, INSTANCE)

    cpu = f"rate({process('process_cpu_seconds_total')}[$__rate_interval])"
    memory = process("process_resident_memory_bytes")
    pushes = f"sum by (target, outcome) (rate({_own(catalogue.PUSHES)}[$__rate_interval]))"
    return Section(
        "Cost and pushes",
        [
            graph("CPU", "As a share of one core.", {"{{instance}}": cpu}, SHARE, width=8),
            graph("Memory", "Resident memory.", {"{{instance}}": memory}, "bytes", width=8),
            colored_by_outcome(
                graph(
                    "Pushes",
                    "To OTLP, a Pushgateway or a text file.",
                    {"{{target}} {{outcome}}": f"60 * {pushes}"},
                    "cpm",
                    empty="Nothing is pushed",
                    width=8,
                )
            ),
        ],
    )
