import shutil
from pathlib import Path

import pytest

from tests.support.serving import serving
from tests.support.snapshots import seal_snapshot
from trtexporter.state import snapshot
from trtexporter.state.folder import StateFolder

SAMPLES = Path(__file__).parent / "samples"


@pytest.mark.parametrize("version", range(1, snapshot.VERSION + 1))
def test_the_sample_of_every_format_opens_and_its_open_build_goes_on(tmp_path, version):
    sample = SAMPLES / f"v{version}"
    shutil.copytree(sample, tmp_path / "state", ignore=shutil.ignore_patterns("*read.txt", "busy.json"))
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/build.log").write_bytes(
        (sample / "read.txt").read_bytes() + (sample / "unread.txt").read_bytes()
    )
    with serving(tmp_path, "--file", "logs/*.log", "--state-dir", "state", cwd=tmp_path) as server:
        scrape = server.wait_for_builds(1, model="yolo")
        assert server.logged("error") == []
    assert scrape.total("trt_builds_total") == 3
    assert scrape.total("engine_build_seconds_sum") == 49.5
    assert scrape.total("build_failures_total", model="bert", reason="out_of_memory") == 1
    assert scrape.total("trt_model_ready", model="resnet", host="gpu-1") == 1


@pytest.mark.parametrize(
    "content",
    [
        b"",
        bytes(4096),
        b"[]",
        b'{"version": 1}',
        b'{"version": "1"}',
        seal_snapshot(b'{"pipeline": null}'),
        (SAMPLES / "v1/snapshot.json").read_bytes().replace(b"42.5", b"43.5"),
        b'{"version": 1, "senders": {"\xff": 1}}',
        pytest.param(b'{"x": ' + b"[" * 100_000, id="deep"),
    ],
    ids=lambda content: repr(content[:30]),
)
def test_what_is_no_snapshot_is_set_aside(tmp_path, content):
    folder = StateFolder(str(tmp_path))
    folder.file.write_bytes(content)
    assert folder.load() is None
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("snapshot.corrupt", content)]
    folder.close()
