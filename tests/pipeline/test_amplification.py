"""Small input must not become large on its way through the pipeline."""

import json
import tracemalloc

import pytest

from tests.support import logs
from tests.support.reading import Reading
from trtexporter.pipeline.pipeline import MAX_UNFINISHED_BYTES
from trtexporter.sources import Origin

TIME = "2026-03-14T09:00:00.123456789Z"
PREFIXES = f"[pod/{'p' * 250}/{'c' * 60}] " * 3
BLOCK_BYTES = 768 << 10


def docker(text, time=TIME):
    return json.dumps({"log": text, "stream": "stdout", "time": time}, separators=(",", ":")) + "\n"


HOSTILE = {
    "prefixes and CRs": f"{TIME} stdout F {PREFIXES}" + "\r" * 140_000 + "\n",
    "prefixes and short pieces": f"{TIME} stdout F {PREFIXES}" + "x\r" * 300_000 + "\n",
    "the same in partial records": f"{TIME} stdout P {PREFIXES}{'x' * 131_000}\n"
    + f"{TIME} stdout P \rx\n" * 12_000
    + f"{TIME} stdout F\n",
    "a long time": docker("\n" * 10_000, time="9" * 20_000),
    "many lines in each record": docker("\n" * 60_000) * 6,
}


@pytest.mark.parametrize("text", HOSTILE.values(), ids=HOSTILE)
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
