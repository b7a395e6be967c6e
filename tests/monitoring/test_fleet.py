"""A fleet on a real Prometheus: devices that forward through rsyslog, and one that reads its own journal."""

import signal
import socket
import subprocess
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.support import logs
from tests.support.browser import chromium, expect, opened
from tests.support.dashboards import DEVICE_RULES, RULES, Viewer, all_panels
from tests.support.journal import RUNNING_BOOT, Journal
from tests.support.processes import eventually, free_port, running
from tests.support.prometheus import prometheus
from tests.support.rsyslog import logger_program, rsyslogd
from tests.support.serving import serving

LAST_MESSAGE = "trtexporter_host_last_message_timestamp_seconds"
LOADS = "TensorRT version: 8.6.2.3\n[TRT] [I] Loaded engine size: 44 MiB\n"
DOES_NOT_LOAD = (
    "[TRT] [E] IRuntime::deserializeCudaEngine: Error Code 6: API Usage Error (The engine plan file is not "
    "compatible with this version of TensorRT, expecting library version 10.4.0.26 got 8.6.1.6, please rebuild.)\n"
)


def forwarder(stack, folder, host, port):
    """A device's rsyslog, with a heartbeat each second that avoids /dev/log. Returns its socket."""
    (folder / f"{host}.conf").write_text(f"""
        global(workDirectory="{folder}" localHostname="{host}")
        module(load="imuxsock" SysSock.Use="off")
        module(load="immark" interval="1" use.syslogcall="off")
        input(type="imuxsock" socket="{folder / host}")
        action(type="omfwd" target="127.0.0.1" port="{port}" protocol="tcp" TCP_Framing="octet-counted"
               template="RSYSLOG_SyslogProtocol23Format")
    """)
    stack.enter_context(running(*rsyslogd(folder / f"{host}.conf", "immark")))
    eventually((folder / host).exists)
    return folder / host


def log(inlet, text):
    command = [logger_program(), "--socket", inlet, "--tag=detector", "--id=41"]
    subprocess.run(command, input=text, text=True, check=True)


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """The gateway is scraped as by annotation, so its series get its namespace, pod and node."""
    folder, syslog = tmp_path_factory.mktemp("f"), free_port()
    (folder / "build.log").write_text(logs.failed("bert"))
    journal = Journal(folder)
    journal.boot(RUNNING_BOOT, int(time.time()) - 10)
    journal.log(DOES_NOT_LOAD, "python3", 7, "tracker.service", _HOSTNAME="jetson-04").write()
    with ExitStack() as stack:
        gateway = stack.enter_context(serving(folder, f"--syslog=tcp://127.0.0.1:{syslog}"))
        device = stack.enter_context(
            serving(folder, "--journal", "--file", folder / "build.log", env=journal.on_path())
        )
        inlets = [forwarder(stack, folder, f"jetson-0{number}", syslog) for number in (1, 2, 3)]
        log(inlets[0], LOADS)
        log(inlets[1], LOADS + DOES_NOT_LOAD)
        targets = [
            {
                "targets": [f"127.0.0.1:{gateway.port}"],
                "labels": {"namespace": "monitoring", "pod": "gateway-0", "node": "cpu-1"},
            },
            {"targets": [f"127.0.0.1:{device.port}"]},
        ]
        job = {"job_name": "trtexporter", "honor_labels": True, "static_configs": targets}
        rules = [str(RULES), str(DEVICE_RULES)]
        server = stack.enter_context(prometheus(folder, scrape_configs=[job], rule_files=rules))
        eventually(lambda: len(server.query("trt_last_engine_load_failure_timestamp_seconds")) == 2)
        eventually(lambda: Viewer(server).number("devices/Devices") == 4)
        yield SimpleNamespace(server=server, gateway=gateway)


def rows_by_host(viewer):
    """The table's cells by their headings, joined as Grafana would."""
    panel, rows = all_panels()["devices/Each device"], {}
    headings = panel["transformations"][-1]["options"]["renameByName"]
    for target in panel["targets"]:
        answer = viewer.rows("devices/Each device", target["refId"])
        assert len(answer) == len({labels["host"] for labels, _ in answer})
        for labels, value in answer:
            cells = labels | {f"Value #{target['refId']}": value}
            rows.setdefault(labels["host"], {}).update({headings[name]: cell for name, cell in cells.items()})
    return rows


