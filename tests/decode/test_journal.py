"""Every form in which the real journalctl prints a journal, in either direction."""

import subprocess

import pytest

from tests.support import logs
from tests.support.components import require
from tests.support.journal import START, Journal
from tests.support.reading import read
from tests.support.saved import in_turns, scan, verdicts

DATED = ["short-iso", "short-iso-precise", "short-full", "short-unix", "with-unit"]
JSON = ["json", "json-pretty", "json-sse", "json-seq"]
FORMS = ["short", "short-precise", "short-monotonic", "short-delta", *DATED, *JSON]
EXPECTED = [
    ("bad", "out_of_memory"),
    ("good", "succeeded"),
    ("killed", "out_of_memory"),
    ("whole", "succeeded"),
]


def entries():
    """Each is a program, its PID and a message. The builds end in the order in which they begin."""
    yield "trtexec", 300, "Starting\n\n" + logs.build_start("whole")
    for place, (number, line) in enumerate(in_turns(logs.failed("bad"), logs.passed("good"))):
        yield "trtexec", 100 + number, line.replace("[E]", "\x1b[31m[E]\x1b[0m")
        if place == 4:
            yield "trtexec", 300, "Nearly there\n" + logs.build_success("whole")
    yield "trtexec", 400, logs.build_start("killed")
    yield "kernel", None, "Out of memory: Killed process 400 (trtexec) total-vm:9kB"


@pytest.fixture(scope="module")
def journalctl(tmp_path_factory):
    journal = Journal(tmp_path_factory.mktemp("journal"))
    for program, pid, text in entries():
        journal.add(text.rstrip(), program, pid, unit=r"build@a\x2db.service" if pid else None)
    journal.write("a")
    command = [require("journalctl"), "--file", journal.folder / "a.journal", "--utc"]
    return lambda *flags: subprocess.run([*command, *flags], check=True, capture_output=True).stdout


@pytest.mark.parametrize("flags", [(), ("--no-hostname",)])
@pytest.mark.parametrize("form", FORMS)
def test_each_process_is_a_stream(journalctl, form, flags):
    reading = read(journalctl("-o", form, *flags))
    assert verdicts(reading) == EXPECTED
    for build in reading.builds:
        host = {} if flags and form not in JSON else {"host": "orin"}
        assert build.labels == host | {"program": "build@a-b" if form in (*JSON, "with-unit") else "trtexec"}
        assert (START <= build.ended_at < START + 60) == (form in DATED + JSON)


@pytest.mark.parametrize("flags", [(), ("--reverse",), ("--reverse", "--no-hostname")])
@pytest.mark.parametrize("form", FORMS)
def test_scan_reads_either_direction_in_the_order_of_time(journalctl, tmp_path, form, flags):
    (tmp_path / "log").write_bytes(journalctl("-o", form, *flags))
    assert verdicts(scan(tmp_path / "log")) == EXPECTED


def test_other_indented_text_and_json_stay_as_they_are():
    lines = logs.passed().splitlines(keepends=True)
    log = '{\n\t"ID" : 1,\n\t"name" : "a"\n}\n' + "".join(
        " " * 40 * (n % 2) + line for n, line in enumerate(lines)
    )
    assert read(log).outcomes == ["succeeded"]
