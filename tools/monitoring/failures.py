"""The tables of what failed, with what to try and, where the exporter puts it into metrics, the log line."""

import re
import textwrap
from typing import get_args

from grafana_foundation_sdk.builders import table as table_builder

from tools.monitoring import board, kinds, tables
from tools.monitoring.board import RANGE, SCOPE
from tools.monitoring.kinds import Kind
from tools.monitoring.promql import ended, first_of, select
from tools.monitoring.tables import Column, label, word
from trtexporter.metrics import catalogue
from trtexporter.records.advice import Setting, advice_for
from trtexporter.records.reasons import REASONS

_SAME_FAILURE = "kind, namespace, writer, program, model, reason"


def of_every_kind() -> table_builder.Panel:
    return _table("What failed", "Every kind of failure", kinds.ALL, "Nothing failed", height=16)


def of_servers() -> table_builder.Panel:
    return _table("Server failures", "Failed starts and crashes", kinds.OF_SERVERS, "No server failed", 7)


def with_benchmarks(builds: str, failed_benchmarks: str) -> str:
    """A build whose benchmark failed takes that for its outcome, with the benchmark's reason."""
    reasons = f"sgn(topk by (build_id) (1, {failed_benchmarks}))"
    did_not_run = _labelled(
        f"{builds} * on (build_id) group_left (reason) {reasons}", "outcome", "benchmark failed"
    )
    return f"({did_not_run} or on (build_id) {builds})"


def _table(
    title: str, subject: str, shown: tuple[Kind, ...], nothing: str, height: int
) -> table_builder.Panel:
    return tables.table(
        title,
        f"{subject} in the time range: the latest for each pod, model and root cause. The log line is on the "
        "status page of that node's exporter, and with --evidence-in-metrics also here.",
        [
            tables.ago("When", _rows(shown)),
            Column("What", label="kind", width=115, words={kind.name: word(kind.words) for kind in shown}),
            *([] if kinds.BUILD in shown else [label("tool", "Server", width=100)]),
            tables.model_column(board.BUILDS if kinds.BUILD in shown else board.SERVING, width=180),
            label("reason", width=165),
            label("namespace", width=100),
            label("writer", "Pod or host", width=215),
            tables.PROGRAM,
            label("node", width=95),
            Column("Evidence", label="evidence", min_width=500),
            _advice(),
        ],
        sort_by="When",
        empty=f"{nothing} in this time range",
        height=height,
    )


def _rows(shown: tuple[Kind, ...]) -> str:
    times = f"max by ({_SAME_FAILURE}, tool, node, advice) ({_by_writer(' or '.join(map(_times, shown)))})"
    info = select(catalogue.FAILURE_INFO, *SCOPE)
    # A present series beats a past one.
    lines = _by_writer(f"2 * {info} or {board.in_range(info)}")
    latest_line = f"sgn(topk by ({_SAME_FAILURE}) (1, {lines}))"
    with_line = f"{times} * on ({_SAME_FAILURE}) group_left (evidence, advice) {latest_line}"
    return f"({with_line} or on ({_SAME_FAILURE}) {times})"


def times_of(shown: tuple[Kind, ...], *matchers: str) -> str:
    """When each failure of these kinds last happened in the time range, with its `kind`."""
    each = (_labelled(ended(k.times, RANGE, *k.matchers, *matchers), "kind", k.name) for k in shown)
    return " or ".join(each)


def _times(kind: Kind) -> str:
    """`advice` gets the key under which its column has the words."""
    times = times_of((kind,), *SCOPE)
    return f'label_replace({times}, "advice", "{kind.setting}:$1", "reason", "(.*)")'


def _by_writer(series: str) -> str:
    return first_of(_without_gateways_place(series), "writer", "host", "pod", "instance")


def _without_gateways_place(series: str) -> str:
    """A series with a host and a pod, but no workload, has the place of a gateway scraped by annotation."""
    # The old values stay in this label, since Prometheus refuses a query that makes two series alike.
    series = f'label_join({series}, "scraped", ";", "workload", "host", "pod", "namespace", "node")'
    for name in ("namespace", "node"):
        series = f'label_replace({series}, "{name}", "", "scraped", ";[^;]+;[^;]+;.*")'
    return series


def _labelled(series: str, name: str, value: str) -> str:
    return f'label_replace({series}, "{name}", "{value}", "", "")'


def _advice() -> Column:
    # Grafana sizes a row by the label's value, not by these words, so they must fit in two lines.
    def briefly(advice: str) -> str:
        return textwrap.shorten(re.split("[.;] ", advice)[0].rstrip(".") + ".", 115, placeholder=" …")

    words = {
        f"{setting}:{reason}": word(briefly(advice_for(reason, None, setting)))
        for setting in get_args(Setting)
        for reason in REASONS
    }
    return Column("What to try", label="advice", words=words, min_width=440, wrap=True)
