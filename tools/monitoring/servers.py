"""The panels on inference servers that open the serving dashboard: their states, failures and starts."""

from grafana_foundation_sdk.builders import table as table_builder

from tools.monitoring import board, failures, panels, promql, tables, timeline
from tools.monitoring.board import RANGE, SCOPE, Section
from tools.monitoring.panels import SECONDS, any_is_bad, colors, number
from tools.monitoring.promql import FAILED, SUCCEEDED, WHERE, happened, located, per_result, select
from tools.monitoring.tables import Column, label, table
from trtexporter.metrics import catalogue
from trtexporter.records.metric import Metric

_SERVER = f"{WHERE}, tool, model"
_SERVER_COLUMNS = (
    label("namespace", width=110),
    label("where", width=130),
    tables.PROGRAM,
    label("tool", "Server", width=115),
    tables.model_column(board.SERVING, width=205),
)
_NO_STARTS = "No start ended in this time range"
_PHASES = {
    "download": "Download",
    "build": "Build",
    "weights": "Weights",
    "compile": "Compile",
    "autotune": "Autotune",
    "cuda_graphs": "CUDA graphs",
    "models": "Models",
}


def _each_pod(metric: Metric) -> str:
    """Two exporters that read one log show one server."""
    return f"max without (instance) ({located(select(metric, *SCOPE))})"


_READY = _each_pod(catalogue.SERVER_READY)
_STARTING = _each_pod(catalogue.SERVER_STARTING)
_DOWN = f"({_READY} == 0 unless {_STARTING})"


def _how_many(series: str) -> str:
    return f"count({series}) or vector(0)"


def down(title: str) -> panels.Number:
    description = "Servers that failed to start or crashed, and are not starting again."
    return number(title, description, _how_many(_DOWN)).thresholds(any_is_bad())


def headline() -> Section:
    failed = happened(select(catalogue.RECENT_SERVER_START_END, FAILED, *SCOPE), RANGE)
    seconds = per_result(catalogue.RECENT_SERVER_START_SECONDS, RANGE, SUCCEEDED, *SCOPE)
    numbers = [
        number("Ready", "Servers that are ready now. Each pod counts.", _how_many(f"{_READY} == 1")),
        number("Starting", "Servers whose start has no result yet.", _how_many(_STARTING)),
        down("Down"),
        number(
            "Failed starts",
            "Starts that failed in the time range.",
            _how_many(f"max by (start_id) ({failed})"),
        ).thresholds(any_is_bad()),
        number(
            "Crashes",
            "Deaths of servers that were ready, in the time range.",
            f"sum({timeline.grown(catalogue.SERVER_CRASHES, _SERVER)}) or vector(0)",
        ).thresholds(any_is_bad()),
        number(
            "Slowest start",
            "Of the starts that succeeded in the time range.",
            f"max({seconds})",
            SECONDS,
        ),
    ]
    return Section("", [*numbers, failures.of_servers(), _servers()])


def starts() -> Section:
    seconds = timeline.at_its_end(catalogue.RECENT_SERVER_START_SECONDS, SUCCEEDED, *SCOPE)
    times = panels.graph(
        "Time to ready",
        "A point for each start that succeeded; the longest, where a server has several in one step.",
        {"{{where}} {{program}} {{model}}": f"max by (where, program, model) ({located(seconds)})"},
        SECONDS,
        empty=_NO_STARTS,
    )
    return Section("Starts", [_recent_starts(), _phases(), panels.as_points(times), _model_loads()])


