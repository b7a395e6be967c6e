"""Each mishap that can befall a followed file, with the clock stepped by hand."""

import errno
import os
import shutil

import pytest

from tests.support.following import open_descriptors
from tests.support.rotation_model import Story
from trtexporter.inputs.files.decision import GRACE_SECONDS

FIRST, SECOND, THIRD = (f"{word} line\n" * 200 for word in ("first", "second", "third"))
ROTATIONS = {
    "docker": lambda log: log.rotate(),
    "kubelet": lambda log: log.rotate(dated=True),
    "copytruncate": lambda log: log.copytruncate(),
}
each_rotation = pytest.mark.parametrize("rotate", ROTATIONS.values(), ids=ROTATIONS)
each_glob = pytest.mark.parametrize("glob", ["*.log", "*.log*"])


@pytest.mark.parametrize("seed", range(150))
def test_a_story_of_writes_rotations_and_crashes_loses_and_repeats_nothing(seed, tmp_path):
    Story(seed, tmp_path).tell()


@each_glob
@each_rotation
def test_rotation_before_the_last_lines_were_read(follow, writer, rotate, glob):
    log = writer(text=FIRST)
    follower = follow(glob)
    log.write(SECOND)
    rotate(log)
    log.write(THIRD)
    follower.catch_up()
    sink = follower.catch_up(after=60)
    assert sink.texts() == {str(log.path): FIRST + SECOND + THIRD}
    assert (sink.closed, sink.drops) == ([], {})


@each_glob
def test_a_file_that_is_copied_cut_and_then_renamed_between_two_looks(follow, writer, glob):
    log = writer(text=FIRST)
    follower = follow(glob)
    log.write(SECOND)
    log.copytruncate()
    log.write(THIRD)
    log.rotate()
    log.write("last\n")
    follower.catch_up()
    assert follower.catch_up(after=60).texts() == {str(log.path): FIRST + SECOND + THIRD + "last\n"}


@each_glob
@each_rotation
def test_two_rotations_while_down(follow, writer, rotate, glob):
    log = writer(text="older than the first start\n")
    rotate(log)
    log.write(FIRST)
    follower = follow(glob)
    before = follower.sink.text(log.path)
    follower.stop()
    for text in (SECOND, THIRD):
        log.write(text)
        rotate(log)
    log.write("last\n")
    follower.restart()
    assert follower.catch_up().texts() == {str(log.path): before + SECOND + THIRD + "last\n"}


def test_writer_that_is_slow_to_reopen(follow, writer):
    log = writer(text=FIRST)
    follower = follow()
    log.rename()
    follower.catch_up()
    follower.catch_up(after=3600)
    log.write(SECOND)
    log.reopen()
    log.write(THIRD)
    assert follower.catch_up().texts() == {str(log.path): FIRST + SECOND + THIRD}


def test_rotated_file_is_compressed_and_unlinked_under_its_writer(follow, writer):
    log = writer(text=FIRST)
    follower = follow("*")
    log.rename()
    log.rotations[0].with_suffix(".1.gz").write_bytes(b"\x1f\x8b")
    log.rotations[0].unlink()
    follower.catch_up()
    log.write(SECOND)
    log.reopen()
    log.write(THIRD)
    assert follower.catch_up().texts() == {str(log.path): FIRST + SECOND + THIRD}


def test_rotated_and_compressed_while_down_is_reported_as_lost(follow, writer):
    log = writer(text=FIRST)
    follower = follow()
    follower.stop()
    log.write(SECOND)
    log.rotate()
    log.write(THIRD)
    log.rotations[0].unlink()
    follower.restart()
    sink = follower.catch_up()
    assert (sink.text(log.path), sink.drops) == (FIRST + THIRD, {"file_lost": 1})


def test_kubelet_renames_the_log_back(follow, writer):
    log = writer(text=FIRST)
    follower = follow()
    log.rename(dated=True)
    follower.catch_up()
    log.rotations[0].replace(log.path)
    log.write(SECOND)
    follower.catch_up()
    sink = follower.catch_up(after=1e6)
    assert (sink.texts(), sink.closed) == ({str(log.path): FIRST + SECOND}, [])


def test_copytruncate_leaves_a_huge_hole_under_a_writer_without_append(follow, writer):
    log = writer(text=FIRST, append=False)
    follower = follow()
    os.lseek(log._descriptor, 1 << 36, os.SEEK_SET)
    log.truncate()
    log.write(SECOND)
    sink = follower.catch_up()
    assert sink.text(log.path) == FIRST + SECOND
    assert len(sink.data[str(log.path)]) < 1 << 20


