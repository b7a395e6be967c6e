"""What is saved: offsets, open builds and metric values, all of one moment.

Every later release must open what an earlier one wrote. So add fields with defaults, and raise VERSION
only for a change that an earlier release would misread.
"""

from zlib import crc32

import msgspec
from msgspec import Struct

from trtexporter.pipeline.pipeline import PipelineState
from trtexporter.state.positions import FilePositions

VERSION = 1


class Snapshot(Struct, frozen=True, kw_only=True):
    pipeline: PipelineState
    files: FilePositions = FilePositions()
    senders: dict[str, float] = {}
    """When each syslog sender was last heard."""
    echoed: FilePositions | None = None
    """How far `--echo` has copied each file."""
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
    return seal(msgspec.json.encode(snapshot))


def seal(state: bytes) -> bytes:
    return msgspec.json.encode(_Sealed(VERSION, crc32(state), msgspec.Raw(state)))


def decode(content: bytes) -> Snapshot:
    try:
        version = msgspec.json.decode(content, type=_Header).version
        if version > VERSION:
            raise NewerSnapshotError(f"its format is {version}, and this release reads up to {VERSION}")
        sealed = msgspec.json.decode(content, type=_Sealed)
        if crc32(memoryview(sealed.state)) != sealed.crc32:
            raise CorruptSnapshotError("its checksum is wrong")
        return msgspec.json.decode(sealed.state, type=Snapshot)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise CorruptSnapshotError(str(error)) from None
