"""A save costs what has changed, and the folder opens whenever the process or the machine stops."""

import json
import os
import shutil
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Raw

from tests.support import logs
from tests.support.reading import Reading
from tests.support.saved_state import as_plain
from trtexporter.records.sources import Origin, Sender
from trtexporter.state import snapshot, writer
from trtexporter.state.conversion import as_json
from trtexporter.state.edits import edit_between, edited
from trtexporter.state.folder import StateFolder
from trtexporter.state.positions import Cursor, FilePositions

WARNING = "[TRT] [W] Missing scale and zero-point for tensor x\n"


class Node:
    """A pipeline that saves to a real folder."""

    def __init__(self, path):
        self.path, self.folder, self.reading = path, StateFolder(str(path)), Reading()
        self._followed = {}

    def feed(self, name, text):
        origin = Origin(name, (("host", name), ("pod", name)), sender=Sender("udp", name))
        self.reading.feed(text, origin)
        self._followed[name] = (Cursor(1, len(text)),)
        return self

    def save(self, **options):
        """Returns what it saved."""
        state = snapshot.Snapshot(
            pipeline=self.reading.pipeline.dump(), files=FilePositions(dict(self._followed))
        )
        self.folder.save(snapshot.frozen(state), **options)
        return as_plain(state)

    def files(self):
        return sorted(path.name for path in self.path.iterdir())


@pytest.fixture
def node(tmp_path):
    node = Node(tmp_path / "state")
    yield node
    node.folder.close()


@pytest.fixture
def saves(node):
    """A snapshot and three changes, with the state after each."""
    return [node.feed(f"pod-{number}", logs.passed()).save() for number in range(4)]


def opened(path):
    folder = StateFolder(str(path))
    saved = folder.load()
    folder.close()
    return saved and as_plain(saved)


@pytest.mark.parametrize("news", [WARNING, logs.passed(), logs.failed()], ids=["warning", "build", "failure"])
@pytest.mark.parametrize("pods", [60, 600])
def test_a_save_writes_what_has_changed_however_much_there_is(node, pods, news):
    for number in range(pods):
        node.feed(f"pod-{number}", logs.passed())
    node.feed("pod-7", news).reading.wait(10)
    node.save()
    before = node.folder.file.read_bytes()
    node.feed("pod-7", news).reading.wait(10)
    state = node.save()
    assert node.folder.changes_file.stat().st_size < 12_000 < len(before) / 10
    assert node.folder.file.read_bytes() == before
    assert as_plain(node.folder.load()) == state


def test_changes_that_have_grown_give_way_to_a_snapshot(node, monkeypatch):
    monkeypatch.setattr(writer, "CHANGES_ALWAYS_ALLOWED_BYTES", 20_000)
    has_changes = []
    for _ in range(20):
        state = node.feed("pod", logs.passed()).save()
        assert as_plain(node.folder.load()) == state
        has_changes.append(node.folder.changes_file.exists())
    assert 2 <= has_changes.count(False) < 8


def test_a_whole_save_leaves_only_a_snapshot(node, saves):
    assert node.files() == ["changes.txt", "snapshot.json"]
    node.save(whole=True)
    assert node.files() == ["snapshot.json"]
    assert as_plain(node.folder.load()) == saves[-1]


def test_only_their_owner_can_read_the_files(node, saves):
    assert [path.stat().st_mode & 0o077 for path in node.path.iterdir()] == [0, 0]


def test_a_cut_anywhere_leaves_the_last_whole_save(node, saves):
    changes = node.folder.changes_file.read_bytes()
    ends = [end for end, byte in enumerate(changes, 1) if byte == 10]
    for size in {*range(0, len(changes), 211), *ends, *(end - 1 for end in ends)}:
        node.folder.changes_file.write_bytes(changes[:size])
        assert as_plain(node.folder.load()) == saves[sum(end <= size for end in ends[1:])]


def test_a_last_line_with_a_hole_was_torn_by_a_power_cut(node, saves):
    changes = node.folder.changes_file.read_bytes()
    node.folder.changes_file.write_bytes(changes[:-600] + bytes(512) + changes[-88:])
    assert as_plain(node.folder.load()) == saves[-2]


@pytest.mark.parametrize(
    "damage",
    [
        lambda lines: [b"f" + lines[0], *lines[1:]],
        lambda lines: [lines[0], lines[1].replace(b"42.5", b"43.5"), *lines[2:]],
        lambda lines: [*lines[:3], lines[3].replace(b"42.5", b"43.5")],
        lambda lines: [lines[0], bytes(100) + lines[1][100:], *lines[2:]],
        lambda lines: [lines[0], *lines[2:]],
        lambda lines: [*lines, lines[3]],
    ],
    ids=["first line", "middle", "last line", "hole in the middle", "line lost", "line twice"],
)
def test_other_damage_is_corruption(node, saves, damage):
    lines = node.folder.changes_file.read_bytes().splitlines(keepends=True)
    node.folder.changes_file.write_bytes(b"".join(damage(lines)))
    assert node.folder.load() is None
    assert node.folder.was_corrupt
    assert node.files() == ["changes.corrupt", "snapshot.corrupt"]


@pytest.mark.parametrize("whole", [False, True])
def test_a_crash_at_any_step_of_a_save_leaves_that_state_or_the_one_before(
    node, saves, tmp_path, monkeypatch, whole
):
    crashes = []

    def copying(call):
        def step(*arguments):
            crashes.append(shutil.copytree(node.path, tmp_path / str(len(crashes))))
            call(*arguments)

        return step

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", copying(os.fsync))
        state = node.feed("last", logs.failed()).save(whole=whole)
    expected = [saves[-1], state, state] if whole else [state]
    assert list(map(opened, crashes)) == expected


def test_a_save_that_fails_halfway_does_not_spoil_the_next(node, saves, monkeypatch):
    def fail(descriptor):
        os.ftruncate(descriptor, os.fstat(descriptor).st_size - 100)
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        with pytest.raises(OSError, match="No space"):
            node.feed("lost", logs.passed()).save()
    assert as_plain(node.folder.load()) == saves[-1]
    state = node.feed("next", logs.passed()).save()
    assert as_plain(node.folder.load()) == state


@pytest.mark.parametrize("name", ["snapshot.json", "changes.txt"])
def test_a_file_that_is_removed_meanwhile_is_made_good(node, saves, name):
    (node.path / name).unlink()
    state = node.feed("next", logs.passed()).save()
    assert as_plain(node.folder.load()) == state


ITEMS = st.sampled_from([1, 2, 3, "a", None, (1, "b"), {"no": "hash"}, (2, {"no": "hash"})])
TREES = st.recursive(
    st.integers(0, 2) | st.none() | st.lists(ITEMS, max_size=12),
    lambda inner: st.dictionaries(st.sampled_from("abc"), inner),
)


@given(st.lists(TREES, min_size=2, max_size=4))
def test_edits_lead_from_any_tree_to_any_other(trees):
    tree = Raw(as_json(trees[0]))
    for old, new in pairwise(trees):
        tree = edited(tree, edit_between(old, new))
    assert json.loads(as_json(tree)) == json.loads(as_json(trees[-1]))
