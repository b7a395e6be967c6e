"""`trtexporter check` gives the verdict that `serve` would."""

import subprocess
from pathlib import Path

import pytest

from tests.support import logs
from tests.support.certificates import self_signed
from tests.support.components import without_privileges
from tests.support.processes import TRTEXPORTER, free_port, trtexporter
from tests.support.serving import serving
from tests.support.snapshots import seal_snapshot
from trtexporter.state import snapshot


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("file: []", "nothing to read"),
        ("messages: [{name: bad, pattern: '(unclosed'}]", "message 'bad' has a bad pattern"),
        ("messages: [{name: a, contains: x}, {name: a, contains: y}]", "a name of its own"),
        ("label: {model: x}", "is reserved"),
        ("inputs: [{file: .}]", "is a folder"),
        ("listen: localhost", "is not HOST:PORT"),
        ("listen: 192.0.2.1:10480", "cannot listen on"),
        ("tls_key: plain", "--tls-key needs --tls-cert"),
        ("tls_cert: plain", "found no certificate"),
        ("basic_auth_file: plain", "is not USER:PASSWORD"),
        ("syslog: tls://127.0.0.1:6514", "needs --syslog-tls-cert"),
        ("syslog: udp://192.0.2.1:5514", "cannot receive syslog"),
        ("syslog: ['tcp://127.0.0.1:5514', 'TCP://127.0.0.1:5514']", "the same address"),
        ("syslog: ['udp://localhost:PORT', 'udp://127.0.0.1:PORT']", "Address already in use"),
        ("{listen: ':PORT', syslog: 'tcp://127.0.0.1:PORT'}", "Address already in use"),
        ("syslog: unix:///no/such/folder/socket", "cannot receive syslog"),
        ("syslog: unix:///" + "x" * 200, "107 bytes at most"),
        ("pushgateway: ftp://127.0.0.1", "--pushgateway"),
        ("textfile: metrics.txt", "ending in .prom"),
        ("state_dir: plain/state", "cannot use the state folder"),
        ("state_dir: newer", "written by a newer trtexporter"),
        ("{journal: true, echo: true}", "--echo cannot go with --journal"),
    ],
)
def test_it_refuses_what_serve_refuses(tmp_path, config, cause):
    (tmp_path / "config.yaml").write_text(config.replace(":PORT", f":{free_port()}"))
    (tmp_path / "plain").write_text("text")
    (tmp_path / "newer").mkdir()
    (tmp_path / "newer/snapshot.json").write_bytes(seal_snapshot(b"{}", snapshot.VERSION + 1))
    flags = ["--config", "config.yaml", *["--stdin"] * (cause != "nothing to read")]
    for command in ("check", "serve"):
        refused = trtexporter(command, *flags, cwd=tmp_path, input="")
        assert (refused.returncode, refused.stdout) == (2, "")
        assert cause in refused.stderr
        assert refused.stderr.count("\n") == 1


@pytest.mark.parametrize("flags", [["--syslog", "udp://127.0.0.1:514"], ["--listen", "127.0.0.1:80"]])
def test_it_refuses_a_port_that_needs_a_privilege(flags):
    drop_privileges = without_privileges("--bounding-set=-all", "--inh-caps=-all")
    checked = subprocess.run(
        [*drop_privileges, *TRTEXPORTER, "check", "--stdin", *flags], capture_output=True
    )
    # Container runtimes often let anybody bind any port.
    first_open = int(Path("/proc/sys/net/ipv4/ip_unprivileged_port_start").read_text())
    is_privileged = int(flags[1].rpartition(":")[2]) < first_open
    assert (b"Permission denied" in checked.stderr, checked.returncode) == (is_privileged, 2 * is_privileged)


def test_it_reads_the_variables_of_otlp():
    otlp = {"OTEL_EXPORTER_OTLP_ENDPOINT": "http://127.0.0.1:1", "OTEL_EXPORTER_OTLP_PROTOCOL": "carrier"}
    refused = trtexporter("check", "--stdin", env=otlp)
    assert (refused.returncode, "OTEL_EXPORTER_OTLP_PROTOCOL" in refused.stderr) == (2, True)


def test_it_makes_nothing(tmp_path):
    flags = ["--state-dir", "a/state", "--syslog", f"unix://{tmp_path}/socket", "--textfile", "out.prom"]
    assert trtexporter("check", *flags, cwd=tmp_path).returncode == 0
    assert list(tmp_path.iterdir()) == []


def test_it_passes_beside_the_daemon_that_holds_its_ports_and_state(tmp_path):
    (tmp_path / "build.log").write_text(logs.passed())
    cert, key = self_signed(tmp_path, "server")
    flags = ["--file", tmp_path / "build.log", "--state-dir", tmp_path / "state"]
    flags += ["--syslog", f"tls://127.0.0.1:{free_port()}", "--syslog", f"unix://{tmp_path}/socket"]
    flags += ["--syslog-tls-cert", cert, "--syslog-tls-key", key]
    with serving(tmp_path, *flags) as server:
        checked = trtexporter("check", *flags, "--listen", f"127.0.0.1:{server.port}")
        assert (checked.returncode, checked.stderr) == (0, "")
        assert (tmp_path / "socket").is_socket()
        server.wait_for_builds(1)