def test_lines_read_between_copy_and_cut_do_not_make_the_copy_look_new(follow, writer):
    log = writer(text=FIRST)
    follower = follow("*.log*")
    log.copy()
    log.write(SECOND)
    follower.step()
    log.truncate()
    log.write(THIRD)
    follower.catch_up()
    assert follower.catch_up(after=60).texts() == {str(log.path): FIRST + SECOND + THIRD}


@pytest.mark.parametrize("replace", ["overwrite", "recreate"])
@pytest.mark.parametrize("while_down", [False, True])
def test_rerun_of_the_same_size_with_the_same_first_and_last_lines(follow, writer, replace, while_down):
    first, second = (f"{'RUNNING ' * 300}\n{seconds}\n{'PASSED ' * 80}\n" for seconds in (41, 42))
    log = writer(text=first)
    follower = follow()
    if while_down:
        follower.stop()
    getattr(log, replace)()
    log.write(second)
    if while_down:
        follower.restart()
    assert follower.catch_up().texts() == {str(log.path): first + second}


def test_touch_repeats_nothing(follow, writer):
    log = writer(text=FIRST)
    follower = follow()
    log.path.touch()
    assert follower.catch_up().text(log.path) == FIRST


def test_log_sent_again_by_rsync_is_read_on_from_its_old_end(follow, writer, tmp_path):
    log = writer(text=FIRST)
    follower = follow()
    writer(".partial", FIRST + SECOND).path.replace(log.path)
    assert follower.catch_up().texts() == {str(log.path): FIRST + SECOND}


def test_logs_moved_to_a_new_volume_while_down(follow, writer, tmp_path):
    log = writer(text="short\n")
    follower = follow()
    follower.stop()
    shutil.copy2(log.path, tmp_path / "moved").replace(log.path)
    follower.restart()
    assert follower.catch_up().texts() == {str(log.path): "short\n"}


def test_deleted_file_is_drained_then_let_go_and_its_stream_ends(follow, writer):
    log = writer(text=FIRST)
    follower = follow()
    open_before = open_descriptors()
    log.path.unlink()
    log.write(SECOND)
    assert follower.catch_up().closed == []
    sink = follower.catch_up(after=GRACE_SECONDS)
    assert (sink.text(log.path), sink.closed) == (FIRST + SECOND, [str(log.path)])
    assert open_descriptors() == open_before - 1
    assert follower.book.positions().followed == {}


@pytest.mark.parametrize("new_name", ["new/renamed.log", "done/build.log"])
def test_file_renamed_within_the_glob_keeps_its_place(follow, writer, tmp_path, new_name):
    log = writer("new/build.log", FIRST)
    follower = follow("*/*.log")
    (tmp_path / "done").mkdir()
    log.path.rename(tmp_path / new_name)
    log.write(SECOND)
    for _ in range(3):
        follower.catch_up(after=1e5)
    follower.restart()
    assert follower.catch_up().texts() == {str(log.path): FIRST + SECOND}


def test_mount_that_vanishes_and_comes_back(follow, writer, tmp_path):
    log = writer("mount/build.log", FIRST)
    follower = follow("mount/*.log")
    (tmp_path / "mount").rename(tmp_path / "away")
    follower.catch_up()
    assert follower.catch_up(after=60).closed == [str(log.path)]
    (tmp_path / "away").rename(tmp_path / "mount")
    log.write(SECOND)
    assert follower.catch_up(after=60).texts() == {str(log.path): FIRST + SECOND}


def test_nuls_that_nfs_shows_in_place_of_fresh_bytes(follow, writer):
    log = writer(text=FIRST, append=False)
    follower = follow()
    log.write(bytes(len(SECOND)) + THIRD.encode())
    follower.catch_up()
    os.pwrite(log._descriptor, SECOND.encode(), len(FIRST))
    assert follower.catch_up().data[str(log.path)].decode() == FIRST + SECOND + THIRD


def test_nuls_that_stay_hold_nothing_up_for_long(follow, writer):
    log = writer(text=FIRST)
    follower = follow()
    log.write((bytes(100) + b"x\n") * 50)
    follower.catch_up()
    assert follower.catch_up(after=3).text(log.path) == FIRST + "x\n" * 50


def test_stale_nfs_handle_is_reported_and_reopened(follow, writer, monkeypatch):
    log = writer(text=FIRST)
    follower = follow()
    log.write(SECOND)

    def stale(*_):
        raise OSError(errno.ESTALE, os.strerror(errno.ESTALE))

    with monkeypatch.context() as patch:
        patch.setattr(os, "pread", stale)
        assert follower.step().behind == {str(log.path): True}
    assert (follower.health.unreadable, follower.health.problems) == (1, [f"{log.path}: Stale file handle"])
    assert follower.catch_up(after=3).text(log.path) == FIRST + SECOND
    assert follower.health.unreadable == 0
