"""Builds one by one: their times, phases, regressions and causes."""

from grafana_foundation_sdk.builders import table as table_builder
from grafana_foundation_sdk.models.dashboard import Dashboard

from tools.monitoring import board, failures, panels, promql, tables, timeline
from tools.monitoring.board import RANGE, SCOPE, Section
from tools.monitoring.panels import MIB, QPS, SECONDS, colors, number, ranking
from tools.monitoring.promql import FAILED, LAST_HOUR, SUCCEEDED, build_count, per_result, select
from tools.monitoring.tables import ENGINE_COLUMNS, PLACE_COLUMNS, Column, label, table
from tools.monitoring.timeline import ENGINE, grown, of_latest_build
from trtexporter.metrics import catalogue
from trtexporter.records.metric import Metric

_NO_BUILDS = "No build ended in this time range"


def builds() -> Dashboard:
    return board.board(
        board.BUILDS,
        "Builds",
        "Engine builds one by one: times, phases, regressions and causes.",
        "6h",
        board.scope_variables(),
        [
            _headline(),
            _trends(),
            Section("The latest build of each model", [_phases(), _benchmarks()]),
            _hints(),
            Section("Totals", [_totals()], collapsed=True),
        ],
    )


def _headline() -> Section:
    seconds = f"max by (build_id) ({per_result(catalogue.RECENT_BUILD_SECONDS, RANGE, SUCCEEDED, *SCOPE)})"
    return Section(
        "",
        [
            number("Succeeded", "Builds that gave an engine.", build_count(RANGE, SUCCEEDED, *SCOPE)),
            number("Failed", "Builds that failed.", build_count(RANGE, FAILED, *SCOPE)).thresholds(
                panels.any_is_bad()
            ),
            number(
                "Unfinished",
                "Builds whose log ended with no sign either way: killed, evicted or just terse.",
                build_count(RANGE, promql.UNFINISHED, *SCOPE),
            ).thresholds(colors("text", (1, "yellow"))),
            number("Median time", "Of the builds that succeeded.", f"quantile(0.5, {seconds})", SECONDS),
            number(
                "95th percentile",
                "Of the builds that succeeded, from their own times and not from buckets.",
                f"quantile(0.95, {seconds})",
                SECONDS,
            ),
            number(
                "Time spent building", "The sum of the builds that succeeded.", f"sum({seconds})", SECONDS
            ),
            _recent_builds(),
        ],
    )


def _recent_builds() -> table_builder.Panel:
    ended = promql.happened(select(catalogue.RECENT_BUILD_END, *SCOPE), RANGE)
    built = failures.with_benchmarks(ended, promql.benchmark_failed(RANGE, *SCOPE))
    row = f"build_id, {ENGINE}, where, tool, gpu_model, outcome, reason"

    def of_each(metric: Metric) -> str:
        values = board.in_range(select(metric, *SCOPE))
        return f"max by (build_id) ({values} and on (build_id) {ended})"

    return table(
        "Recent builds",
        "Every build that ended in the time range. A dash is a figure that the log did not state.",
        [
            tables.ago("Ended", f"max by ({row}) ({built})"),
            *PLACE_COLUMNS,
            tables.model_column(board.BUILDS),
            tables.OUTCOME,
            tables.REASON,
            Column("Took", expr=of_each(catalogue.RECENT_BUILD_SECONDS), unit=SECONDS, width=100),
            Column("GPU peak", expr=of_each(catalogue.RECENT_BUILD_PEAK_GPU_MEM), unit=MIB, width=100),
            Column("Throughput", expr=of_each(catalogue.RECENT_BENCHMARK_THROUGHPUT), unit=QPS, width=110),
            label("tool", width=120),
            tables.PRECISION,
            label("gpu_model", "GPU", width=130),
        ],
        sort_by="Ended",
        empty=_NO_BUILDS,
        height=11,
    )


def _trends() -> Section:
    seconds = timeline.at_its_end(catalogue.RECENT_BUILD_SECONDS, SUCCEEDED, *SCOPE)
    qps = timeline.at_its_end(catalogue.RECENT_BENCHMARK_THROUGHPUT, *SCOPE)
    times = panels.graph(
        "Build time",
        "A point for each build that succeeded; the longest, where a model has several in one step.",
        {"{{model}} {{precision}}": f"max by (model, precision) ({seconds})"},
        SECONDS,
        empty=_NO_BUILDS,
    )
    throughput = panels.graph(
        "Throughput",
        "A point for each trtexec benchmark; the lowest, where a model has several in one step. "
        "The scale is logarithmic, so an equal drop in percent looks the same for every model.",
        {"{{model}} {{precision}}": f"min by (model, precision) ({qps})"},
        QPS,
        empty="No benchmark ended in this time range",
    )
    points = [panels.as_points(times), panels.logarithmic(panels.as_points(throughput))]
    return Section("Regressions", [*points, _regressions()])


