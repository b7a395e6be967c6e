"""What holds for any sequence of lines."""

import random
from collections import Counter
from typing import get_args

import pytest

from tests.support import vocabulary as v
from tests.support.reading import Reading
from trtexporter.records.events import Kind, Signal, Stage
from trtexporter.tracking import states
from trtexporter.tracking.conclusions import Conclusions
from trtexporter.tracking.process import Process

GAPS = (0, 0, 0, 1, 2, 7, 20, 90, 900)


def test_every_pair_of_state_and_signal_is_in_the_table_once():
    assert list(states.TRANSITIONS) == list(get_args(states.State))[:-1]
    for state, row in states._ROWS.items():
        assert sorted(signal for signals in row.values() for signal in signals) == sorted(get_args(Signal)), (
            state
        )
        assert set(row) <= {*get_args(states.State), "another"}
    assert set(states.POLICIES) == set(get_args(Kind))


def test_an_end_or_a_timer_leaves_nothing_open():
    for kind in states.POLICIES:
        for state in states.TRANSITIONS:
            assert states.advance(kind, state, "ended", *[Stage.NONE] * 4, False).state in (
                *states.COUNTED,
                "dropped",
            )
            assert states.TRANSITIONS[state]["ended"] == states.TRANSITIONS[state]["timed_out"]


def jumble(rng):
    """Any lines in any order, each with the seconds before it."""
    lines = rng.sample(v.EVERY_LINE, rng.choice([4, 8, 16, len(v.EVERY_LINE)]))
    return [(rng.choice(GAPS), rng.choice(lines)) for _ in range(rng.randint(5, 60))]


def written(timeline):
    second = 0
    for gap, line in timeline:
        second += gap
        yield gap, v.stamped(second, line)


def scanned(timeline):
    return Reading().feed("".join(text for _, text in written(timeline))).end()


def live(timeline, rng):
    reading = Reading()
    for gap, text in written(timeline):
        reading.wait(gap).feed(text)
        if rng.random() < 0.1:
            reading.restart()
    return reading.end()


@pytest.fixture
def counts(monkeypatch):
    """Each attempt that was opened, and the outcomes that were counted for it."""
    seen = {}
    add, count = Process.add, Conclusions.count

    def spy_on_add(self, attempt):
        seen[id(attempt)] = attempt, []
        add(self, attempt)

    def spy_on_count(self, process, attempt, outcome):
        seen[id(attempt)][1].append(outcome)
        count(self, process, attempt, outcome)

    monkeypatch.setattr(Process, "add", spy_on_add)
    monkeypatch.setattr(Conclusions, "count", spy_on_count)
    return seen


def test_every_attempt_counts_once(counts, monkeypatch):
    """Only a failure that comes after the count, which must not be lost, is counted on top of it."""
    moves = set()

    def spy_on_advance(kind, state, signal, *others):
        moves.add((state, signal))
        return states.advance(kind, state, signal, *others)

    monkeypatch.setattr("trtexporter.tracking.attempt.advance", spy_on_advance)
    for seed in range(400):
        counts.clear()
        scanned(jumble(random.Random(seed)))
        for attempt, outcomes in counts.values():
            assert len(outcomes) <= 1 or outcomes == ["succeeded", "failed"], seed
            assert not outcomes or outcomes[-1] == states.COUNTED[attempt.state], seed
    assert {state for state, _ in moves} >= set(states.TRANSITIONS) - {"given_up"}
    assert {signal for _, signal in moves} >= set(get_args(Signal)) - {"cancelled"}


@pytest.mark.parametrize("seed", range(60))
def test_chunking_and_restarts_change_nothing(seed):
    rng = random.Random(seed)
    timeline = jumble(rng)
    data, pieces = "".join(text for _, text in written(timeline)).encode(), Reading()
    while data:
        size = rng.randint(1, 300)
        pieces.feed(data[:size])
        data = data[size:]
        if rng.random() < 0.3:
            pieces.restart()
    whole = scanned(timeline)
    assert pieces.end().results == whole.results
    assert sorted(pieces.scrape.text.splitlines()) == sorted(whole.scrape.text.splitlines())


