"""The state folder, under the real process."""

import json
import re
import signal
import subprocess

import pytest

from tests.support import logs
from tests.support.components import require
from tests.support.processes import eventually, trtexporter
from tests.support.serving import serving
from tests.support.soak import soak
from tests.support.writers import Writer


@pytest.fixture
def log(tmp_path):
    writer = Writer(tmp_path / "logs/build.log")
    yield writer
    writer.close()


@pytest.fixture
def flags(tmp_path):
    return "--file", tmp_path / "logs/*.log", "--state-dir", tmp_path / "state"


def test_sigkills_amid_rotations_lose_and_repeat_no_build(tmp_path):
    assert soak(tmp_path, kills=5)["builds"] > 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_restart_and_rotation_in_the_middle_of_a_utf16_line(tmp_path, log, flags, number):
    text = (logs.failed("bert") + logs.passed("resnet")).encode("utf-16")
    cut = text.index("Engine built".encode("utf-16-le")) + 7
    log.write(text[:cut])
    with serving(tmp_path, *flags) as server:
        server.wait_for_builds(1)
        server.stop(number)
    log.write(text[cut:])
    log.rotate()
    log.write(logs.passed("yolo", 7))
    with serving(tmp_path, *flags) as server:
        scrape = server.wait_for_builds(1, model="yolo")
    assert (scrape.total("trt_builds_total"), scrape.total("engine_build_seconds_sum")) == (3, 49.5)


@pytest.mark.parametrize("how", ["create", "copytruncate", "create\ndateext", "create\ncompress"])
def test_logrotate_in_mid_build(tmp_path, log, how):
    log.path.parent.chmod(0o755)
    (tmp_path / "rotate.conf").write_text(f"{log.path} {{\nrotate 3\n{how}\n}}\n")
    (tmp_path / "rotate.conf").chmod(0o644)
    log.write(logs.failed("bert") + logs.build_start())
    with serving(tmp_path, "--file", tmp_path / "logs/*") as server:
        server.wait_for("trt_builds_in_progress", 1)
        subprocess.run(
            [require("logrotate"), "-f", "-s", tmp_path / "status", tmp_path / "rotate.conf"], check=True
        )
        assert len(list(log.path.parent.iterdir())) == 2
        log.write(logs.build_success())
        log.reopen()
        log.write(logs.passed("yolo", 7))
        server.wait_for_builds(1, model="yolo")
        Writer(tmp_path / "logs/last").write(logs.failed("last"))
        scrape = server.wait_for_builds(1, model="last")
    assert (scrape.total("trt_builds_total"), scrape.total("engine_build_seconds_sum")) == (4, 49.5)


def test_a_second_daemon_is_refused_the_folder(tmp_path, flags):
    with serving(tmp_path, *flags):
        second = trtexporter("serve", *flags)
    assert (second.returncode, second.stderr.count("\n")) == (2, 1)
    assert "in use by another trtexporter" in second.stderr


def test_a_snapshot_from_a_newer_release_is_refused_untouched(tmp_path, flags):
    snapshot = tmp_path / "state/snapshot.json"
    snapshot.parent.mkdir()
    snapshot.write_text('{"version": 999, "pipeline": "unheard of"}')
    done = trtexporter("serve", *flags)
    assert (done.returncode, "newer trtexporter" in done.stderr) == (2, True)
    assert [(path.name, path.read_text()) for path in snapshot.parent.iterdir()] == [
        ("snapshot.json", '{"version": 999, "pipeline": "unheard of"}')
    ]


def test_a_corrupt_snapshot_is_set_aside_and_the_files_are_read_again(tmp_path, log, flags):
    log.write(logs.passed())
    with serving(tmp_path, *flags) as server:
        server.wait_for_builds(1)
    snapshot = tmp_path / "state/snapshot.json"
    snapshot.write_bytes(torn := snapshot.read_bytes()[:500])
    with serving(tmp_path, *flags) as server:
        assert server.total("trt_builds_total") == 1
        assert server.dropped() == {"snapshot_corrupt": 1}
        eventually(lambda: server.total("trtexporter_snapshot_last_save_timestamp_seconds"))
        assert server.total("trtexporter_snapshot_ok") == 0
        [error] = server.logged("error")
    assert "corrupt" in error["event"]
    assert snapshot.with_suffix(".corrupt").read_bytes() == torn


def test_a_full_disk_is_flagged_while_serving_goes_on(tmp_path, log, flags):
    """A limit on file size fails a write just as a full disk does, and needs no root."""
    with serving(tmp_path, *flags) as server:
        server.wait_for("trtexporter_snapshot_ok", 1)
        limit = [require("prlimit"), f"--pid={server.process.pid}"]
        subprocess.run([*limit, "--fsize=1000:"], check=True)
        log.write(logs.passed())
        assert server.wait_for_builds(1).total("trtexporter_snapshot_ok") == 0
        subprocess.run([*limit, "--fsize=unlimited:"], check=True)
        server.wait_for("trtexporter_snapshot_ok", 1)
        eventually(lambda: not (tmp_path / "state/snapshot.tmp").exists())
        server.stop(signal.SIGKILL)
    log.path.unlink()
    with serving(tmp_path, *flags) as server:
        assert server.total("trt_builds_total") == 1


def test_new_settings_apply_to_a_followed_file_after_a_restart(tmp_path):
    log = tmp_path / "build.log"
    ready = "I0314 09:00:01.000000 7 model_lifecycle.cc:839] successfully loaded 'ranker'\n"
    log.write_text(logs.passed() + logs.build_start())
    (tmp_path / "triton.log").write_text(ready)
    common = "--file", tmp_path / "*.log", "--state-dir", tmp_path / "state"
    with serving(tmp_path, *common, "--label", "team=old", "--model", "before") as server:
        server.wait_for_builds(1, team="old", model="before")
        eventually(lambda: server.scrape().total("trt_model_ready"))
    with log.open("a") as file:
        file.write(logs.build_failure())
    with serving(tmp_path, *common, "--label", "team=new", "--model", "after") as server:
        scrape = server.wait_for_builds(1, team="new", model="after", outcome="failed")
    assert scrape.total("trt_builds_total", team="old") == 1
    assert [sample.labels["team"] for sample in scrape.select("trt_model_ready")] == ["new"]
    state = json.loads((tmp_path / "state/snapshot.json").read_text())["state"]
    saved = json.dumps([state["sources"], state["streams"]])
    assert not re.search("team|before|after", saved.replace(str(tmp_path), ""))
