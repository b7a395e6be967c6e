"""A log that runs newest first is read in the order of time, and no other is turned."""

import gzip

import pytest

from tests.support import logs
from tests.support.saved import go_json, scan, text_of, verdicts, zipped

LINES = (logs.passed("good") + logs.failed("bad")).splitlines()


def clock(second):
    return f"{9 + second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"


def logcli(second, line, writer=0):
    return f'2026-03-14T{clock(second)}Z {{pod="api-{writer}"}} {line}\n'


def jsonl(second, line, writer=0):
    return (
        go_json(
            {"labels": {"pod": f"api-{writer}"}, "line": line, "timestamp": f"2026-03-14T{clock(second)}Z"}
        )
        + "\n"
    )


def journal(second, line, writer=0):
    return f"Mar 14 {clock(second)} orin trtexec[{writer}]: {line}\n"


def coloured(second, line, writer=0):
    return f'\x1b[34m2026-03-14T{clock(second)}Z\x1b[0m \x1b[31m{{pod="api-{writer}"}}\x1b[0m {line}\n'


def without_labels(second, line, writer=0):
    return f"2026-03-14T{clock(second)}Z {line}\n"


FORMS = [logcli, jsonl, journal, coloured]


def assert_both_directions(saved, records):
    for direction in 1, -1:
        assert text_of(saved("".join(records[::direction]))).decode() == "".join(records)


@pytest.mark.parametrize("form", [*FORMS, without_labels])
def test_records_of_one_second_keep_their_order(saved, form):
    assert_both_directions(saved, [form(number // 4, line) for number, line in enumerate(LINES)])


@pytest.mark.parametrize("form", FORMS)
def test_a_log_of_one_second_is_judged_by_its_own_stamps_or_banners(saved, form):
    assert_both_directions(saved, [form(0, f"I0314 09:00:00.{n:06} 1 server.cc:1] x") for n in range(6)])
    banners = [line for line in LINES if line.startswith("&&&&")]
    assert_both_directions(saved, [form(n // 2, line, n // 2) for n, line in enumerate(banners)])


def test_a_long_log_whose_ends_are_each_one_second(saved):
    seconds = [0] * 9000 + list(range(1, 5000)) + [5000] * 9000
    assert_both_directions(
        saved, [logcli(s, f"line {n}\n  goes on {'x' * 40}") for n, s in enumerate(seconds)]
    )


@pytest.mark.parametrize(("form", "direction"), [(logcli, -1), (journal, 1), (without_labels, 1)])
def test_with_nothing_to_go_by_the_viewers_default_holds(saved, form, direction):
    records = [form(7, f"line {number}") for number in range(9)]
    assert text_of(saved("".join(records))).decode() == "".join(records[::direction])


def test_the_turn_of_the_year(saved):
    dates = [f"Dec 31 23:59:5{n}" for n in (8, 9)] + [f"Jan 01 00:00:0{n}" for n in range(2)]
    assert_both_directions(saved, [f"{date} orin app[1]: x\n" for date in dates])


@pytest.mark.parametrize(
    "pack",
    [
        str.rstrip,
        lambda log: log.replace("\n", "\r\n").encode("utf-16"),
        lambda log: gzip.compress(log.encode()),
        lambda log: zipped({"a": log}),
        lambda log: '2026/03/14 10:00:00 Common labels: {job="ci"}\n' + log,
    ],
)
def test_however_it_was_saved(saved, pack):
    log = "".join(reversed([logcli(number // 4, line) for number, line in enumerate(LINES)]))
    assert verdicts(scan(saved(pack(log)))) == [("bad", "out_of_memory"), ("good", "succeeded")]


def test_what_came_before_the_damage_is_turned_too(saved):
    log = "".join(reversed([logcli(number, line) for number, line in enumerate(LINES)]))
    reading = scan(saved(gzip.compress(log.encode())[:-4]))
    assert (len(reading.builds), len(reading.problems)) == (2, 1)


@pytest.mark.parametrize("form", [*FORMS, without_labels])
@pytest.mark.parametrize(
    "seconds",
    [[9, 0, 1, 2, 3], [1, 2, 3, 0], [5, 4, 3, 2, *range(6, 30)], [5, 5, 4, 5], [3600, 3601, 0, 1]],
)
def test_a_few_steps_back_turn_nothing(saved, form, seconds):
    log = "".join(form(second, f"line {number}") for number, second in enumerate(seconds))
    assert text_of(saved(log)).decode() == log


@pytest.mark.parametrize("form", FORMS)
def test_writers_whose_clocks_differ_turn_nothing(saved, form):
    in_turns = [form(900 - 100 * writer + n, "x", writer) for n in range(3) for writer in range(9)]
    one_by_one = [form(900 - 100 * writer + n, "x", writer) for writer in range(9) for n in (0, 0, 1)]
    for log in "".join(in_turns), "".join(one_by_one):
        assert text_of(saved(log)).decode() == log
