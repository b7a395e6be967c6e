"""Numbers, bars and graphs, in one style."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import TypeVar

from grafana_foundation_sdk.builders import bargauge, common, dashboard, prometheus, stat, table, timeseries
from grafana_foundation_sdk.models import common as style
from grafana_foundation_sdk.models import dashboard as model

from tools.monitoring.board import DATASOURCE

MIB = "mbytes"
SECONDS = "s"
DURATION = "dtdurations"
SHARE = "percentunit"
COUNT = "short"
QPS = "suffix: qps"

OUTCOME_COLORS = {"succeeded": "green", "failed": "red", "benchmark failed": "orange", "unfinished": "yellow"}

Number = stat.Panel
Graph = timeseries.Panel
Ranking = bargauge.Panel
_Panel = TypeVar("_Panel", stat.Panel, bargauge.Panel, timeseries.Panel, table.Panel)


def framed(panel: _Panel, title: str, description: str, width: int, height: int) -> _Panel:
    return panel.title(title).description(description).datasource(DATASOURCE).span(width).height(height)


def query(expr: str, position: int = 0) -> prometheus.Dataquery:
    return prometheus.Dataquery().datasource(DATASOURCE).ref_id(ascii_uppercase[position]).expr(expr)


def colors(base: str, *steps: tuple[float, str]) -> dashboard.ThresholdsConfig:
    """`base` below the first step; each step's color from its value up."""
    thresholds = [model.Threshold(None, base), *(model.Threshold(value, color) for value, color in steps)]
    return dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(thresholds)


def any_is_bad(color: str = "red") -> dashboard.ThresholdsConfig:
    return colors("green", (1, color))


def _latest() -> common.ReduceDataOptions:
    return common.ReduceDataOptions().calcs(["lastNotNull"])


def number(title: str, description: str, expr: str, unit: str = COUNT, width: int = 4) -> stat.Panel:
    return (
        framed(stat.Panel(), title, description, width, 4)
        .with_target(query(expr).instant())
        .unit(unit)
        .no_value("None")
        .reduce_options(_latest())
        .graph_mode(style.BigValueGraphMode.NONE)
        .thresholds(colors("text"))
    )


def ranking(
    title: str, description: str, expr: str, legend: str, *, color: str, empty: str, width: int = 8
) -> bargauge.Panel:
    """The ten largest, largest first."""
    return (
        framed(bargauge.Panel(), title, description, width, 8)
        .with_target(query(f"sort_desc(topk(10, {expr}))").instant().legend_format(legend))
        .unit(COUNT)
        .min(0)
        .no_value(empty)
        # Without a name of its own, a lone bar is drawn unlabelled.
        .display_name("${__series.name}")
        .reduce_options(_latest())
        .orientation(style.VizOrientation.HORIZONTAL)
        .display_mode(style.BarGaugeDisplayMode.BASIC)
        .name_placement(style.BarGaugeNamePlacement.LEFT)
        .value_mode(style.BarGaugeValueMode.TEXT)
        .sizing(style.BarGaugeSizing.MANUAL)
        .max_viz_height(32)
        .text(common.VizTextDisplayOptions().title_size(13).value_size(16))
        .thresholds(colors(color))
    )


def graph(
    title: str,
    description: str,
    series: Mapping[str, str],
    unit: str,
    *,
    empty: str = "No data",
    width: int = 12,
) -> timeseries.Panel:
    """`series` maps legends to queries."""
    return (
        framed(timeseries.Panel(), title, description, width, 8)
        .targets(
            [query(expr, n).range().legend_format(legend) for n, (legend, expr) in enumerate(series.items())]
        )
        .unit(unit)
        .axis_soft_min(0)
        .no_value(empty)
        .color_scheme(dashboard.FieldColor().mode(model.FieldColorModeId.PALETTE_CLASSIC))
        .line_width(2)
        .fill_opacity(8)
        .show_points(style.VisibilityMode.NEVER)
        .legend(common.VizLegendOptions().show_legend(True))
        .tooltip(
            common.VizTooltipOptions().mode(style.TooltipDisplayMode.MULTI).sort(style.SortOrder.DESCENDING)
        )
    )


def as_points(panel: timeseries.Panel) -> timeseries.Panel:
    return (
        panel.draw_style(style.GraphDrawStyle.POINTS)
        .show_points(style.VisibilityMode.ALWAYS)
        .point_size(8)
        .max_data_points(300)
    )


def logarithmic(panel: timeseries.Panel) -> timeseries.Panel:
    return panel.scale_distribution(
        common.ScaleDistributionConfig().type(style.ScaleDistribution.LOG).log(10)
    )


def colored_by_outcome(panel: timeseries.Panel) -> timeseries.Panel:
    for outcome, color in OUTCOME_COLORS.items():
        fixed = model.FieldColor(model.FieldColorModeId.FIXED, color)
        panel.override_by_regexp(f".*{outcome}", settings({"color": fixed}))
    return panel


def as_bars(panel: timeseries.Panel) -> timeseries.Panel:
    """Stacked counts, each drawn over the step that begins at its time."""
    return (
        panel.draw_style(style.GraphDrawStyle.BARS)
        .bar_alignment(style.BarAlignment.AFTER)
        .stacking(common.StackingConfig().mode(style.StackingMode.NORMAL))
        .fill_opacity(80)
        .line_width(0)
        .decimals(0)
        .max_data_points(48)
    )


def settings(values: Mapping[str, object]) -> list[model.DynamicConfigValue]:
    return [model.DynamicConfigValue(name, value) for name, value in values.items()]


def linked(panel: _Panel, links: Sequence[model.DashboardLink]) -> _Panel:
    """A click on a value follows the link."""
    config = panel.build().field_config
    assert config is not None
    config.defaults.links = list(links)
    return panel
