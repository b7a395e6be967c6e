"""`--echo` and `--truncate-at-mib` under the real process. As a sidecar's, they hold a workload's only log."""

import os
import signal
import subprocess
import threading
from contextlib import contextmanager

import pytest

from tests.support import logs
from tests.support.components import require
from tests.support.processes import eventually, trtexporter
from tests.support.scrape import Scrape
from tests.support.serving import serving

LOG = logs.passed("resnet") + logs.failed("bert") + logs.passed("yolo", 7)


def burst(lines, first=0):
    return "".join(f"line {number} {'x' * 180}\n" for number in range(first, first + lines)) + logs.passed()


def used(path):
    return path.stat().st_blocks * 512


@pytest.fixture
def log(tmp_path):
    return tmp_path / "triton.log"


@pytest.fixture
def sidecar(tmp_path, log):
    return "--file", log, "--echo", "--truncate-at-mib", 1, "--state-dir", tmp_path / "state"


def stop_without_waiting(server):
    """Two signals of one kind could arrive as one."""
    server.process.terminate()
    assert server.stop(signal.SIGINT) == 0


@contextmanager
def collected(pipe):
    """What comes out of the pipe from now on."""
    data = bytearray()

    def collect():
        while chunk := os.read(pipe.fileno(), 1 << 16):
            data.extend(chunk)

    thread = threading.Thread(target=collect, daemon=True)
    thread.start()
    yield data
    thread.join(60)


def test_in_a_pipe_it_echoes_every_byte_and_exits_at_the_end(tmp_path):
    data = (LOG + "filler\r\n" * 1_000_000).encode() + b"\xff no newline"
    flags = "--stdin", "--echo", "--exit-on-eof", "--listen", "off", "--textfile", tmp_path / "out.prom"
    done = trtexporter("serve", *flags, input=data, text=False)
    assert (done.returncode, done.stdout == data) == (0, True)
    assert Scrape((tmp_path / "out.prom").read_text()).total("trt_builds_total") == 3


def test_a_stalled_echo_holds_up_a_pipe_and_no_file(tmp_path, log):
    (tmp_path / "input").write_text(piped := burst(60_000))
    with (
        (tmp_path / "input").open() as stdin,
        serving(tmp_path, "--stdin", "--file", log, "--echo", stdin=stdin, stdout=subprocess.PIPE) as server,
    ):
        log.write_text(LOG)
        scrape = server.wait_for_builds(3)
        assert scrape.total("trtexporter_input_bytes_total", input="stdin") < 2 << 20
        with collected(server.process.stdout) as echoed:
            server.wait_for_builds(4)
            assert (server.dropped(), server.stop()) == ({}, 0)
    assert echoed.count(b"\n") >= (piped + LOG).count("\n")


def test_a_reader_that_has_left_stops_nothing_and_nothing_is_freed(tmp_path, log, sidecar):
    with serving(tmp_path, *sidecar, stdout=subprocess.PIPE) as server:
        server.process.stdout.close()
        log.write_text(text := burst(20_000))
        server.wait_for_builds(1)
        assert server.stop() == 0
    assert log.read_text() == text


def test_a_growing_log_is_echoed_and_kept_small(tmp_path, log, sidecar):
    with (tmp_path / "echo").open("w") as echo, serving(tmp_path, *sidecar, stdout=echo) as server:
        log.write_text(text := burst(2000) * 10)
        server.wait_for_builds(10)
        eventually(lambda: used(log) < 1 << 20)
        eventually(lambda: (tmp_path / "echo").read_text() == text)
        server.stop(signal.SIGKILL)
    with log.open("a") as file:
        file.write(logs.failed())
    with serving(tmp_path, *sidecar, stdout=subprocess.DEVNULL) as server:
        assert server.wait_for_builds(1, outcome="failed").total("trt_builds_total") == 11


@pytest.mark.parametrize("has_state", [True, False])
def test_counting_goes_on_in_a_stall_and_the_echo_misses_nothing(tmp_path, log, sidecar, has_state):
    with serving(tmp_path, *sidecar[: None if has_state else -2], stdout=subprocess.PIPE) as server:
        log.write_text(text := burst(100_000))
        server.wait_for_builds(1)
        assert log.read_text().endswith(text[1 << 20 :])
        eventually(lambda: server.total("trtexporter_echo_behind_bytes") > len(text) - (1 << 20))
        with collected(server.process.stdout) as echoed:
            eventually(lambda: len(echoed) >= len(text) and used(log) < 1 << 20)
            assert (server.dropped(), server.stop()) == ({}, 0)
    assert echoed == text.encode()


@pytest.mark.parametrize(("is_rotated", "newline"), [(False, "x\n"), (True, "x\n"), (False, "x")])
def test_after_a_restart_in_a_stall_the_echo_goes_on_where_it_stopped(
    tmp_path, log, sidecar, is_rotated, newline
):
    with serving(tmp_path, *sidecar, stdout=subprocess.PIPE) as server:
        log.write_text(text := burst(20_000).replace("x\n", newline, 19_000))
        server.wait_for_builds(1)
        stop_without_waiting(server)
        before = server.process.stdout.read().decode()
    if is_rotated:
        log.rename(f"{log}.1")
    with log.open("a") as file:
        file.write(more := burst(10, first=20_000) + "no newline")
    with (tmp_path / "echo").open("w") as echo, serving(tmp_path, *sidecar, stdout=echo) as server:
        server.wait_for_builds(2)
    assert 0 < len(before) < len(text)
    assert before + (tmp_path / "echo").read_text() == text + more


def test_after_a_kill_in_a_stall_no_line_is_missing(tmp_path, log, sidecar):
    with serving(tmp_path, *sidecar, stdout=subprocess.PIPE) as server:
        log.write_text(text := burst(20_000))
        server.wait_for_builds(1)
        server.stop(signal.SIGKILL)
        before = server.process.stdout.read().decode()
    with (tmp_path / "echo").open("w") as echo, serving(tmp_path, *sidecar, stdout=echo) as server:
        assert server.total("trt_builds_total") == 1
    assert set((before + (tmp_path / "echo").read_text()).splitlines()) == set(text.splitlines())


def test_the_echo_goes_on_while_it_lingers(tmp_path, log, sidecar):
    with serving(tmp_path, *sidecar, "--linger", 600, stdout=subprocess.PIPE) as server:
        log.write_text(text := burst(20_000))
        server.process.terminate()
        eventually(lambda: "serving on for a last scrape" in [each["event"] for each in server.logged()])
        with collected(server.process.stdout) as echoed:
            eventually(lambda: echoed == text.encode())
            assert server.stop() == 0


def test_nothing_is_freed_whose_save_failed(tmp_path, log):
    flags = "--file", log, "--truncate-at-mib", 1, "--state-dir", tmp_path / "state"
    log.write_text(burst(1000) * 3)
    with serving(tmp_path, *flags) as server:
        server.wait_for_builds(3)
        subprocess.run([require("prlimit"), f"--pid={server.process.pid}", "--fsize=1000:"], check=True)
        for count in (13, 23):
            with log.open("a") as file:
                file.write(burst(1000) * 10)
            assert server.wait_for_builds(count).total("trtexporter_snapshot_ok") == 0
        server.stop(signal.SIGKILL)
    assert log.read_text().count("PASSED") >= 20
    with serving(tmp_path, *flags) as server:
        server.wait_for_builds(23)
        eventually(lambda: used(log) < 1 << 20)
