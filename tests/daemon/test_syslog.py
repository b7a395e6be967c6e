"""Real senders, and real misbehaviour, on every kind of socket."""

import logging
import logging.handlers
import re
import resource
import signal
import socket
import ssl
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.support import logs
from tests.support.certificates import self_signed
from tests.support.components import missing, require
from tests.support.processes import eventually, free_port, running, trtexporter
from tests.support.rsyslog import GNUTLS, logger_program, rsyslogd
from tests.support.scrape import Scrape
from tests.support.serving import serving
from trtexporter.inputs.syslog.streams import MAX_CONNECTIONS

INPUTS_PAGE = Path(__file__).parents[2] / "docs/inputs.md"


def messages(text, pid=1):
    return [f"<14>Mar 14 09:00:00 gpu-1 trtexec[{pid}]: {line}\n".encode() for line in text.splitlines()]


def logger(text, *flags):
    subprocess.run([logger_program(), "--tag=trtexec", *map(str, flags)], input=text, text=True, check=True)


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def short_folder(tmp_path_factory):
    """A socket's path can be 107 bytes at most."""
    return tmp_path_factory.mktemp("s")


def test_logger_in_every_format_on_every_socket(tmp_path, short_folder, port):
    remote = f"--server=127.0.0.1 --port={port}"
    ways = [
        *(f"{remote} {kind} {form}" for kind in ("--udp", "--tcp") for form in ("--rfc3164", "--rfc5424")),
        f"{remote} --tcp --rfc5424 --octet-count",
        f"{remote} --udp --rfc5424=notime,nohost",
        f"--socket={short_folder}/datagram",
        f"--socket={short_folder}/stream --tcp",
    ]
    urls = [f"udp://127.0.0.1:{port}", f"tcp://127.0.0.1:{port}", f"unix://{short_folder}/datagram", f"unix-stream://{short_folder}/stream"]  # fmt: skip
    with serving(tmp_path, *(f"--syslog={url}" for url in urls)) as server:
        for number, way in enumerate(ways):
            logger(logs.passed(f"m{number}") + logs.failed(f"m{number}"), *way.split())
            server.wait_for_builds(2, model=f"m{number}")
        assert server.total("build_failures_total", reason="out_of_memory") == len(ways)
        assert server.total("engine_build_seconds_sum") == 42.5 * len(ways)
        assert server.dropped() == {}
        assert server.stop() == 0
    assert list(short_folder.iterdir()) == []


RSYSLOG_ACTIONS = {
    "udp": 'protocol="udp"',
    "tcp": 'protocol="tcp"',
    "tls": 'protocol="tcp" TCP_Framing="octet-counted" template="RSYSLOG_SyslogProtocol23Format" StreamDriver="gtls" '
    'StreamDriverMode="1" StreamDriverAuthMode="x509/name" StreamDriverPermittedPeers="localhost"',
}


def relay(folder, scheme):
    return rsyslogd(folder / "rsyslog.conf", *([GNUTLS] if scheme == "tls" else []))


@pytest.mark.parametrize("scheme", RSYSLOG_ACTIONS)
def test_rsyslog_relays_lines_and_whole_logs_with_escaped_newlines(tmp_path, short_folder, port, scheme):
    (cert, key), (client_cert, client_key) = self_signed(tmp_path, "server"), self_signed(tmp_path, "client")
    inlet = short_folder / "in"
    (tmp_path / "rsyslog.conf").write_text(f"""
        global(workDirectory="{tmp_path}" defaultNetstreamDriverCAFile="{cert}"
               defaultNetstreamDriverCertFile="{client_cert}" defaultNetstreamDriverKeyFile="{client_key}")
        module(load="imuxsock" SysSock.Use="off")
        input(type="imuxsock" socket="{inlet}")
        action(type="omfwd" target="127.0.0.1" port="{port}" {RSYSLOG_ACTIONS[scheme]})
    """)
    tls = ["--syslog-tls-cert", cert, "--syslog-tls-key", key, "--syslog-tls-client-ca", client_cert]
    with (
        serving(
            tmp_path, "--syslog", f"{scheme}://127.0.0.1:{port}", *(tls if scheme == "tls" else [])
        ) as server,
        running(*relay(tmp_path, scheme)),
    ):
        eventually(inlet.exists)
        logger(logs.passed(), "--socket", inlet, "--id=1")
        logger("", "--socket", inlet, "--size=4096", f"--tag={'long-' * 6}", "--id=22", logs.failed())
        scrape = server.wait_for_builds(2)
    assert scrape.total("engine_build_seconds_sum") == 42.5
    assert scrape.total("build_failures_total", reason="out_of_memory", model="resnet") == 1


