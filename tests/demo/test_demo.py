import itertools
import re
import signal
import socket

import pytest

from tests.support.dashboards import RULES, all_panels
from tests.support.demo import demo, written
from tests.support.processes import eventually, http_get, trtexporter
from tests.support.scrape import Scrape
from trtexporter.demo import cluster
from trtexporter.demo.node import Node
from trtexporter.metrics import catalogue

OPENING = 1_800_000_000


def test_it_soon_shows_every_metric_that_a_panel_or_an_alert_uses(tmp_path):
    queries = [target["expr"] for panel in all_panels().values() for target in panel["targets"]]
    words = set(re.findall(r"\w+", " ".join([RULES.read_text(), *queries])))
    used = words & {metric.name for metric in catalogue.ALL if metric is not catalogue.FAILURE_INFO}
    # The demo has no config file.
    used = {name for name in used if not name.startswith("trtexporter_config_")}
    assert len(used) > 30
    with demo(tmp_path) as (_, port):

        def shows_all():
            absent = used - {sample.name for sample in Scrape.of(port).samples}
            return not absent or print(absent)

        eventually(shows_all, timeout=30)


def test_the_memory_of_the_build_in_progress_moves(tmp_path):
    with demo(tmp_path) as (_, port):

        def memory():
            return Scrape.of(port).total("trt_gpu_mem_mib", scope="device", workload="build-whisper-encoder")

        first = memory()
        eventually(lambda: memory() != first)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda stop: stop.name)
def test_it_says_where_to_look_and_leaves_nothing_behind(tmp_path, stop):
    folder = tmp_path / "odd [name] {here}"
    folder.mkdir()
    with demo(folder) as (process, _):
        line = next(line for line in process.stdout if "Metrics" in line)
        assert "build_failures_total{" in http_get(line.split()[-1])
        assert list(folder.iterdir())
        process.send_signal(stop)
        assert process.wait(30) == 0
    assert not list(folder.iterdir())


def test_a_busy_port_is_refused_in_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        result = trtexporter("demo", "--listen", address, env={"TMPDIR": str(tmp_path)})
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert address in result.stderr
    assert not list(tmp_path.iterdir())


def test_disk_use_stays_level_while_builds_go_on(tmp_path):
    node, seen, sizes = Node(tmp_path, cluster.pods(OPENING)), set(), []
    for now in range(OPENING, OPENING + 12 * 3600, 300):
        node.advance(now)
        files = set(tmp_path.rglob("*.log"))
        seen |= files
        sizes.append(sum(file.stat().st_size for file in files))
    assert len(seen) > 300
    assert max(sizes) < 1_000_000
    assert len(list((tmp_path / "pods").iterdir())) < 70


def test_lines_are_written_once_and_only_when_due(tmp_path):
    node = Node(tmp_path, cluster.pods(OPENING))
    for now in range(OPENING, OPENING + 200, 7):
        node.advance(now)
    for pod in itertools.takewhile(lambda pod: pod.lines[0].time <= now, cluster.pods(OPENING)):
        due = "".join(line.as_record() for line in pod.lines if line.time <= now)
        assert written(tmp_path, pod) == due


def test_a_container_that_restarts_gets_its_next_log_after_a_back_off_of_up_to_five_minutes(tmp_path):
    pod = next(pod for pod in cluster.pods(OPENING) if pod.name.startswith("coder-"))
    Node(tmp_path, cluster.pods(OPENING)).advance(pod.clock)
    logs = [(tmp_path / pod.log_folder / f"{number}.log").read_text() for number in range(pod.restarts + 1)]
    assert [log.count("non-default args") for log in logs] == [1] * len(logs)
    pauses = [b.time - a.time for a, b in itertools.pairwise(pod.lines) if a.log_name != b.log_name]
    assert pauses[:7] == pytest.approx([10, 20, 40, 80, 160, 300, 300])


def test_a_build_that_logs_its_memory_is_always_running():
    pods = itertools.islice(cluster.pods(OPENING), 100)
    readings = sorted(line.time for pod in pods for line in pod.lines if "Init cu" in line.text)
    gaps = [later - earlier for earlier, later in itertools.pairwise(readings) if later > OPENING]
    assert max(gaps) < 10
