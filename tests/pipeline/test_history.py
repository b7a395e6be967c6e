"""Which results the page and the series of single results keep, and what shows before a build is counted."""

import pytest

from tests.support import logs
from tests.support.reading import Reading
from trtexporter.records.sources import Origin

DAY = 86400


def read_old(reading, text, name, days):
    return reading.feed(text, Origin(name), time=reading.now - days * DAY).wait(5)


def kept(reading):
    return [build.model for build in reading.report.builds]


def test_a_build_is_shown_by_itself_for_fifteen_minutes():
    reading = Reading().feed(logs.passed()).wait(14 * 60)
    assert reading.scrape.select("trt_recent_build_seconds")
    revision = reading.pipeline.revision
    assert not reading.wait(2 * 60).scrape.select("trt_recent_build_seconds")
    assert reading.pipeline.revision > revision
    assert reading.total("trt_builds_total") == 1


def test_past_the_cap_failures_are_shown_first():
    reading = Reading(max_series=400).feed(logs.failed() * 3 + logs.passed() * 20)
    shown = [
        sample.labels["outcome"] for sample in reading.scrape.select("trt_recent_build_end_timestamp_seconds")
    ]
    assert (len(shown), shown.count("failed")) == (10, 3)


def test_each_build_that_loses_its_series_early_is_one_drop():
    def dropped():
        return reading.total("trtexporter_dropped_total", reason="recent_limit")

    reading = Reading(max_series=400).feed(logs.failed() * 10).wait(16 * 60)
    reading.feed(logs.failed() * 10).wait(5)
    assert dropped() == 0
    reading.feed(logs.failed() * 37).wait(5).restart().wait(16 * 60)
    assert dropped() == reading.total("trtexporter_dropped_total") == 37


def test_a_failure_outlasts_successes_however_long_ago_it_settled():
    reading = Reading(max_series=400).feed(logs.failed("broken")).wait(3600)
    reading.feed(logs.passed("good") * 30).wait(5)
    assert kept(reading) == kept(reading.restart()) == ["good"] * 9 + ["broken"]


def test_an_old_log_that_is_read_late_pushes_out_nothing_newer():
    reading = Reading(max_series=400).feed(logs.passed("today") * 6).wait(5)
    read_old(reading, logs.passed("old") * 30, "old.log", days=10)
    assert kept(reading) == ["today"] * 6 + ["old"] * 4
    assert len(reading.scrape.select("trt_recent_build_seconds", model="today")) == 6


def test_old_failures_leave_room_for_todays_successes():
    reading = read_old(Reading(max_series=400), logs.failed("old") * 30, "old.log", days=10)
    assert kept(reading.wait(3600).feed(logs.passed("today") * 10).wait(5)) == ["today"] * 2 + ["old"] * 8
    for scrape in (reading.scrape, reading.restart().scrape):
        assert [sample.labels["model"] for sample in scrape.select("trt_recent_build_seconds")] == [
            "today"
        ] * 10


def test_old_errors_push_out_no_newer_one():
    def error(number):
        word = "".join(chr(ord("g") + int(digit)) for digit in str(number))
        return f"[TRT] [E] IExecutionContext::enqueueV3: Error Code 1: Cuda Runtime ({word})\n"

    reading = Reading().feed(error(0)).wait(5)
    errors = read_old(reading, "".join(map(error, range(1, 300))), "old.log", days=10).report.errors
    assert len(errors) == 200
    assert "build.log" in {each.source for each in errors}


@pytest.mark.parametrize("log", [logs.passed(), logs.failed(), logs.failed_benchmark()], ids=range(3))
def test_a_build_is_in_exactly_one_list_from_its_first_step_on(log):
    reading, places = Reading(), []
    for line in [*log.splitlines(keepends=True), "", ""]:
        report = reading.feed(line).wait(0 if line else 10).report
        places.append([name for name in ("in_progress", "settling", "builds") for _ in getattr(report, name)])
    assert all(len(lists) == 1 for lists in places[2:])
    assert {lists[0] for lists in places[2:]} == {"in_progress", "settling", "builds"}


def test_a_settling_build_shows_as_it_will_count():
    reading = Reading().feed(logs.failed().rpartition("&&&&")[0])
    assert list(reading.report.settling) == reading.wait(3600).builds != []


def test_an_open_build_shows_its_error_until_it_recovers():
    reading = Reading().feed(logs.build_start())
    assert reading.report.in_progress[0].reason is None
    (build,) = reading.feed(logs.build_failure().splitlines(keepends=True)[0]).report.in_progress
    assert (build.outcome, build.reason) == ("in_progress", "out_of_memory")
    assert "OutOfMemory" in build.evidence
    assert reading.feed(logs.build_success()).end().build.reason is None


def test_an_engine_that_does_not_load_in_the_run_that_built_it_names_its_build():
    built = logs.passed().partition("[03/14/2026-09:00:44] [I] Starting inference")[0]
    refusal = "[03/14/2026-09:00:45] [E] Engine deserialization failed\n"
    reading = Reading().feed(built + refusal).end()
    assert [load.build_id for load in reading.report.failed_loads] == [reading.build.build_id]
