"""Every panel's query, on a real Prometheus that scrapes the demo."""

import itertools
import re
import time
from collections import Counter

import pytest

from tests.support.dashboards import DEPLOY, RULES, Viewer, all_panels, dashboards
from tests.support.demo import monitored_demo, written
from tests.support.processes import eventually
from trtexporter.demo import cluster


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("demo")


@pytest.fixture(scope="module")
def server(folder):
    with monitored_demo(folder, rule_files=[str(RULES)]) as server:
        eventually(lambda: len(server.query("count_over_time(up[1m]) >= 5")) == 2)
        yield server


def pods_started(folder):
    """Each pod, with the lines that it has written so far. Their times are seconds since the demo opened."""
    (logs,) = folder.glob("trtexporter-demo-*")
    pods = itertools.takewhile(lambda pod: (logs / pod.log_folder).exists(), cluster.pods(0))
    return [(pod, pod.lines[: written(logs, pod).count("\n")]) for pod in pods]


def events_written(pod, lines):
    return [event for event in pod.server_events if lines and event.time <= lines[-1].time]


def builds_written(folder, namespace=None):
    """How often each reason, or None for success, stands in the logs that the demo has finished writing."""
    return Counter(
        reason
        for pod, lines in pods_started(folder)
        if namespace in (None, pod.namespace) and lines == pod.lines
        for reason in pod.builds
    )


def agree(shown, truth):
    """The demo goes on building, so a panel may be a scrape behind."""
    eventually(lambda: shown() == truth() or print(f"shown: {shown()}, truth: {truth()}"), timeout=30)


# The demo has no config file. test_settings_panel.py has that table.
PANELS = {title: panel for title, panel in all_panels().items() if title != "health/Settings"}


@pytest.mark.parametrize("title", PANELS)
def test_every_query_returns_data(server, title):
    panel, viewer = all_panels()[title], Viewer(server)
    if "maxDataPoints" not in panel and panel["type"] == "timeseries":
        viewer.seconds = 600
    for target in panel["targets"]:
        eventually(lambda target=target: viewer.has_data(panel, target), timeout=30)


def test_every_column_of_every_table_gets_its_label(server):
    absent = {}
    for title, panel in PANELS.items():
        if panel["type"] == "table":
            rows = [row for target in panel["targets"] for row in Viewer(server).ask(panel, target)]
            wanted = panel["transformations"][-1]["options"]["renameByName"]
            labels = {name for name in wanted if not name.startswith("Value")}
            if lacking := labels - {name for row in rows for name in row["metric"]}:
                absent[title] = lacking
    # The demo's devices build and serve nothing, and `evidence` takes a flag.
    assert set().union(*absent.values()) == {"host", "program", "evidence"}
    assert "devices/Each device" not in absent


@pytest.mark.parametrize("namespace", [None, "vision"])
def test_counts_equal_what_the_demo_did(server, folder, namespace):
    viewer = Viewer(server, chosen={"namespace": namespace} if namespace else {})

    def shown():
        causes = {labels["reason"]: count for labels, count in viewer.rows("overview/Failures by cause")}
        return {
            "by cause": causes | {None: viewer.number("builds/Succeeded")},
            "all": [viewer.number("overview/Builds"), len(viewer.rows("builds/Recent builds")), in_bars()],
            "failed": [
                viewer.number("overview/Failed builds"),
                viewer.number("builds/Failed"),
                sum(row["kind"] == "build" for row, _ in viewer.rows("overview/What failed")),
            ],
            "unfinished": viewer.number("builds/Unfinished"),
        }

    def in_bars():
        panel = all_panels()["overview/Builds by outcome"]
        return sum(float(count) for row in viewer.ask(panel, *panel["targets"]) for _, count in row["values"])

    def truth():
        builds = builds_written(folder, namespace)
        failed = builds.total() - builds[None]
        assert 0 < failed < builds.total()
        return {"by cause": builds, "all": [builds.total()] * 3, "failed": [failed] * 3, "unfinished": 0}

    agree(shown, truth)


def test_one_table_has_every_kind_of_failure_with_its_pod(server):
    rows = [row for row, _ in Viewer(server).rows("overview/What failed")]
    kinds = {"build", "benchmark", "engine_load", "model_load", "start", "crash", "runtime", "fallback"}
    assert {row["kind"] for row in rows} == kinds
    assert all(re.search(r"-\w{5}$|^jetson-", row["writer"]) for row in rows)


def test_a_shorter_time_range_leaves_out_the_earlier_builds(server):
    def earlier():
        return Viewer(server).number("overview/Builds") - Viewer(server, 3600).number("overview/Builds")

    pods = list(itertools.islice(cluster.pods(0), 100))
    agree(earlier, lambda: sum(len(pod.builds) for pod in pods if pod.clock < -3600))


