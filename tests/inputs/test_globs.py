"""Which files are followed, under which name, and from where."""

import os

import pytest

from tests.support.following import open_descriptors
from trtexporter.inputs.files import followed_paths
from trtexporter.inputs.files.blocks import BLOCK_BYTES

POD = "pods/ml_build-7x2kq_0a1b-2c3d/main"


def names(sink, folder):
    return sorted(os.path.relpath(key, folder) for key in sink.texts())


@pytest.mark.parametrize(
    ("glob", "exclude", "followed"),
    [
        ("*.log", [], ["a.log", "with space.log"]),
        ("*", [], ["a.log", "b.txt", "with space.log"]),
        ("**/*.log", [], ["a.log", "deep/er/d.log", "deep/c.log", "with space.log"]),
        ("deep/**", [], ["deep/c.log", "deep/er/d.log"]),
        ("./deep//?.log", [], ["deep/c.log"]),
        ("[ab].*", ["*.txt"], ["a.log"]),
        ("**/*.log", ["**/deep/**", "with*"], ["a.log"]),
    ],
)
def test_what_a_glob_matches(follow, writer, tmp_path, glob, exclude, followed):
    for name in ["a.log", "b.txt", "with space.log", ".hidden.log", "old.gz", "deep/c.log", "deep/er/d.log"]:
        writer(name, name)
    assert names(follow(glob, exclude=exclude).sink, tmp_path) == sorted(followed)


def test_file_and_folder_that_appear_later_are_read_from_the_start_and_labelled(follow, writer):
    follower = follow("{team}/{model}.log", from_end=True)
    assert follower.health.matched == 0
    writer("vision/yolo.log", "text\n")
    [block] = follower.catch_up().blocks
    assert (block.data, block.origin.model, block.origin.labels) == (b"text\n", "yolo", (("team", "vision"),))
    assert (follower.health.matched, follower.health.active) == (1, 1)


def test_twins_with_the_same_bytes_both_count(follow, writer, tmp_path):
    writer("build.log", "the same\n" * 500)
    writer("build-2.log", "the same\n" * 500)
    assert names(follow().sink, tmp_path) == ["build-2.log", "build.log"]


def test_one_file_under_three_names_and_two_globs_is_read_once(follow, writer, tmp_path):
    log = writer("real.log", "text\n")
    (tmp_path / "link.log").symlink_to(log.path)
    os.link(log.path, tmp_path / "same.log")
    assert follow("*.log", "r*").catch_up(after=60).texts() == {str(log.path): "text\n"}


def test_rotation_behind_a_symlink_while_down(follow, writer, tmp_path):
    log = writer(f"{POD}/0.log", "one\n")
    (tmp_path / "link.log").symlink_to(log.path)
    follower = follow()
    follower.stop()
    log.write("two\n")
    log.rotate(dated=True)
    log.write("three\n")
    follower.restart()
    assert follower.catch_up().texts() == {str(tmp_path / "link.log"): "one\ntwo\nthree\n"}


def test_symlink_pointed_at_the_next_run(follow, writer, tmp_path):
    link = tmp_path / "latest.log"
    link.symlink_to(writer("runs/first", "one\n").path)
    follower = follow()
    link.unlink()
    link.symlink_to(writer("runs/second", "two\n").path)
    assert follower.catch_up().texts() == {str(link): "one\ntwo\n"}


def test_rotations_found_at_the_first_start_are_one_stream_oldest_first(follow, writer):
    log = writer(text="one\n")
    for text in ("two\n", "three\n"):
        log.rotate()
        log.write(text)
    assert follow("*.log*").sink.texts() == {str(log.path): "one\ntwo\nthree\n"}


def test_backup_copy_is_never_read_but_a_namesake_is(follow, writer, tmp_path):
    log = writer(text="one\n")
    follower = follow("*")
    writer("build.log.bak", "one\n")
    writer("build.log.4711", "another process\n")
    follower.catch_up()
    log.overwrite()
    log.write("two\n")
    follower.catch_up()
    assert names(follower.catch_up(after=60), tmp_path) == ["build.log", "build.log.4711"]


def test_the_containers_next_log_ends_the_last_and_waits_for_it(follow, writer):
    first = writer(f"{POD}/9.log", "x" * 3 * BLOCK_BYTES)
    second = writer(f"{POD}/10.log", "restarted\n")
    follower = follow("pods/*/*/*.log")
    assert follower.sink.closed == [str(first.path)]
    assert follower.sink.blocks[-1].origin.key == str(second.path)
    writer(f"{POD}/11.log")
    assert follower.catch_up().closed == [str(first.path), str(second.path)]
    blocks = len(follower.sink.blocks)
    follower.restart()
    assert len(follower.catch_up(after=1e6).blocks) == blocks
    assert follower.health.matched == 3


