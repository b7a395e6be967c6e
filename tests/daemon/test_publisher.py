"""What a scrape may see, and when state is saved."""

import asyncio
import time

import pytest

from tests.support import logs
from trtexporter.daemon.publisher import Publisher
from trtexporter.inputs.inputs import Inputs
from trtexporter.metrics import catalogue
from trtexporter.metrics.store import Store
from trtexporter.pipeline.pipeline import Pipeline
from trtexporter.records.settings import Settings
from trtexporter.records.sources import Block, Origin
from trtexporter.state.folder import StateFolder


@pytest.fixture
def folder(tmp_path):
    folder = StateFolder(str(tmp_path))
    yield folder
    folder.close()


def publishing(folder):
    store = Store()
    pipeline = Pipeline(store)

    def feed(text):
        pipeline.feed(Block(Origin("log"), text.encode(), 0), 0)

    return Publisher(pipeline, store, Inputs(Settings(), None), folder), feed


def builds(publisher):
    return sum(value for _, value in publisher.report().metrics.series(catalogue.BUILDS))


def test_a_counter_is_shown_only_as_far_as_it_has_been_saved(folder):
    publisher, feed = publishing(folder)

    async def story():
        feed(logs.passed())
        assert builds(publisher) == 0
        saving = asyncio.create_task(publisher.save_if_due())
        await asyncio.sleep(0)
        feed(logs.passed())
        await saving
        assert builds(publisher) == 1
        await publisher.save_if_due()
        assert builds(publisher) == 2

    asyncio.run(story())


def test_without_a_folder_it_is_shown_at_once():
    publisher, feed = publishing(None)
    feed(logs.passed())
    assert builds(publisher) == 1


def test_a_corrupt_snapshot_shows_for_long_enough_to_alert_and_no_longer(folder, monkeypatch):
    folder.file.write_text("{")
    folder.load()
    publisher, _ = publishing(folder)
    asyncio.run(publisher.save())
    now = time.monotonic()
    for minutes, is_ok in (14, 0), (16, 1):
        monkeypatch.setattr(time, "monotonic", lambda minutes=minutes: now + 60 * minutes)
        assert list(publisher.report().metrics.series(catalogue.SNAPSHOT_OK)) == [({}, is_ok)]


def test_nothing_is_written_at_rest(folder, monkeypatch):
    monkeypatch.setattr("trtexporter.daemon.publisher.OFFSETS_SAVED_EVERY_SECONDS", 0)
    publisher, feed = publishing(folder)
    asyncio.run(publisher.save_if_due())
    folder.file.unlink()
    publisher.report()
    asyncio.run(publisher.save_if_due())
    assert not folder.file.exists()
    feed("a stranger's line\n")
    asyncio.run(publisher.save_if_due())
    assert folder.file.exists()
