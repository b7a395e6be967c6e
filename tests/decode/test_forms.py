"""One log in every form that it really arrives in gives the same results, however it is cut."""

import codecs
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import logs
from tests.support.reading import Reading, read
from trtexporter.decode.lines import MAX_LINE_BYTES
from trtexporter.records.sources import Origin

PARSE_FAILURE = logs.build_start("größe") + (
    "[03/14/2026-09:00:02] [E] [TRT] ModelImporter.cpp:9: ERROR: importers.cpp:7 In function importRange:\n"
    '[8] Assertion failed: ok && "this version of TensorRT only supports INT32!"\n'
    "[03/14/2026-09:00:02] [E] Parsing model failed\n"
)
LOG = logs.passed("first") + logs.failed("second") + PARSE_FAILURE
EXPECTED = [
    ("first", "succeeded", 42.5),
    ("second", "out_of_memory", 8),
    ("größe", "unsupported_operator", 1),
]
TIME = "2026-03-14T09:00:00.123456789Z"


def each_line(form):
    return lambda log: "".join(form(line) + "\n" for line in log.splitlines())


def in_parts(line, size=23):
    parts = [line[start : start + size] for start in range(0, len(line), size)] or [""]
    return [(part, index == len(parts)) for index, part in enumerate(parts, 1)]


def cri_in_parts(line):
    noise = f"{TIME} stderr P .\n{TIME} stderr F ."
    return f"\n{noise}\n".join(
        f"{TIME} stdout {'F' if last else 'P'} {part}" for part, last in in_parts(line)
    )


def docker(text):
    record = json.dumps({"log": text, "stream": "stdout", "time": TIME}, separators=(",", ":"))
    return record.replace("&", r"\u0026")


def journal(message):
    fields = {
        "__REALTIME_TIMESTAMP": "1773478800000000",
        "_HOSTNAME": "orin",
        "_PID": "7",
        "MESSAGE": message,
    }
    return json.dumps(fields, separators=(",", ":"))


def coloured(line):
    return re.sub(r"\[([EI])\]", "[\x1b[1;31m\\1\x1b[0m]", line)


FORMS = {
    "plain": str,
    "crlf": lambda log: log.replace("\n", "\r\n"),
    "bare cr": lambda log: log.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "blank lines": lambda log: log.replace("\n", "\n\n \n"),
    "trailing spaces": lambda log: log.replace("\n", " \t\n"),
    "lost newlines": lambda log: log.replace("\n", " "),
    "colour": each_line(coloured),
    "progress bars": each_line(lambda line: f" 10%|#   | 1/10\r 20%|##  | 2/10\r{line}"),
    "hole of NULs": lambda log: "\0" * 5000 + log,
    "utf-8 bom": lambda log: log.encode("utf-8-sig"),
    "utf-16 le": lambda log: codecs.BOM_UTF16_LE + log.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16 be": lambda log: codecs.BOM_UTF16_BE + log.encode("utf-16-be"),
    "cri": each_line(lambda line: f"{TIME} stdout F {line}"),
    "cri in parts": each_line(cri_in_parts),
    "cri never finished": lambda log: "".join(f"{TIME} stdout P {line} \n" for line in log.splitlines()),
    "docker": each_line(lambda line: docker(coloured(line) + "\r\n")),
    "docker in parts": each_line(
        lambda line: "\n".join(docker(p + "\n" * last) for p, last in in_parts(line))
    ),
    "json lines": each_line(lambda line: json.dumps({"level": "INFO", "message": line})),
    "json lines in cri": each_line(lambda line: f"{TIME} stdout F " + json.dumps({"msg": line})),
    "one json message": lambda log: json.dumps({"message": log}) + "\n",
    "journal json": each_line(journal),
    "journal json with colour": each_line(lambda line: journal(list(coloured(line).encode()))),
    "journalctl": each_line(lambda line: f"Mar 14 09:00:00 orin build.sh[7]: {line}"),
    "journalctl iso": each_line(lambda line: f"2026-03-14T09:00:00+0100 orin build.sh[7]: {line}"),
    "rsyslog file": lambda log: "Mar  4 09:00:00 orin job: " + log.replace("\n", "#012") + "\n",
    "kubectl": each_line(lambda line: f"[pod/job-x7k2p/main] {TIME} {line}"),
    "compose": each_line(lambda line: f"\x1b[36mbuilder-1  |\x1b[0m {line}"),
}


