"""Small input must not become large on its way through the pipeline."""

import tracemalloc

import pytest

from tests.support import logs
from tests.support.hostile import SWELLING, TIME
from tests.support.reading import Reading
from trtexporter.inputs.files.blocks import BLOCK_BYTES
from trtexporter.pipeline.pipeline import MAX_UNFINISHED_BYTES
from trtexporter.records.sources import Origin


@pytest.mark.parametrize("text", SWELLING.values(), ids=SWELLING)
def test_a_block_takes_a_few_times_its_size_and_what_follows_still_counts(text):
    reading, data = Reading(), text.encode()
    assert len(data) <= BLOCK_BYTES
    tracemalloc.start()
    try:
        reading.feed(data)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 20 << 20
    assert reading.feed(logs.passed()).end().outcomes == ["succeeded"]


def test_unfinished_lines_are_bounded_over_all_sources():
    reading, (before, after) = Reading(), logs.passed().split("built in")
    for number in range(100):
        reading.feed(f"{TIME} stdout P {'x' * 100_000}\n", Origin(f"sender {number}"))
    reading.feed(before).feed("built in" + after)
    assert (
        reading.total("trtexporter_dropped_total", reason="long_line")
        == 100 - MAX_UNFINISHED_BYTES // 100_000
    )
    assert reading.build.seconds == 42.5
