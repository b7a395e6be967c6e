"""Many files with unread bytes take turns."""

from itertools import groupby
from pathlib import Path

from trtexporter.inputs.files.rotation_chain import RotationChain

LINE = "x" * 99 + "\n"


def test_a_short_file_is_read_in_one_turn_and_a_long_one_gives_way(follow, writer):
    for name, lines in ("a.log", 10_000), ("b.log", 500), ("c.log", 500):
        writer(name, LINE * lines)
    follower = follow(catch_up=False)
    while follower.step(budget=16 << 10).more:
        pass
    turns = groupby(Path(block.origin.key).name for block in follower.sink.blocks)
    assert [name for name, _ in turns] == ["a.log", "b.log", "c.log", "a.log"]


def test_a_file_that_waits_unchanged_is_not_looked_for_at_each_sweep(follow, writer, monkeypatch):
    for number in range(30):
        writer(f"{number}.log", LINE)
    looks, locate = [], RotationChain.locate
    monkeypatch.setattr(
        RotationChain, "locate", lambda chain, at: looks.append(chain.path) or locate(chain, at)
    )
    follower = follow(catch_up=False)
    for _ in range(10):
        follower.step(budget=1)
    last = max(looks)
    assert last not in follower.sink.texts()
    assert looks.count(last) == 1


def test_a_file_that_is_rotated_while_it_waits_is_read_whole(follow, writer):
    writer("a.log", LINE * 1000)
    log, follower = writer("b.log", "first\n"), follow(catch_up=False)
    follower.step(budget=1)
    log.rotate()
    log.write("second\n")
    assert follower.catch_up().text(log.path) == "first\nsecond\n"
