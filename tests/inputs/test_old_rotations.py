"""Rotations that we never saw at their path: from before we came, or gzipped while we were away."""

import gzip
import os
import random
import tracemalloc
from contextlib import suppress

import pytest
from msgspec.structs import replace

from tests.support import logs
from tests.support.serving import serving
from tests.support.writers import Writer
from trtexporter.state.positions import FilePositions

POD_LOG = "pods/ml_triton-0_0a1b-2c3d/main/0.log"
PODS = "pods/*/*/*.log"


def text(name, lines=200):
    return "".join(f"{name} line {number}\n" for number in range(lines))


def compress(path, mtime):
    packed = path.with_name(f"{path.name}.gz")
    packed.write_bytes(gzip.compress(path.read_bytes()))
    os.utime(packed, (mtime, mtime))
    path.unlink()
    return packed


def rotate_as_the_kubelet(log, clock):
    """It gzips the earlier rotation first, which gives that a later mtime than the live log has."""
    if log.rotations:
        log.rotations[-1] = compress(log.rotations[-1], clock.advance(10))
    log.rotate(dated=True)


def rotate_as_logrotate(log, _clock):
    """With `compress` and `dateext`. The mtime stays."""
    log.rotate(dated=True)
    log.rotations[-1] = compress(log.rotations[-1], int(log.rotations[-1].stat().st_mtime))


def write_rotated(log, clock, names, rotate=rotate_as_the_kubelet):
    for name in names:
        clock.advance(5)
        log.write(text(name))
        rotate(log, clock)
    return "".join(map(text, names))


@pytest.mark.parametrize("glob", [PODS, f"{PODS}*", "containers/*.log"])
@pytest.mark.parametrize("is_there_at_the_start", [True, False])
def test_a_pods_rotations_are_read_oldest_first_and_once(
    follow, writer, clock, tmp_path, glob, is_there_at_the_start
):
    follower = None if is_there_at_the_start else follow(glob)
    log = writer(POD_LOG)
    (tmp_path / "containers").mkdir()
    (tmp_path / "containers/link.log").symlink_to(log.path)
    written = write_rotated(log, clock, "abc")
    log.write("live\n")
    follower = follower or follow(glob)
    follower.catch_up()
    for name in "de":
        follower.catch_up(after=2 * 86400)
        follower.catch_up(after=2 * 86400)
        write_rotated(log, clock, name)
        follower.restart()
    assert list(follower.catch_up().texts().values()) == [written + "live\n" + text("d") + text("e")]
    assert not follower.sink.drops


def test_a_rotation_that_is_being_gzipped_is_read_once(follow, writer, clock):
    log = writer(POD_LOG)
    written = write_rotated(log, clock, "ab")
    for suffix in ("gz", "tmp"):
        writer(f"{log.rotations[-1]}.{suffix}", gzip.compress(text("b").encode()))
    assert follow(PODS).sink.texts() == {str(log.path): written}


@pytest.mark.parametrize("last_words", ["", "old\n"])
def test_from_the_end_skips_them(follow, writer, clock, last_words):
    log = writer(POD_LOG)
    write_rotated(log, clock, "ab")
    log.write(last_words)
    follower = follow(PODS, from_end=True)
    written = write_rotated(log, clock, "c")
    assert follower.catch_up().texts() == {str(log.path): written}


def test_an_ended_run_whose_last_file_is_empty_is_not_read_again(follow, writer, clock):
    log = writer(POD_LOG)
    written = write_rotated(log, clock, "abc")
    restarted = writer(POD_LOG.replace("0.log", "1.log"), "again\n")
    follower = follow(PODS)
    for _ in range(3):
        follower.catch_up(after=2 * 86400)
    follower.restart()
    assert list(follower.catch_up().texts().items()) == [
        (str(log.path), written),
        (str(restarted.path), "again\n"),
    ]


def test_a_pods_log_that_is_deleted_and_made_again_does_not_bring_them_back(follow, writer, clock):
    log = writer(POD_LOG)
    written = write_rotated(log, clock, "abc")
    follower = follow(PODS)
    log.path.unlink()
    for _ in range(4):
        follower.catch_up(after=2 * 86400)
    log.reopen()
    log.write("new\n")
    assert follower.catch_up().texts() == {str(log.path): written + "new\n"}


@pytest.mark.parametrize(
    ("name", "rotate"), [(POD_LOG, rotate_as_the_kubelet), ("a/b/c.log", rotate_as_logrotate)]
)
def test_a_log_that_is_rotated_and_gzipped_while_we_are_down_is_read_on(follow, writer, clock, name, rotate):
    log = writer(name)
    follower = follow("**/*.log")
    written = write_rotated(log, clock, "a", rotate)
    clock.advance(5)
    log.write("read before\n")
    follower.catch_up()
    follower.stop()
    written += "read before\n" + write_rotated(log, clock, "bcd", rotate)
    follower.restart()
    assert (follower.catch_up().texts(), follower.sink.drops) == ({str(log.path): written}, {})


def rotate_as_docker(log, clock):
    """With `compress`. The mtime is that of the gzipping."""
    for number in range(5, 0, -1):
        with suppress(FileNotFoundError):
            os.rename(f"{log.path}.{number}.gz", f"{log.path}.{number + 1}.gz")  # noqa: PTH104
    log.rotate()
    compress(log.rotations.pop(), clock.advance(0.1))