def test_starts_and_crashes_equal_what_the_demo_did(server, folder):
    viewer = Viewer(server)

    def shown():
        return {
            "starts": Counter(row.get("reason") for row, _ in viewer.rows("serving/Recent starts")),
            "failed": viewer.number("serving/Failed starts"),
            "crashes": viewer.number("serving/Crashes"),
            "causes": {(row["kind"], row["reason"]) for row, _ in viewer.rows("serving/Server failures")},
        }

    def truth():
        events = [event for pod, lines in pods_started(folder) for event in events_written(pod, lines)]
        starts = Counter(event.reason for event in events if event.stage == "start")
        return {
            "starts": starts,
            "failed": starts.total() - starts[None],
            "crashes": len(events) - starts.total(),
            "causes": {
                (event.stage.replace("serving", "crash"), event.reason) for event in events if event.reason
            },
        }

    agree(shown, truth)


def test_each_running_server_is_ready_or_else_starting_or_down(server, folder):
    def shown():
        ready, *others = (Viewer(server).number(f"serving/{name}") for name in ("Ready", "Starting", "Down"))
        return {"ready": ready, "not ready": sum(others)}

    def truth():
        running = [(pod, lines) for pod, lines in pods_started(folder) if lines != pod.lines]
        latest = [events_written(pod, lines)[-1:] for pod, lines in running if pod.server_events]
        return Counter("ready" if events and not events[0].reason else "not ready" for events in latest)

    agree(shown, truth)


def test_the_phases_are_those_of_the_cold_start_and_not_of_earlier_pods(server):
    def column(title):
        panel = all_panels()["serving/Starts by phase"]
        fields = {
            heading: name for name, heading in panel["transformations"][-1]["options"]["renameByName"].items()
        }
        rows = Viewer(server).rows("serving/Starts by phase", fields[title][-1])
        return next(seconds for row, seconds in rows if row["where"] == "assistant")

    shown = [column(title) for title in ("Total", "Download", "Weights", "Compile", "CUDA graphs")]
    assert shown == pytest.approx([472, 310, 34, 96, 14], rel=0.08)


def test_every_variable_offers_the_demos_values(server):
    offered = {}
    for variable in dashboards()["overview"]["templating"]["list"][1:]:
        selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        match = {"match[]": Viewer(server).expand(selector, time.time())}
        offered[label] = set(server.api(f"label/{label}/values", **match))
    assert offered["namespace"] == {pod.namespace for pod in itertools.islice(cluster.pods(0), 100)}
    assert offered["workload"] >= {"triton", "build-resnet50", "traffic-cameras"}
    assert offered["model"] >= {"resnet50", "llama3_8b"}
    assert len(offered["instance"]) == 1


@pytest.mark.parametrize(
    ("namespace", "machines"),
    [(".*", {"gpu-1", "gpu-2", "gpu-3"}), ("vision", {"gpu-1"}), ("language", {"gpu-2"})],
)
def test_dcgm_series_are_found_however_they_are_labelled(server, namespace, machines):
    panel = all_panels()["serving/GPU memory in use"]
    rows = Viewer(server, 600, {"namespace": namespace}).ask(panel, *panel["targets"])
    assert {row["metric"]["machine"] for row in rows} == machines


def test_the_alerts_name_the_demos_troubles(server):
    rules = [rule for group in server.api("rules")["groups"] for rule in group["rules"]]
    raised = {
        (rule["name"].removeprefix("TensorRT"), labels.get("model"))
        for rule in rules
        for labels, _ in server.query(rule["query"])
    }
    expected = {
        ("BuildFailed", "sam_vit_h"),
        ("BenchmarkFailed", "pointpillars"),
        ("EngineLoadFailed", "yolov8x"),
        ("EngineLoadFailed", "unknown"),
        ("ModelLoadFailed", "yolov8x"),
        ("ModelNotReady", "yolov8x"),
        ("GpuPeakHigh", "sdxl_unet"),
        ("BuildSlower", "bert_large"),
        ("ThroughputLower", "bert_large"),
        ("ServerStartFailed", "Qwen/Qwen2.5-Coder-7B"),
        ("ServerCrashLooping", "Qwen/Qwen2.5-Coder-7B"),
        ("ServerCrashed", "Mistral-7B"),
        ("ServerStartSlower", "Qwen/Qwen3-32B"),
        ("RuntimeErrors", "unknown"),
        ("Fallback", "unknown"),
    }
    assert expected <= raised
    # Other builds fail as the demo goes on.
    assert {name for name, _ in raised - expected} <= {"BuildFailed"}


def test_the_queries_in_the_docs_return_data(server):
    page = (DEPLOY.parent / "docs" / "dashboards.md").read_text()
    queries = re.findall(r"```promql\n(.*?)```", page, re.DOTALL)
    assert queries
    for query in queries:
        assert server.query(query), query
