"""Whatever kind of component is missing skips its test, and fails it in CI."""

import re
from pathlib import Path

import pytest

from tests.support.components import require, require_file, require_module, require_success
from tests.support.rsyslog import rsyslogd

ABSENT = {
    "program": lambda _: require("no-such-program"),
    "option": lambda _: require("cat", "--no-such-option"),
    "file": lambda folder: require_file(folder / "no-such-file"),
    "Python module": lambda _: require_module("no_such_module"),
    "privilege": lambda _: require_success("the right", "false"),
    "rsyslog module": lambda folder: rsyslogd(folder / "conf", "no_such_module"),
}


@pytest.mark.parametrize("kind", ABSENT)
@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip), ("true", pytest.fail)], ids=["home", "ci"])
def test_a_missing_component(tmp_path, monkeypatch, kind, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception)) as raised:
        ABSENT[kind](tmp_path)
    assert raised.type is outcome.Exception


def test_no_test_skips_in_a_way_that_ci_would_overlook():
    files = Path(__file__).parents[1].rglob("*.py")
    skipping = [file.name for file in files if re.search(r"pytest\.(importor)?skip\(", file.read_text())]
    assert skipping == ["components.py"]