def test_tls_refuses_a_stranger_and_says_why(tmp_path, port):
    (cert, key), client = self_signed(tmp_path, "server"), self_signed(tmp_path, "client")
    flags = "--syslog-tls-cert", cert, "--syslog-tls-key", key, "--syslog-tls-client-ca", client[0]
    with serving(tmp_path, "--syslog", f"tls://127.0.0.1:{port}", *flags) as server, ExitStack() as sockets:
        context = ssl.create_default_context(cafile=cert)

        def connect():
            plain = socket.create_connection(("127.0.0.1", port))
            return sockets.enter_context(context.wrap_socket(plain, server_hostname="localhost"))

        sockets.enter_context(socket.create_connection(("127.0.0.1", port)))  # It never says hello.
        connect()
        server.wait_for("trtexporter_dropped_total", 1, reason="tls_handshake")
        assert "CERTIFICATE" in server.problems()[0]
        context.load_cert_chain(*client)
        connect().sendall(b"".join(messages(logs.passed())))
        server.wait_for_builds(1)
        assert server.stop() == 0
        assert server.logged("error") == []


def test_a_renewed_certificate_is_taken_up_and_a_broken_one_is_not(tmp_path, port):
    (cert, key), (new_cert, new_key) = self_signed(tmp_path, "old"), self_signed(tmp_path, "new")
    trusting_old, trusting_new = (ssl.create_default_context(cafile=each) for each in (cert, new_cert))
    flags = f"--syslog=tls://127.0.0.1:{port}", "--syslog-tls-cert", cert, "--syslog-tls-key", key
    with serving(tmp_path, *flags) as server, ExitStack() as sockets:

        def connect(context):
            plain = socket.create_connection(("127.0.0.1", port))
            return sockets.enter_context(context.wrap_socket(plain, server_hostname="localhost"))

        earlier = connect(trusting_old)
        new_cert.replace(cert)
        halfway = connect(trusting_old)
        new_key.replace(key)
        for pid, sender in enumerate((earlier, halfway, connect(trusting_new))):
            sender.sendall(b"".join(messages(logs.passed(), pid)))
        server.wait_for_builds(3)
        [warning] = eventually(lambda: server.logged("warning"))
        assert "is not that of the certificate" in warning["error"]


@pytest.mark.usefixtures("many_descriptors")
def test_unfinished_handshakes_are_bounded_and_keep_no_sender_out(tmp_path, port):
    cert, key = self_signed(tmp_path, "server")
    flags = f"--syslog=tls://127.0.0.1:{port}", "--syslog-tls-cert", cert, "--syslog-tls-key", key
    with serving(tmp_path, *flags) as server, ExitStack() as sockets:
        for _ in range(200):
            plain = sockets.enter_context(socket.create_connection(("127.0.0.1", port)))
            plain.sendall(b"\x16\3\1\x40\0\1")
        context = ssl.create_default_context(cafile=cert)
        plain = socket.create_connection(("127.0.0.1", port))
        sender = sockets.enter_context(context.wrap_socket(plain, server_hostname="localhost"))
        sender.sendall(b"".join(messages(logs.passed() * 500)))
        server.wait_for_builds(500)
        assert server.dropped()["connection_limit"] >= 200 - 128


