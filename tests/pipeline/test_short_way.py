"""What is skipped for speed must change no result: routine lines, repeated errors and Docker's other records."""

import json
import random

import pytest

from tests.support import logs
from tests.support import vocabulary as v
from tests.support.reading import Reading
from trtexporter.dialects.causes import find_cause
from trtexporter.pipeline.lines import Lines
from trtexporter.records.settings import Message

FAULT = "[TRT] [E] IExecutionContext::enqueueV3: Error Code 1: Cuda Runtime (an illegal memory access was encountered)"
WEIGHTS = "[TRT] [I] Total Weights Memory: 4096 bytes"
SKIPPED = (
    "[TRT] [W] Skipping tactic 3 due to insufficient memory on requested size of 99 detected for tactic 0x1f."
)
LINES = [*v.EVERY_LINE, *[FAULT, WEIGHTS, SKIPPED] * 4, "CUDA out of memory", "nothing of note " * 100]
MESSAGES = [Message("weights", pattern="Total W.*")]


class Bystander:
    """With an observer, each line is read in full."""

    literals = ()

    def on_result(self, result):
        pass

    def on_line(self, source, text, producer, events):
        pass

    def overhear(self, tracker, text, events):
        return False


def time_at(second):
    return f"2026-05-04T{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}.5Z"


def bare(second, line):
    return v.stamped(second, line)


def cri(second, line):
    return f"{time_at(second)} stdout F {bare(second, line)}"


def docker_record(second, text):
    return (
        json.dumps({"log": text, "stream": "stdout", "time": time_at(second)}, separators=(",", ":")) + "\n"
    )


def docker(second, line):
    return docker_record(second, bare(second, line))


def story(seed):
    rng, second = random.Random(seed), 0
    chosen = rng.sample(LINES, 9)
    for _ in range(60):
        second += rng.choice((0, 0, 0, 1, 5, 70))
        yield from [(second, rng.choice(chosen))] * rng.choice((1, 1, 1, 2, 3, 19, 45))


def seen(reading):
    return reading.results, reading.report.errors, sorted(reading.scrape.text.splitlines())


@pytest.mark.parametrize("seed", range(40))
def test_every_form_gives_what_reading_each_line_in_full_gives(seed):
    def read(form, **options):
        text = "".join(form(*each) for each in story(seed))
        return seen(Reading(messages=MESSAGES * (seed % 4 == 0), **options).feed(text).end())

    assert read(bare) == read(bare, observer=Bystander())
    assert read(cri) == read(docker) == read(cri, observer=Bystander())


@pytest.mark.parametrize("form", [bare, cri, docker])
def test_few_lines_of_a_flood_or_of_healthy_builds_are_read_in_full(form, monkeypatch):
    in_full, read_line = [], Lines._read_line
    monkeypatch.setattr(Lines, "_read_line", lambda *args: (in_full.append(args), read_line(*args)))
    lines = [v.CREATED, v.TACTICS, WEIGHTS, v.GENERATED, v.PEAK] * 200 + [FAULT] * 1000
    reading = Reading().feed("".join(form(0, line) for line in lines)).end()
    assert (len(reading.builds), reading.errors) == (200, [("unknown", "cuda_error", 1000)])
    assert len(in_full) < 50


def test_a_repeated_error_is_quoted_with_its_own_stamp():
    log = "".join(bare(second, v.NO_KERNEL) + bare(second, v.LLM_VERDICT) for second in (10, 30, 50))
    assert [build.evidence for build in Reading().feed(log).end().builds] == log.splitlines()[::2]


def test_lines_that_differ_only_in_a_digit_keep_their_own_causes():
    causes = [find_cause(f"Error Code {code}: Something (odd)") for code in (4, 7, 4)]
    assert [cause and cause.reason_in_build for cause in causes] == ["invalid_model", None, "invalid_model"]


def test_a_literals_own_digits_must_be_there():
    line = "[TRT] [W] Your ONNX model has been generated with INT{} weights\n"
    reading = Reading().feed("".join(map(line.format, (64, 64, 32, 64)))).end()
    assert [reading.total("trt_warnings_total", kind=kind) for kind in ("int64_weights", "other")] == [3, 1]


FILLER = docker_record(0, "nothing of note\n") * 100
RESULT = f"{v.GENERATED}\n"


@pytest.mark.parametrize(
    "records",
    [
        docker_record(0, RESULT[:25]) + docker_record(0, RESULT[25:]),
        docker_record(0, RESULT[:10] + "Engine generation") + docker_record(0, RESULT[27:]),
        docker_record(0, RESULT.replace("completed", "\x1b[1mcompleted\x1b[0m")),
    ],
    ids=["cut", "cut after an n", "coloured"],
)
def test_a_literal_that_a_docker_record_hides_is_found_far_from_any_other(records):
    assert Reading().feed(FILLER + records + FILLER).end().outcomes == ["succeeded"]


@pytest.mark.parametrize("end", ["\n", ""])
def test_a_torn_docker_record_is_counted_far_from_any_literal(end):
    reading = Reading().feed(FILLER + '{"log":"nothing of' + end + FILLER + docker(0, v.GENERATED)).end()
    assert reading.total("trtexporter_dropped_total", reason="torn_record") == 1


def test_a_users_pattern_finds_what_docker_escapes():
    log = FILLER + docker_record(0, 'said "hello"\n') + FILLER
    reading = Reading(messages=[Message("greeting", contains='"hello"')]).feed(log + logs.passed()).end()
    assert reading.total("trt_messages_total", message="greeting") == 1


@pytest.mark.parametrize(("lines_between", "reason"), [(15, "out_of_memory"), (16, "unknown")])
def test_a_flood_is_followed_for_as_many_lines_as_one_error_is(lines_between, reason):
    vague = "[TRT] [E] IExecutionContext::enqueueV3: Error Code 7: Miscellaneous (odd)\n"
    log = vague * 50 + "a note\n" * lines_between + f"CUDA out of memory\n{v.LLM_VERDICT}\n"
    reading, in_full = (Reading(observer=each).feed(log).end() for each in (None, Bystander()))
    assert seen(reading) == seen(in_full)
    assert reading.outcomes == [reason]


def test_each_copy_of_an_error_shows_one_more_open_load_to_have_worked():
    log = cri(0, FAULT) + cri(1, FAULT) + cri(2, v.LOADED) * 9 + cri(9, FAULT) * 9
    reading, in_full = (Reading(observer=each).feed(log).end() for each in (None, Bystander()))
    assert seen(reading) == seen(in_full)
    assert len(reading.results) == 9