def test_a_restarted_container_is_told_from_a_deleted_pod(follow, writer):
    first = writer(f"{POD}/0.log", "one\n")
    follower = follow("pods/*/*/*.log")
    second = writer(f"{POD}/1.log", "two\n")
    follower.catch_up()
    second.path.unlink()
    follower.catch_up()
    sink = follower.catch_up(after=60)
    assert (sink.closed, sink.restarted) == ([str(first.path), str(second.path)], [str(first.path)])


def test_a_restart_is_dated_by_the_first_record_of_the_next_log(follow, writer):
    writer(f"{POD}/0.log", "one\n")
    writer(f"{POD}/1.log", "2001-09-09T01:46:40.5Z stdout F two\n2001-09-19T00:00:00Z stdout F three\n")
    (ending,) = follow("pods/*/*/*.log").catch_up().endings
    assert (ending.how, ending.time) == ("restarted", 1_000_000_000.5)


def test_starting_at_the_end_skips_rotations_too_and_only_once(follow, writer):
    log = writer(text="older\n")
    log.rotate()
    log.write("old\n")
    follower = follow("*.log*", from_end=True)
    log.write("new\n")
    follower.catch_up()
    follower.stop()
    log.write("while down\n")
    follower.restart()
    assert follower.catch_up().texts() == {str(log.path): "new\nwhile down\n"}


def test_starting_at_the_end_of_a_utf16_file(follow, writer):
    log = writer(text="old\n".encode("utf-16"))
    follower = follow(from_end=True)
    log.write("new\n".encode("utf-16")[2:])
    assert follower.catch_up().data[str(log.path)].decode("utf-16") == "new\n"


def test_a_backlog_is_dated_by_mtime_and_live_bytes_by_the_clock(follow, writer, clock):
    log = writer(text="old\n")
    written_at = clock.now
    clock.advance(86_400)
    follower = follow()
    log.write("new\n")
    old, new = follower.catch_up().blocks
    assert (old.time, old.tail) == (pytest.approx(written_at, abs=1e-3), b"old\n")
    assert (new.time, new.tail) == (clock.now, None)


def test_a_big_backlog_does_not_hold_up_a_small_file(follow, writer):
    follower = follow()
    big, small = writer("a.log", "x" * 10 * BLOCK_BYTES), writer("b.log", "small\n")
    batch = follower.step(budget=2 * BLOCK_BYTES)
    assert follower.sink.text(small.path) == "small\n"
    assert batch.behind[str(big.path)]
    assert follower.health.behind_bytes == 10 * BLOCK_BYTES - len(follower.sink.text(big.path)) > 0


def test_descriptors_stay_bounded_with_thousands_of_files(follow, tmp_path):
    paths = [tmp_path / f"{number}.log" for number in range(3000)]
    for path in paths:
        path.write_text("one\n")
    open_before = open_descriptors()
    follower = follow()
    for path in paths:
        with path.open("a") as file:
            file.write("two\n")
    assert follower.catch_up().texts() == {str(path): "one\ntwo\n" for path in paths}
    assert open_descriptors() - open_before <= 256


def test_files_past_the_limit_are_reported_once_and_read_when_there_is_room(follow, writer, monkeypatch):
    monkeypatch.setattr(followed_paths, "MAX_FILES", 2)
    first, _, third = (writer(f"{name}.log", name) for name in "abc")
    follower = follow()
    assert follower.catch_up().drops == {"file_limit": 1}
    assert follower.health.problems == [f"{third.path}: Past the limit of 2 files"]
    first.path.unlink()
    for _ in range(3):
        follower.catch_up(after=10)
    assert follower.sink.text(third.path) == "c"


def test_a_file_that_the_globs_no_longer_match_ends_and_keeps_its_place(follow, writer):
    log = writer(text="one\n" * 300)
    without = follow("other")
    without.restart(follow().book.positions())
    assert without.catch_up().closed == [str(log.path)]
    log.write("two\n")
    again = follow("*.log")
    again.sink.data.clear()
    again.restart(without.book.positions())
    assert again.catch_up().texts() == {str(log.path): "two\n"}


def test_a_name_that_is_not_utf8_survives_a_restart(follow, writer):
    log = writer(os.fsdecode(b"caf\xe9 100%41.log"), "one\n")
    follower = follow()
    log.write("two\n")
    follower.restart()
    assert list(follower.catch_up().texts().values()) == ["one\ntwo\n"]
