"""What must hold of saved state for any bytes at all. Tests and the fuzzer both call these."""

import json
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

import pytest

from tests.support import logs
from tests.support.snapshots import encode_snapshot, seal_snapshot
from trtexporter.inputs.files.globs import Glob
from trtexporter.inputs.files.reader import Reader
from trtexporter.metrics.store import Store
from trtexporter.pipeline.pipeline import Pipeline
from trtexporter.records.sources import Block, Origin
from trtexporter.state import snapshot
from trtexporter.state.changes import Chain
from trtexporter.state.conversion import PACKERS
from trtexporter.state.edits import edit_between
from trtexporter.state.positions import FilePositions
from trtexporter.state.snapshot import CorruptSnapshotError, NewerSnapshotError, Snapshot

SAMPLES = Path(__file__).parents[1] / "state/samples"
_NOW = 1_800_000_000
_SAVES = 4


def state_in(content):
    return json.dumps(json.loads(content)["state"], separators=(",", ":")).encode()


def as_plain(saved):
    """All that a Snapshot holds, in a form that can be compared."""
    return json.loads(encode_snapshot(saved))["state"]


def snapshots():
    samples = [path.read_bytes() for path in SAMPLES.glob("*/*.json")]
    return [*samples, *map(state_in, samples)]


def edits_and_logs():
    changes = (SAMPLES / f"v{snapshot.VERSION}/changes.txt").read_bytes().splitlines()
    edits = [line.partition(b" ")[2] for line in changes[1:]]
    return [edits[0], b"\n".join(edits), (logs.passed() + logs.failed()).encode()]


def check_snapshot(data):
    """Any bytes, as a snapshot or as the state of any format, are refused or can be worked with.

    Returns how many of those readings opened, so that a test can tell that it was not just refused.
    """
    contents = [data, *(seal_snapshot(data, version) for version in range(1, snapshot.VERSION + 1))]
    return sum(map(_works_unless_refused, contents))


def check_changes(data):
    """Any bytes, as a log, leave changes that must open. Cut, they give an earlier state; damaged, none.

    The same bytes as edits, under the right checksums, are refused or can be worked with.
    """
    content, changes, states = _saved_while_reading(data)
    assert as_plain(snapshot.decode(content, BytesIO(changes))) == states[-1]
    place = crc32(data) % (len(changes) - 1)
    whole_edits = max(0, changes[:place].count(b"\n") - 1)
    assert as_plain(snapshot.decode(content, BytesIO(changes[:place]))) == states[whole_edits]
    damaged = changes[:place] + (b"x" if changes[place] != ord("x") else b"y") + changes[place + 1 :]
    with pytest.raises(CorruptSnapshotError):
        snapshot.decode(content, BytesIO(damaged))
    return _works_unless_refused(_sample(), _under_checksums(data.split(b"\n")))


@cache
def _sample():
    return (SAMPLES / f"v{snapshot.VERSION}/snapshot.json").read_bytes()


def _under_checksums(edits):
    checksum = 0
    for text in b"%d" % json.loads(_sample())["crc32"], *edits:
        checksum = crc32(text, checksum)
        yield b"%08x %b\n" % (checksum, text)


def _saved_while_reading(log):
    """A snapshot, the changes after it, and the state at each save."""
    pipeline = Pipeline(Store(), packers=PACKERS)
    last, file = snapshot.frozen(Snapshot(pipeline=pipeline.dump())), BytesIO()
    chain, changes = Chain(snapshot.write(last, file)), b""
    states = [as_plain(Snapshot(pipeline=pipeline.dump()))]
    for step in range(_SAVES):
        part = log[len(log) * step // _SAVES : len(log) * (step + 1) // _SAVES]
        for key in "whole.log", f"{step}.log":
            pipeline.feed(Block(Origin(key), part, _NOW), _NOW)
        pipeline.close(f"{step - 2}.log", _NOW)
        pipeline.tick(_NOW)
        saved = Snapshot(pipeline=pipeline.dump())
        changes += chain.lines_for(edit_between(last, last := snapshot.frozen(saved)))
        states.append(as_plain(saved))
    return file.getvalue(), changes, states


def _works_unless_refused(content, changes=()):
    try:
        saved = snapshot.decode(content, changes)
    except (CorruptSnapshotError, NewerSnapshotError):
        return False
    _look_for(saved.files)
    pipeline = Pipeline(Store(), packers=PACKERS)
    try:
        pipeline.restore(saved.pipeline, _NOW, lambda key, sender: Origin(key, sender=sender))
    except Exception:  # The daemon sets it aside, too.
        return False
    for ahead in 0, 10**6:
        pipeline.tick(_NOW, ahead=ahead)
        pipeline.report(_NOW)
    assert (
        snapshot.decode(encode_snapshot(Snapshot(pipeline=pipeline.dump(), files=saved.files))).files
        == saved.files
    )
    pipeline.close_all(_NOW)
    return True


def _look_for(files):
    with TemporaryDirectory() as folder:
        followed = {
            f"{folder}/{name.replace('.', '').replace('%2', '')}": each
            for name, each in files.followed.items()
        }
        reader = Reader([Glob(f"{folder}/**")], FilePositions(followed, files.finished))
        for now in 0, 60:
            reader.run(now, 1 << 20)
        reader.close()
