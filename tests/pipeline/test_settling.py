"""When a build is counted, on a stepped clock."""

import pytest

from tests.support import logs
from tests.support.reading import START, Reading
from trtexporter.records.sources import Ending, Origin

TACTICS = "[TRT] [I] Local timing cache in use.\n"
GENERATED = "[TRT] [I] Engine generation completed in 7 seconds.\n"
PEAK = (
    "[TRT] [I] [MemUsageStats] Peak memory usage of TRT CPU/GPU memory allocators: CPU 9 MiB, GPU 321 MiB\n"
)
HOUR = 3600


def test_a_decisive_line_settles_at_once():
    assert Reading().feed(logs.passed()).outcomes == ["succeeded"]


def test_an_open_build_shows_as_in_progress():
    reading = Reading().feed(logs.build_start()).wait(60)
    assert reading.total("trt_builds_in_progress", model="resnet", precision="fp16") == 1
    assert reading.total("trt_build_start_timestamp_seconds") == START
    assert reading.report.in_progress[0].phases[-1].name == "tactic_selection"
    assert not reading.feed(logs.build_success()).scrape.select("trt_builds_in_progress")


def test_a_result_waits_a_moment_for_its_peak():
    reading = Reading().feed(TACTICS + GENERATED).wait(2)
    assert (reading.builds, reading.report.in_progress) == ([], ())
    assert reading.feed(PEAK).wait(5).build.peak_gpu_mib == 321


def test_timers_wait_while_the_stream_is_behind():
    reading = Reading().feed(TACTICS + GENERATED).wait(60, behind={"build.log"})
    assert reading.builds == []
    assert reading.wait(1).outcomes == ["succeeded"]


def test_a_tool_with_an_end_line_is_waited_for():
    reading = Reading().feed(logs.build_start() + GENERATED).wait(600)
    assert reading.feed("Killed\n").wait(5).outcomes == ["crashed"]


def test_a_bare_error_arms_no_timer():
    error = "[TRT] [E] 2: [optimizer.cpp::foo::1] Error Code 2: OutOfMemory (no further information)\n"
    assert Reading().feed(TACTICS + error).wait(600).feed(GENERATED).wait(5).outcomes == ["succeeded"]


NO_KERNEL = "[TRT] [E] IBuilder::buildSerializedNetwork: Error Code 10: Internal Error (Could not find any implementation for node n.)\n"


@pytest.mark.parametrize(("start", "seconds"), [("", 7), (TACTICS, 7), (TACTICS, 300)])
def test_an_engine_soon_after_the_builders_last_word_is_no_failure(start, seconds):
    assert Reading().feed(start + NO_KERNEL).wait(seconds).feed(GENERATED).wait(5).outcomes == ["succeeded"]


@pytest.mark.parametrize(
    ("log", "seconds"),
    [
        (NO_KERNEL, 16),
        (TACTICS + NO_KERNEL, 601),
        (TACTICS + NO_KERNEL + "Could not build the detector\n", 5),
        (TACTICS + NO_KERNEL + "[E] the detector failed to start\n", 5),
    ],
)
def test_the_builders_last_word_becomes_a_failure_and_sooner_if_the_program_complains(log, seconds):
    assert Reading().feed(log).wait(seconds).outcomes == ["no_implementation"]


@pytest.mark.parametrize(
    ("ending", "outcome"),
    [(logs.build_failure(), "out_of_memory"), ("Killed\n", "crashed"), (logs.build_success(), "succeeded")],
)
def test_what_comes_after_we_have_given_up_still_counts(ending, outcome):
    reading = Reading().feed(logs.build_start()).wait(7 * HOUR).restart().feed(ending).wait(5)
    assert [(build.model, build.reason or build.outcome) for build in reading.builds] == [
        ("resnet", "unfinished"),
        ("resnet", outcome),
    ]


@pytest.mark.parametrize("step", [24 * HOUR, -24 * HOUR])
def test_a_step_of_the_clock_neither_runs_out_a_timer_nor_holds_one_up(step):
    reading = Reading().feed(logs.build_start()).wait(5)
    reading.now += step
    assert reading.wait(5).builds == []
    reading.feed("Killed\n")
    reading.now += step
    assert reading.wait(5).outcomes == ["crashed"]


def test_timers_go_on_across_restarts():
    reading = Reading().feed(logs.build_start())
    for _ in range(3):
        assert reading.builds == []
        reading.wait(2.5 * HOUR).restart()
    assert reading.outcomes == ["unfinished"]


def test_a_crash_after_an_interrupt_fails_nothing():
    assert Reading().feed(TACTICS + "KeyboardInterrupt\nAborted\n").end().outcomes == ["unfinished"]


