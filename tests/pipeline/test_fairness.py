"""One noisy stream never hides another: in the series, on the status page, and through a restart."""

import pytest

from tests.support import logs, server_logs
from tests.support.reading import Reading
from tests.support.server_logs import loaded, loading, not_loaded, triton_ready
from trtexporter.pipeline import readiness
from trtexporter.records.sources import Origin, as_labels

MAX_SERIES = 2000
NOISE = 700
FAULT = "[TRT] [E] IExecutionContext::enqueueV3: Error Code 1: Cuda Runtime ({})\n"


def pod(namespace, workload, number=0):
    labels = {
        "namespace": namespace,
        "workload": workload,
        "pod": f"{workload}-{number}",
        "container": "main",
    }
    return Origin(f"{namespace}/{workload}-{number}", as_labels(labels))


def host(number):
    return Origin(f"syslog gpu{number}", as_labels({"host": f"gpu{number}", "program": "trtexec"}))


def broken(model):
    return loading(20, model) + not_loaded(21, model)


def ready(model):
    return loading(20, model) + loaded(21, model)


def sweep(log, opening="", models=NOISE):
    text = opening + "".join(log(f"m{number}") for number in range(models))
    return lambda reading: reading.feed(text, pod("noisy", "sweep"))


def pods(log, workload_of, end):
    def feed(reading):
        for number in range(NOISE):
            origin = pod("noisy", workload_of(number), number)
            reading.feed(log(), origin)
            if end:
                reading.pipeline.close(origin.key, reading.now)

    return feed


ONE_WORKLOAD = {
    "models": sweep(logs.passed),
    "failed builds": sweep(logs.failed),
    "ready models": sweep(ready, triton_ready(), 2 * NOISE),
    "broken models": sweep(broken, triton_ready()),
    "open pods": pods(logs.passed, lambda _: "job", end=False),
    "failed pods": pods(logs.failed, lambda _: "job", end=True),
}
NOISES = ONE_WORKLOAD | {
    "Jobs": pods(logs.passed, "job{}".format, end=True),
    "failed Jobs": pods(logs.failed, "job{}".format, end=False),
}


@pytest.mark.parametrize(
    ("noise", "namespace"),
    [*((each, "quiet") for each in NOISES), *((each, "noisy") for each in ONE_WORKLOAD)],
)
def test_quiet_neighbours_keep_their_names_whether_they_come_before_or_after(noise, namespace):
    def quiet(workload):
        reading.feed(triton_ready("ranker") + broken("broken"), pod(namespace, workload))
        reading.feed(logs.passed("good") + logs.failed("bad"), pod(namespace, workload, 1)).wait(20)

    reading = Reading(MAX_SERIES, evidence_in_metrics=True)
    quiet("before")
    NOISES[noise](reading.restart())
    quiet("after")
    for scrape in reading.scrape, reading.restart().scrape:
        assert len(scrape.samples) < MAX_SERIES
        assert scrape.total("trt_builds_total") == len(reading.builds)
        assert scrape.select("trtexporter_series")[0].value > 1000
        for workload in "before", "after":
            for name, model in (
                ("trt_model_ready", "ranker"),
                ("trt_model_ready", "broken"),
                ("trt_model_load_failures_total", "broken"),
                ("trt_last_model_load_failure_timestamp_seconds", "broken"),
                ("build_failures_total", "bad"),
                ("trt_last_build_timestamp_seconds", "bad"),
                ("trt_failure_info", "bad"),
                ("trt_recent_build_end_timestamp_seconds", "bad"),
                ("trt_recent_build_end_timestamp_seconds", "good"),
                ("engine_build_seconds_count", "good"),
                ("trt_engine_size_bytes", "good"),
            ):
                assert scrape.select(name, workload=workload, model=model), (name, workload, model)
    listed = [(each.labels["workload"], each.model) for each in reading.report.failures]
    assert {(workload, model) for workload in ("before", "after") for model in ("bad", "broken")} <= set(
        listed
    )


@pytest.mark.parametrize(
    "failing",
    [range(20), range(380, 400), range(0, 400, 20), range(400)],
    ids=["first", "last", "mixed", "all"],
)
def test_every_failing_host_is_named_with_its_model(failing):
    reading = Reading(MAX_SERIES)
    for _ in range(200):
        reading.pipeline._store.reserve()  # As the hosts' last messages do.
    for number in range(400):
        reading.feed(logs.failed() if number in failing else logs.passed(), host(number))
    for scrape in reading.wait(20).scrape, reading.restart().scrape:
        for name in "build_failures_total", "trt_last_build_timestamp_seconds":
            samples = scrape.select(name, reason="out_of_memory", model="resnet")
            assert {sample.labels["host"] for sample in samples} == {f"gpu{number}" for number in failing}
        assert scrape.total("trt_builds_total") == 400
        assert scrape.total("engine_build_seconds_count") == 400 - len(failing)


def test_a_file_without_labels_keeps_its_builds_on_the_page_beside_a_noisy_one():
    reading = Reading(400).feed(logs.passed("good") + logs.failed("bad"), Origin("quiet")).wait(5)
    reading.feed((logs.failed() + logs.passed()) * 50, Origin("noisy")).wait(5)
    assert {build.model for build in reading.report.builds} == {"good", "bad", "resnet"}