def _servers() -> table_builder.Panel:
    servers = f"sum by ({_SERVER}) ({_READY})"

    def kv_cache(metric: Metric) -> str:
        sizes = f"max by ({WHERE}, model) ({located(select(metric, *SCOPE))})"
        return f"({servers} >= bool 0) * on ({WHERE}, model) group_left () {sizes}"

    return table(
        "Servers now",
        "How many pods of each server are ready or down, and how long the oldest open start has run. "
        "A Triton's KV caches stand by its models, below.",
        [
            *_SERVER_COLUMNS,
            Column("Ready", expr=servers, unit=panels.COUNT, colors=colors("red", (1, "green"))),
            Column(
                "Down",
                expr=f"count by ({_SERVER}) ({_DOWN}) or 0 * {servers}",
                unit=panels.COUNT,
                colors=colors("text", (1, "red")),
            ),
            _open_for("Starting for", f"min by ({_SERVER}) ({_STARTING})"),
            Column("KV cache", expr=kv_cache(catalogue.KV_CACHE_BYTES), unit="bytes"),
            Column("KV cache tokens", expr=kv_cache(catalogue.KV_CACHE_TOKENS), unit=panels.COUNT),
        ],
        sort_by="Ready",
        descending=False,
        empty="No log has shown a running server",
    )


def _open_for(title: str, began: str) -> Column:
    stuck = colors("text", (promql.STUCK_START_SECONDS, "red"))
    return Column(title, expr=f"time() - {began}", unit=panels.DURATION, width=140, colors=stuck)


def _recent_starts() -> table_builder.Panel:
    ended = happened(select(catalogue.RECENT_SERVER_START_END, *SCOPE), RANGE)
    seconds = per_result(catalogue.RECENT_SERVER_START_SECONDS, RANGE, *SCOPE)
    return table(
        "Recent starts",
        "Every start that ended in the time range. One whose beginning the log does not show has no time.",
        [
            tables.ago("Ended", f"max by (start_id, {_SERVER}, outcome, reason) ({ended})"),
            *_SERVER_COLUMNS,
            Column("Took", expr=f"max by (start_id) ({seconds})", unit=SECONDS, width=100),
            tables.OUTCOME,
            label("reason"),
        ],
        sort_by="Ended",
        empty=_NO_STARTS,
    )


def _phases() -> table_builder.Panel:
    # Each pod shows the phases of its own latest start, so take the pod that started last.
    ends = timeline.last_seen(catalogue.RECENT_SERVER_START_END, *SCOPE)
    latest = f"topk by ({_SERVER}) (1, {ends} > time() - {RANGE.seconds})"

    def of_latest(title: str, series: str, same: str) -> Column:
        return Column(title, expr=f"max by ({_SERVER}) ({series} and on ({same}) {latest})", unit=SECONDS)

    def phase(name: str, title: str) -> Column:
        seconds = timeline.last_seen(catalogue.LAST_SERVER_START_PHASE, f'phase="{name}"', *SCOPE)
        return of_latest(title, seconds, f"instance, pod, {_SERVER}")

    return table(
        "Starts by phase",
        "Where the time of each server's latest start in the time range went, whatever its outcome. "
        "A log does not time everything, so the phases need not add up to the total.",
        [
            *_SERVER_COLUMNS,
            of_latest("Total", timeline.last_seen(catalogue.RECENT_SERVER_START_SECONDS, *SCOPE), "start_id"),
            *(phase(name, title) for name, title in _PHASES.items()),
        ],
        sort_by="Total",
        empty=_NO_STARTS,
        height=9,
    )


def _model_loads() -> table_builder.Panel:
    row = f"{WHERE}, model"

    def total(part: str) -> str:
        return f"sum by ({row}) ({located(select(f'{catalogue.MODEL_LOAD_SECONDS.name}_{part}', *SCOPE))})"

    return table(
        "Triton's model loads",
        "The average of all the successful loads that the exporters have counted, in the time range or "
        "before it, and loads that are still open.",
        [
            *tables.PLACE_COLUMNS,
            tables.model_column(board.SERVING),
            Column("Average", expr=f"{total('sum')} / {total('count')}", unit=SECONDS, width=100),
            _open_for("Loading for", f"min by ({row}) ({_each_pod(catalogue.MODEL_LOADING)})"),
        ],
        sort_by="Average",
        empty="No Triton log has shown a load",
        width=12,
    )
