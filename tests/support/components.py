"""Real components that tests run against. A missing one skips the test, except in CI, where it fails."""

import importlib
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

TOOLS = Path(os.environ.get("TEST_TOOLS_DIR", Path.home() / ".cache" / "trtexporter-tools"))
"""Where the scripts in .ci/setup put what Debian does not package, one folder for each."""


def missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing, and CI skips nothing; see .ci/setup")
    pytest.skip(f"{what} is missing")


def require(program, *options):
    """The program's path. Its help must name the `options`, which BusyBox's or an old one may lack."""
    tools = sorted(TOOLS.glob("*/bin")) if os.access(TOOLS, os.R_OK | os.X_OK) else []
    folders = [*os.get_exec_path(), "/usr/sbin", *map(str, tools)]
    path = shutil.which(program, path=os.pathsep.join(folders)) or missing(program)
    for option in options:
        if option not in _help_of(path):
            missing(f"{program} with {option}")
    return path


def require_file(path):
    """The same path. One in a folder that this user may not enter is missing too."""
    return path if os.access(path, os.R_OK) else missing(path)


def require_module(name):
    """The imported module. Call it in the test, so that the others in its file still run."""
    try:
        return importlib.import_module(name)
    except ImportError:
        return missing(f"Python's {name}")


def require_success(what, *command):
    """For what depends on more than a file, such as a privilege or the network."""
    if subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode:
        missing(what)


def without_privileges(*flags):
    """The words before a command that make root give up what setpriv's flags say. Other users need none."""
    if os.getuid():
        return []
    wrapper = [require("setpriv", "--bounding-set"), *flags]
    require_success("the right to give up privileges", *wrapper, "true")
    return wrapper


@cache
def _help_of(path):
    shown = subprocess.run([path, "--help"], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    return shown.stdout + shown.stderr