def test_pythons_handlers_with_no_header_do_not_mix(tmp_path, port):
    with serving(tmp_path, f"--syslog=udp://127.0.0.1:{port}", f"--syslog=tcp://127.0.0.1:{port}") as server:
        with ExitStack() as stack:
            kinds = [socket.SOCK_DGRAM, socket.SOCK_DGRAM, socket.SOCK_STREAM]
            handlers = [logging.handlers.SysLogHandler(("127.0.0.1", port), socktype=kind) for kind in kinds]
            for handler in handlers:
                stack.enter_context(closing(handler))
            for lines in zip(*(logs.passed(f"m{n}", n + 1).splitlines() for n in range(3)), strict=True):
                for handler, line in zip(handlers, lines, strict=True):
                    handler.emit(logging.makeLogRecord({"msg": line, "levelname": "INFO"}))
        scrape = server.wait_for_builds(3)
    assert [scrape.total("engine_build_seconds_sum", model=f"m{n}") for n in range(3)] == [1, 2, 3]


def test_hundreds_of_senders_interleaved_on_one_connection(tmp_path, port):
    builds = [messages(logs.passed(seconds=pid), pid) for pid in range(1, 301)]
    with serving(tmp_path, f"--syslog=tcp://127.0.0.1:{port}") as server:
        with socket.create_connection(("127.0.0.1", port)) as relay:
            relay.sendall(b"".join(message for turn in zip(*builds, strict=True) for message in turn))
        assert server.wait_for_builds(300).total("engine_build_seconds_sum") == sum(range(1, 301))


def test_messages_that_arrive_with_sigterm_still_count(tmp_path, port):
    urls = f"--syslog=tcp://127.0.0.1:{port}", f"--syslog=udp://127.0.0.1:{port}"
    with serving(tmp_path, *urls, "--textfile", tmp_path / "last.prom") as server:
        server.process.send_signal(signal.SIGSTOP)
        for kind in ("--tcp", "--udp"):
            logger(logs.passed(), "--server=127.0.0.1", f"--port={port}", kind, f"--tag={kind}")
        server.process.terminate()
        assert server.stop(signal.SIGCONT) == 0
    assert Scrape((tmp_path / "last.prom").read_text()).total("trt_builds_total", outcome="succeeded") == 2


def test_overlong_and_torn_messages_are_counted_and_harm_nothing_else(tmp_path, port):
    with serving(tmp_path, f"--syslog=tcp://127.0.0.1:{port}") as server:
        with socket.create_connection(("127.0.0.1", port)) as sender:
            sender.sendall(
                b"<14>" + b"x" * 5_000_000 + b"\n" + b"".join(messages(logs.passed())) + b"500 <14>torn"
            )
        server.wait_for_builds(1)
        server.wait_for("trtexporter_dropped_total", 1, reason="syslog_malformed")
        assert server.dropped()["syslog_too_long"] == 1


def test_datagrams_that_the_kernel_dropped_are_counted(tmp_path, port):
    message, sent = b"<14>" + b"x" * 996, 20_000
    with serving(tmp_path, f"--syslog=udp://127.0.0.1:{port}") as server:
        server.process.send_signal(signal.SIGSTOP)
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            for _ in range(sent):
                sender.sendto(message, ("127.0.0.1", port))
        server.process.send_signal(signal.SIGCONT)

        def accounted_for():
            scrape = server.scrape()
            dropped = scrape.total("trtexporter_dropped_total", reason="udp_kernel")
            return dropped and dropped + scrape.total("trtexporter_input_bytes_total") / len(message) == sent

        eventually(accounted_for)


@pytest.fixture
def many_descriptors():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard < 2 * MAX_CONNECTIONS:
        missing(f"a limit of {2 * MAX_CONNECTIONS} descriptors")
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2 * MAX_CONNECTIONS), hard))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


@pytest.mark.usefixtures("many_descriptors")
@pytest.mark.parametrize("stalled_after", [b"", b"60000 <14>" + b"x" * 50_000], ids=["idle", "slow"])
def test_idle_and_slow_connections_starve_nobody(tmp_path, port, stalled_after):
    with serving(tmp_path, f"--syslog=tcp://127.0.0.1:{port}") as server, ExitStack() as sockets:

        def connect():
            return sockets.enter_context(socket.create_connection(("127.0.0.1", port)))

        early = connect()
        early.sendall(b"".join(messages(logs.build_start())))
        server.wait_for("trt_builds_in_progress", 1)
        for _ in range(MAX_CONNECTIONS + 100):
            connect().sendall(stalled_after)
        connect().sendall(b"".join(messages(logs.failed(), pid=2)))
        server.wait_for_builds(1, outcome="failed")
        early.sendall(b"".join(messages(logs.build_success())))
        server.wait_for_builds(1, outcome="succeeded")
        assert server.dropped()["connection_limit"] >= 100


