"""The snapshot file: offsets, open attempts and metric values, all of one moment, under a checksum."""

from zlib import crc32

import msgspec
from msgspec import Struct

from trtexporter.pipeline.pipeline import PipelineState
from trtexporter.state import schema
from trtexporter.state.conversion import live_form, saved_form
from trtexporter.state.migrations import FROM_FORMAT
from trtexporter.state.positions import FilePositions, JournalPosition

VERSION = 2


class Snapshot(Struct, frozen=True, kw_only=True):
    pipeline: PipelineState
    files: FilePositions = FilePositions()
    senders: dict[str, float] = {}
    """When each syslog sender was last heard."""
    echoed: FilePositions | None = None
    """How far `--echo` has copied each file."""
    journal: JournalPosition | None = None
    counting_since: float | None = None
    """When the counters were zero."""


class _Header(Struct):
    version: int


class _Sealed(_Header):
    """A flipped bit can leave valid JSON, and a wrong offset would miscount in silence."""

    crc32: int
    state: msgspec.Raw


class CorruptSnapshotError(Exception):
    pass


class NewerSnapshotError(Exception):
    pass


def encode(snapshot: Snapshot) -> bytes:
    inputs = schema.Checkpoints(snapshot.files, snapshot.echoed, snapshot.senders, snapshot.journal)
    return seal(msgspec.json.encode(saved_form(snapshot.pipeline, inputs, snapshot.counting_since)))


def seal(state: bytes, version: int = VERSION) -> bytes:
    # An encoder would reserve half as much again as the state, which can be many MiB.
    return b'{"version":%d,"crc32":%d,"state":%b}' % (version, crc32(state), state)


def decode(content: bytes) -> Snapshot:
    try:
        version = msgspec.json.decode(content, type=_Header).version
        if version > VERSION:
            raise NewerSnapshotError(f"its format is {version}, and this release reads up to {VERSION}")
        sealed = msgspec.json.decode(content, type=_Sealed)
        if crc32(memoryview(sealed.state)) != sealed.crc32:
            raise CorruptSnapshotError("its checksum is wrong")
        state = msgspec.json.decode(_migrated(sealed), type=schema.State)
        return Snapshot(
            pipeline=live_form(state),
            files=state.inputs.files,
            senders=state.inputs.syslog,
            echoed=state.inputs.echo,
            journal=state.inputs.journal,
            counting_since=state.counting_since,
        )
    # A migration meets whatever JSON the file holds.
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise CorruptSnapshotError(str(error)) from None


def _migrated(sealed: _Sealed) -> bytes | msgspec.Raw:
    if sealed.version == VERSION:
        return sealed.state
    state = msgspec.json.decode(sealed.state)
    for version in range(sealed.version, VERSION):
        state = FROM_FORMAT[version](state)
    return msgspec.json.encode(state)