WORK = None
"""Where a program is at work, and may take any time."""
PASS = (v.TACTICS, WORK, v.DETECTED, v.GENERATED)
RUN = (v.banner("RUNNING", "a"), v.PARSING, WORK, v.TACTICS, WORK)
STORIES = [
    ((v.CREATED, v.parsing("a"), WORK, *PASS, v.PEAK, WORK, v.LOADED, v.CONTEXT), ["succeeded"]),
    ((v.CREATED, *PASS, v.CONTEXT, *PASS, v.CONTEXT, *PASS, v.PEAK), ["succeeded"]),
    ((v.CREATED, *PASS, v.CONTEXT, v.CALIBRATING, WORK, *PASS, v.PEAK), ["succeeded"]),
    ((v.CREATED, v.TACTICS, WORK, v.BUILDER_ERROR, WORK, v.GENERATED, v.PEAK), ["succeeded"]),
    ((v.CREATED, v.TACTICS, WORK, v.NO_KERNEL, WORK, *PASS, v.PEAK), ["no_implementation", "succeeded"]),
    ((v.CREATED, v.TACTICS, v.NO_MEMORY, WORK, v.NO_KERNEL, "RuntimeError: no engine"), ["out_of_memory"]),
    ((v.CREATED, v.TACTICS, WORK, "Segmentation fault"), ["crashed"]),
    ((v.POLYGRAPHY_START, WORK, *PASS, v.PEAK, *PASS, v.PEAK, WORK, v.POLYGRAPHY_END), ["succeeded"]),
    ((v.POLYGRAPHY_START, WORK, v.NO_KERNEL, v.POLYGRAPHY_VERDICT), ["no_implementation"]),
    ((*RUN, v.GENERATED, WORK, v.BUILT, WORK, v.INFERRING, WORK, v.banner("PASSED", "a")), ["succeeded"]),
    ((*RUN, v.GENERATED, WORK, "Segmentation fault"), ["crashed"]),
    ((*RUN, v.NO_MEMORY, WORK, v.NOT_BUILT, WORK, v.banner("FAILED", "a")), ["out_of_memory"]),
    ((*RUN, v.BUILT, v.NOT_SAVED, v.NOT_SET_UP, v.banner("FAILED", "a")), ["file_io"]),
]


@pytest.mark.parametrize("seed", range(100))
def test_programs_count_the_same_at_any_pace_live_or_scanned(seed):
    rng = random.Random(seed)
    timeline, expected = [], []
    for lines, outcomes in rng.choices(STORIES, k=6):
        gap = rng.choice(GAPS)
        for line in lines:
            if line is WORK:
                gap = rng.choice(GAPS)
            else:
                timeline.append((gap, line))
                gap = rng.choice([0, 0, 1])
        expected += outcomes
    assert scanned(timeline).outcomes == live(timeline, rng).outcomes == expected


CORRECTED_OR_CORRECTING = (v.CALIBRATING, v.NOT_SAVED, v.NOT_SET_UP, v.NO_KERNEL, v.BAD_NODE)
"""After a long pause, a scan still takes the correction into the result that the daemon has counted."""


def stamped_jumble(rng, without=()):
    return [(gap, line) for gap, line in jumble(rng) if v.has_stamp(line) and line not in without]


def tally(reading):
    return Counter((type(result).__name__, result.outcome) for result in reading.results)


@pytest.mark.parametrize("seed", range(100))
def test_stamped_lines_give_the_same_outcomes_live_as_scanned(seed):
    rng = random.Random(seed)
    timeline = stamped_jumble(rng, without=CORRECTED_OR_CORRECTING)
    assert tally(live(timeline, rng)) == tally(scanned(timeline))


@pytest.mark.parametrize("seed", range(100))
def test_no_timer_loses_a_failure_that_a_scan_finds(seed):
    rng = random.Random(seed)
    timeline = stamped_jumble(rng)
    lost = tally(scanned(timeline)) - tally(live(timeline, rng))
    assert [kind for kind, outcome in lost if outcome == "failed"] == []
