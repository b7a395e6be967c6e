"""Serving and GPU memory. The servers' panels are in servers.py, and other exporters' in neighbours.py."""

from grafana_foundation_sdk.builders import table as table_builder
from grafana_foundation_sdk.models.dashboard import Dashboard

from tools.monitoring import board, neighbours, panels, promql, servers, tables, timeline
from tools.monitoring.board import PLACE, RANGE, SCOPE, Section
from tools.monitoring.panels import MIB, colors, graph
from tools.monitoring.promql import growth, located, select
from tools.monitoring.tables import PLACE_COLUMNS, Column, table, word
from trtexporter.metrics import catalogue
from trtexporter.records.metric import Metric

_SERVED = f"{promql.WHERE}, model"


def serving() -> Dashboard:
    return board.board(
        board.SERVING,
        "Serving and GPU memory",
        "Servers, their starts and their models, and GPU memory. Triton's and DCGM's metrics add to it.",
        "6h",
        board.scope_variables(),
        [
            servers.headline(),
            servers.starts(),
            Section("Models", [_models(), *_trouble()]),
            Section("GPU memory", [*_memory_graphs(), _peaks()]),
            neighbours.triton(),
            neighbours.dcgm(),
        ],
    )


def _memory_graphs() -> list[panels.Graph]:
    def while_building(metric: Metric, scope: str) -> str:
        # A gauge keeps its last figure long after the build, and has no model label of its own.
        readings = "max without (scope, gpu_model) ({})".format(select(metric, f'scope="{scope}"', *PLACE))
        building = f"sgn({select(catalogue.BUILD_START, *SCOPE)})"
        by_build = f"{building} * ignoring (tool, model, precision) group_left () {readings}"
        return f"max by (where, program, model) ({located(by_build)})"

    managed = select(catalogue.GPU_MEM, 'scope="managed"', *PLACE)
    ready = select(catalogue.MODEL_READY, *SCOPE)
    same_server = "ignoring (scope, gpu_model, model, version)"
    of_servers = located(f"{managed} and {same_server} {ready} == 1")
    return [
        graph(
            "GPU memory during builds",
            "Memory in use on the whole device, other programs included, as last logged by each open build. "
            "TensorRT 10 logs it only as the builder starts.",
            {"{{model}} in {{where}} {{program}}": while_building(catalogue.GPU_MEM, "device")},
            MIB,
            empty="No build was open in this time range",
            width=8,
        ),
        graph(
            "Host memory during builds",
            "Memory of the building process, as last logged. Compare it with the container's limit.",
            {"{{model}} in {{where}} {{program}}": while_building(catalogue.CPU_MEM, "process")},
            MIB,
            empty="No build was open in this time range",
            width=8,
        ),
        graph(
            "GPU memory of servers",
            "What TensorRT holds for engines and contexts in each Triton server that has a model ready; the "
            "largest, where a workload has several. A KV cache comes on top.",
            {"{{where}} {{program}}": f"max by (where, program) ({of_servers})"},
            MIB,
            empty="No Triton server had a model ready",
            width=8,
        ),
    ]


def _peaks() -> table_builder.Panel:
    peaks = timeline.by_machine(promql.per_result(catalogue.RECENT_BUILD_PEAK_GPU_MEM, RANGE, *SCOPE))

    def needs(kind: str) -> Column:
        latest = timeline.of_latest_build(catalogue.ENGINE_MEMORY, f'kind="{kind}"')
        return Column(kind.capitalize(), expr=f"{latest} and on ({timeline.ENGINE}) {peaks}", unit="bytes")

    return table(
        "Memory by model",
        "The highest peak of TensorRT's allocators among the builds in the time range, and what the latest "
        "engine needs to run. Only trtexec logs the size of the GPU.",
        [
            *tables.ENGINE_COLUMNS,
            Column("Build peak", expr=f"max by ({timeline.ENGINE}) ({peaks})", unit=MIB),
            Column(
                "Share of GPU",
                expr=f"max by ({timeline.ENGINE}) ({timeline.by_machine(promql.peak_share(RANGE, *SCOPE))})",
                unit=panels.SHARE,
                decimals=0,
                colors=colors("text", (0.75, "yellow"), (promql.GPU_FULL, "red")),
            ),
            *map(needs, ("weights", "activation", "scratch")),
        ],
        sort_by="Build peak",
        empty="No build logged its peak in this time range",
        height=10,
    )


def _models() -> table_builder.Panel:
    ready = f"max by ({_SERVED}) ({promql.model_readiness(*SCOPE)})"

    def beside(series: str, aggregation: str = "max") -> str:
        return f"{aggregation} by ({_SERVED}) ({series}) and {ready}"

    replicas = f"max without (version) ({located(select(catalogue.MODEL_READY, *SCOPE))})"
    failures = growth(select(catalogue.MODEL_LOAD_FAILURES, *SCOPE), RANGE.duration)
    return table(
        "Triton models",
        "Ready means that some version is ready in some pod. Requests come from Triton's own metrics, for "
        "every server of that model in the namespace, and are left out where those are not scraped.",
        [
            *PLACE_COLUMNS,
            tables.model_column(board.BUILDS),
            Column("State", expr=ready, words={"0": word("not ready", "red"), "1": word("ready", "green")}),
            Column("Servers ready", expr=beside(replicas, "sum"), unit=panels.COUNT),
            Column("Failed loads", expr=beside(failures, "sum"), unit=panels.COUNT),
            Column("KV cache", expr=beside(located(select(catalogue.KV_CACHE_BYTES, *SCOPE))), unit="bytes"),
            Column(
                "KV cache tokens",
                expr=beside(located(select(catalogue.KV_CACHE_TOKENS, *SCOPE))),
                unit=panels.COUNT,
            ),
            Column("Requests", expr=neighbours.requests_of(ready), unit="reqps"),
        ],
        sort_by="State",
        descending=False,
        empty="No Triton log has shown a model",
        height=7,
    )


def _trouble() -> list[table_builder.Panel]:
    def lookups(title: str, result: str) -> Column:
        return tables.count(
            title, timeline.grown(catalogue.ENGINE_CACHE_LOOKUPS, _SERVED, f'result="{result}"')
        )

    served = [*PLACE_COLUMNS, tables.model_column(board.BUILDS)]
    errors = timeline.grown(catalogue.RUNTIME_ERRORS, f"{_SERVED}, reason")
    return [
        table(
            "Runtime errors",
            "Errors outside any build, load or start, after which the program went on, in the time range.",
            [*served, tables.REASON, tables.count("Errors", errors)],
            sort_by="Errors",
            empty="No errors",
            width=12,
        ),
        table(
            "Engine loads",
            "In the time range. Many loads of one model can mean a restart loop. Hits and misses are of a "
            "framework's engine cache: each miss costs a build.",
            [
                *served,
                tables.count("Loads", timeline.grown(catalogue.ENGINE_LOADS, _SERVED)),
                lookups("Hits", "hit"),
                lookups("Misses", "miss"),
            ],
            sort_by="Loads",
            empty="No loads",
            width=12,
        ),
    ]