@pytest.mark.parametrize(
    ("name", "rotate"), [("ab-json.log", rotate_as_docker), ("a.log", rotate_as_logrotate)]
)
def test_rotations_that_are_gzipped_between_two_looks_are_read(follow, writer, clock, name, rotate):
    log, follower, written = writer(name), follow(), ""
    for names in ("a", "bc", "def"):
        written += write_rotated(log, clock, names, rotate)
        assert follower.catch_up().texts() == {str(log.path): written}


def test_a_log_that_was_empty_when_we_stopped_is_found_among_its_gzipped_rotations(follow, writer, clock):
    log, follower = writer(), follow()
    written = write_rotated(log, clock, "a", rotate_as_logrotate)
    follower.catch_up()
    follower.catch_up(after=60)
    follower.stop()
    written += write_rotated(log, clock, "bc", rotate_as_logrotate)
    follower.restart()
    assert follower.catch_up().texts() == {str(log.path): written}


def test_a_place_that_an_earlier_release_saved_is_found_in_a_gzipped_rotation(follow, writer, clock):
    log = writer(POD_LOG, "read before\n")
    follower = follow(PODS)
    saved = {name: (replace(cursor, after=None),) for name, (cursor,) in follower.book.followed.items()}
    follower.stop()
    written = write_rotated(log, clock, "abc")
    follower.restart(FilePositions(saved))
    assert follower.catch_up().texts() == {str(log.path): "read before\n" + written}


@pytest.mark.parametrize("read_before", ["", "read before\n"])
def test_a_rotation_that_the_kubelet_has_deleted_unread_is_counted(follow, writer, clock, read_before):
    log = writer(POD_LOG)
    oldest = write_rotated(log, clock, "a")
    log.write(read_before)
    follower = follow(PODS)
    follower.catch_up()
    follower.stop()
    write_rotated(log, clock, "b")
    kept = write_rotated(log, clock, "cd")
    for old in log.rotations[:2]:
        old.unlink()
    follower.restart()
    sink = follower.catch_up()
    assert (sink.text(log.path), list(sink.drops)) == (oldest + read_before + kept, ["file_lost"])


def test_an_ordinary_logs_rotations_are_read_only_if_they_are_newer_than_our_last_look(follow, writer, clock):
    old = writer("old.log")
    write_rotated(old, clock, "ab", rotate_as_logrotate)
    follower = follow()
    follower.stop()
    new = writer("new.log")
    written = write_rotated(new, clock, "cd", rotate_as_logrotate)
    follower.restart()
    assert follower.catch_up().texts() == {str(new.path): written}


@pytest.mark.parametrize("damage", [lambda data: data[:-300], lambda _: b"no gzip"], ids=["cut", "other"])
def test_a_damaged_one_is_counted_and_holds_nothing_up(follow, writer, clock, damage):
    log = writer(POD_LOG)
    write_rotated(log, clock, "ab")
    log.rotations[0].write_bytes(damage(log.rotations[0].read_bytes()))
    sink = follow(PODS).sink
    assert text("a").startswith(sink.text(log.path).removesuffix(text("b")))
    assert (sink.text(log.path).endswith(text("b")), sink.drops) == (True, {"file_lost": 1})


def test_many_pods_are_unpacked_one_at_a_time(follow, writer):
    follower, sizes, content = follow(PODS), [], gzip.compress(b"a line of some length\n" * 100_000)
    follower.sink.feed = lambda block: sizes.append(len(block.data))
    for number in range(30):
        log = writer(POD_LOG.replace("triton-0", f"triton-{number}"))
        writer(f"{log.path}.20260314-090000.gz", content)
    tracemalloc.start()
    try:
        follower.catch_up()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert sum(sizes) == 30 * 2_200_000
    assert peak < 8 << 20


@pytest.mark.parametrize("seed", range(100))
def test_a_story_of_the_kubelet_and_crashes_loses_and_repeats_nothing(follow, writer, clock, seed):
    rng, log, written = random.Random(seed), writer(POD_LOG), ""
    for name in "abc"[: rng.randrange(4)]:
        written += write_rotated(log, clock, name)
    follower = follow(PODS, max_open=rng.choice([2, 256]), catch_up=False)
    saved = follower.book.positions(), follower.sink.data.copy()
    story = rng.choices(["write", "rotate", "read", "save", "crash"], [4, 3, 5, 2, 2], k=40)
    for number, step in enumerate(story):
        if step in ("write", "rotate"):
            log.write(more := text(number, rng.choice([1, 100, 2000])))
            written += more
        if step == "rotate":
            rotate_as_the_kubelet(log, clock)
        elif step == "read":
            follower.step(budget=rng.choice([1, 20_000, 1 << 20]))
        elif step == "save":
            saved = follower.book.positions(), follower.sink.data.copy()
        elif step == "crash":
            follower.restart(saved[0])
            follower.sink.data = saved[1].copy()
    follower.catch_up()
    assert follower.catch_up(after=3).text(log.path) == written, story


def test_a_triton_that_became_ready_three_rotations_ago_is_ready(tmp_path, clock):
    log = Writer(tmp_path / POD_LOG)
    loaded = "I0314 09:00:01.000000 1 model_lifecycle.cc:839] \"successfully loaded 'resnet'\"\n"
    for part in (loaded + logs.build_start(), logs.build_success(), logs.failed("bert")):
        log.write("".join(f"2026-03-14T09:00:00Z stdout F {line}\n" for line in part.splitlines()))
        rotate_as_the_kubelet(log, clock)
    log.close()
    with serving(tmp_path, "--file", tmp_path / PODS) as server:
        scrape = server.wait_for_builds(2, workload="triton")
    assert (scrape.total("trt_model_ready", pod="triton-0"), scrape.total("engine_build_seconds_sum")) == (
        1,
        42.5,
    )
