"""What a log holds, and what of it leaves the process or reaches the disk."""

import base64
import json
import re
import time
from pathlib import Path

import pytest

from tests.support import logs
from tests.support.otlp import receiver
from tests.support.processes import eventually, http_get, trtexporter
from tests.support.scrape import Scrape
from tests.support.serving import serving
from tests.support.snapshots import seal_snapshot

SAMPLE = Path(__file__).parents[1] / "state/samples/v1/snapshot.json"
TOKEN = "hf_" + "SECRETa1" * 4
LEAKY = (
    "&&&& RUNNING TensorRT.trtexec [TensorRT v100300] # trtexec --onnx=det.onnx?X-Amz-Signature=SECRET1\n"
    "&&&& FAILED TensorRT.trtexec [TensorRT v100300] # trtexec --onnx=det.onnx?X-Amz-Signature=SECRET1 --key=SECRET2\n"
    + logs.build_start("bert")
    + f"[E] [TRT] Could not open file https://ann:SECRET3@example.org/b.onnx?X-Amz-Credential=a/SECRET4 --token {TOKEN}\n"
    + "[E] Building engine failed\n"
    + "&&&& FAILED TensorRT.trtexec [TensorRT v100300] # trtexec\n"
    + "E0314 09:00:02.000000 1 model_lifecycle.cc:642] \"failed to load 'llm' version 1: Internal: HF_TOKEN=SECRET5\"\n"
    + logs.build_start("open")
    + "[E] [TRT] Error Code 2: OutOfMemory (password=SECRET6)\n"
    + "2026-03-14T09:00:00Z stdout P half a line with --token SECRET7\n"
    + "and an unfinished one with --token SECRET8"
)
CONTROLS = "a\x1b]0;b\x07c\x9bd\u202ee"
SPELLED = r"a\x1b]0;b\x07c\x9bd\u202ee"


def saved_text(folder):
    """With the unfinished lines, which are in base64, written out."""
    text = "".join(path.read_text() for path in folder.iterdir())
    return text + "".join(
        base64.b64decode(each).decode() for each in re.findall('"unfinished":"(.*?)"', text)
    )


def status(server):
    return http_get(f"http://127.0.0.1:{server.port}/api/builds")


def everything_that_leaves(tmp_path, *flags):
    (tmp_path / "build.log").write_text(LEAKY)
    flags = "--file", tmp_path / "build.log", "--state-dir", tmp_path / "state", *flags
    with receiver() as collector:
        with serving(tmp_path, *flags, env={"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url}) as server:
            scrape = server.wait_for_builds(2)
            shown = {"metrics": scrape.text, "status": status(server)}
        shown["otlp"] = b"".join(collector.requests).decode(errors="replace")
    return shown | {"snapshot": saved_text(tmp_path / "state"), "our log": str(server.logged())}


def test_no_credential_reaches_any_output_or_the_snapshot(tmp_path):
    shown = everything_that_leaves(tmp_path)
    for form in ("table", "json", "prometheus"):
        scan = trtexporter("scan", "--explain", "--format", form, tmp_path / "build.log")
        shown[form] = scan.stdout + scan.stderr
    assert [name for name, text in shown.items() if "SECRET" in text] == []
    line = "Could not open file https://[redacted]@example.org/b.onnx?[redacted] --token [redacted]"
    assert [name for name in ("status", "otlp", "snapshot", "table", "json") if line not in shown[name]] == []
    assert "an unfinished one" in shown["snapshot"]
    failures = Scrape(shown["metrics"]).select("build_failures_total")
    assert {(s.labels["model"], s.labels["reason"]) for s in failures} == {
        ("det", "unknown"),
        ("bert", "file_io"),
    }


@pytest.mark.parametrize("ran_with_evidence_before", [False, True])
def test_without_evidence_no_line_of_a_failure_is_kept(tmp_path, ran_with_evidence_before):
    if ran_with_evidence_before:
        assert "OutOfMemory" in everything_that_leaves(tmp_path)["snapshot"]
    shown = everything_that_leaves(tmp_path, "--no-evidence")
    pieces = "example.org|OutOfMemory|&&&&|HF_TOKEN"
    assert [name for name, text in shown.items() if re.search(pieces, text)] == []
    assert {(b["reason"], b["evidence"]) for b in json.loads(shown["status"])["builds"]} == {
        ("unknown", None),
        ("file_io", None),
    }


def test_what_an_earlier_release_saved_is_made_safe_and_keeps_its_counts(tmp_path):
    state = SAMPLE.read_text().partition('"state":')[2].rstrip()[:-1]
    state = state.replace('"bert"', '"bert.onnx?X-Amz-Signature=SECRET1"').replace(
        "no further", "--token SECRET2"
    )
    state = state.replace('"resnet"', json.dumps(CONTROLS)).replace("1700000000.02", "2082758400.0")
    (tmp_path / "state").mkdir()
    (tmp_path / "state/snapshot.json").write_bytes(seal_snapshot(state.encode(), version=1))
    with serving(tmp_path, "--stdin", "--state-dir", tmp_path / "state") as server:
        scrape, shown = server.scrape(), status(server)
        eventually(lambda: "SECRET" not in saved_text(tmp_path / "state"))
    assert "SECRET" not in scrape.text + shown
    assert scrape.total("build_failures_total", model="bert.onnx?[redacted]") == 1
    assert scrape.total("engine_build_seconds_sum", model=SPELLED) == 42.5
    assert max(s.value for s in scrape.samples if "_timestamp_" in s.name) < time.time()
    assert max(build["ended_at"] for build in json.loads(shown)["builds"]) < time.time()


@pytest.mark.parametrize("form", ["json", "prometheus"])
@pytest.mark.parametrize(
    ("name", "log"),
    [
        ("model.log", logs.failed(CONTROLS)),
        ("gpu.log", logs.build_start() + f"[I] Selected Device: {CONTROLS}\n" + logs.build_failure()),
        (
            "triton.log",
            f"E0314 09:00:02.0 1 model_lifecycle.cc:1] failed to load '{CONTROLS}' version 1: no\n",
        ),
        ("journal.log", json.dumps({"_HOSTNAME": CONTROLS, "MESSAGE": logs.failed()}) + "\n"),
        (f"{CONTROLS}.log", logs.failed()),
    ],
    ids=["model", "gpu", "triton", "journal", "path"],
)
def test_control_characters_are_spelled_out_wherever_they_come_from(tmp_path, form, name, log):
    (tmp_path / name).write_text(log)
    shown = trtexporter("scan", "--format", form, f"{tmp_path}/{{file}}.log").stdout
    assert SPELLED.replace("\\", "\\\\") in shown
    assert shown.replace("\n", "").isprintable()


def test_a_baseline_from_an_earlier_release_leaks_nothing(tmp_path):
    old = {"tool": "trtexec", "model": f"{CONTROLS}?sig=SECRET", "outcome": "succeeded", "seconds": 1}
    (tmp_path / "old.json").write_text(json.dumps({"builds": [old]}))
    done = trtexporter("scan", "--format=json", "--baseline", tmp_path / "old.json", "-", input=logs.passed())
    assert f"{SPELLED}?[redacted]" in [each["model"] for each in json.loads(done.stdout)["comparison"]]