def in_form(name):
    data = FORMS[name](LOG)
    return data if isinstance(data, bytes) else data.encode()


def summary(reading):
    return [(build.model, build.reason or build.outcome, build.seconds) for build in reading.builds]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_like_the_clean_log(form):
    assert summary(read(in_form(form))) == EXPECTED


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(
    sizes=st.lists(st.integers(1, 400), min_size=1, max_size=20),
    restarts=st.sets(st.integers(0, 30), max_size=4),
)
def test_chunking_and_restarts_change_nothing(form, sizes, restarts):
    data, reading, count = in_form(form), Reading(), 0
    whole = Reading().feed(data).end()
    while data:
        size = sizes[count % len(sizes)]
        reading.feed(data[:size])
        data, count = data[size:], count + 1
        if count in restarts:
            reading.restart()
    assert reading.end().results == whole.results
    assert sorted(reading.scrape.text.splitlines()) == sorted(whole.scrape.text.splitlines())


@pytest.mark.parametrize(
    ("prefix", "labels"),
    [
        (
            "[pod/api-{}-5d9c7b6f44-x7k2p/trt] ",
            {"workload": "api-0", "pod": "api-0-5d9c7b6f44-x7k2p", "container": "trt"},
        ),
        ("api-{}  | ", {"container": "api-0"}),
        ("Mar 14 09:00:00 orin trtexec[10{}]: ", {"host": "orin", "program": "trtexec"}),
        ("[detector-{}] ", {}),
    ],
)
def test_interleaved_writers_are_separate_streams(prefix, labels):
    good, bad = logs.passed("good").splitlines(), logs.failed("bad").splitlines()
    lines = [
        prefix.format(n) + log[index]
        for index in range(len(good))
        for n, log in enumerate((good, bad))
        if index < len(log)
    ]
    builds = {build.model: build for build in read("\n".join(lines)).builds}
    assert (builds["good"].outcome, builds["bad"].reason, builds["good"].labels) == (
        "succeeded",
        "out_of_memory",
        labels,
    )


def test_a_torn_docker_record_costs_no_other():
    records = in_form("docker").splitlines(keepends=True)
    reading = read(b"".join([*records[:3], b'{"log":"torn in the mid\n', *records[3:]]))
    assert summary(reading) == EXPECTED
    assert reading.total("trtexporter_dropped_total", reason="torn_record") == 1


def test_json_that_is_nested_too_deep_is_read_as_text():
    deep = '{"a":' * 20_000 + '"Engine generation completed in 5 seconds."' + "}" * 20_000
    assert Reading().feed(deep + "\n").end().outcomes == ["succeeded"]


@pytest.mark.parametrize("prefix", ["", "[pod/a/b] "])
@pytest.mark.parametrize("size", [4099, 70_001, 10**7])
def test_a_line_past_the_limit_is_split_at_stamps_and_only_then_cut(prefix, size):
    filler = "[03/14/2026-09:00:02] [V] [TRT] Tactic: 0x1 Time: 0.01 " * 6000
    giant = "[03/14/2026-09:00:03] [V] " + "x" * (3 * MAX_LINE_BYTES)
    data = (prefix + (logs.build_start() + filler + giant + logs.build_success()).replace("\n", " ")).encode()
    reading = Reading()
    for start in range(0, len(data), size):
        reading.feed(data[start : start + size])
    assert summary(reading.end()) == [("resnet", "succeeded", 42.5)]
    assert reading.total("trtexporter_dropped_total", reason="long_line") == 1


def test_a_line_cut_by_rotation_goes_on_in_the_next_file():
    first, second = logs.passed().split("built in")
    reading = Reading().feed(first, Origin("a"))
    reading.pipeline.rewind("a", reading.now)
    assert reading.feed(("built in" + second).encode("utf-16"), Origin("a")).end().build.seconds == 42.5
