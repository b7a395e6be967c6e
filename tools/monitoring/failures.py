"""The tables of what failed, with what to try and, where the exporter puts it into metrics, the log line."""

import re
import textwrap
from typing import NamedTuple, get_args

from grafana_foundation_sdk.builders import table as table_builder

from tools.monitoring import board, tables
from tools.monitoring.board import RANGE, SCOPE
from tools.monitoring.promql import AT_START, FAILED, WHILE_SERVING, first_of, select
from tools.monitoring.tables import Column, label, word
from trtexporter.metrics import catalogue
from trtexporter.records.advice import Setting, advice_for
from trtexporter.records.metric import Metric
from trtexporter.records.reasons import REASONS


class _Kind(NamedTuple):
    words: str
    setting: Setting
    times: Metric
    matchers: tuple[str, ...] = ()


_KINDS = {
    "build": _Kind("build", "tensorrt", catalogue.LAST_BUILD, (FAILED,)),
    "benchmark": _Kind("benchmark", "tensorrt", catalogue.LAST_BENCHMARK_FAILURE),
    "engine_load": _Kind("engine load", "tensorrt", catalogue.LAST_ENGINE_LOAD_FAILURE),
    "model_load": _Kind("model load", "server", catalogue.LAST_MODEL_LOAD_FAILURE),
    "start": _Kind("server start", "server", catalogue.LAST_SERVER_FAILURE, (AT_START,)),
    "crash": _Kind("server crash", "server", catalogue.LAST_SERVER_FAILURE, (WHILE_SERVING,)),
    "runtime": _Kind("runtime error", "server", catalogue.LAST_RUNTIME_ERROR),
    "fallback": _Kind("fallback", "tensorrt", catalogue.LAST_FALLBACK),
}
_SAME_FAILURE = "kind, namespace, writer, model, reason"


def of_every_kind() -> table_builder.Panel:
    return _table("What failed", "Every kind of failure", list(_KINDS), "Nothing failed", height=16)


def of_servers() -> table_builder.Panel:
    return _table("Server failures", "Failed starts and crashes", ["start", "crash"], "No server failed", 7)


def with_benchmarks(builds: str, failed_benchmarks: str) -> str:
    """A build whose benchmark failed takes that for its outcome, with the benchmark's reason."""
    reasons = f"sgn(topk by (build_id) (1, {failed_benchmarks}))"
    did_not_run = _labelled(
        f"{builds} * on (build_id) group_left (reason) {reasons}", "outcome", "benchmark failed"
    )
    return f"({did_not_run} or on (build_id) {builds})"


def _table(title: str, subject: str, kinds: list[str], nothing: str, height: int) -> table_builder.Panel:
    return tables.table(
        title,
        f"{subject} in the time range: the latest for each pod, model and root cause. The log line is on the "
        "status page of that node's exporter, and with --evidence-in-metrics also here.",
        [
            tables.ago("When", _rows(kinds)),
            Column("What", label="kind", width=115, words={kind: word(_KINDS[kind].words) for kind in kinds}),
            *([] if "build" in kinds else [label("tool", "Server", width=100)]),
            tables.model_column(board.BUILDS if "build" in kinds else board.SERVING, width=180),
            label("reason", width=165),
            label("namespace", width=100),
            label("writer", "Pod or host", width=225),
            label("node", width=95),
            Column("Evidence", label="evidence", min_width=500),
            _advice(),
        ],
        sort_by="When",
        empty=f"{nothing} in this time range",
        height=height,
    )


def _rows(kinds: list[str]) -> str:
    times = f"max by ({_SAME_FAILURE}, tool, node, advice) ({_by_writer(' or '.join(map(_times, kinds)))})"
    info = select(catalogue.FAILURE_INFO, *SCOPE)
    # A present series beats a past one.
    lines = _by_writer(f"2 * {info} or max_over_time({info}[{RANGE.duration}])")
    latest_line = f"sgn(topk by ({_SAME_FAILURE}) (1, {lines}))"
    with_line = f"{times} * on ({_SAME_FAILURE}) group_left (evidence, advice) {latest_line}"
    return f"({with_line} or on ({_SAME_FAILURE}) {times})"


def _times(name: str) -> str:
    """`advice` gets the key under which its column has the words."""
    kind = _KINDS[name]
    seen = f"max_over_time({select(kind.times, *kind.matchers, *SCOPE)}[{RANGE.duration}])"
    times = _labelled(f"{seen} > time() - {RANGE.seconds}", "kind", name)
    return f'label_replace({times}, "advice", "{kind.setting}:$1", "reason", "(.*)")'


def _by_writer(series: str) -> str:
    return first_of(series, "writer", "host", "pod", "instance")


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
    return Column("What to try", label="advice", words=words, min_width=460, wrap=True)
