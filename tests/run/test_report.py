"""`run --report`, and the name that `run` takes from the command line."""

import json

import pytest

from tests.support import logs
from tests.support.processes import TRTEXPORTER, eventually, free_port, running, trtexporter
from tests.support.runs import Layer, trtexec
from trtexporter.dialects.command_line import model_in_command

UNNAMED = "[TRT] [I] Engine generation completed in 7.5 seconds.\n"


@pytest.fixture
def report(tmp_path):
    def run(log, *flags, script="cat log", arguments=()):
        (tmp_path / "log").write_text(log)
        ours = ("run", "--listen=off", "--report=report.json", *flags)
        done = trtexporter(*ours, "--", "sh", "-c", script, *arguments, cwd=tmp_path)
        assert done.stdout == log
        return done.returncode, json.loads((tmp_path / "report.json").read_text())

    return run


def test_the_report_compares_as_the_log_would_and_replaces_an_earlier_one(report, tmp_path):
    report(logs.failed("earlier"))
    status, found = report(trtexec(layers=[Layer("stem")]) + trtexec(batch=8))
    assert (status, found["engines"][0]["layers"][0]["name"]) == (0, "stem")
    assert (
        found.keys()
        == json.loads(trtexporter("scan", "--layers", "--format=json", tmp_path / "log").stdout).keys()
    )
    diff = json.loads(trtexporter("diff", "log", "report.json", "--format=json", cwd=tmp_path).stdout)
    assert (diff["changes"], diff["problems"], {row["change_percent"] for row in diff["comparison"]}) == (
        [],
        [],
        {0},
    )


def test_a_death_is_in_the_report_and_the_status_is_the_commands(report):
    status, found = report(logs.build_start(), script="cat log; exit 137")
    assert (status, [build["reason"] for build in found["builds"]]) == (137, ["crashed"])


def test_a_command_that_fails_without_a_known_word_fails_the_gate(report, tmp_path):
    assert "failed_command" not in report(logs.failed(), script="cat log; exit 1")[1]
    _, found = report(logs.passed(), script="cat log; exit 3", arguments=["bert.onnx"])
    assert found["failed_command"] == {"model": "bert", "exit_status": 3}
    done = trtexporter("diff", "log", "report.json", "--check", cwd=tmp_path)
    assert done.returncode == 1
    assert "exited with status 3" in done.stdout


def test_the_report_does_not_wait_for_the_linger(tmp_path):
    file = tmp_path / "report.json"
    with running(
        *TRTEXPORTER,
        "run",
        f"--listen=127.0.0.1:{free_port()}",
        "--linger=600",
        "--report",
        file,
        "--",
        "echo",
        UNNAMED,
    ):
        eventually(lambda: file.read_text().endswith("\n}\n"))
    assert len(json.loads(file.read_text())["builds"]) == 1


def test_a_report_that_cannot_be_written_is_refused_before_the_command_starts(tmp_path):
    done = trtexporter("run", "--report", tmp_path / "gone" / "report.json", "--", "echo", "started")
    assert (done.returncode, done.stdout) == (2, "")
    assert "No such file" in done.stderr


def test_a_full_disk_is_told_and_leaves_the_status_alone():
    done = trtexporter("run", "--listen=off", "--report=/dev/full", "--", "true")
    assert done.returncode == 0
    assert "No space left" in done.stderr


@pytest.mark.parametrize(
    ("log", "flags", "model"),
    [(UNNAMED, [], "yolo"), (logs.passed("logged"), [], "logged"), (UNNAMED, ["--model=mine"], "mine")],
)
def test_the_command_line_names_only_what_nothing_else_does(report, log, flags, model):
    assert report(log, *flags, arguments=["/m/yolo.onnx"])[1]["builds"][0]["model"] == model


@pytest.mark.parametrize(
    ("command", "model"),
    [
        (["polygraphy", "convert", "/m/my net.onnx", "-o", "out.engine"], "my net"),
        (["python", "build.py", "--onnx=repo/bert/1/model.onnx"], "bert"),
        (["python", "build.py", "model.onnx", "--save", "repo/ranker/1/model.plan"], "ranker"),
        (["yolo", "export", "model=yolo11n.pt", "format=engine"], "yolo11n"),
        (["trtllm-build", "--checkpoint_dir", "/ckpt/llama-8b/tp2", "--output_dir", "/out"], "llama-8b"),
        (["python", "export.py", "--model", "acme/chat-7b"], "acme/chat-7b"),
        (["build", "https://host/a.onnx?sig=secret"], "a"),
        (["bash", "-ec", "cd x && polygraphy convert 'a.onnx' -o a.plan; echo done"], "a"),
        (["sh", "-c", "convert a.onnx -o a.plan; convert b.onnx -o b.plan"], None),
        (["sh", "-c", 'for m in *.onnx; do convert "$m" -o "$m.plan"; done'], None),
        (["python", "-c", "print('it is open"], None),
        (["python", "build.py", "--calib", "images.pt"], None),
        (["make", "engines"], None),
    ],
)
def test_the_model_in_a_command(command, model):
    assert model_in_command(command) == model
