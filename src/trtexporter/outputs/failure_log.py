"""Each failure as one line of our own log."""

import structlog

from trtexporter.metrics.store import Store
from trtexporter.records.results import Failure
from trtexporter.system.logs import FAILURES, is_backed_up

IDENTIFYING_FIELDS = ("precision", "version", "build_id", "start_id")
"""Each kind of failure has some of these."""
_FIELDS = ("kind", "tool", "model", "reason", "evidence", "advice", *IDENTIFYING_FIELDS, "source", "ended_at")
_PLACE = ("namespace", "workload", "pod", "container", "host", "program")
_HEADLINES = {
    "build": "build failed",
    "benchmark": "benchmark failed",
    "engine_load": "engine load failed",
    "model_load": "model load failed",
    "start": "server start failed",
    "crash": "server crashed",
    "runtime": "runtime error",
    "fallback": "fell back from TensorRT",
}

log = structlog.get_logger(FAILURES)


def headline(failure: Failure) -> str:
    return _HEADLINES[failure.kind]


def log_failure(failure: Failure, store: Store) -> None:
    if is_backed_up():
        store.drop("log_lost")
        return
    # A user's own labels could be called `event` or `level`, so they stand apart.
    labels = failure.labels.copy()
    place = {name: labels.pop(name) for name in _PLACE if name in labels}
    fields = place | {name: getattr(failure, name, None) for name in _FIELDS} | {"labels": labels}
    log.warning(headline(failure), **{name: value for name, value in fields.items() if value})
