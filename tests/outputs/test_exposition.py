import re
import subprocess

import prometheus_client
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from prometheus_client.openmetrics import exposition as openmetrics

from tests.support.components import require
from trtexporter.metrics import catalogue
from trtexporter.metrics.store import Store
from trtexporter.outputs.collector import ViewCollector
from trtexporter.outputs.exposition import as_text

LABEL = re.compile(r'\w+="(?:[^"\\]|\\.)*"')


def every_metric(text, number):
    """Each of a metric's labels has another value, so that a mix-up shows."""
    store = Store()
    for metric in catalogue.ALL:
        write = {"counter": store.add, "gauge": store.set, "histogram": store.observe}[metric.kind]
        for at in ((), (("host", text), ("team", "vision"))):
            values = tuple(text + "x" * position for position in range(len(metric.labels)))
            write(metric, values, [number] if metric.buckets else number, at)
    return store.view()


def comparable(exposition):
    """We write `le` last, and never write a number with an exponent where Python would not."""
    lines = []
    for line in exposition.decode().split("\n"):
        if line and not line.startswith("#"):
            series, _, value = line.rpartition(" ")
            lines.append((with_le_last(series), float(value)))
        else:
            lines.append(line)
    return lines


def with_le_last(series):
    name, _, labels = series.removesuffix("}").partition("{")
    pairs = LABEL.findall(labels)
    assert series == (f"{name}{{{','.join(pairs)}}}" if pairs else name)
    return name, sorted(pairs, key=lambda pair: pair.startswith("le="))


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.text('ab ,{}="\\\né😀', max_size=6), st.floats(0, 1e18))
def test_both_formats_equal_those_of_prometheus_client(text, number):
    view = every_metric(text, number)
    library = ViewCollector(view)
    assert comparable(as_text(view)) == comparable(prometheus_client.generate_latest(library))
    ours = as_text(view, openmetrics=True) + b"# EOF\n"
    assert comparable(ours) == comparable(openmetrics.generate_latest(library))


@pytest.mark.parametrize("text", ["resnet", 'a"b\\c\nd'])
def test_promtool_has_no_complaint(text):
    command = [require("promtool"), "check", "metrics"]
    checked = subprocess.run(command, input=as_text(every_metric(text, 3)), capture_output=True)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, b"")


def test_a_family_that_takes_many_pieces_loses_no_line():
    store = Store()
    for number in range(1000):
        store.add(catalogue.MESSAGES, (f"message_{number}",))
    view = store.view()
    assert comparable(as_text(view)) == comparable(prometheus_client.generate_latest(ViewCollector(view)))
