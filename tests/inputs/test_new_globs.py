"""The reader is given other globs while it runs."""

from tests.support.following import open_descriptors


def test_a_deleted_file_is_still_read_to_its_end(tmp_path, follow):
    log = tmp_path / "build.log"
    with log.open("w", buffering=1) as writer:
        writer.write("first\n")
        follower = follow()
        writer.write("second\n")
        log.unlink()
        follower.reload(tmp_path / "{team}.log")
        sink = follower.catch_up()
    assert sink.text(log) == "first\nsecond\n"
    assert sink.blocks[-1].origin.labels == (("team", "build"),)


def test_a_path_that_no_glob_matches_is_closed_with_its_backlog_unread(tmp_path, follow):
    log, text = tmp_path / "build.log", "a line\n" * 100_000
    log.write_text(text)
    descriptors = open_descriptors()
    follower = follow(catch_up=False)
    follower.step(budget=10_000)
    follower.reload(tmp_path / "*.txt")
    sink = follower.catch_up()
    assert (sink.closed, follower.book.followed, open_descriptors()) == ([str(log)], {}, descriptors)
    assert 0 < len(sink.text(log)) < len(text)
    follower.reload(tmp_path / "*.log")
    assert follower.catch_up().text(log) == text


def test_a_path_that_waits_for_its_volume_goes_on_waiting_or_is_closed(tmp_path, follow):
    volume = tmp_path / "volume"
    volume.mkdir()
    for name in ("kept.log", "left.log"):
        (volume / name).write_text(f"{name}\n")
    follower = follow("volume/*.log")
    follower.stop()
    volume.rename(tmp_path / "unmounted")
    follower.restart()
    follower.catch_up()
    follower.reload(volume / "k*.log")
    assert follower.catch_up().closed == [str(volume / "left.log")]
    (tmp_path / "unmounted").rename(volume)
    with (volume / "kept.log").open("a") as writer:
        writer.write("more\n")
    assert follower.catch_up().text(volume / "kept.log") == "kept.log\nmore\n"
