import pytest

from tests.support import logs, server_logs
from tests.support.reading import Reading
from trtexporter.inputs.files.patterns import PathPattern, file_origin
from trtexporter.pipeline import pipeline, streams
from trtexporter.records.errors import SetupError
from trtexporter.records.sources import Origin

HOUR = 3600


def pod(name, workload="builder"):
    return file_origin(f"/var/log/pods/ml_{workload}-{name}_0a-1b/main/0.log", None, {})


def test_totals_add_up_past_the_series_cap():
    reading = Reading(max_series=1000)
    for number in range(300):
        reading.feed(logs.passed(f"good{number}") + logs.failed(f"bad{number}"))
    scrape = reading.scrape
    assert len(scrape.samples) < 1000
    assert scrape.total("trt_builds_total") == 600
    assert (
        scrape.total("engine_build_seconds_count")
        == scrape.total("build_failures_total", reason="out_of_memory")
        == 300
    )
    assert scrape.select("trt_last_build_timestamp_seconds", model="other", outcome="failed")
    assert scrape.total("trtexporter_dropped_total", reason="series_limit") > 0


def test_ended_streams_fold_before_live_ones():
    reading = Reading(max_series=1000).feed(logs.passed("live"), pod("bbbbb", "server"))
    for number in range(60):
        origin = pod("ccccc", f"job{number}")
        reading.feed(logs.passed(), origin).pipeline.close(origin.key, reading.now)
    scrape = reading.scrape
    assert (
        scrape.total("trt_builds_total", workload="server")
        == scrape.total("trt_builds_total", workload="job59")
        == 1
    )
    assert not scrape.select("trt_builds_total", workload="job0")
    assert scrape.total("trt_builds_total") == 61


def test_counters_outlive_their_pods_and_gauges_do_not():
    reading = Reading()
    for name in ("bbbbb", "ccccc"):
        reading.feed(logs.passed(), pod(name)).pipeline.close(pod(name).key, reading.now)
    (counter,) = reading.scrape.select("trt_builds_total")
    assert (counter.value, counter.labels["workload"], "pod" in counter.labels) == (2, "builder", False)
    assert len(reading.scrape.select("trt_gpu_mem_mib")) == 2
    reading.restart().wait(2 * HOUR)
    assert (reading.scrape.select("trt_gpu_mem_mib"), reading.total("trt_builds_total")) == ([], 2)
    assert reading.wait(24 * HOUR).scrape.select("trt_builds_total") == []


def test_counters_of_plain_files_never_expire():
    reading = Reading().feed(logs.passed(), Origin("a", (("team", "x"),))).end()
    assert reading.wait(1000 * HOUR).total("trt_builds_total") == 1


def test_build_info_describes_only_the_latest_build():
    reading = Reading().feed(logs.passed() + logs.passed().replace("v100300", "v100900"))
    assert [sample.labels["trt_version"] for sample in reading.scrape.select("trt_build_info")] == ["10.9.0"]


def test_at_the_stream_limit_the_idlest_is_ended(monkeypatch):
    monkeypatch.setattr(streams, "MAX_STREAMS", 2)
    reading = Reading()
    for name in ("a", "b", "c"):
        reading.feed(logs.build_start(name), Origin(name))
    assert [(build.model, build.outcome) for build in reading.builds] == [("a", "unfinished")]
    assert reading.total("trtexporter_dropped_total", reason="stream_limit") == 1


def test_at_the_source_limit_a_dormant_one_goes_first(monkeypatch):
    monkeypatch.setattr(pipeline, "MAX_SOURCES", 2)
    reading = Reading().feed(logs.build_start(), Origin("a")).feed("hello\n", Origin("b")).wait(2)
    assert reading.feed("hello\n", Origin("c")).builds == []
    assert (
        reading.total("trtexporter_streams", state="active")
        == reading.total("trtexporter_streams", state="dormant")
        == 1
    )


@pytest.mark.parametrize(
    ("name", "workload"),
    [
        ("triton-7d9c5b6f44-x7k2p", "triton"),
        ("nightly-29345678-x7k2p", "nightly"),
        ("build-x7k2p", "build"),
        ("server-12", "server"),
        ("yolo-large", "yolo-large"),
    ],
)
def test_a_pod_log_path_gives_labels(name, workload):
    labels = dict(file_origin(f"/var/log/pods/ml_{name}_0a-1b/main/3.log", None, {}).labels)
    assert labels == {"namespace": "ml", "workload": workload, "pod": name, "container": "main"}


def test_placeholders_in_a_glob_give_the_model_and_labels():
    origin = PathPattern("/logs/{team}/**/{model}.log").origin("/logs/vision/2026/05/seg.log")
    build = Reading().feed(logs.passed(), origin).build
    assert (build.model, build.labels) == ("seg", {"team": "vision"})


@pytest.mark.parametrize(
    "glob", ["/a/[x", "/a/{job}/b", "/a/{x,y}.log", "/{a}/{a}", "/a/[z-a]", "${LOGS}/a.log", ""]
)
def test_bad_globs_are_refused(glob):
    with pytest.raises(SetupError):
        PathPattern(glob)


@pytest.mark.parametrize("each_logs", [logs.build_start, logs.passed])
def test_a_file_of_many_short_lived_writers_does_not_evict_another_files_build(monkeypatch, each_logs):
    monkeypatch.setattr(streams, "MAX_STREAMS", 100)
    reading = Reading().feed(logs.build_start("slow"), Origin("quiet.log"))
    for pid in range(130):
        lines = (f"Mar 14 09:00:00 orin app[{pid}]: {line}\n" for line in each_logs().splitlines())
        reading.feed("".join(lines), Origin("syslog"))
    reading.feed(logs.build_success("slow"), Origin("quiet.log"))
    assert [build.outcome for build in reading.builds if build.model == "slow"] == ["succeeded"]
    assert reading.total("trtexporter_streams", state="active") <= 100


def test_a_writer_among_many_is_forgotten_after_a_week_unless_it_has_a_model_ready():
    def written_by(pid, text):
        return "".join(f"Mar 14 09:00:00 orin app[{pid}]: {line}\n" for line in text.splitlines())

    day, reading = 24 * 3600, Reading()
    reading.feed(written_by(1, logs.passed()) + written_by(2, server_logs.triton_ready()))
    reading.wait(5 * day)
    reading.feed(written_by(3, logs.passed()))
    reading.restart()
    reading.wait(3 * day)
    assert reading.total("trtexporter_streams", state="active") == 2
    assert (reading.total("trt_model_ready"), reading.total("trtexporter_dropped_total")) == (1, 0)
