"""The real process, from its inputs to /metrics."""

import os
import pty
import signal
import socket
import subprocess

import pytest

from tests.support import logs
from tests.support.components import require, without_privileges
from tests.support.processes import TRTEXPORTER, eventually, free_port, running, trtexporter
from tests.support.prometheus import prometheus
from tests.support.scrape import Scrape
from tests.support.serving import serving

LOG = logs.passed("resnet") + logs.failed("bert") + logs.passed("yolo", 7)
PROVISIONAL = logs.passed().partition("[I] Created engine")[0].rpartition("\n")[0] + "\n"


def findings(scrape, **labels):
    """What the log said, less what depends on when and how it came."""
    return {
        (
            s.name,
            *sorted((k, v) for k, v in s.labels.items() if k not in ("build_id", "host", "program", "via")),
        ): s.value
        for s in scrape.samples
        if not s.name.startswith(("trtexporter_", "process_", "python_")) and "_timestamp_" not in s.name
        if labels.items() <= s.labels.items()
    }


def test_file_stdin_and_syslog_at_once_each_give_what_scan_gives(tmp_path):
    (tmp_path / "build.log").write_text(LOG)
    tcp, udp = free_port(), free_port()
    (tmp_path / "config.yaml").write_text(f"""
        stdin: true
        label: {{via: stdin}}
        inputs:
          - {{file: "{tmp_path}/*.log", label: via=file}}
          - {{syslog: "tcp://127.0.0.1:{tcp}", label: via=tcp}}
          - {{syslog: "udp://127.0.0.1:{udp}", label: via=udp}}
    """)
    with serving(tmp_path, "--config", tmp_path / "config.yaml", stdin=subprocess.PIPE) as server:
        server.process.stdin.write(LOG.encode())
        server.process.stdin.flush()
        for port, kind in (tcp, socket.SOCK_STREAM), (udp, socket.SOCK_DGRAM):
            with socket.socket(type=kind) as sender:
                sender.connect(("127.0.0.1", port))
                for line in LOG.splitlines():
                    sender.sendall(f"<14>Mar 14 09:00:00 gpu-1 trtexec[{port}]: {line}\n".encode())
        scrape = server.wait_for_builds(12)
    scanned = findings(Scrape(trtexporter("scan", "--format", "prometheus", tmp_path / "build.log").stdout))
    assert len(scanned) > 50
    for via in ("file", "stdin", "tcp", "udp"):
        assert findings(scrape, via=via) == scanned, via
    assert scrape.total("trt_builds_total", host="gpu-1") == 6
    assert scrape.total("trtexporter_input_bytes_total", input="stdin") == len(LOG)


def test_prometheus_returns_the_headline_metrics_and_promtool_finds_no_fault(tmp_path):
    with (
        serving(tmp_path, "--file", tmp_path / "later/*.log") as server,
        prometheus(tmp_path, server.port) as real,
    ):
        (tmp_path / "later").mkdir()
        (tmp_path / "later/build.log").write_text(LOG)
        eventually(lambda: [value for _, value in real.query("sum(trt_builds_total)")] == [3])
        assert real.query("sum(engine_build_seconds_sum)") == [({}, 49.5)]
        assert real.query("sum by (reason) (build_failures_total)") == [({"reason": "out_of_memory"}, 1)]
        assert real.query('max(trt_gpu_mem_mib{scope="device"})') == [({}, 512)]
        text = server.scrape().text
    lint = subprocess.run(
        [require("promtool"), "check", "metrics"], input=text, text=True, capture_output=True
    )
    assert (lint.returncode, lint.stdout + lint.stderr) == (0, "")


def test_stdin_that_is_a_regular_file_ends_its_open_build_and_serving_goes_on(tmp_path):
    (tmp_path / "log").write_text(LOG + logs.build_start())
    with (tmp_path / "log").open() as log, serving(tmp_path, "--stdin", stdin=log) as server:
        assert server.total("trt_builds_total") == 4
        assert server.total("trt_builds_total", outcome="unfinished") == 1
        assert server.stop(signal.SIGINT) == 0


@pytest.mark.parametrize("redirection", ["</dev/null", "<&-", "<&- >&-", "0>/dev/null"])
def test_stdin_with_nothing_behind_it(tmp_path, redirection):
    with serving(tmp_path, "--stdin", wrapper=["sh", "-c", f'exec "$@" {redirection}', "sh"]) as server:
        eventually(lambda: "standard input ended" in [record["event"] for record in server.logged()])
        assert server.stop() == 0


def test_sigterm_drains_settles_and_lingers_until_a_second_signal(tmp_path):
    with serving(tmp_path, "--file", tmp_path / "*.log", "--linger", 600) as server:
        (tmp_path / "build.log").write_text(LOG + logs.build_start())
        server.process.terminate()
        assert server.wait_for_builds(4).total("trt_builds_total", outcome="unfinished") == 1
        assert server.stop(signal.SIGINT) == 0
        assert {record["logger"] for record in server.logged()} == {"trtexporter"}
        assert server.logged()[-1]["event"] == "stopped"


