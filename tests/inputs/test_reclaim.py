"""--truncate-at-mib."""

import errno

import pytest

from trtexporter.inputs.files import reclaim
from trtexporter.inputs.files.reclaim import Reclaimer

LIMIT = 100_000


def text(number):
    return f"line {number:04}\n" * 6000


def used(log):
    return log.path.stat().st_blocks * 512


@pytest.mark.parametrize("append", [True, False])
def test_the_file_stays_small_and_nothing_is_lost(follow, writer, append):
    log = writer(append=append)
    follower = follow(reclaimer=Reclaimer(LIMIT))
    for number in range(10):
        log.write(text(number))
        follower.catch_up()
        assert used(log) < LIMIT
    assert follower.sink.text(log.path) == "".join(map(text, range(10)))
    assert not follower.sink.drops


def test_what_a_restart_would_read_again_is_kept(follow, writer):
    log = writer(text=text(0) + text(1))
    reclaimer = Reclaimer(LIMIT, [{}])
    follower = follow(reclaimer=reclaimer)
    assert follower.step().waits_for_save
    assert used(log) > LIMIT
    saved = follower.book.positions()
    reclaimer.still_to_read = [saved.followed]
    log.write(text(2))
    follower.catch_up()
    assert used(log) < LIMIT
    follower.sink.data.clear()
    follower.restart(saved)
    assert follower.catch_up().text(log.path) == text(2)


def test_what_was_skipped_at_the_start_is_kept_through_a_restart(follow, writer):
    old = text(0) + text(1) + text(2)
    log = writer(text=old)
    follower = follow(reclaimer=Reclaimer(LIMIT), from_end=True)
    assert not follower.step().waits_for_save
    for number in range(3, 10):
        log.write(text(number))
        follower.catch_up()
        follower.restart()
    assert log.path.read_text().startswith(old)
    assert used(log) < len(old) + 1.1 * LIMIT


def test_where_there_are_no_holes_the_file_stays_whole_and_that_is_reported(follow, writer, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EOPNOTSUPP, "Operation not supported")

    monkeypatch.setattr(reclaim, "punch_hole", refuse)
    log = writer(text=text(0) + text(1))
    follower = follow(reclaimer=Reclaimer(LIMIT))
    follower.catch_up()
    assert log.path.read_text() == follower.sink.text(log.path) == text(0) + text(1)
    assert follower.health.problems == [f"{log.path}: cannot free its space: Operation not supported"]
