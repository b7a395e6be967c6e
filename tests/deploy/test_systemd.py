"""The unit, read by systemd itself, and its command line and config given to the real daemon."""

import os
import re
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import logs
from tests.support.components import require
from tests.support.helm import DEPLOY
from tests.support.journal import Journal
from tests.support.processes import eventually, free_port, running
from tests.support.scrape import Scrape


def installed(name, folder, replacements):
    """A copy of the file, with the device's paths moved under the folder."""
    text = (DEPLOY / "systemd" / name).read_text()
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, str(new))
    (folder / name).write_text(text)
    return folder / name


@pytest.fixture
def unit(tmp_path):
    paths = {
        "/opt/trtexporter/bin": Path(sys.executable).parent,
        "/etc/trtexporter": tmp_path,
        "/var/lib/trtexporter": tmp_path / "state",
    }
    return installed("trtexporter.service", tmp_path, paths)


def test_systemd_has_no_complaint(unit):
    verified = subprocess.run([require("systemd-analyze"), "verify", unit], capture_output=True, text=True)
    # A misspelt key is only a warning, and the machine's own units may earn some too.
    assert (verified.returncode, unit.name in verified.stderr) == (0, False), verified.stderr


def commands(unit, key):
    return [shlex.split(line) for line in re.findall(f"^{key}=(.*)", unit.read_text(), re.MULTILINE)]


def test_it_reads_the_journal_the_log_folder_and_dockers_syslog_driver_and_reloads(unit, tmp_path):
    http, syslog = free_port(), free_port()
    places = {":10480": f"127.0.0.1:{http}", ":5514": f":{syslog}", "/var/log/tensorrt": tmp_path}
    config = installed("config.yaml", tmp_path, places)
    (tmp_path / "build.log").write_text(logs.passed())
    journal = Journal(tmp_path)
    journal.log(logs.passed("from_a_service")).write()

    with running(*commands(unit, "ExecStart")[0], env=journal.on_path()) as daemon:

        def reload():
            variables = os.environ | {"MAINPID": str(daemon.pid)}
            return all(subprocess.call(each, env=variables) == 0 for each in commands(unit, "ExecReload"))

        eventually(lambda: Scrape.of(http).total("trt_builds_total", outcome="succeeded") == 2)
        with socket.socket(type=socket.SOCK_DGRAM) as docker:
            for line in logs.failed().splitlines():
                docker.sendto(f"<30>Mar 14 09:00:00 detector[812]: {line}\n".encode(), ("127.0.0.1", syslog))
        eventually(lambda: Scrape.of(http).total("build_failures_total") == 1)
        assert reload()
        eventually(lambda: Scrape.of(http).total("trtexporter_config_last_reload_timestamp_seconds"))
        config.write_text("misspelt: key")
        assert not reload()
    assert daemon.returncode == 0
