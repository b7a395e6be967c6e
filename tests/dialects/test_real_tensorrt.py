"""Real engine builds under `trtexporter run`: TensorRT-RTX, through its Python API and through Polygraphy."""

import re
from typing import NamedTuple
from unittest.mock import ANY

import pytest

from tests.support.processes import trtexporter
from tests.support.scrape import Scrape
from tests.support.tensorrt import DRIVERS, ENVIRONMENT, POLYGRAPHY, PYTHON, write_models

TENSORRT_END, POLYGRAPHY_END = "Engine generation completed in", "Finished engine building in"


class Case(NamedTuple):
    command: list
    status: int
    builds: list
    """(outcome, reason, model) of each. The model is ANY where no line has to name it."""
    shows: str = ""
    """A pattern for the output, which proves that the case provoked what it is about."""
    load_failures: tuple = ()


def built(model=ANY):
    return "succeeded", "", model


def failed(reason, model=ANY):
    return "failed", reason, model


def api(arguments):
    return [PYTHON, DRIVERS / "application.py", *arguments.split()]


def polygraphy(arguments):
    return [POLYGRAPHY, *arguments.split()]


def convert(arguments):
    return polygraphy(f"convert --convert-to trt --output saved.engine {arguments}")


def polygraphy_api(arguments):
    return [PYTHON, DRIVERS / "polygraphy_application.py", *arguments.split()]


def buffered(command):
    """Python takes an empty value for none."""
    return ["env", "PYTHONUNBUFFERED=", *command]


def in_a_script(command):
    return ["bash", "-c", '"$@"; exit $?', "build.sh", *command]


API = {
    "success": Case(api("detector.onnx"), 0, [built("detector")]),
    "verbose": Case(api("detector.onnx --verbose"), 0, [built("detector")], r"\[V\]"),
    "profile": Case(api("dynamic.onnx --batches 1 2 4"), 0, [built("dynamic")]),
    "two-models": Case(api("detector.onnx classifier.onnx"), 0, [built("detector"), built("classifier")]),
    "same-model-twice": Case(api("detector.onnx detector.onnx"), 0, [built("detector")] * 2),
    "level-5": Case(api("detector.onnx --level 5"), 0, [built("detector")]),
    "missing-file": Case(api("absent.onnx"), 1, [failed("file_io")]),
    "corrupt-file": Case(api("corrupt.onnx"), 1, [failed("invalid_model")]),
    "unsupported-operator": Case(api("exotic.onnx"), 1, [failed("unsupported_operator", "exotic")]),
    "type-mismatch": Case(api("mixed.onnx"), 1, [failed("invalid_model", "mixed")], "catchCudaError"),
    "no-broadcast": Case(api("lopsided.onnx"), 1, [failed("invalid_shape", "lopsided")]),
    "missing-profile": Case(api("dynamic.onnx"), 1, [failed("invalid_shape", "dynamic")]),
    "profile-out-of-order": Case(
        api("dynamic.onnx --batches 4 2 1"), 1, [failed("invalid_shape", "dynamic")], "MIN<=OPT"
    ),
    "profile-of-another-shape": Case(
        api("dynamic.onnx --batches 1 2 4 --channels 5"), 1, [failed("invalid_shape", "dynamic")]
    ),
    "no-outputs": Case(api("detector.onnx --no-outputs"), 1, [failed("invalid_model", "detector")]),
    "tiny-workspace": Case(
        api("detector.onnx --workspaces 1"), 1, [failed("insufficient_workspace", "detector")]
    ),
    "retries-then-success": Case(
        api("detector.onnx --workspaces 1 2 1000000000"),
        0,
        [failed("insufficient_workspace", "detector"), failed("insufficient_workspace"), built()],
    ),
    "failure-then-another-model": Case(
        api("exotic.onnx detector.onnx"), 0, [failed("unsupported_operator", "exotic"), built("detector")]
    ),
    "success-then-corrupt-file": Case(
        api("detector.onnx corrupt.onnx"), 1, [built("detector"), failed("invalid_model")]
    ),
    "unreadable-timing-cache": Case(
        api("detector.onnx --timing-cache corrupt.onnx"),
        0,
        [built("detector")],
        "Failed to deserialize timing cache",
    ),
    "two-handlers": Case(
        api("detector.onnx --two-handlers"), 0, [built("detector")], f"{TENSORRT_END}.*{TENSORRT_END}"
    ),
    "two-handlers-failure": Case(
        api("dynamic.onnx --two-handlers"), 1, [failed("invalid_shape", "dynamic")], "Error Code.*Error Code"
    ),
    "killed": Case(api("detector.onnx --killed-after Detected"), 137, [failed("crashed", "detector")]),
    "killed-in-a-script": Case(
        in_a_script(api("detector.onnx --killed-after Detected")), 137, [failed("crashed", "detector")]
    ),
}
THROUGH_POLYGRAPHY = {
    "success": Case(convert("detector.onnx"), 0, [built()]),
    "level-5": Case(convert("detector.onnx -v --builder-optimization-level 5"), 0, [built("detector")]),
    "missing-file": Case(convert("absent.onnx"), 1, [failed("file_io")]),
    "corrupt-file": Case(convert("corrupt.onnx"), 1, [failed("invalid_model")]),
    "unsupported-operator": Case(
        polygraphy("run exotic.onnx --trt"), 1, [failed("unsupported_operator", "exotic")]
    ),
    "type-mismatch": Case(polygraphy("run mixed.onnx --trt"), 1, [failed("invalid_model", "mixed")]),
    "tiny-workspace": Case(
        convert("detector.onnx --pool-limit workspace:1"), 1, [failed("insufficient_workspace")]
    ),
    # Not even root can make a folder where a file is.
    "engine-not-saved": Case(
        convert("detector.onnx --output detector.onnx/saved.engine"), 1, [failed("file_io")], POLYGRAPHY_END
    ),
    # With TensorRT-RTX, the command drops --fp16 without a word. This flag went at the same time.
    "removed-flag": Case(
        convert("detector.onnx --precision-constraints obey"),
        1,
        [failed("version_mismatch")],
        "is not available on TensorRT",
    ),
    "unreadable-timing-cache": Case(
        convert("detector.onnx --load-timing-cache corrupt.onnx"),
        0,
        [built()],
        "Failed to deserialize timing cache",
    ),
    "built-but-no-gpu-to-load-it": Case(
        polygraphy("run detector.onnx --trt"), 1, [built("detector")], load_failures=("cuda_error",)
    ),
    "truncated-engine": Case(
        polygraphy("run truncated.engine --trt"), 1, [], load_failures=("invalid_model",)
    ),
    "two-models": Case(
        polygraphy_api("detector.onnx classifier.onnx"), 0, [built("detector"), built("classifier")]
    ),
}
LATE_START = "Building engine with configuration"
BUFFERED = {
    "success": Case(
        buffered(polygraphy_api("detector.onnx")), 0, [built("detector")], f"{TENSORRT_END}.*{LATE_START}"
    ),
    "two-models": Case(
        buffered(polygraphy_api("detector.onnx classifier.onnx")),
        0,
        [built("detector"), built("classifier")],
        f"{TENSORRT_END}.*{TENSORRT_END}.*{LATE_START}.*{LATE_START}",
    ),
    "tiny-workspace": Case(
        buffered(polygraphy_api("detector.onnx --workspace 1")),
        1,
        [failed("insufficient_workspace", "detector")],
        f"Error Code.*{LATE_START}",
    ),
}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return write_models(tmp_path_factory.mktemp("models"))


