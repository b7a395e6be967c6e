"""The first dashboard to open: what is failing, where and why."""

from grafana_foundation_sdk.builders import table as table_builder
from grafana_foundation_sdk.builders import timeseries
from grafana_foundation_sdk.models.dashboard import Dashboard

from tools.monitoring import board, failures, panels, promql, servers, tables, timeline
from tools.monitoring.board import RANGE, SCOPE, Section, detail_link
from tools.monitoring.panels import any_is_bad, linked, number, ranking
from tools.monitoring.promql import FAILED, build_count, select
from tools.monitoring.tables import PLACE_COLUMNS, Column, label, table
from trtexporter.metrics import catalogue


def overview() -> Dashboard:
    return board.board(
        board.OVERVIEW,
        "Overview",
        "What is failing, where and why.",
        "6h",
        board.scope_variables(),
        [
            _headline(),
            Section("", [failures.of_every_kind()]),
            Section("Builds", [_builds_over_time(), *_causes(), _in_progress()]),
        ],
    )


def _headline() -> Section:
    builds = [detail_link("Builds", board.BUILDS)]
    serving = [detail_link("Serving and GPU memory", board.SERVING)]
    failed, succeeded = build_count(RANGE, FAILED, *SCOPE), build_count(RANGE, promql.SUCCEEDED, *SCOPE)
    did_not_run = f"max by (build_id) ({promql.benchmark_failed(RANGE, *SCOPE)})"
    built = promql.happened(select(catalogue.RECENT_BUILD_END, promql.SUCCEEDED, *SCOPE), RANGE)
    worked = f"(count(max by (build_id) ({built}) unless {did_not_run}) or vector(0))"
    down = f"{select('up', promql.OUR_JOB, board.INSTANCE)} == 0"
    blind = select(catalogue.INPUT_FILES, 'state="unreadable"', board.INSTANCE) + " > 0"
    numbers = [
        (number("Builds", "Engine builds that ended in the time range.", build_count(RANGE, *SCOPE)), builds),
        (
            number("Failed builds", "Builds that failed in the time range.", failed).thresholds(any_is_bad()),
            builds,
        ),
        (
            number(
                "Failed benchmarks",
                "Runs of trtexec in the time range that had an engine, but whose inference failed.",
                f"count({did_not_run}) or vector(0)",
            ).thresholds(any_is_bad()),
            builds,
        ),
        (
            number(
                "Success rate",
                "Of the builds that succeeded or failed. One whose benchmark failed is no success here.",
                f"{worked} / ({succeeded} + {failed} > 0)",
                panels.SHARE,
            )
            .decimals(0)
            .thresholds(panels.colors("red", (0.8, "yellow"), (0.95, "green"))),
            builds,
        ),
        (
            number(
                "Building now",
                "Builds that have started and have no result yet.",
                f"sum({select(catalogue.BUILDS_IN_PROGRESS, *SCOPE)}) or vector(0)",
            ),
            builds,
        ),
        (servers.down("Servers down"), serving),
        (
            number(
                "Models not ready",
                "Triton models that failed to load, and of which no version is ready in their workload.",
                f"count({promql.model_readiness(*SCOPE)} == 0) or vector(0)",
            ).thresholds(any_is_bad()),
            serving,
        ),
        (
            number(
                "Exporters in trouble",
                "Exporters that are down or cannot read a log. While there are any, failures may go unseen.",
                f"count(count by (instance) ({down} or {blind})) "
                f"or 0 * count({select(catalogue.EXPORTER_INFO, board.INSTANCE)})",
            )
            .no_value("None scraped")
            .thresholds(any_is_bad()),
            [detail_link("Exporter health", board.HEALTH), detail_link("Devices", board.DEVICES)],
        ),
    ]
    return Section("", [linked(panel.span(3), links) for panel, links in numbers])


def _builds_over_time() -> timeseries.Panel:
    ended = timeline.ended_in_step(catalogue.RECENT_BUILD_END, *SCOPE)
    ended = failures.with_benchmarks(ended, timeline.in_range(catalogue.RECENT_BENCHMARK_FAILURE, *SCOPE))
    graph = panels.graph(
        "Builds by outcome",
        "Each build is counted at the time when it ended.",
        {"{{outcome}}": f"count by (outcome) (max by (build_id, outcome) ({ended}))"},
        panels.COUNT,
        empty="No build ended in this time range",
        width=9,
    )
    return panels.colored_by_outcome(panels.as_bars(graph))


def _causes() -> list[panels.Ranking]:
    return [
        ranking(
            f"Failures by {title}",
            f"Failed builds in the time range, for the ten {title}s with the most.",
            build_count(RANGE, FAILED, *SCOPE, by=name),
            f"{{{{{name}}}}}",
            color="red",
            empty="No failures",
            width=width,
        )
        for name, title, width in (("reason", "cause", 8), ("model", "model", 7))
    ]


def _in_progress() -> table_builder.Panel:
    started = promql.located(select(catalogue.BUILD_START, *SCOPE))
    return table(
        "Builds in progress",
        "Open builds. A process that was killed prints nothing, so its build stays here for some hours.",
        [
            Column(
                "Running for",
                expr=f"time() - min by ({promql.WHERE}, model, tool, precision) ({started})",
                unit=panels.DURATION,
                width=140,
                colors=panels.colors("text", (promql.STUCK_SECONDS, "red")),
            ),
            *PLACE_COLUMNS,
            tables.model_column(board.SERVING),
            label("tool"),
            tables.PRECISION,
        ],
        sort_by="Running for",
        empty="Nothing is building",
        height=6,
    )