def test_each_device_has_one_row(fleet):
    rows = rows_by_host(Viewer(fleet.server))
    assert {host: (row.get("TensorRT"), row["Failures"]) for host, row in rows.items()} == {
        "jetson-01": ("8.6.2", 0),
        "jetson-02": ("10.4.0", 1),
        "jetson-03": (None, 0),
        # The log of its build is newer than its journal.
        "jetson-04": ("10.3.0", 2),
    }
    assert (rows["jetson-02"]["Program"], rows["jetson-02"]["Reason"]) == ("detector", "version_mismatch")
    assert all(0 <= row["Last message"] < 600 for row in rows.values())
    assert [Viewer(fleet.server).number(f"devices/{title}") for title in ("Silent", "With failures")] == [
        0,
        2,
    ]


def test_choosing_a_device_keeps_what_its_exporter_read_from_files(fleet):
    rows = rows_by_host(Viewer(fleet.server, chosen={"host": "jetson-04"}))
    assert {host: row["Failures"] for host, row in rows.items()} == {"jetson-04": 2}


def test_rsyslogs_heartbeat_counts_as_a_message(fleet):
    first = fleet.gateway.total(LAST_MESSAGE, host="jetson-03")
    eventually(lambda: fleet.gateway.total(LAST_MESSAGE, host="jetson-03") > first)


def test_a_listener_that_has_heard_nobody_shows_that_it_runs_under_the_name_that_its_hosts_get(tmp_path):
    port = free_port()
    with serving(tmp_path, f"--syslog=tcp://127.0.0.1:{port}") as gateway:
        (running,) = gateway.scrape().select("trtexporter_input_bytes_total")
        with socket.create_connection(("127.0.0.1", port)) as sender:
            sender.sendall(b"<14>1 - orin rsyslogd - - - hello\n")
        eventually(lambda: gateway.total(LAST_MESSAGE, host="orin", input=running.labels["input"]))


def test_alerts_name_the_program_and_the_device(fleet):
    def summaries():
        alerts = fleet.server.api("alerts")["alerts"]
        return {a["annotations"]["summary"] for a in alerts if "EngineLoad" in a["labels"]["alertname"]}

    eventually(lambda: len(summaries()) == 2)
    assert summaries() == {
        "The engine of unknown did not load in detector on jetson-02: version_mismatch",
        "The engine of unknown did not load in tracker on jetson-04: version_mismatch",
    }


def test_no_table_of_failures_gives_a_device_the_gateways_namespace_or_node(fleet):
    viewer = Viewer(fleet.server)
    rows = [
        row["metric"]
        for panel in all_panels().values()
        for target in panel["targets"]
        for row in viewer.ask(panel, target)
        if "writer" in row["metric"]
    ]
    assert not [row for row in rows if row.keys() & {"namespace", "node"}]
    named = {(row.get("program"), row["writer"]) for row in rows}
    assert named >= {("detector", "jetson-02"), ("tracker", "jetson-04")}


def test_the_status_page_and_the_log_name_them_too(fleet):
    (line,) = (each for each in fleet.gateway.logged() if each["event"] == "engine load failed")
    assert (line["program"], line["host"]) == ("detector", "jetson-02")
    with (
        chromium() as browser,
        opened(browser, f"http://127.0.0.1:{fleet.gateway.port}/?q=jetson-02") as page,
    ):
        expect(page.locator("#failures .where")).to_contain_text("detector on jetson-02")


def test_a_silent_hosts_last_message_survives_a_kill_and_follows_a_reload(tmp_path):
    port, config = free_port(), tmp_path / "config.yaml"
    config.write_text("label: {site: old}")
    flags = f"--syslog=tcp://127.0.0.1:{port}", f"--state-dir={tmp_path}/state", f"--config={config}"
    with serving(tmp_path, *flags) as gateway:
        subprocess.run(
            [logger_program(), "--server=127.0.0.1", f"--port={port}", "--tcp", "hello"], check=True
        )
        (before,) = eventually(lambda: gateway.scrape().select(LAST_MESSAGE))
        host = b'["tcp://127.0.0.1:%d",' % port
        eventually(lambda: any(host in path.read_bytes() for path in tmp_path.glob("state/*")))
        gateway.stop(signal.SIGKILL)
    with serving(tmp_path, *flags) as gateway:
        assert gateway.scrape().select(LAST_MESSAGE) == [before]
        config.write_text("label: {site: new}")
        gateway.process.send_signal(signal.SIGHUP)
        (after,) = gateway.wait_for(LAST_MESSAGE, before.value, site="new").select(LAST_MESSAGE)
    assert after.labels == before.labels | {"site": "new"}
