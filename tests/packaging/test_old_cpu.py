"""On CPUs that QEMU emulates, where an instruction that they lack really kills the process."""

import json
import platform
import subprocess
import sys

import pytest

from tests.support import logs
from tests.support.components import require
from tests.support.serving import serving
from trtexporter.records.errors import SetupError
from trtexporter.system import cpu

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="every aarch64 CPU will do")

LEAST_CAPABLE = "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt"
CAUSE = "this CPU lacks ssse3, sse4_1, sse4_2, popcnt"


@pytest.fixture
def python_on(tmp_path):
    (tmp_path / "build.log").write_text(logs.passed())

    def run(model, *arguments):
        command = [require("qemu-x86_64"), "-cpu", model, sys.executable, *arguments]
        return subprocess.run(command, cwd=tmp_path, input="", capture_output=True, text=True, timeout=300)

    return run


@pytest.mark.parametrize(
    "command",
    [
        "scan build.log",
        "diff build.log build.log",
        "serve --stdin --exit-on-eof --listen=off",
        "check --stdin",
        "demo --listen=off",
    ],
)
def test_a_command_refuses_with_the_cause_and_the_remedy(python_on, command):
    done = python_on("qemu64", "-m", "trtexporter", *command.split())
    (line,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert line.startswith(f"trtexporter: {CAUSE}")
    assert "set the CPU type" in line


@pytest.mark.parametrize("feature", ["sse4.1", "sse4.2", "popcnt"])
def test_one_missing_feature_is_named(python_on, feature):
    done = python_on(f"Nehalem,-{feature}", "-m", "trtexporter", "scan", "build.log")
    assert done.returncode == 2
    assert f"lacks {feature.replace('.', '_')}, which" in done.stderr


def test_a_refusal_leaves_the_saved_state_alone(python_on, tmp_path):
    flags = "--file", tmp_path / "build.log", "--state-dir", tmp_path / "state"
    with serving(tmp_path, *flags) as server:
        server.wait_for_builds(1)
    saved = {file: file.read_bytes() for file in (tmp_path / "state").iterdir()}
    assert python_on("qemu64", "-m", "trtexporter", "serve", "--listen=off", *flags).returncode == 2
    assert {file: file.read_bytes() for file in (tmp_path / "state").iterdir()} == saved


@pytest.mark.parametrize("command", ["--version", "--help", "scan --help"])
def test_help_and_the_version_need_no_such_cpu(python_on, command):
    done = python_on("qemu64", "-m", "trtexporter", *command.split())
    assert (done.returncode, done.stderr, "trtexporter" in done.stdout) == (0, "", True)


@pytest.mark.parametrize("flags", [(), ("--report=report.json",)])
def test_run_warns_and_its_command_goes_on(python_on, flags):
    command = "sh", "-c", "cat build.log; exit 3"
    done = python_on("qemu64", "-m", "trtexporter", "run", "--listen=off", *flags, "--", *command)
    warning = json.loads(done.stderr)
    assert (done.returncode, done.stdout) == (3, logs.passed())
    assert (warning["event"], CAUSE in warning["error"]) == ("the command goes on unwatched", True)


def test_the_python_api_raises_from_scan_and_still_marks_builds(python_on):
    script = "import trtexporter\nwith trtexporter.build('bert'): pass\ntrtexporter.scan('build.log')"
    done = python_on("qemu64", "-c", script)
    assert "@trtexporter model=bert" in done.stdout
    assert done.stderr.splitlines()[-1].startswith(f"OSError: {CAUSE}")


def test_a_cpu_with_just_what_we_ask_for_reads_a_log(python_on):
    done = python_on(LEAST_CAPABLE, "-m", "trtexporter", "scan", "--format=json", "build.log")
    assert [build["seconds"] for build in json.loads(done.stdout)["builds"]] == [42.5]


def test_without_a_recent_glibc_the_kernel_is_asked(monkeypatch, tmp_path):
    assert cpu._features_from_glibc() <= cpu._features_from_kernel()
    check, cpuinfo = cpu.check_cpu.__wrapped__, tmp_path / "cpuinfo"
    monkeypatch.setattr(cpu, "_features_from_glibc", lambda: None)
    monkeypatch.setattr(cpu, "_CPUINFO", cpuinfo)
    check()  # What cannot be found out is not refused.
    cpuinfo.write_text("processor\t: 0\nflags\t\t: fpu sse2 pni ssse3 sse4_1\n")
    with pytest.raises(SetupError, match="lacks sse4_2, popcnt, which"):
        check()