def test_a_lingering_sidecar_with_state_serves_a_result_that_was_waiting_for_quiet(tmp_path):
    flags = "--file", tmp_path / "*.log", "--linger", 600, "--state-dir", tmp_path / "state"
    with serving(tmp_path, *flags) as server:
        (tmp_path / "done.log").write_text(PROVISIONAL)
        (tmp_path / "open.log").write_text(logs.build_start("bert"))
        server.process.terminate()
        assert server.wait_for_builds(1, outcome="succeeded").total("trt_builds_in_progress") == 1
        server.stop()


def test_a_fifo_whose_writers_come_and_go_is_one_stream(tmp_path):
    os.mkfifo(tmp_path / "pipe.log")
    with serving(tmp_path, "--file", tmp_path / "*.log") as server:
        for text in (logs.build_start(), "filler\n" * 100_000, logs.build_success(), logs.build_start()):
            (tmp_path / "pipe.log").write_text(text)
        server.wait_for_builds(1, outcome="succeeded")
        (tmp_path / "pipe.log").unlink()
        assert server.wait_for_builds(1, outcome="unfinished").total("trt_builds_total") == 2


def test_unreadable_file_and_folder_are_reported_and_retried(tmp_path):
    # Root reads anything, unless it gives that up.
    wrapper = without_privileges("--bounding-set=-dac_override,-dac_read_search")
    closed = [tmp_path / "a/build.log", tmp_path / "b"]
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "build.log").write_text(logs.passed(folder))
    for path in closed:
        path.chmod(0)
    with serving(tmp_path, "--file", tmp_path / "*/*.log", wrapper=wrapper) as server:
        server.wait_for("trtexporter_input_files", 2, state="unreadable")
        assert "Permission denied" in server.problems()[0]
        for path in closed:
            path.chmod(0o700)
        server.wait_for_builds(2)
        server.wait_for("trtexporter_input_files", 0, state="unreadable")
        assert len(server.logged("warning")) == 1


def test_our_own_log_read_back_counts_nothing(tmp_path):
    name = "[TRT] [E] Error Code 2: OutOfMemory &&&& FAILED TensorRT.trtexec.log"
    (tmp_path / name).write_text("")
    with serving(tmp_path, "--file", tmp_path / "*", "--log-level", "debug") as server:
        eventually(lambda: any(name in record.get("path", "") for record in server.logged()))
        (tmp_path / "last.log").write_text(logs.passed())
        scrape = server.wait_for_builds(1, outcome="succeeded")
    assert (scrape.total("trt_builds_total"), scrape.total("trt_runtime_errors_total")) == (1, 0)


def test_on_a_terminal_our_log_is_not_json():
    reader, terminal = pty.openpty()
    with running(*TRTEXPORTER, "serve", "--stdin", "--listen", "off", stderr=terminal):
        os.close(terminal)
        line = os.read(reader, 4096).decode()
    os.close(reader)
    assert "started" in line
    assert "{" not in line


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "nothing to read"),
        (["--file", "a.log", "b.log"], "quote a glob"),
        (["--file", "/"], "is a folder"),
        (["--file", "old.log.gz"], "`scan` reads gzip"),
        (["--stdin", "--lingr", "3"], "--linger"),
        (["--stdin", "--config", "/no/such.yaml"], "No such file"),
        (["--file", "a.log", "--exit-on-eof"], "needs --stdin"),
        (["--syslog", "127.0.0.1:514"], "has no known scheme"),
        (["--syslog", "udp://127.0.0.1"], "with a port from 1 to 65535"),
        (["--syslog", "tcp://[::1:514"], "with a port from 1 to 65535"),
        (["--syslog", "unix://log.sock"], "absolute path"),
        (["--syslog", "unix:///no/such/log.sock"], "No such file"),
        (["--syslog", "tls://127.0.0.1:6514"], "needs --syslog-tls-cert"),
        (["--syslog", "tls://127.0.0.1:6514", "--syslog-tls-cert", __file__], "found no certificate"),
        (["--stdin", "--state-dir", __file__], "not a folder"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(flags, cause):
    done = trtexporter("serve", *flags)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("flag", "kind"),
    [
        ("--listen=", socket.SOCK_STREAM),
        ("--syslog=tcp://", socket.SOCK_STREAM),
        ("--syslog=udp://", socket.SOCK_DGRAM),
    ],
)
def test_a_busy_port_is_one_line_and_status_2(flag, kind):
    with socket.socket(type=kind) as taken:
        taken.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        done = trtexporter("serve", "--stdin", "--listen=off", flag + address)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert address in done.stderr
    assert "in use" in done.stderr


def test_the_first_scrape_waits_for_what_lies_behind_fresh_nuls(tmp_path):
    log, port = tmp_path / "build.log", free_port()
    log.write_text(logs.passed() + "\0" * 4096 + logs.failed())
    with running(*TRTEXPORTER, "serve", "--file", log, "--listen", f"127.0.0.1:{port}"):
        assert eventually(lambda: Scrape.of(port)).total("trt_builds_total") == 2


def test_a_glob_that_matches_nothing_is_logged(tmp_path):
    done = trtexporter(
        "serve", "--file", tmp_path / "*.log", "--stdin", "--exit-on-eof", "--listen", "off", input=""
    )
    assert "no file matches yet" in done.stderr
