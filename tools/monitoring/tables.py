"""Tables: each row is a set of labels, and each query adds a column of values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from grafana_foundation_sdk.builders import common, dashboard
from grafana_foundation_sdk.builders import table as table_builder
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

from tools.monitoring.board import BUILDS, detail_link
from tools.monitoring.panels import COUNT, OUTCOME_COLORS, framed, query, settings

AGO = "dateTimeFromNow"


@dataclass(frozen=True)
class Column:
    title: str
    label: str | None = None
    expr: str | None = None
    """A column shows either a label or a query's values."""
    unit: str | None = None
    decimals: int | None = None
    width: int | None = None
    min_width: int = 180
    """For a label without a width. On a narrow screen, scrolling is better than names cut short."""
    colors: dashboard.ThresholdsConfig | None = None
    words: Mapping[str, model.ValueMappingResult] | None = None
    link: model.DashboardLink | None = None
    wrap: bool = False


def label(name: str, title: str = "", width: int | None = None) -> Column:
    return Column(title or name.capitalize(), label=name, width=width)


def count(title: str, expr: str) -> Column:
    return Column(title, expr=expr, unit=COUNT, width=80)


def ago(title: str, timestamps: str) -> Column:
    return Column(title, expr=f"1000 * {timestamps}", unit=AGO, width=140)


def model_column(detail_uid: str, width: int | None = None) -> Column:
    link = detail_link("Show this model", detail_uid, "${__value.raw:percentencode}")
    return Column("Model", label="model", width=width, link=link)


def word(text: str | None = None, color: str | None = None) -> model.ValueMappingResult:
    return model.ValueMappingResult(text=text, color=color)


PROGRAM = label("program", width=120)
PLACE_COLUMNS = (label("namespace", width=110), label("where"), PROGRAM)
OUTCOME = Column(
    "Outcome",
    label="outcome",
    width=145,
    words={outcome: word(color=color) for outcome, color in OUTCOME_COLORS.items()},
)
PRECISION = label("precision", width=110)
REASON = label("reason", width=185)
ENGINE_COLUMNS = (label("namespace", width=110), label("host"), PROGRAM, model_column(BUILDS), PRECISION)


def table(
    title: str,
    description: str,
    columns: Sequence[Column],
    *,
    sort_by: str,
    descending: bool = True,
    empty: str,
    width: int = 24,
    height: int = 8,
    has_few_rows: bool = False,
) -> table_builder.Panel:
    """Rows are joined on the labels that all queries share. A label that no series has makes no column."""
    exprs = [column.expr for column in columns if column.expr]
    if not has_few_rows:
        exprs[1:] = [_never_empty(expr, exprs[0]) for expr in exprs[1:]]
    # Grafana's Prometheus data source names the values after their query only when there are several.
    values = iter(["Value"] if len(exprs) == 1 else [f"Value #{letter}" for letter in ascii_uppercase])
    titles = {column.label or next(values): column.title for column in columns}
    order = {field: position for position, field in enumerate(titles)}
    panel = (
        framed(table_builder.Panel(), title, description, width, height)
        .targets([query(expr, n).instant().format(PromQueryFormat.TABLE) for n, expr in enumerate(exprs)])
        .transformations(
            [
                _transformation("merge", {}),
                _transformation("filterFieldsByName", {"include": {"names": list(titles)}}),
                _transformation("organize", {"indexByName": order, "renameByName": titles}),
            ]
        )
        .sort_by([common.TableSortByFieldState().display_name(sort_by).desc(descending)])
        .no_value(empty)
        .min_width(80)
    )
    for column in columns:
        panel.override_by_name(column.title, _settings_of(column))
    return panel


def _never_empty(column: str, rows: str) -> str:
    """Gives an empty column one cell with no number.

    An empty answer has no labels, which leaves Grafana none to join on: it compares all rows pairwise.
    """
    return f"({column}) or on () NaN * topk(1, {rows})"


def _transformation(name: str, options: Mapping[str, object]) -> model.DataTransformerConfig:
    return model.DataTransformerConfig(id_val=name, options=options)


def _settings_of(column: Column) -> list[model.DynamicConfigValue]:
    colored = column.colors or any(result.color for result in (column.words or {}).values())
    cell = {"type": "color-text"} if colored else {"type": "auto", "wrapText": True} if column.wrap else None
    mappings: list[object] = [model.ValueMap(dict(column.words))] if column.words else []
    if column.expr:
        no_number = model.DashboardSpecialValueMapOptions(model.SpecialValueMatch.NA_N, word("-", "text"))
        mappings.append(model.SpecialValueMap(no_number))
    wanted = {
        # The panel's own text for "no value" is about an empty table, not an empty cell.
        "noValue": "-",
        "unit": column.unit,
        "decimals": column.decimals,
        "thresholds": column.colors and column.colors.build(),
        "mappings": mappings or None,
        "links": column.link and [column.link],
        "custom.width": column.width,
        "custom.minWidth": column.min_width if column.label and not column.width else None,
        "custom.cellOptions": cell,
    }
    return settings({name: value for name, value in wanted.items() if value is not None})
