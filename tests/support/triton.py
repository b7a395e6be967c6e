"""NVIDIA's CPU build of Triton, with Python models that the test writes."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress

from tests.support.components import TOOLS, require_file
from tests.support.processes import free_port, running

CONFIG = """backend: "python"
input [{name: "x", data_type: TYPE_FP32, dims: [1]}]
output [{name: "y", data_type: TYPE_FP32, dims: [1]}]
instance_group [{kind: KIND_CPU}]
"""
MODEL = """class TritonPythonModel:
    def initialize(self, args):
        {}

    def execute(self, requests):
        raise ZeroDivisionError("an empty batch")
"""


def tritonserver():
    """Only the one from .ci/setup will do: another on the PATH may need a GPU, or lack the Python backend."""
    require_file(TOOLS / "triton/bin/python")
    return require_file(TOOLS / "triton/bin/tritonserver")


def write_model(repository, name, initialize="pass"):
    (repository / name / "1").mkdir(parents=True, exist_ok=True)
    (repository / name / "config.pbtxt").write_text(CONFIG)
    (repository / name / "1" / "model.py").write_text(MODEL.format(initialize))
    return repository


@contextmanager
def triton(models, log, *flags, port=None):
    """Its output is appended to `log`. Its stubs are killed with it, since a stuck one would stay."""
    local = ("--http-address=127.0.0.1", f"--http-port={port or free_port()}")
    command = tritonserver(), f"--model-repository={models}", *local, *flags
    log.parent.mkdir(parents=True, exist_ok=True)
    options = {"stderr": subprocess.STDOUT, "start_new_session": True}
    with (
        log.open("a") as output,
        running(*command, "--allow-grpc=false", "--allow-metrics=false", stdout=output, **options) as process,
    ):
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
