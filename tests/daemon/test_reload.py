"""The real daemon, while its config file changes."""

import itertools
import os
import signal
import socket
import subprocess

import pytest
import yaml

from tests.support import logs, server_logs
from tests.support.processes import eventually, free_port
from tests.support.serving import serving

OK, RESTART_NEEDED = "trtexporter_config_reload_ok", "trtexporter_config_restart_needed"
LAST_RELOAD = "trtexporter_config_last_reload_timestamp_seconds"
QUOTA = {"name": "quota", "contains": "GPU quota exceeded", "reason": "out_of_memory"}


class ConfigMap:
    """A config file that changes as the kubelet changes one: by swapping a link to its folder."""

    def __init__(self, folder):
        self._folder, self._versions = folder, itertools.count()
        self.path = folder / "config.yaml"
        self.path.symlink_to("..data/config.yaml")

    def write(self, text=None, **settings):
        version = self._folder / f"..{next(self._versions)}"
        version.mkdir()
        (version / "config.yaml").write_text(yaml.safe_dump(settings) if text is None else text)
        (self._folder / "..next").symlink_to(version.name)
        (self._folder / "..next").replace(self._folder / "..data")

    def reload(self, server, **settings):
        before = server.total(LAST_RELOAD)
        self.write(**settings)
        server.process.send_signal(signal.SIGHUP)
        eventually(lambda: server.total(LAST_RELOAD) > before)


@pytest.fixture
def config(tmp_path):
    return ConfigMap(tmp_path)


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def counters(scrape):
    kinds = ("_total", "_count", "_sum", "_bucket")
    return {(s.name, *sorted(s.labels.items())): s.value for s in scrape.samples if s.name.endswith(kinds)}


def inputs(server):
    return [each["name"] for each in server.status()["inputs"]]


@pytest.mark.parametrize("with_state", [False, True])
def test_a_changed_file_takes_effect_and_nothing_is_lost(tmp_path, config, with_state):
    first, second = tmp_path / "first.log", tmp_path / "second.txt"
    ending = logs.build_success("open")
    first.write_text(logs.failed("done") + logs.build_start("open") + ending[:30])
    second.write_text(logs.passed("found"))
    config.write(file=str(tmp_path / "*.log"), label={"team": "old"})
    flags = ["--state-dir", tmp_path / "state"] * with_state
    with serving(tmp_path, "--config", config.path, *flags) as server:
        before = counters(server.wait_for("trt_builds_in_progress", 1, team="old"))
        globs = [str(tmp_path / "f*.log"), str(tmp_path / "*.txt")]
        config.write(file=globs, label={"team": "new"}, messages=[QUOTA], log_level="debug")
        server.wait_for("trt_builds_in_progress", 1, team="new")
        append(first, ending[30:] + "GPU quota exceeded\n")
        server.wait_for("trt_messages_total", 1, message="quota", team="new")
        scrape = server.wait_for_builds(2, team="new", outcome="succeeded")
        assert scrape.total("trt_builds_total") == 3
        after = counters(scrape)
        assert [key for key, value in before.items() if after.get(key, -1) < value] == []
        assert inputs(server) == globs
        assert str(second) in [line.get("path") for line in server.logged("debug")]
        assert (scrape.total(OK), scrape.select(RESTART_NEEDED), server.dropped()) == (1, [], {})


def test_messages_are_replaced_even_for_lines_that_had_become_routine(tmp_path, config):
    log = tmp_path / "build.log"
    log.write_text(logs.passed() * 3)
    config.write(file=str(log))
    with serving(tmp_path, "--config", config.path) as server:
        server.wait_for_builds(3)
        for builds, names in enumerate((["a"], ["b"], []), 4):
            messages = [{"name": name, "pattern": "Engine generation completed"} for name in names]
            config.reload(server, file=str(log), messages=messages)
            append(log, logs.passed())
            server.wait_for_builds(builds)
        counts = {s.labels["message"]: s.value for s in server.scrape().select("trt_messages_total")}
        assert counts == {"a": 1, "b": 1}


def test_a_file_that_is_left_out_and_taken_back_counts_nothing_twice(tmp_path, config):
    log, glob = tmp_path / "build.log", str(tmp_path / "*.log")
    log.write_text(logs.passed("done") + logs.build_start("open"))
    own = {"file": glob, "label": {"team": "vision"}}
    config.write(inputs=[own])
    with serving(tmp_path, "--config", config.path) as server:
        server.wait_for("trt_builds_in_progress", 1)
        config.reload(server, inputs=[own], exclude="build.log")
        server.wait_for_builds(1, model="open", outcome="unfinished", team="vision")
        append(log, logs.passed("later"))
        config.reload(server, inputs=[own])
        assert server.wait_for_builds(1, model="later").total("trt_builds_total") == 3


def test_the_first_glob_comes_and_the_last_one_goes(tmp_path, config):
    log, copy = tmp_path / "build.log", tmp_path / "stdout"
    log.write_text(logs.passed())
    config.write("")
    with (
        copy.open("w") as stdout,
        serving(tmp_path, "--config", config.path, "--stdin", "--echo", stdout=stdout) as server,
    ):
        config.reload(server, file=str(log))
        server.wait_for_builds(1)
        eventually(lambda: copy.read_text() == logs.passed())
        config.reload(server)
        eventually(lambda: inputs(server) == ["stdin"])