def test_many_old_jobs_leave_a_busy_one_more_than_one_place_on_the_page():
    reading = Reading(MAX_SERIES)
    for number in range(100):
        reading.feed(logs.passed("old"), pod("ci", f"job{number}"))
    reading.wait(3600).feed(logs.passed("new") * 10, pod("ci", "busy")).wait(5)
    assert [build.model for build in reading.report.builds].count("new") == 10


def test_errors_without_end_hide_no_other_streams_error():
    reading = Reading().feed(FAULT.format("early"), host(0)).wait(5)
    words = ("".join(chr(ord("g") + int(digit)) for digit in str(number)) for number in range(600))
    reading.feed("".join(map(FAULT.format, words)), host(1)).wait(5)
    for errors in reading.report.errors, reading.restart().report.errors:
        assert (len(errors), [each.labels["host"] for each in errors].count("gpu0")) == (200, 1)


@pytest.mark.parametrize(
    ("log", "metric"),
    [
        (logs.build_start, "trt_build_start_timestamp_seconds"),
        (
            lambda model: server_logs.triton_begins() + loading(1, model),
            "trt_model_loading_timestamp_seconds",
        ),
    ],
    ids=["builds", "loads"],
)
def test_many_open_attempts_hide_no_other_and_keep_their_workload(log, metric):
    reading = Reading(MAX_SERIES)
    for number in range(200):
        reading.feed(log("many"), pod("noisy", "job", number))
    scrape = reading.wait(60).feed(log("late"), pod("quiet", "job")).scrape
    assert scrape.select(metric, namespace="quiet", model="late")
    assert scrape.select(metric, namespace="noisy", workload="job", model="other")
    assert len(scrape.select(metric)) <= 50
    assert scrape.total("trt_builds_in_progress") == len(reading.report.in_progress)


def test_open_builds_of_too_many_hosts_still_add_up():
    reading = Reading(MAX_SERIES)
    for number in range(200):
        reading.feed(logs.build_start(), host(number))
    assert len(reading.scrape.select("trt_builds_in_progress")) == 51
    assert reading.total("trt_builds_in_progress") == 200


def test_at_the_limit_of_readiness_the_server_with_the_most_gives_way(monkeypatch):
    monkeypatch.setattr(readiness, "MAX_SERIES", 100)
    reading = Reading().feed(triton_ready("ranker"), pod("quiet", "triton"))
    sweep(ready, triton_ready("first") + broken("broken"), 300)(reading.wait(20))
    assert reading.wait(20).readiness.items() >= {(("ranker", "1"), True), (("broken", "1"), False)}
    assert len(reading.readiness) == len(reading.scrape.select("trt_model_ready")) <= 100


@pytest.mark.parametrize(
    ("max_series", "max_ready"), [(1000, 5000), (20_000, 100)], ids=["store", "readiness"]
)
def test_losing_a_ready_version_does_not_make_its_model_look_down(monkeypatch, max_series, max_ready):
    monkeypatch.setattr(readiness, "MAX_SERIES", max_ready)
    second = broken("zebra").replace("zebra:1", "zebra:2").replace("version 1", "version 2")
    reading = Reading(max_series).feed(triton_ready("zebra") + second, pod("noisy", "sweep")).wait(20)
    assert reading.readiness == {("zebra", "1"): True, ("zebra", "2"): False}
    sweep(ready)(reading)
    assert reading.wait(20).scrape.select("trt_model_ready", model="zebra") == []
    assert reading.scrape.select("trt_last_model_load_failure_timestamp_seconds", model="zebra")


def test_a_lower_cap_does_not_make_a_serving_model_look_down():
    second = broken("zebra").replace("zebra:1", "zebra:2").replace("version 1", "version 2")
    reading = Reading().feed(triton_ready("zebra") + second, pod("noisy", "sweep"))
    sweep(ready)(reading)
    reading.wait(20)._max_series = 1000
    assert reading.restart().scrape.select("trt_model_ready", model="zebra") == []


def test_a_higher_cap_gives_a_folded_workload_its_names_at_once():
    reading = Reading(MAX_SERIES)
    sweep(logs.passed)(reading)
    for cap, named in (MAX_SERIES, 0), (50_000, 1):
        reading.wait(20)._max_series = cap
        reading.restart().feed(logs.passed("new"), pod("noisy", "sweep")).wait(20)
        assert reading.total("engine_build_seconds_count", model="new") == named


def test_finished_jobs_give_way_before_a_live_workload_and_one_that_recurs():
    def run(origin, model):
        reading.feed(logs.passed(model), origin).pipeline.close(origin.key, reading.now)

    reading = Reading(MAX_SERIES).feed("".join(map(logs.passed, "abc")), pod("ci", "live"))
    for number in range(150):
        run(pod("ci", f"job{number}"), "once")
        if not number % 5:
            run(pod("ci", "hourly", number), "often")
        reading.wait(720)
        if number == 101:
            reading.restart()
    scrape = reading.scrape
    assert [scrape.total("engine_build_seconds_count", model=model) for model in "abc"] == [1, 1, 1]
    assert scrape.total("engine_build_seconds_count", workload="hourly", model="often") == 30
    assert not scrape.select("engine_build_seconds_count", workload="job0")
    assert scrape.losses() == {}
