import pytest

from tests.support.following import Clock, Follower
from tests.support.writers import Writer


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def follow(tmp_path, clock):
    """Starts a reader on globs under tmp_path, and lets it catch up."""
    followers = []

    def start(*globs, catch_up=True, **options):
        followers.append(Follower(clock, *(tmp_path / glob for glob in globs or ["*.log"]), **options))
        if catch_up:
            followers[-1].catch_up()
        return followers[-1]

    yield start
    for follower in followers:
        follower.stop()


@pytest.fixture
def writer(tmp_path, clock):
    """Starts a log under tmp_path."""
    writers = []

    def start(name="build.log", text="", **options):
        writers.append(Writer(tmp_path / name, clock=clock, **options))
        writers[-1].write(text)
        return writers[-1]

    yield start
    for each in writers:
        each.close()