def test_pipes_and_connections_stay_open_and_silent_servers_get_the_new_labels(tmp_path, config):
    fifo, port = tmp_path / "pipe", free_port()
    os.mkfifo(fifo)
    url = f"tcp://127.0.0.1:{port}"
    config.write(file=str(fifo), stdin=True, syslog=url, label={"team": "old"})
    with (
        serving(tmp_path, "--config", config.path, stdin=subprocess.PIPE) as server,
        fifo.open("wb", buffering=0) as pipe,
        socket.create_connection(("127.0.0.1", port)) as connection,
    ):

        def write_to_each(text_for):
            os.write(server.process.stdin.fileno(), text_for("stdin").encode())
            pipe.write(text_for("fifo").encode())
            connection.sendall(
                "".join(f"<30>app[7]: {line}\n" for line in text_for("tcp").splitlines()).encode()
            )

        write_to_each(server_logs.triton_ready)
        server.wait_for("trt_model_ready", 3, team="old")
        own = {"syslog": url, "label": {"via": "tcp"}}
        config.reload(server, file=str(fifo), stdin=True, inputs=[own], label={"team": "new"})
        scrape = server.wait_for("trt_model_ready", 3, team="new")
        assert (scrape.total("trt_model_ready"), scrape.total("trt_model_ready", via="tcp")) == (3, 1)
        write_to_each(logs.passed)
        assert server.wait_for_builds(3, team="new").select(RESTART_NEEDED) == []


@pytest.mark.parametrize(
    ("addition", "cause"),
    [
        ("messages: [{name: bad, pattern: '(unclosed'}]", "message 'bad' has a bad pattern"),
        ("exclude: [", "not valid YAML"),
        ("levl: debug", "line 3: unknown key 'levl'"),
        ("inputs: [{file: /}]", "is a folder"),
        ("syslog: udp://nowhere", "is not udp://HOST:PORT"),
        ("tls_cert: /no/such.crt", "cannot read /no/such.crt"),
        (None, "cannot read the config file"),
    ],
)
def test_a_broken_file_leaves_all_the_old_settings_in_force(tmp_path, config, addition, cause):
    log = tmp_path / "build.log"
    config.write(file=str(log), label={"team": "old"})
    with serving(tmp_path, "--config", config.path) as server:
        if addition:
            config.write(f"file: {log}\nlabel: {{team: new}}\n{addition}")
        else:
            config.path.resolve().unlink()
        server.wait_for(OK, 0)
        [refusal] = eventually(lambda: server.logged("error"))
        assert cause in refusal["cause"]
        append(log, logs.passed())
        server.wait_for_builds(1, team="old")
        config.reload(server, file=str(log))
        assert server.total(OK) == 1


def test_a_setting_that_needs_a_restart_says_so_while_the_rest_takes_effect(tmp_path, config):
    log = tmp_path / "build.log"
    config.write(file=str(log))
    with serving(tmp_path, "--config", config.path, "--model", "flag") as server:
        url = f"udp://127.0.0.1:{free_port()}"
        # A flag still beats the file, so `listen` has not changed.
        changes = {"max_series": 5000, "syslog": url, "listen": "off", "model": "file"}
        config.reload(server, file=str(log), label={"team": "new"}, **changes)
        assert {s.labels["setting"] for s in server.scrape().select(RESTART_NEEDED)} == {
            "max_series",
            "syslog",
        }
        assert eventually(lambda: server.logged("warning"))[0]["settings"] == ["syslog", "max_series"]
        append(log, logs.passed())
        server.wait_for_builds(1, team="new", model="flag")
        config.reload(server, file=str(log))
        assert server.scrape().select(RESTART_NEEDED) == []


@pytest.mark.parametrize(
    "flags", [("--label", "team=kept"), ("--config", "/dev/stdin")], ids=["none", "pipe"]
)
def test_sighup_changes_nothing_where_there_is_no_file_to_read_again(tmp_path, flags):
    log, (reading, writing) = tmp_path / "build.log", os.pipe()
    with os.fdopen(writing, "w") as pipe:
        pipe.write("label: {team: kept}")
    with serving(tmp_path, "--file", log, *flags, stdin=reading) as server:
        os.close(reading)
        server.process.send_signal(signal.SIGHUP)
        eventually(lambda: server.total(LAST_RELOAD))
        append(log, logs.passed())
        server.wait_for_builds(1, team="kept")


def test_reloads_during_a_backlog_change_no_total(tmp_path, config):
    log, builds = tmp_path / "build.log", 0
    config.write(file=str(log))
    with serving(tmp_path, "--config", config.path, "--state-dir", tmp_path / "state") as server:
        for turn in range(10):
            append(log, (logs.passed() + logs.failed()) * 500)
            builds += 1000
            glob = str(log) if turn % 2 else str(tmp_path / "*.log")
            config.reload(server, file=glob, label={"turn": turn}, messages=[QUOTA] * (turn % 2))
        assert server.wait_for_builds(builds).total("build_failures_total") == builds / 2
