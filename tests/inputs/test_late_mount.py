"""Saved paths that are absent at start-up: on a volume that is mounted late, or really deleted."""

import shutil

import pytest

from tests.support import logs
from tests.support.rotation_model import Counting
from trtexporter.inputs.files.absent_paths import MOUNT_WAIT_SECONDS
from trtexporter.records.sources import Block

POD_LOG = "volume/pods/ml_build_0a1b/main/0.log"
OTHER_POD_LOG = "volume/pods/ml_other_2c3d/main/0.log"
PODS = "volume/pods/*/*/*.log"


def wait(follower, seconds):
    for _ in range(10):
        follower.catch_up(after=min(seconds, 10) / 10)
    for _ in range(10, seconds, 30):
        follower.catch_up(after=30)
    return follower.sink


@pytest.fixture
def unmount(tmp_path):
    """Takes `volume` away, leaves these folders and files in its place, and returns what mounts it again."""

    def mount():
        shutil.rmtree(tmp_path / "volume", ignore_errors=True)
        (tmp_path / "unmounted").rename(tmp_path / "volume")

    def take_away(*left):
        (tmp_path / "volume").rename(tmp_path / "unmounted")
        for name in left:
            (tmp_path / name).mkdir() if name.endswith("/") else (tmp_path / name).touch()
        return mount

    return take_away


@pytest.mark.parametrize("seconds", [7, 600])
@pytest.mark.parametrize("left", [[], ["volume/"], ["volume/", "volume/pods/", "volume/NOT_MOUNTED.log"]])
@pytest.mark.parametrize(
    ("name", "glob"),
    [("volume/build.log", "volume/*.log"), ("volume/build.log", "v*/*.log"), (POD_LOG, PODS)],
)
def test_a_build_on_a_late_volume_counts_once(follow, writer, unmount, name, glob, left, seconds):
    log = writer(name, logs.build_start())
    follower = follow(glob, sink=Counting())
    follower.stop()
    log.write(logs.build_success())
    mount = unmount(*left)
    follower.restart()
    assert str(log.path) not in wait(follower, seconds).closed
    mount()
    sink = wait(follower, 10)
    scan = Counting()
    scan.feed(Block(sink.blocks[0].origin, log.path.read_bytes(), 0))
    assert (sink.counts(), sink.drops) == (scan.counts(), {})


def test_its_timers_are_held_and_its_position_outlasts_another_restart(follow, writer, unmount):
    log = writer("volume/build.log", "one\n")
    follower = follow("volume/*.log")
    saved = follower.book.positions().followed
    log.write("two\n")
    mount = unmount()
    for _ in range(2):
        follower.restart()
        assert follower.step().behind == {str(log.path): True}
        wait(follower, 60)
        assert follower.book.positions().followed == saved
    mount()
    assert follower.step().behind == {str(log.path): False}
    assert follower.sink.texts() == {str(log.path): "one\ntwo\n"}


@pytest.mark.parametrize("glob", [PODS, "containers/*.log"])
def test_what_a_pod_did_meanwhile_is_read_in_order(follow, writer, unmount, tmp_path, glob):
    log = writer(POD_LOG, "one\n")
    (tmp_path / "containers").mkdir()
    link = tmp_path / f"containers/build_ml_main-{'0' * 64}.log"
    link.symlink_to(log.path)
    follower = follow(glob)
    follower.stop()
    for text in ("two\n", "three\n"):
        log.write(text)
        log.rotate(dated=True)
    log.write("four\n")
    mount = unmount("volume/")
    follower.restart()
    wait(follower, 60)
    mount()
    sink = follower.catch_up()
    assert (list(sink.texts().values()), sink.closed, sink.drops) == (["one\ntwo\nthree\nfour\n"], [], {})


def test_a_path_that_was_saved_in_mid_rotation_loses_nothing(follow, writer, unmount):
    log = writer("volume/build.log", "one\n")
    follower = follow("volume/*.log")
    log.rename()
    follower.catch_up()
    log.write("two\n")
    mount = unmount()
    follower.restart()
    wait(follower, 60)
    mount()
    sink = follower.catch_up()
    assert (sink.texts(), sink.drops) == ({str(log.path): "one\ntwo\n"}, {})


def test_a_log_that_was_made_and_rotated_meanwhile_is_read_whole(follow, writer, unmount):
    writer("volume/old.log", "old\n")
    follower = follow("volume/*.log")
    new = writer("volume/new.log", "one\n")
    new.rotate()
    new.write("two\n")
    mount = unmount()
    follower.restart()
    wait(follower, 60)
    mount()
    assert follower.catch_up().text(new.path) == "one\ntwo\n"


def test_one_volume_does_not_vouch_for_another(follow, writer, unmount):
    writer("volume/build.log", "late\n")
    writer("volume2/build.log", "on time\n")
    follower = follow("volume*/*.log")
    unmount("volume/")
    follower.restart()
    assert wait(follower, 60).closed == []


def test_a_file_that_was_moved_within_the_glob_is_not_waited_for(follow, writer, tmp_path):
    log = writer("new/build.log", "one\n" * 300)
    follower = follow("*/*.log")
    (tmp_path / "new").rename(tmp_path / "done")
    log.write("two\n")
    follower.restart()
    assert follower.catch_up().texts() == {str(log.path): "one\n" * 300 + "two\n"}


@pytest.mark.parametrize("is_late", [False, True])
def test_a_deleted_pod_ends_soon_once_any_other_pod_has_logs(follow, writer, unmount, is_late):
    log = writer(POD_LOG, "one\n")
    follower = follow("volume/pods/ml_build*/*/*.log")
    writer(OTHER_POD_LOG)
    shutil.rmtree(log.path.parents[1])
    follower.restart()
    if is_late:
        mount = unmount("volume/", "volume/pods/", "volume/pods/lost+found/")
        assert wait(follower, 60).closed == []
        mount()
    sink = wait(follower, 7)
    assert (sink.closed, sink.restarted, follower.book.followed) == ([str(log.path)], [], {})


def test_a_container_that_restarted_and_lost_its_old_log_ends_as_restarted(follow, writer):
    log = writer(POD_LOG, "one\n")
    follower = follow(PODS)
    writer(POD_LOG.replace("0.log", "2.log"), "again\n")
    log.path.unlink()
    follower.restart()
    assert follower.catch_up().restarted == [str(log.path)]


def test_a_deleted_file_ends_soon_if_another_saved_file_is_still_beside_it(follow, writer):
    gone, _ = writer("a.log", "one\n"), writer("b.log", "two\n")
    follower = follow()
    gone.path.unlink()
    follower.restart()
    assert wait(follower, 7).closed == [str(gone.path)]


def test_the_wait_is_bounded_and_setting_the_clock_does_not_use_it_up(follow, writer, unmount):
    log = writer("volume/build.log", "one\n")
    follower = follow("volume/*.log")
    unmount()
    follower.restart()
    follower.catch_up()
    follower.catch_up(after=1e9)
    assert wait(follower, MOUNT_WAIT_SECONDS - 200).closed == []
    assert wait(follower, 300).closed == [str(log.path)]
    assert follower.book.followed == {}
