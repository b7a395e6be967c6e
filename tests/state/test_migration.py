"""samples/v1/busy.json is format 1 as its release wrote it, with something under way in every source."""

from pathlib import Path

import msgspec
import pytest

from tests.support import logs
from tests.support.reading import Reading
from tests.support.snapshots import encode_snapshot, seal_snapshot
from trtexporter.metrics import catalogue
from trtexporter.pipeline.packing import unpacked
from trtexporter.records.results import Benchmark, EngineLoad
from trtexporter.records.sources import Origin, Sender
from trtexporter.state import migrations, snapshot

BUSY = (Path(__file__).parent / "samples/v1/busy.json").read_bytes()
TRITON = "syslog gpu-1 tritonserver[7]"


@pytest.fixture
def reading():
    """Restored under `--label team=new`, and saved and restored once more in today's format."""
    reading = Reading(host="gpu-1")
    reading.now = 1_700_000_010
    for source in map(unpacked, snapshot.decode(BUSY).pipeline.sources):
        host = (("host", source.sender.host),) if source.sender else ()
        reading.origins[source.origin_key] = Origin(
            source.origin_key, (*host, ("team", "new")), None, source.sender
        )
    return reading.restart(BUSY).restart()


def go_on(reading, key, text):
    reading.feed(text, reading.origins[key]).pipeline.finish(key, reading.now)
    return reading


@pytest.mark.parametrize(
    ("key", "rest", "builds"),
    [
        ("erred.log", "Aborted\n", [("seg", "out_of_memory", None)]),
        ("erred.log", "[TRT] [I] Engine generation completed in 2 seconds.\n", [("seg", "succeeded", 2)]),
        (
            "workers.log",
            "[TRT-LLM] [I] Total time of building chat: 00:00:44\nKilled\n",
            [("chat", "succeeded", 38.5), ("chat", "crashed", None)],
        ),
        (
            "polygraphy.log",
            "[I] Building engine with configuration:\n[I] Finished engine building in 4 seconds\n",
            [("unknown", "unfinished", None), ("unknown", "succeeded", 4)],
        ),
        ("utf16.log", "conds.\n".encode("utf-16-le")[1:], [("unknown", "succeeded", 3)]),
        (
            "pod.log",
            "2023-11-14T22:13:01.0Z stdout F completed in 5 seconds.\n",
            [("unknown", "succeeded", 5)],
        ),
    ],
)
def test_open_builds_and_unfinished_lines_go_on_under_the_new_labels(reading, key, rest, builds):
    go_on(reading, key, rest)
    assert [(b.model, b.reason or b.outcome, b.seconds) for b in reading.builds] == builds
    assert all(build.labels == {"team": "new"} for build in reading.builds)


def test_a_writer_keeps_the_labels_of_its_envelope(reading):
    build = go_on(reading, "compose.log", "builder-1  | Killed\n").build
    assert (build.reason, build.labels) == ("crashed", {"container": "builder-1", "team": "new"})


def test_a_benchmark_goes_on_with_its_counted_build(reading):
    (earlier,) = reading.report.builds
    go_on(reading, "benchmark.log", "ghput" + logs.build_success("resnet").partition("Throughput")[2])
    (benchmark,) = reading.results
    assert isinstance(benchmark, Benchmark)
    assert (benchmark.build_id, benchmark.throughput_qps) == (earlier.build_id, 950.5)
    assert reading.total("trt_builds_total", team="old") == reading.total("trt_builds_total") == 1


def test_a_load_does_not_keep_the_old_model_setting(reading):
    (load,) = go_on(reading, "named.log", "Segmentation fault\n").of(EngineLoad)
    assert (load.model, load.reason) == ("unknown", "crashed")


def test_an_error_that_waited_is_counted(reading):
    assert reading.wait(10).total("trt_runtime_errors_total", team="new", reason="cuda_error") == 1


def test_a_servers_models_go_on(reading):
    assert reading.origins[TRITON].sender == Sender("", "gpu-1", "tritonserver", "7")
    assert reading.total("trt_model_load_failures_total", model="broken", reason="file_io") == 1
    reading.feed(
        "I0314 09:00:09.0 7 model_lifecycle.cc:839] successfully loaded 'slow'\n", reading.origins[TRITON]
    )
    assert reading.readiness == {("ready", "1"): True, ("broken", "1"): False, ("slow", "2"): True}
    assert {sample.labels["team"] for sample in reading.scrape.select("trt_model_ready")} == {"new"}


def test_the_labels_of_format_1_are_those_of_the_metrics_that_it_knew():
    known = {
        name: tuple(labels.split())
        for labels, names in migrations._LABELS_IN_FORMAT_1.items()
        for name in names.split()
    }
    assert known.items() <= {metric.name: metric.labels for metric in catalogue.ALL}.items()


def test_a_metric_that_gains_or_reorders_labels_keeps_its_series():
    reading = Reading().feed(logs.failed("bert"))
    state = msgspec.json.decode(encode_snapshot(snapshot.Snapshot(pipeline=reading.pipeline.dump())))["state"]
    state["metrics"]["build_failures_total"] = {
        "labels": ["reason", "model"],
        "series": [[[[], ["file_io", "bert"]], 3]],
    }
    (sample,) = reading.restart(seal_snapshot(msgspec.json.encode(state))).scrape.select(
        "build_failures_total"
    )
    assert (sample.value, sample.labels) == (
        3,
        {"tool": "unknown", "model": "bert", "precision": "unknown", "reason": "file_io"},
    )


@pytest.mark.parametrize(
    ("writer", "program", "aliases"),
    [
        ("orin/detector[7]", "detector", ("detector", "7")),
        ("orin/detector", "detector", ()),
        ("orin/python3/7", None, ("python3", "7")),
        ("detector[7]", None, ("detector", "7")),
    ],
)
def test_a_writer_that_a_prefix_named_gains_its_program(writer, program, aliases):
    """The journal's JSON has a better name, its unit, which format 1 did not keep."""
    state = msgspec.json.decode(BUSY)["state"]
    (source,) = (each for each in state["pipeline"]["sources"] if each["origin"]["key"] == "compose.log")
    source["streams"] = {writer: source["streams"]["builder-1"] | {"labels": [["host", "orin"]]}}
    streams = snapshot.decode(seal_snapshot(msgspec.json.encode(state), 1)).pipeline.streams
    (stream,) = (each.state for each in map(unpacked, streams) if each.writer == writer)
    assert (stream.labels.get("program"), stream.aliases) == (program, aliases)
