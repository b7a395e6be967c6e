import gzip
import json
import os
import pty
import subprocess

import pytest

from tests.support import logs, server_logs
from tests.support.processes import TRTEXPORTER, trtexporter
from tests.support.runs import trtexec
from tests.support.scrape import Scrape


@pytest.fixture
def scan(tmp_path):
    def run(*arguments, **files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return trtexporter("scan", *arguments, cwd=tmp_path)

    return run


def test_the_table_puts_a_failure_first_with_its_line_and_advice(scan):
    done = scan("log", log=logs.passed("good") + logs.failed("bad"))
    lines = done.stdout.splitlines()
    assert (done.returncode, lines[0]) == (0, "2 builds: 1 failed, 1 succeeded")
    assert lines[2].split() == ["bad", "trtexec", "fp16", "failed", "8.0", "s", "-", "-", "out_of_memory"]
    assert "OutOfMemory" in lines[3]
    assert lines[4].split() == [
        "good",
        "trtexec",
        "fp16",
        "succeeded",
        "42.5",
        "s",
        "300",
        "MiB",
        "950.5",
        "qps",
    ]
    assert "Free the GPU of other work" in done.stdout


FAILED_START = server_logs.vllm_begins() + server_logs.logged_failure(
    9, "EngineCore failed to start.", server_logs.NO_MEMORY
)
FAILED_BENCHMARK = logs.passed().replace("Throughput: 950.5 qps", "Warmup").replace("PASSED", "FAILED")


@pytest.mark.parametrize(
    ("log", "key", "status"),
    [
        (FAILED_START, "server_starts", 1),
        (server_logs.triton_ready() + "Signal (11) received.\n", "server_crashes", 1),
        (FAILED_BENCHMARK, "benchmarks", 1),
        (server_logs.triton_ready() + server_logs.request_failed(20), "errors", 0),
        ("Failed to create TensorrtExecutionProvider.\n", "errors", 0),
    ],
    ids=["start", "crash", "benchmark", "runtime error", "fallback"],
)
def test_each_kind_of_failure_shows_its_line_and_advice_and_only_some_fail_the_check(scan, log, key, status):
    table, (failure,) = scan("log", "--check", log=log), json.loads(scan("log", "--format=json").stdout)[key]
    assert table.returncode == status
    assert failure["evidence"] in log
    assert failure["evidence"] in table.stdout
    assert failure["advice"] in " ".join(table.stdout.split())


def test_a_start_shows_its_phases_and_no_word_of_builds(scan):
    done = scan("log", "--check", log=server_logs.triton_ready())
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "1 server start: 1 succeeded")
    assert "models 8.0 s" in done.stdout
    assert "builds" not in done.stdout


def test_a_containers_logs_show_its_restarts_in_any_order(scan, tmp_path):
    container = tmp_path / "pods" / "prod_chat-0_1f" / "vllm"
    container.mkdir(parents=True)
    (container / "9.log").write_text(server_logs.vllm_begins())
    (container / "10.log").write_text(server_logs.vllm_ready())
    found = json.loads(scan("pods/*/*/*.log", "--format=json").stdout)
    assert [start["reason"] for start in found["server_starts"]] == ["restarted", None]
    assert [server["ready"] for server in found["servers"]] == [True]


def test_hundreds_of_builds_are_summarised(scan):
    lines = scan("log", log=logs.passed() * 300 + logs.failed()).stdout.splitlines()
    assert (lines[2].split()[0], lines[4].split()[0]) == ("1", "300")
    assert len(lines) < 15
    assert scan("log", "--all").stdout.count("succeeded") == 301


def test_shapes_are_shown_only_where_they_tell_runs_apart(scan):
    assert "x:8x3x224x224" in scan("log", log=trtexec() + trtexec(batch=8)).stdout
    assert "SHAPES" not in scan("log", log=trtexec() + trtexec("bert", batch=8)).stdout


def test_json_and_prometheus_tell_the_same(scan):
    (build,) = json.loads(
        scan("log", "--format", "json", "--model", "m", "--label", "team=a", log=logs.failed()).stdout
    )["builds"]
    keys = {
        "tool",
        "model",
        "precision",
        "outcome",
        "seconds",
        "timed_by",
        "reason",
        "evidence",
        "peak_gpu_mib",
    }
    assert keys <= build.keys()
    assert (build["model"], build["labels"], build["peak_gpu_mib"]) == ("m", {"team": "a"}, None)
    assert (
        Scrape(scan("log", "--format", "prometheus").stdout).total(
            "build_failures_total", reason=build["reason"]
        )
        == 1
    )


@pytest.mark.parametrize(
    ("log", "status"),
    [
        (logs.passed(), 0),
        (logs.build_start(), 0),
        (logs.failed(), 1),
        ("INVALID_CONFIG: Deserialize the cuda engine failed.\n", 1),
        ("E0504 10:00:00.000001 1 model_lifecycle.cc:1] failed to load 'm' version 1: Internal: no\n", 1),
    ],
)
def test_check(scan, log, status):
    assert scan("log", "--check", log=log).returncode == status


