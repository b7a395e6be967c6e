"""What the dashboards have in common: variables, links between them, and the time range in queries."""

from collections.abc import Sequence
from typing import NamedTuple

from grafana_foundation_sdk.builders import dashboard
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.common import DataSourceRef

from tools.monitoring.promql import Window, select
from trtexporter.metrics import catalogue

DATASOURCE = DataSourceRef("prometheus", "${datasource}")
RANGE = Window("$__range", "$__range_s")

OVERVIEW = "trtexporter-overview"
BUILDS = "trtexporter-builds"
SERVING = "trtexporter-serving"
DEVICES = "trtexporter-devices"
HEALTH = "trtexporter-health"

# "All" is `.*`, which also matches series that lack the label, as those of a lone Jetson do.
INSTANCE = 'instance=~"$instance"'
NAMESPACE = 'namespace=~"$namespace"'
MODEL = 'model=~"$model"'
HOST = 'host=~"$host"'
PLACE = (INSTANCE, NAMESPACE, 'workload=~"$workload"', HOST)
SCOPE = (*PLACE, MODEL)


class Section(NamedTuple):
    title: str
    """Empty for the panels at the top."""
    panels: Sequence[Builder[model.Panel]]
    collapsed: bool = False


def variable(label: str, title: str, selector: str) -> dashboard.QueryVariable:
    return (
        dashboard.QueryVariable(label)
        .label(title)
        .datasource(DATASOURCE)
        .query(f"label_values({selector}, {label})")
        .refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(model.VariableSort.ALPHABETICAL_ASC)
        .multi(True)
        .include_all(True)
        .all_value(".*")
        .current(model.VariableOption(selected=True, text=["All"], value=["$__all"]))
    )


def in_range(selector: str) -> str:
    """Each series at its highest in the dashboard's time range, though it may be gone by now."""
    return f"max_over_time({selector}[{RANGE.duration}])"


def scope_variables() -> list[dashboard.QueryVariable]:
    signs_of_life = (
        catalogue.BUILDS,
        catalogue.BUILD_START,
        catalogue.ENGINE_LOADS,
        catalogue.ENGINE_LOAD_FAILURES,
        catalogue.MODEL_READY,
        catalogue.MODEL_LOADING,
        catalogue.SERVER_STARTS,
        catalogue.SERVER_READY,
        catalogue.RUNTIME_ERRORS,
        catalogue.FALLBACKS,
    )
    any_of_them = f'__name__=~"{"|".join(metric.name for metric in signs_of_life)}"'
    return [
        variable("namespace", "Namespace", select("", any_of_them)),
        variable("workload", "Workload", select("", any_of_them, NAMESPACE)),
        variable("host", "Host", select("", any_of_them)),
        variable("instance", "Exporter", select("", any_of_them)),
        variable("model", "Model", select("", any_of_them, *PLACE)),
    ]


def link(title: str, url: str) -> model.DashboardLink:
    result = dashboard.DashboardLink(title).url(url).build()
    # The SDK's default would hide the link in a menu.
    result.placement = None  # type: ignore[assignment]
    return result


def detail_link(title: str, uid: str, model_name: str = "") -> model.DashboardLink:
    """Keeps the time range and the filters. `model_name` narrows it to the model that was clicked."""
    kept = ["datasource", "namespace", "workload", "host", "instance"]
    query = ["${__url_time_range}", *(f"${{{name}:queryparam}}" for name in kept)]
    query.append(f"var-model={model_name}" if model_name else "${model:queryparam}")
    return link(title, f"/d/{uid}?{'&'.join(query)}")


def board(
    uid: str,
    title: str,
    description: str,
    since: str,
    variables: Sequence[dashboard.QueryVariable],
    sections: Sequence[Section],
) -> model.Dashboard:
    builder = (
        dashboard.Dashboard(f"TensorRT / {title}")
        .uid(uid)
        .description(description)
        .tags(["trtexporter"])
        .time(f"now-{since}", "now")
        .refresh("1m")
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        .variables([_datasource()])
    )
    for each in variables:
        builder.with_variable(each)
    for section in sections:
        row = dashboard.Row(section.title)
        if section.collapsed:
            for panel in section.panels:
                row.with_panel(panel)
        if section.title:
            builder.with_row(row)
        if not section.collapsed:
            for panel in section.panels:
                builder.with_panel(panel)
    result = builder.build()
    result.links = [_siblings()]
    for defined in result.templating.list_val or ():
        # The SDK gives every variable the settings of an interval variable, which the schema refuses.
        defined.auto = defined.auto_min = defined.auto_count = None
    _number_panels(result)
    return result


def _datasource() -> dashboard.DatasourceVariable:
    """Without a current value, Grafana takes the first Prometheus by name."""
    default = model.VariableOption(selected=True, text="default", value="default")
    return dashboard.DatasourceVariable("datasource").label("Data source").type("prometheus").current(default)


def _siblings() -> model.DashboardLink:
    siblings = link("TensorRT", "")
    siblings.type_val = model.DashboardLinkType.DASHBOARDS
    siblings.tags = ["trtexporter"]
    siblings.keep_time = siblings.include_vars = True
    return siblings


def _number_panels(result: model.Dashboard) -> None:
    panels: list[model.Panel | model.RowPanel] = []
    for panel in result.panels or ():
        panels += [panel, *panel.panels] if isinstance(panel, model.RowPanel) else [panel]
    for number, panel in enumerate(panels, 1):
        panel.id_val = number
