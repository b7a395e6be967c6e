"""Queries over the dashboard's time range. A build or a start belongs to the time at which it ended."""

from tools.monitoring.board import RANGE, SCOPE
from tools.monitoring.promql import SUCCEEDED, ending, growth, located, select
from trtexporter.metrics import catalogue
from trtexporter.records.metric import Metric

# Not `@ end()`: Grafana rounds a query's end down to a step, which would hide the newest builds.
_AT_END = "@ ${__to:date:seconds}"
# Not by workload, which in CI is new for each run.
ENGINE = "namespace, host, program, model, precision"


def in_range(metric: Metric, *matchers: str) -> str:
    return f"max_over_time({select(metric, *matchers)}[{RANGE.duration}] {_AT_END})"


def ended_in_step(end_times: Metric, *matchers: str) -> str:
    in_dashboard = f"{in_range(end_times, *matchers)} > ${{__from:date:seconds}}"
    return f"({in_dashboard} >= time() < time() + $__interval_ms / 1000)"


def at_its_end(metric: Metric, *matchers: str) -> str:
    end_times, identity = ending(metric)
    return f"{in_range(metric, *matchers)} and on ({identity}) {ended_in_step(end_times, *matchers)}"


def by_machine(located_series: str) -> str:
    """For ENGINE: without a workload, the place is a machine, and goes into `host`."""
    joined = f'label_join({located_series}, "machine", ";", "workload", "where")'
    return f'label_replace({joined}, "host", "$1", "machine", ";(.*)")'


def last_seen(metric: Metric, *matchers: str) -> str:
    return by_machine(located(f"last_over_time({select(metric, *matchers)}[{RANGE.duration}])"))


def of_latest_build(metric: Metric, *matchers: str, by: str = ENGINE) -> str:
    """A gauge that describes a build. Each pod of a Job shows its own, so take the pod that built last."""
    latest = f"topk by ({ENGINE}) (1, {last_seen(catalogue.LAST_BUILD, SUCCEEDED, *SCOPE)})"
    return f"max by ({by}) ({last_seen(metric, *matchers, *SCOPE)} and on (instance, pod, {ENGINE}) {latest})"


def grown(counter: Metric, by: str, *matchers: str) -> str:
    return f"sum by ({by}) ({growth(select(counter, *matchers, *SCOPE), RANGE.duration)}) > 0"
