"""Panels on the metrics of Triton and dcgm-exporter. Their rows start collapsed, since many have neither."""

from grafana_foundation_sdk.builders import table as table_builder

from tools.monitoring import board, tables, timeline
from tools.monitoring.board import MODEL, NAMESPACE, SCOPE, Section
from tools.monitoring.panels import MIB, graph
from tools.monitoring.promql import WHERE, first_of, select
from tools.monitoring.tables import PLACE_COLUMNS, Column, label, table
from trtexporter.metrics import catalogue

_NO_TRITON = "Triton's metrics (port 8002) are not scraped"
_NO_DCGM = "dcgm-exporter is not scraped"


def _rate(name: str, by: str = "model") -> str:
    return f"sum by ({by}) (rate({select(name, NAMESPACE, MODEL)}[$__rate_interval]))"


def requests_of(models: str) -> str:
    """Requests a second, under the labels of our own series for the same models."""
    requests = _rate("nv_inference_request_success", by="namespace, model")
    return f"({models} >= bool 0) * on (namespace, model) group_left () {requests}"


def triton() -> Section:
    served = _rate("nv_inference_request_success")
    graphs = [
        ("Requests", "Requests that succeeded.", served, "reqps"),
        ("Failed requests", "Requests that failed.", _rate("nv_inference_request_failure"), "reqps"),
        (
            "Time in queue",
            "How long the average request waited to be scheduled.",
            f"{_rate('nv_inference_queue_duration_us')} / ({served} > 0)",
            "µs",
        ),
    ]
    return Section(
        "From Triton's own metrics",
        [
            graph(title, description, {"{{model}}": expr}, unit, empty=_NO_TRITON, width=8)
            for title, description, expr, unit in graphs
        ],
        collapsed=True,
    )


def _by_gpu(name: str) -> str:
    """Depending on its version and on honorLabels, dcgm-exporter names hosts and namespaces in two ways."""
    in_scope = f"{select(name, NAMESPACE)} or {select(name, 'exported_' + NAMESPACE)}"
    return f"max by (machine, gpu) ({first_of(in_scope, 'machine', 'hostname', 'Hostname', 'instance')})"


def dcgm() -> Section:
    legend = "{{machine}} GPU {{gpu}}"
    memory = graph(
        "GPU memory in use",
        "Measured on the device, so it also shows what happens between log lines.",
        {legend: _by_gpu("DCGM_FI_DEV_FB_USED")},
        MIB,
        empty=_NO_DCGM,
    )
    utilization = graph(
        "GPU utilization",
        "A build that shares a busy GPU times its kernels badly, and can give a slower engine.",
        {legend: _by_gpu("DCGM_FI_DEV_GPU_UTIL")},
        "percent",
        empty=_NO_DCGM,
    ).max(100)
    return Section("From dcgm-exporter", [memory, utilization, _gpus_of_builds()], collapsed=True)


def _gpus_of_builds() -> table_builder.Panel:
    builds = timeline.last_seen(catalogue.BUILD_INFO, *SCOPE)
    by_uuid = (
        f"max by ({WHERE}, model, gpu_model, UUID) "
        f'(label_replace({builds}, "UUID", "$1", "gpu_uuid", "(.+)"))'
    )

    def of_its_gpu(title: str, readings: str, unit: str) -> Column:
        return Column(
            title, expr=f"{by_uuid} * on (UUID) group_left () max by (UUID) ({readings})", unit=unit
        )

    return table(
        "The GPUs that built each model",
        "Joined by the UUID that trtexec 10 and later print. An Xid other than 0 is a fault that the driver "
        "reported.",
        [
            *PLACE_COLUMNS,
            tables.model_column(board.BUILDS),
            label("gpu_model", "GPU", width=210),
            label("UUID", "UUID", width=360),
            of_its_gpu("Free now", "DCGM_FI_DEV_FB_FREE", MIB),
            of_its_gpu("Hottest", "max_over_time(DCGM_FI_DEV_GPU_TEMP[$__range])", "celsius"),
            of_its_gpu("Last Xid", "DCGM_FI_DEV_XID_ERRORS", "none"),
        ],
        sort_by="Free now",
        descending=False,
        empty="dcgm-exporter is not scraped, or no build has logged its GPU's UUID",
    )