def test_gzip_globs_and_standard_input(scan, tmp_path):
    packed = gzip.compress(logs.passed().encode())
    assert scan("*", "a", a=packed, b=logs.failed()).stdout.startswith("2 builds")
    assert trtexporter("scan", "-", input=packed, text=False).stdout.startswith(b"1 build: 1 succeeded")


def test_a_damaged_gzip_file_reports_what_it_held_and_exits_2(scan):
    done = scan("log", log=gzip.compress((logs.passed() + "x\n" * 9999).encode())[:-12])
    assert (done.returncode, done.stdout.splitlines()[0]) == (2, "1 build: 1 succeeded")
    assert "cut short" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.log"], "No such file"),
        (["zip"], "zip data is cut short"),
        (["log", "--format", "xml"], "xml"),
        (["log", "--allow-missing"], "needs --baseline"),
        (["log", "--baseline", "gone.json"], "No such file"),
        (["log", "--baseline", "log", "--threshold", "speed=5"], "speed=5"),
        (["log", "--config", "config"], "'mine' has a bad pattern"),
    ],
)
def test_bad_usage_gives_one_line_and_exit_2(scan, arguments, cause):
    done = scan(
        *arguments, log=logs.passed(), zip=b"PK\x03\x04...", config="messages: [{name: mine, pattern: '('}]"
    )
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert cause in done.stderr


def test_log_text_cannot_steer_the_terminal(scan):
    done = scan("log", "--explain", log=logs.failed("a\x1b]0;title\x07b\u202e"))
    assert r"a\x1b]0;title\x07b\u202e" in done.stdout
    assert all(character.isprintable() for character in done.stdout.replace("\n", ""))


def test_evidence_can_be_left_out(scan):
    assert "resizePhysical" not in scan("log", "--no-evidence", "--format", "json", log=logs.failed()).stdout


def test_explain_shows_lines_events_and_unknown_errors(scan):
    shown = scan("log", "--explain", log=logs.passed() + "[TRT] [E] The flux capacitor is empty\n").stdout
    assert "Engine built in 42.5 sec.\n    trtexec: build succeeded (stage=end, seconds=42.5)" in shown
    assert "flux capacitor" in shown.partition("no rule knew")[2]


@pytest.mark.parametrize(
    ("log", "hint"),
    [
        ("[TRT] [W] Unused Input: mask\n", "trt.Logger.INFO"),
        ("WARNING: [Torch-TensorRT] - Truncating weight\n", "logging.getLogger"),
        ("GET /index.html 200\n", "No line of log comes from TensorRT"),
    ],
)
def test_a_log_that_cannot_show_builds_says_why(scan, log, hint):
    assert hint in scan("log", log=log).stdout
    assert "INFO" not in scan("log", log=log + logs.passed()).stdout


@pytest.mark.parametrize(
    ("now", "thresholds", "regressed"),
    [
        (logs.passed(seconds=110), [], []),
        (logs.passed(seconds=130), [], ["seconds"]),
        (logs.passed(seconds=130), ["--threshold", "5%", "--threshold", "seconds=50"], []),
        (
            logs.passed(seconds=50).replace("950.5", "500").replace("48 MiB", "96 MiB"),
            [],
            ["engine_bytes", "throughput_qps"],
        ),
        (logs.passed("another", seconds=900), ["--allow-missing"], []),
    ],
)
def test_a_regression_against_the_baseline_fails_the_check(scan, now, thresholds, regressed):
    # As PowerShell's `>` saves it.
    old = scan("log", "--format", "json", log=logs.passed(seconds=100)).stdout.encode("utf-16")
    done = scan("log", "--baseline", "old", "--check", "--format", "json", *thresholds, log=now, old=old)
    assert [row["measure"] for row in json.loads(done.stdout)["comparison"] if row["regressed"]] == regressed
    assert done.returncode == bool(regressed)


def test_the_table_shows_the_comparison(scan):
    old = scan("log", "--format", "json", log=logs.passed(seconds=40)).stdout
    lines = scan("log", "--baseline", "old", log=logs.passed(seconds=50), old=old).stdout.splitlines()
    assert "resnet fp16 build time 40.0 s 50.0 s +25.0% regressed" in [
        " ".join(line.split()) for line in lines
    ]


def test_a_large_input_shows_a_progress_bar_only_on_a_terminal(scan, tmp_path):
    assert scan("log", log="padding padding\n" * 1_400_000).stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run(
        [*TRTEXPORTER, "scan", "log"], cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=terminal, check=True
    )
    assert b"Reading" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)


def test_more_builds_than_have_series_of_their_own_are_no_loss_to_a_report(scan):
    report = json.loads(scan("log", "--format", "json", log=logs.passed() * 600).stdout)
    assert (len(report["builds"]), report["dropped"]) == (600, {})