def test_a_run_that_was_cut_off_is_given_up_soon_unless_runs_are_known_to_overlap():
    cut_off = logs.build_start("first") + logs.passed("second")
    assert Reading().feed(cut_off).wait(15).outcomes == ["succeeded", "unfinished"]
    overlapping = (
        logs.build_start("a") + logs.build_start("b") + logs.build_success("a") + logs.build_success("b")
    )
    reading = Reading().feed(overlapping + cut_off).wait(HOUR)
    assert [build.model for build in reading.report.in_progress] == ["first"]
    assert reading.feed(logs.build_success("first")).outcomes == ["succeeded"] * 4


def test_a_late_verdict_adds_nothing():
    *errors, banner = logs.build_failure().splitlines(keepends=True)
    reading = Reading().feed(logs.build_start() + "".join(errors)).wait(5)
    assert reading.outcomes == ["out_of_memory"]
    assert reading.wait(600).feed(banner).end().outcomes == ["out_of_memory"]


def test_a_late_end_line_adds_nothing_and_keeps_the_id():
    end = "[I] Finished engine building in 9.000 seconds\n"
    late = Reading().feed(TACTICS + GENERATED).wait(20).feed(end).end()
    assert late.build.build_id == Reading().feed(TACTICS + GENERATED + end).end().build.build_id


def test_silence_means_unfinished_only_after_hours():
    reading = Reading().feed(logs.build_start()).wait(5 * HOUR)
    assert reading.builds == []
    assert reading.wait(2 * HOUR).outcomes == ["unfinished"]


def test_an_open_build_is_kept_however_old_its_records_say_it_is():
    def in_cri(log):
        return "".join(f"2020-01-01T00:00:00.0Z stdout F {line}\n" for line in log.splitlines())

    reading = Reading().feed(in_cri(logs.build_start())).wait(60)
    assert reading.feed(in_cri(logs.build_success())).outcomes == ["succeeded"]


def test_a_stream_that_chatters_on_gives_up_its_build_after_a_day():
    reading = Reading().feed(TACTICS)
    for _ in range(7):
        assert reading.builds == []
        reading.feed("serving\n").wait(3.5 * HOUR)
    assert reading.outcomes == ["unfinished"]


def test_a_verdict_without_a_newline_is_read_but_half_a_line_is_not():
    assert Reading().feed(logs.passed().split("\n")[-2]).wait(2).outcomes == ["succeeded"]
    first, rest = logs.passed().split("42.5 sec")
    assert Reading().feed(first + "4").wait(600).feed("2.5 sec" + rest).build.seconds == 42.5


def test_a_writer_that_was_killed_fails_its_build():
    reading = Reading().feed(logs.build_start())
    reading.pipeline.close("build.log", reading.now, Ending("crashed", "killed by SIGKILL"))
    assert (reading.build.reason, reading.build.evidence) == ("crashed", "killed by SIGKILL")


def test_runtime_errors_are_counted_without_waiting_for_the_end():
    error = "[TRT] [E] IExecutionContext::enqueueV3: Error Code 1: Cuda Runtime (invalid resource handle)\n"
    assert Reading().feed(error * 3).wait(5).total("trt_runtime_errors_total", reason="cuda_error") == 3


def test_build_ids_differ_between_builds_and_hosts_but_not_between_readings():
    def ids(host, origin=Origin("a.log")):  # noqa: B008 - it is frozen
        return [build.build_id for build in Reading(host=host).feed(logs.passed() * 2, origin).builds]

    assert ids("one") == ids("one")
    assert len({*ids("one"), *ids("two"), *ids("one", Origin("b.log"))}) == 6
    pod = Origin("0.log", (("pod", "p"),))
    assert ids("old exporter", pod) == ids("new exporter", pod)


@pytest.mark.parametrize(
    ("first", "last", "seconds"),
    [
        ("[03/14/2026-09:00:00]", "[03/15/2026-10:00:00]", 25 * HOUR),
        ("2026-03-14 09:00:00,250", "2026-03-14 09:00:02,750", 2.5),
        ("I1231 23:59:00.000000", "I0101 00:01:00.000000", 120),
        ("23:59:00", "00:01:00", 120),
        ("11:00:00", "[03/14/2026-11:30:00]", 1800),
    ],
)
def test_a_backlog_is_dated_from_the_mtime_and_the_distance_to_the_last_stamp(first, last, seconds):
    data = f"{first} {GENERATED}{last} unrelated\nno stamp\n".encode()
    assert Reading().feed(data, time=START - 50, tail=data).end().build.ended_at == START - 50 - seconds


def test_an_envelope_gives_the_time():
    reading = Reading().feed(f"2026-03-14T10:00:00.5+01:00 stdout F {GENERATED}").end()
    assert reading.total("trt_last_build_timestamp_seconds") == 1773478800.5


def test_the_time_of_reading_is_never_a_duration():
    allocated = "[MemUsageChange] TensorRT-managed allocation in building engine: CPU +0, GPU +4, now: CPU 0, GPU 4 (MiB)\n"
    assert Reading().feed(TACTICS).wait(90).feed(allocated).end().build.seconds is None
