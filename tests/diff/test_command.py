"""What `diff` takes and refuses, as a process."""

import gzip
import subprocess
from pathlib import Path

import pytest

from tests.support.processes import TRTEXPORTER, trtexporter
from tests.support.runs import trtexec


def test_a_side_may_be_a_folder_of_logs_and_reports_a_glob_or_standard_input(commands):
    commands.save("main/a.json", commands.scan(trtexec("a"), "--format=json").stdout)
    commands.save(
        "main/deeper/b.json.gz", gzip.compress(commands.scan(trtexec("b"), "--format=json").stdout_bytes)
    )
    commands.save("main/c.log", trtexec("c"))
    new = trtexec("a") + trtexec("b") + trtexec("c", qps=500)
    for old in ("main", "main/**/*"):
        done = trtexporter("diff", old, "-", cwd=commands.folder, input=new)
        assert (done.returncode, done.stdout.splitlines()[0]) == (0, "Against the baseline: 1 regression")
        assert " new\n" not in done.stdout
    assert trtexporter("diff", "main", "-", "--check", cwd=commands.folder, input=new).returncode == 1


def test_an_output_that_cannot_take_the_report_is_no_failed_gate(commands):
    log = commands.save("log", trtexec("模型"))
    assert "??" in trtexporter("diff", log, log, "--check", env={"PYTHONIOENCODING": "latin-1"}).stdout
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*TRTEXPORTER, "diff", log, log], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode not in (0, 1)
    assert done.stderr.startswith("trtexporter: cannot write the report: No space left")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone", "log"], "No such file"),
        (["-", "-"], "only one side"),
        (["log", "log", "--threshold", "speed=5"], "speed=5"),
        (["cut", "log"], "cut is not the output of"),
        (["other.json", "log"], "other.json is not the output of"),
        (["a-diff", "log"], "a-diff is not the output of"),
        (["log", "empty.json"], "empty.json is empty"),
        (["log", "damaged"], "cannot read damaged"),
    ],
)
def test_bad_input_gives_one_line_and_exit_2(commands, arguments, cause):
    commands.save("cut", commands.scan(trtexec(), "--format=json").stdout[:500])
    commands.save("a-diff", commands.diff(trtexec(), trtexec(), "--format=json").stdout)
    commands.save("other.json", '{"name": "a package"}')
    commands.save("empty.json", "")
    commands.save("damaged", gzip.compress(trtexec().encode())[:-12])
    done = trtexporter("diff", *arguments, cwd=commands.folder)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert cause in done.stderr
