"""Per-commit Jobs, each a workload of its own, whose logs have no benchmark figures."""

import os
import time

import pytest

from tests.support import logs
from tests.support.dashboards import Viewer, all_panels
from tests.support.exporter import exporter
from tests.support.processes import eventually
from tests.support.prometheus import prometheus


@pytest.fixture(scope="module")
def viewer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ci")
    runs = [logs.passed().replace("size: 48", f"size: {n}").replace("Throughput", "-") for n in (1, 2, 3)]
    for number, text in enumerate([*runs, logs.failed_benchmark("bert")]):
        log = folder / "pods" / f"ci_commit{number}-x7k2p_1f" / "main" / "0.log"
        log.parent.mkdir(parents=True)
        log.write_text(text)
        os.utime(log, (time.time() - 600 + 60 * number,) * 2)
    with (
        exporter(folder, "", f"--file={folder}/pods/*/*/*.log", "--evidence-in-metrics") as daemon,
        prometheus(folder, daemon.port) as server,
    ):
        eventually(lambda: Viewer(server).number("overview/Builds") == 4)
        eventually(lambda: server.query("count_over_time(trt_failure_info{kind='benchmark'}[1m]) >= 3"))
        yield Viewer(server)


def test_a_run_whose_benchmark_failed_is_no_plain_success(viewer):
    assert viewer.number("overview/Failed benchmarks") == 1
    assert viewer.number("overview/Success rate") == 0.75
    outcomes = {
        (row["model"], row["outcome"], row.get("reason")) for row, _ in viewer.rows("builds/Recent builds")
    }
    assert outcomes == {("resnet", "succeeded", None), ("bert", "benchmark failed", "cuda_error")}
    bars = all_panels()["overview/Builds by outcome"]
    assert {row["metric"]["outcome"] for row in viewer.ask(bars, *bars["targets"])} == {
        "succeeded",
        "benchmark failed",
    }


def test_the_table_of_failures_has_the_line_and_the_advice_for_it(viewer):
    (row,) = (row for row, _ in viewer.rows("overview/What failed") if row["kind"] == "benchmark")
    assert (row["writer"], row["model"]) == ("commit3-x7k2p", "bert")
    assert "illegal memory access" in row["evidence"]
    assert row["advice"].startswith("A kernel faulted")


def test_each_model_has_one_row_with_its_latest_build(viewer):
    sizes = sorted((row["model"], size / 2**20) for row, size in viewer.rows("builds/Engines"))
    assert sizes == [("bert", 48), ("resnet", 3)]
    for title in ("builds/Phases", "builds/Since counting began", "serving/Memory by model"):
        assert sorted(row["model"] for row, _ in viewer.rows(title)) == ["bert", "resnet"]


def test_a_column_without_figures_still_gives_grafana_labels_to_join_on(viewer):
    """Without any, it compares every row with every other."""
    panel = all_panels()["builds/Recent builds"]
    answers = [viewer.ask(panel, target) for target in panel["targets"]]
    assert not viewer.has_data(panel, panel["targets"][-1])
    assert all(rows and "build_id" in rows[0]["metric"] for rows in answers)
    assert {row["metric"]["build_id"] for rows in answers for row in rows} == {
        row["metric"]["build_id"] for row in answers[0]
    }