@pytest.fixture
def run(models, tmp_path):
    def run(command):
        textfile = tmp_path / "trt.prom"
        ours = ("run", "--listen", "off", "--textfile", textfile)
        done = trtexporter(*ours, "--", *command, cwd=models, env=ENVIRONMENT)
        print(done.stdout, done.stderr)
        return done, Scrape(textfile.read_text())

    return run


def each(samples, *labels):
    """The labels' values, once for each event that the counters hold."""
    return [tuple(s.labels[label] for label in labels) for s in samples for _ in range(int(s.value))]


def builds_in(scrape):
    outcomes = each(scrape.select("trt_builds_total"), "outcome", "model")
    failures = each(scrape.select("build_failures_total"), "reason", "model")
    assert len(failures) == scrape.total("trt_builds_total", outcome="failed")
    others = [(outcome, "", model) for outcome, model in outcomes if outcome != "failed"]
    return others + [failed(*failure) for failure in failures]


def unmatched(found, expected):
    """What was counted and should not be, and the reverse. A case lists named models before ANY."""
    surplus, lacking = list(found), []
    for build in expected:
        if build in surplus:
            surplus.remove(build)
        else:
            lacking.append(build)
    return surplus, lacking


def logged_seconds(output):
    """TensorRT's figures, else Polygraphy's. A second handler repeats a figure on the very next line."""
    for words in (TENSORRT_END, POLYGRAPHY_END):
        if figures := re.findall(rf"{words} (\S+) seconds(?:.*\n.*{words} \1)?", output):
            return list(map(float, figures))
    return []


def check(run, case, tool=None):
    done, scrape = run(case.command)
    output = done.stdout + done.stderr
    assert done.returncode == case.status
    assert re.search(case.shows, output, re.DOTALL)

    builds = builds_in(scrape)
    assert unmatched(builds, case.builds) == ([], []), f"counted {builds}"
    loads = each(scrape.select("trt_engine_load_failures_total"), "reason")
    assert loads == [(reason,) for reason in case.load_failures]
    assert each(scrape.select("trt_runtime_errors_total"), "reason") == []
    assert scrape.total("trt_builds_in_progress") == 0
    if tool:
        assert scrape.total("trt_builds_total", tool=tool) == len(case.builds)

    successes = case.builds.count(built())
    assert scrape.total("engine_build_seconds_count") == successes
    if successes:
        assert scrape.total("engine_build_seconds_sum") == pytest.approx(sum(logged_seconds(output)))


@pytest.mark.parametrize("name", API)
def test_the_python_api(run, name):
    check(run, API[name], "tensorrt")


@pytest.mark.parametrize("name", THROUGH_POLYGRAPHY)
def test_polygraphy(run, name):
    check(run, THROUGH_POLYGRAPHY[name], "polygraphy")


@pytest.mark.parametrize("name", BUFFERED)
def test_polygraphys_buffered_lines_describe_the_builds_already_seen(run, name):
    check(run, BUFFERED[name])


def test_an_application_that_sets_a_removed_flag_is_neither_a_success_nor_a_crash(run):
    """It is no known tool and never reaches the builder, so its exception need not count as a verdict."""
    done, scrape = run(api("detector.onnx --fp16"))
    assert "has no attribute 'FP16'" in done.stderr
    assert builds_in(scrape) in (
        [],
        [("unfinished", "", "detector")],
        [failed("version_mismatch", "detector")],
    )
    assert not scrape.select("trt_runtime_errors_total")