@pytest.mark.usefixtures("many_descriptors")
def test_with_few_descriptors_idle_connections_leave_enough_for_scrapes_files_and_state(tmp_path, port):
    flags = f"--syslog=tcp://127.0.0.1:{port}", f"--file={tmp_path}/*.log", f"--state-dir={tmp_path}/state"
    wrapper = [require("prlimit"), "--nofile=1024"]
    with serving(tmp_path, *flags, wrapper=wrapper) as server, ExitStack() as sockets:
        for _ in range(1100):
            last = sockets.enter_context(socket.create_connection(("127.0.0.1", port)))
        last.sendall(b"".join(messages(logs.passed())))
        server.wait_for_builds(1)
        for number in range(300):
            (tmp_path / f"{number}.log").write_text(logs.passed())
        assert server.wait_for_builds(301).total("trtexporter_snapshot_ok") == 1
        assert server.logged("warning") == []


def documented_rule(scheme, **values):
    plain, tls = re.findall(r'```\n(action\(type="omfwd".*?)```', INPUTS_PAGE.read_text(), re.DOTALL)
    rule = tls if scheme == "tls" else plain
    for name, value in values.items():
        rule = re.sub(rf'(?<=[ (.]){name}="[^"]*"', f'{name}="{value}"', rule)
    return rule


@pytest.mark.parametrize("scheme", ["tcp", "tls"])
def test_the_documented_rsyslog_rule_loses_nothing_in_an_outage(tmp_path, short_folder, port, scheme):
    (cert, key), (client_cert, client_key) = self_signed(tmp_path, "server"), self_signed(tmp_path, "client")
    inlet, local, echoed = short_folder / "in", tmp_path / "local", tmp_path / "echoed"
    files = {"CAFile": cert, "CertFile": client_cert, "KeyFile": client_key}
    rule = documented_rule(
        scheme, target="127.0.0.1", port=port, StreamDriverPermittedPeers="localhost", **files
    )
    (tmp_path / "rsyslog.conf").write_text(f"""
        global(workDirectory="{tmp_path}")
        module(load="imuxsock" SysSock.Use="off")
        input(type="imuxsock" socket="{inlet}")
        {rule}
        action(type="omfile" file="{local}")
    """)
    rsyslog = relay(tmp_path, scheme)
    flags = [f"--syslog={scheme}://127.0.0.1:{port}", f"--state-dir={tmp_path}/state", "--echo"]
    if scheme == "tls":
        flags += ["--syslog-tls-cert", cert, "--syslog-tls-key", key, "--syslog-tls-client-ca", client_cert]

    def build(number):
        logger(logs.passed(f"m{number}", number), "--socket", inlet, f"--id={number}")
        eventually(lambda: local.read_text().count(f"m{number}.onnx") == 2)

    with running(*rsyslog, stderr=subprocess.DEVNULL), echoed.open("a") as echo:
        eventually(inlet.exists)
        with serving(tmp_path, *flags, stdout=echo) as server:
            build(1)
            server.wait_for_builds(1)
        build(2)
        with serving(tmp_path, *flags, stdout=echo) as server:
            build(4)
            server.wait_for_builds(3)
            server.stop(signal.SIGKILL)
        build(8)
        with serving(tmp_path, *flags, stdout=echo) as server:
            scrape = server.wait_for_builds(4)
    assert echoed.read_text() == "".join(logs.passed(f"m{number}", number) for number in (1, 2, 4, 8))
    assert (scrape.total("engine_build_seconds_sum"), scrape.total("trt_benchmarks_total")) == (15, 4)


def test_a_killed_daemons_socket_is_taken_over_but_a_living_ones_is_not(tmp_path, short_folder):
    flag = f"--syslog=unix://{short_folder}/log"
    with serving(tmp_path, flag) as server:
        assert "in use" in trtexporter("serve", flag).stderr
        server.stop(signal.SIGKILL)
    with serving(tmp_path, flag) as server:
        logger(logs.passed(), "--socket", short_folder / "log")
        server.wait_for_builds(1)
