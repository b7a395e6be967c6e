"""`trtexporter.scan`, and what importing the package costs."""

import json
import subprocess
import sys

import msgspec
import pytest

import trtexporter
from tests.support import logs, processes, server_logs
from tests.support.runs import Layer, trtexec


def test_it_has_the_names_and_values_of_the_json(tmp_path):
    (tmp_path / "a.log").write_text(trtexec(layers=[Layer("stem")]) + logs.failed("bert"))
    (tmp_path / "b.log").write_text(server_logs.triton_ready())
    paths = [tmp_path / "a.log", str(tmp_path / "b.log")]
    found = trtexporter.scan(paths, layers=True)
    assert isinstance(found, trtexporter.Findings)
    assert (found.builds[1].reason, found.engines[0].layers[0].run_ms, found.has_failure) == (
        "out_of_memory",
        0.1,
        True,
    )
    printed = json.loads(processes.trtexporter("scan", "--layers", "--format=json", *paths).stdout)
    assert json.loads(msgspec.json.encode(found)) | {"comparison": None} == printed
    assert [build.model for build in trtexporter.scan(tmp_path / "a*", model="m").builds] == ["m", "m"]


def test_a_log_that_cannot_be_read_raises(tmp_path):
    (tmp_path / "damaged").write_bytes(b"\x1f\x8b\x08 and no more")
    for name in ("gone", "damaged"):
        with pytest.raises(OSError, match=f"cannot read .*{name}"):
            trtexporter.scan(tmp_path / name)


def test_naming_a_build_imports_only_the_standard_library():
    script = "import sys; old = {*sys.modules}; from trtexporter import build; print(*{*sys.modules} - old)"
    new = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    others = {name for name in new if name.partition(".")[0] not in sys.stdlib_module_names}
    assert others == {"trtexporter", "trtexporter.api", "trtexporter.api.marker"}
