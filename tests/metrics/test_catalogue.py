import subprocess

from tests.support.components import require
from tools import metrics_reference
from trtexporter.metrics import catalogue
from trtexporter.metrics.store import Store
from trtexporter.outputs.exposition import as_text


def test_the_reference_is_current():
    assert metrics_reference.PAGE.read_text(encoding="utf-8") == metrics_reference.render(), (
        "run `make metrics-reference`"
    )


def test_promtool_accepts_every_metric():
    store = Store()
    for metric in catalogue.ALL:
        record = store.observe if metric.buckets else store.add
        record(metric, ('a "quoted"\\ value\n',) * len(metric.labels), [1] if metric.buckets else 1)
    text = as_text(store.view())
    assert all(metric.name.encode() in text for metric in catalogue.ALL)
    done = subprocess.run([require("promtool"), "check", "metrics"], input=text, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
