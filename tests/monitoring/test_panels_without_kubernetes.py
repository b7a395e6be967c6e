"""A lone machine's series have no namespace or workload; a syslog sender's have only `host`."""

import socket

import pytest

from tests.support import logs
from tests.support.dashboards import Viewer, all_panels
from tests.support.exporter import exporter
from tests.support.processes import eventually, free_port
from tests.support.prometheus import prometheus


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Prometheus, and the address of the exporter, which has read a file and heard from one sender."""
    folder, syslog = tmp_path_factory.mktemp("site"), free_port()
    text = logs.passed("resnet") + logs.failed("bert") + logs.build_start("unet")
    with (
        exporter(folder, text, "--syslog", f"tcp://127.0.0.1:{syslog}") as daemon,
        prometheus(folder, daemon.port) as server,
        socket.create_connection(("127.0.0.1", syslog)) as sender,
    ):
        for line in logs.failed("yolo").splitlines():
            sender.sendall(f"<14>1 - orin-3 trtexec 41 - - {line}\n".encode())
        eventually(lambda: Viewer(server).number("overview/Builds") == 3)
        eventually(lambda: server.query("count_over_time(up[1m]) >= 3"))
        yield server, f"127.0.0.1:{daemon.port}"


def test_failures_name_the_sender_or_the_exporter(site):
    server, address = site
    failures = {(row["writer"], row["model"]) for row, _ in Viewer(server).rows("overview/What failed")}
    assert failures == {(address, "bert"), ("orin-3", "yolo")}


@pytest.mark.parametrize(
    "title", ["builds/Engines", "builds/Since counting began", "serving/Memory by model"]
)
def test_a_lone_machines_engines_are_not_merged_with_anothers(site, title):
    server, address = site
    assert {row["host"] for row, _ in Viewer(server).rows(title) if row["model"] == "resnet"} == {address}


def test_the_host_variable_picks_one_sender(site):
    assert Viewer(site[0], chosen={"host": "orin-3"}).number("overview/Builds") == 1


@pytest.mark.parametrize(
    "title",
    [
        "overview/Builds by outcome",
        "overview/Builds in progress",
        "builds/Median time",
        "builds/Recent builds",
        "builds/Build time",
        "builds/Throughput",
        "builds/Engines",
        "builds/Builds without a timing cache",
        "serving/GPU memory during builds",
        "serving/Memory by model",
    ],
)
def test_panels_show_the_lone_machines_builds(site, title):
    panel = all_panels()[title]
    eventually(lambda: Viewer(site[0], 600).ask(panel, panel["targets"][0]), timeout=10)


def test_no_query_fails_for_want_of_a_label_and_the_neighbours_panels_stay_empty(site):
    for title, panel in all_panels().items():
        for target in panel["targets"]:
            rows = Viewer(site[0], 600).has_data(panel, target)
            assert not (rows and ("nv_inference" in target["expr"] or "DCGM" in target["expr"])), title
