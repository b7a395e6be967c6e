"""A notebook is read for what its cells printed."""

import gzip
import json

import pytest

from tests.support import logs
from tests.support.saved import scan, text_of, verdicts
from trtexporter.inputs.finished import notebooks


def printed(text, name="stdout"):
    return {"name": name, "output_type": "stream", "text": text.splitlines(keepends=True)}


def cell(*outputs):
    return {"cell_type": "code", "metadata": {}, "outputs": outputs, "source": [logs.failed("source")]}


def notebook(*cells, **options):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, **options)


CELLS = [cell(printed(logs.passed("größe").rstrip())), cell(), cell(printed(logs.failed("bad")))]


@pytest.mark.parametrize(
    "content",
    [
        notebook(*CELLS, indent=1),
        notebook(*CELLS, ensure_ascii=False).encode("utf-8-sig"),
        gzip.compress(notebook(*CELLS).encode()),
        json.dumps({"nbformat": 4, "metadata": {"colab": {}}, "cells": CELLS}, indent=2),
        json.dumps({"metadata": {"kernelspec": {}}, "nbformat": 4, "cells": CELLS}),
    ],
    ids=["jupyter", "bom", "gzip", "colab", "kaggle"],
)
def test_outputs_count_and_source_does_not(saved, content):
    assert verdicts(scan(saved(content))) == [("bad", "out_of_memory"), ("größe", "succeeded")]


def test_a_line_goes_on_only_in_the_same_stream(saved):
    error = {"output_type": "error", "ename": "E", "evalue": "x", "traceback": ["frame", "E: x"]}
    result = {"output_type": "execute_result", "data": {"image/png": "AAAA", "text/plain": ["result"]}}
    outputs = printed("one "), printed("line"), printed("other", "stderr"), result, error, printed("last")
    text = text_of(saved(notebook(cell(*outputs), cell({"name": "stdout", "text": "next"}))))
    assert list(filter(None, text.decode().splitlines())) == [
        "one line",
        "other",
        "result",
        "frame",
        "E: x",
        "last",
        "next",
    ]


def test_a_notebook_that_is_cut_short_gives_what_it_has(saved):
    reading = scan(saved(notebook(*CELLS[:1])[:-30]))
    assert (reading.outcomes, "notebook is cut short" in reading.problems[0]) == (["succeeded"], True)


def test_its_limits(saved, monkeypatch):
    monkeypatch.setattr(notebooks, "MAX_VALUE_BYTES", 1 << 18)
    assert "one value" in scan(saved(notebook(cell(printed("x" * (1 << 20)))))).problems[0]
    assert "nested too deeply" in scan(saved('{"cells": ' + "[" * 5000)).problems[0]


@pytest.mark.parametrize("first", [{"metadata": {"pod": "a"}}, {"cells": 4}, {"a": {"cells": []}}])
def test_other_json_is_no_notebook(saved, first):
    log = json.dumps(first | {"message": "text"}) + "\n"
    assert text_of(saved(log * 2)).decode() == log * 2
