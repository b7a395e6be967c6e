"""The main job outside the checkout, from what a user would install."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import logs
from tests.support.components import require, require_file, require_module, require_success
from tests.support.processes import eventually, free_port, http_get, running
from tests.support.scrape import Scrape

CHECKOUT = Path(__file__).parents[2]


def wheel(folder):
    require_module("build.__main__")
    subprocess.run(
        [sys.executable, "-m", "build", "--outdir", folder, CHECKOUT], check=True, capture_output=True
    )
    return next(folder.glob("*.whl"))


def git_url(_folder):
    require_file(CHECKOUT / ".git")
    # git refuses a checkout that another user owns.
    require_success("the git history", require("git"), "-C", CHECKOUT, "rev-parse", "HEAD")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_scans_and_serves(tmp_path, source):
    look_up = "index", "versions", "--retries=0", "hatchling"
    require_success("pip, or its package index", sys.executable, "-m", "pip", *look_up)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "venv/bin/python"]
    subprocess.run(
        [*pip, "install", "--quiet", "--no-compile", source(tmp_path)], check=True, capture_output=True
    )
    command, log, port = tmp_path / "venv/bin/trtexporter", tmp_path / "build.log", free_port()
    log.write_text(logs.passed() + logs.failed())

    scanned = subprocess.run([command, "scan", log], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert scanned.stdout.startswith("2 builds: 1 failed, 1 succeeded")
    page = subprocess.run([command, "diff", log, log, "--format=html"], capture_output=True, check=True)
    assert b"color-scheme" in page.stdout
    with running(command, "serve", "--file", log, "--listen", f"127.0.0.1:{port}", cwd=tmp_path):
        eventually(lambda: Scrape.of(port).total("trt_builds_total") == 2)
        assert "<title>" in http_get(f"http://127.0.0.1:{port}/")
