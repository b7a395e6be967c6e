"""The recipe in docs/diff.md and `trtexporter.build`, on real TensorRT-RTX builds."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import trtexporter as package
from tests.support.processes import trtexporter
from tests.support.tensorrt import DRIVERS, ENVIRONMENT, POLYGRAPHY, PYTHON, write_models

PAGE = Path(__file__).parents[2] / "docs" / "diff.md"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return write_models(tmp_path_factory.mktemp("models"))


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    """Runs the page's script in a checkout with these models, and gives its status, folder and summary."""
    script = re.search(r"## A merge gate\n.*?```sh\n(.*?)```", PAGE.read_text(), re.DOTALL)[1]
    path = os.pathsep.join((str(Path(sys.executable).parent), str(POLYGRAPHY.parent), os.environ["PATH"]))

    def run(files, baseline=None):
        folder = tmp_path_factory.mktemp("checkout")
        (folder / "models").mkdir()
        for name, file in files.items():
            shutil.copy(file, folder / "models" / f"{name}.onnx")
        if baseline:
            shutil.copytree(baseline / "reports", folder / "baseline")
        environment = os.environ | ENVIRONMENT | {"PATH": path, "GITHUB_STEP_SUMMARY": "summary.md"}
        done = subprocess.run(["bash", "-e", "-c", script], cwd=folder, env=environment, timeout=300)
        return done.returncode, folder, (folder / "summary.md").read_text()

    return run


@pytest.fixture(scope="module")
def main(models, recipe):
    """Its first run has no baseline, and leaves one."""
    return recipe({name: models / f"{name}.onnx" for name in ("detector", "classifier")})[1]


@pytest.mark.parametrize(
    ("detector", "status", "shown"),
    [
        ("detector", 0, "no regression"),
        ("heavier/detector", 1, r"\| detector \|[^\n]*weights[^\n]*regressed"),
        ("exotic", 1, r"1 new failure.*unsupported_operator"),
        (None, 1, r"1 missing.*\| detector \|"),
    ],
)
def test_the_recipe_passes_the_same_build_and_stops_a_worse_one(
    models, recipe, main, detector, status, shown
):
    files = {"classifier": models / "classifier.onnx"} | (
        {"detector": models / f"{detector}.onnx"} if detector else {}
    )
    returned, _, summary = recipe(files, main)
    assert returned == status
    assert re.search(shown, summary, re.DOTALL), summary


def test_a_quiet_polygraphy_is_named_from_its_command_line(models, tmp_path):
    command = [POLYGRAPHY, "convert", "classifier.onnx", "--output", tmp_path / "out.engine"]
    trtexporter(
        "run", "--listen=off", "--report", tmp_path / "report", "--", *command, cwd=models, env=ENVIRONMENT
    )
    (build,) = json.loads((tmp_path / "report").read_text())["builds"]
    assert (build["model"], build["outcome"], build["input_shapes"]) == (
        "classifier",
        "succeeded",
        {"x": "2x3x8x8"},
    )


def test_each_block_is_one_named_build(models, tmp_path):
    # That environment has none of our dependencies, and needs none.
    environment = ENVIRONMENT | {"PYTHONPATH": str(Path(package.__file__).parents[1])}
    command = [
        PYTHON,
        DRIVERS / "marked_application.py",
        "absent",
        "detector",
        "exotic",
        "dynamic",
        "classifier",
    ]
    with (tmp_path / "log").open("wb") as log:
        subprocess.run(command, cwd=models, env=os.environ | environment, stdout=log, stderr=log, check=True)
    found = package.scan(tmp_path / "log", layers=True)
    assert [(build.model, build.precision, build.reason) for build in found.builds] == [
        ("my absent", "fp32", "file_io"),
        ("my detector", "fp32", None),
        ("my exotic", "fp32", "unsupported_operator"),
        ("my dynamic", "fp32", "invalid_shape"),
        ("my classifier", "fp32", None),
    ]
    assert found.errors == []
    assert [(e.model, e.layers[0].kind, e.layers[0].precision) for e in found.engines] == [
        ("my detector", "Myelin", "fp32"),
        ("my classifier", "Myelin", "fp32"),
    ]
