"""No event lies in the future."""

import pytest

from tests.support import logs
from tests.support.reading import START, Reading

FAILURE = "trt_last_build_timestamp_seconds"


def cri(text, time):
    return "".join(f"{time} stdout F {line}\n" for line in text.splitlines())


@pytest.mark.parametrize("year", [2036, 9999])
def test_a_record_from_the_future_is_dated_by_its_arrival(year):
    reading = Reading().feed(cri(logs.failed(), f"{year}-01-01T00:00:00Z"))
    assert reading.total(FAILURE) == reading.build.ended_at == reading.build.started_at == START


def test_a_backlog_whose_clock_is_ahead_keeps_its_distances():
    log = cri(logs.failed("a"), "2036-01-01T00:00:00Z") + cri(logs.failed("b"), "2036-01-01T01:00:00Z")
    reading = Reading().feed(log, time=START - 60, tail=log.encode())
    assert [build.ended_at for build in reading.builds] == [START - 3660, START - 60]


def test_a_file_whose_mtime_is_ahead_is_dated_now():
    assert Reading().feed(logs.failed(), time=START + 1e8).total(FAILURE) == START
