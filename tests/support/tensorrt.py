"""TensorRT-RTX, which builds real engines without a GPU, in an environment of its own."""

import subprocess
from pathlib import Path

from tests.support.components import TOOLS, require, require_file

HOME = TOOLS / "tensorrt-rtx"
PYTHON, POLYGRAPHY = HOME / "venv" / "bin" / "python", HOME / "venv" / "bin" / "polygraphy"
DRIVERS = Path(__file__).parent / "rtx"
# A host with a GPU must fail to load engines too.
ENVIRONMENT = {"POLYGRAPHY_USE_TENSORRT_RTX": "1", "CUDA_VISIBLE_DEVICES": "", "PYTHONUNBUFFERED": "1"}


def write_models(folder):
    for needed in HOME / "installed", PYTHON:
        require_file(needed)
    require("bash")
    subprocess.run([PYTHON, DRIVERS / "models.py"], cwd=folder, check=True, timeout=120)
    return folder