def _regressions() -> table_builder.Panel:
    row = f"{ENGINE}, where, gpu_model"
    slowdown = promql.slowdown(catalogue.RECENT_BUILD_SECONDS, LAST_HOUR, promql.BAR, *SCOPE)
    return table(
        "The last hour against the week before",
        "What the regression alerts compare: the longest build against the longest before, and the lowest "
        "throughput against the median before. Each needs three earlier builds on the same kind of GPU.",
        [
            *PLACE_COLUMNS,
            tables.model_column(board.BUILDS),
            tables.PRECISION,
            label("gpu_model", "GPU"),
            Column(
                "Build time vs. before",
                expr=f"max by ({row}) ({slowdown})",
                unit=panels.SHARE,
                decimals=0,
                colors=colors("text", (promql.SLOWER, "red")),
            ),
            Column(
                "Throughput vs. before",
                expr=f"min by ({row}) ({promql.throughput_kept(LAST_HOUR, promql.BAR, *SCOPE)})",
                unit=panels.SHARE,
                decimals=0,
                colors=colors("red", (promql.LOWER_THROUGHPUT, "text")),
            ),
        ],
        sort_by="Build time vs. before",
        empty="Nothing of the last hour has three earlier builds to compare with",
        height=6,
        has_few_rows=True,
    )


def _phases() -> table_builder.Panel:
    def phase(title: str, name: str) -> Column:
        seconds = of_latest_build(catalogue.LAST_BUILD_PHASE, f'phase="{name}"')
        return Column(title, expr=seconds, unit=SECONDS)

    return table(
        "Phases",
        "Where the time of the latest build that succeeded went, as far as its log tells.",
        [
            *ENGINE_COLUMNS,
            tables.ago("Built", of_latest_build(catalogue.LAST_BUILD, SUCCEEDED)),
            phase("Parse", "parse"),
            phase("Graph optimization", "graph_optimization"),
            phase("Calibration", "calibration"),
            phase("Tactic selection", "tactic_selection"),
            phase("Serialization", "serialization"),
        ],
        sort_by="Tactic selection",
        empty="No build has logged its phases",
        height=10,
    )


def _benchmarks() -> table_builder.Panel:
    def latency(title: str, stage: str, stat: str) -> Column:
        expr = of_latest_build(catalogue.BENCHMARK_LATENCY, f'stage="{stage}"', f'stat="{stat}"')
        return Column(title, expr=expr, unit=SECONDS)

    size = of_latest_build(catalogue.ENGINE_SIZE)
    version = of_latest_build(catalogue.BUILD_INFO, by=f"{ENGINE}, trt_version")
    return table(
        "Engines",
        "The latest engine of each model and, where trtexec ran it, how fast it was.",
        [
            *ENGINE_COLUMNS,
            label("trt_version", "TensorRT", width=100),
            Column(
                "Size",
                expr=f"{version} * on ({ENGINE}) group_left () {size} or on ({ENGINE}) {size}",
                unit="bytes",
            ),
            Column("Throughput", expr=of_latest_build(catalogue.BENCHMARK_THROUGHPUT), unit=QPS),
            latency("Median latency", "total", "median"),
            latency("p99 latency", "total", "p99"),
            latency("GPU compute", "gpu_compute", "median"),
        ],
        sort_by="Size",
        empty="No build has logged its engine",
        height=10,
    )


def _totals() -> table_builder.Panel:
    def total(metric: Metric | str) -> str:
        return f"sum by ({ENGINE}) ({timeline.by_machine(promql.located(select(metric, *SCOPE)))})"

    seconds = catalogue.BUILD_SECONDS.name
    return table(
        "Since counting began",
        "The counters as they stand, whatever the time range. They include builds that no scrape saw singly.",
        [
            *ENGINE_COLUMNS,
            tables.count("Builds", total(catalogue.BUILDS)),
            tables.count("Failed", total(catalogue.BUILD_FAILURES)),
            Column(
                "Mean time", expr=f"{total(f'{seconds}_sum')} / {total(f'{seconds}_count')}", unit=SECONDS
            ),
        ],
        sort_by="Builds",
        empty="No running exporter has seen a build",
        height=10,
    )


def _hints() -> Section:
    return Section(
        "Worth a look",
        [
            ranking(
                "Warnings",
                "TensorRT's warnings in the time range, by kind.",
                grown(catalogue.WARNINGS, "kind"),
                "{{kind}}",
                color="yellow",
                empty="No warnings",
            ),
            ranking(
                "Builds without a timing cache",
                "These builds threw their kernel timings away. A cache makes the next much faster.",
                grown(catalogue.TIMING_CACHE_BUILDS, "model", 'mode="local"'),
                "{{model}}",
                color="blue",
                empty="None",
            ),
            ranking(
                "Fallbacks",
                "Times a framework went on without TensorRT: the model runs, but slower.",
                grown(catalogue.FALLBACKS, "where, program"),
                "{{where}} {{program}}",
                color="orange",
                empty="No fallbacks",
            ),
        ],
    )
