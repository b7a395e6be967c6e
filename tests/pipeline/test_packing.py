"""Idle sources and streams take little memory, and behave as if they had never been packed."""

import gc
import json
import tracemalloc

import pytest

from tests.support import logs
from tests.support.reading import Reading
from trtexporter.pipeline.stream import Stream
from trtexporter.records.sources import Origin, Sender

STARTED = "I0314 09:00:01.0 1 server.cc:1] Started HTTPService at 0.0.0.0:8000\n"


def in_its_own_file(number):
    return logs.passed(), Origin(f"pods/{number}/0.log")


def in_one_journal(number):
    fields = {"_HOSTNAME": "orin", "SYSLOG_IDENTIFIER": "trtexec", "_PID": str(number)}
    entries = (json.dumps(fields | {"MESSAGE": line}) + "\n" for line in logs.passed().splitlines())
    return "".join(entries), Origin("journal:build.service")


@pytest.mark.parametrize("written", [in_its_own_file, in_one_journal])
def test_a_finished_build_takes_little_memory(written):
    reading, used = Reading(max_series=200), []
    tracemalloc.start()
    try:
        for numbers in range(20), range(20, 120):
            for number in numbers:
                reading.feed(*written(number))
            reading.wait(60).results.clear()
            gc.collect()
            used.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert reading.total("trtexporter_streams", state="active") == 120
    assert (used[1] - used[0]) / 100 < 3000


def test_a_backlog_is_packed_as_it_is_read_though_no_tick_comes():
    def unpacked():
        gc.collect()
        return sum(isinstance(each, Stream) for each in gc.get_objects())

    reading, before = Reading(), unpacked()
    for number in range(300):
        reading.feed(*in_its_own_file(number))
    assert 0 < unpacked() - before < 100


def test_what_a_timer_counts_after_one_save_is_not_counted_again_after_the_next():
    """The open build keeps the stream from being packed."""
    reading = Reading().feed(
        "[TRT] [I] Loaded engine size: 30 MiB\n[TRT] [V] Deserialization required 5 microseconds.\n"
    )
    reading.feed("[TRT] [I] Local timing cache in use.\n").pipeline.dump()
    assert not reading.total("trt_engine_loads_total")
    assert reading.wait(600).total("trt_engine_loads_total") == 1
    assert reading.restart().wait(600).total("trt_engine_loads_total") == 1


@pytest.mark.parametrize("cut", [0, 40])
def test_lines_that_follow_one_save_are_in_the_next(cut):
    rest, reading = logs.build_success(), Reading().feed(logs.build_start())
    middle = rest.index("[I] Starting inference")
    reading.feed(rest[:cut]).pipeline.dump()
    reading.feed(rest[cut:middle]).restart().feed(rest[middle:])
    assert (reading.build.seconds, reading.total("trt_benchmarks_total")) == (42.5, 1)


def test_a_quiet_pod_keeps_its_series_until_its_log_is_gone():
    pod = Origin("0.log", (("pod", "build-7x2kq"),))
    reading = Reading().feed(logs.passed(), pod).wait(2 * 3600)
    assert reading.scrape.select("trt_engine_size_bytes")
    reading.pipeline.close(pod.key, reading.now)
    assert not reading.wait(2 * 3600).scrape.select("trt_engine_size_bytes")


@pytest.mark.parametrize("between", [lambda reading: reading, Reading.restart], ids=["running", "restarted"])
def test_a_dead_server_that_is_unpacked_does_not_undo_its_successors_readiness(between):
    old, new = (
        Origin(
            f"syslog gpu-1 triton[{pid}]", (("host", "gpu-1"),), sender=Sender("udp", "gpu-1", "triton", pid)
        )
        for pid in "78"
    )
    reading = Reading().feed(STARTED + "Segmentation fault\n", old).wait(600)
    assert [sample.value for sample in reading.scrape.select("trt_server_ready")] == [0]
    between(reading.feed(STARTED, new).wait(600)).wait(60).pipeline.finish(old.key, reading.now)
    assert reading.total("trt_server_ready") == 1
