"""The snapshot file: offsets, open attempts and metric values, all of one moment, under a checksum."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO
from zlib import crc32

import msgspec
from msgspec import Raw, Struct, structs

from trtexporter.pipeline.pipeline import PipelineState
from trtexporter.state import schema
from trtexporter.state.changes import edits_in
from trtexporter.state.conversion import as_json, live_form, saved_form
from trtexporter.state.edits import edited
from trtexporter.state.migrations import FROM_FORMAT
from trtexporter.state.positions import FilePositions, JournalPosition

VERSION = 3
_ITEMS_AT_ONCE = 100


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
    state: Raw


class CorruptSnapshotError(Exception):
    pass


class NewerSnapshotError(Exception):
    pass


def frozen(snapshot: Snapshot) -> schema.State:
    """It shares nothing that the pipeline will change, so another thread may write it."""
    inputs = schema.Checkpoints(snapshot.files, snapshot.echoed, snapshot.senders, snapshot.journal)
    return saved_form(snapshot.pipeline, inputs, snapshot.counting_since)


def write(state: schema.State, file: BinaryIO) -> int:
    """Piece by piece, since the state can be many MiB. Returns its checksum."""
    file.write(b'{"version":%d,"state":' % VERSION)
    checksum = 0
    for piece in _pieces(state):
        file.write(piece)
        checksum = crc32(piece, checksum)
    file.write(b',"crc32":%d}' % checksum)
    return checksum


def check_version(content: bytes) -> None:
    with _reading():
        version = msgspec.json.decode(content, type=_Header).version
    if version > VERSION:
        raise NewerSnapshotError(f"its format is {version}, and this release reads up to {VERSION}")


def decode(content: bytes, changes: Iterable[bytes] = ()) -> Snapshot:
    """`changes` are the lines of that file."""
    check_version(content)
    with _reading():
        state = _as_state(_up_to_date(content, changes))
        return Snapshot(
            pipeline=live_form(state),
            files=state.inputs.files,
            senders=state.inputs.syslog,
            echoed=state.inputs.echo,
            journal=state.inputs.journal,
            counting_since=state.counting_since,
        )


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    # A migration meets whatever JSON the file holds.
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise CorruptSnapshotError(str(error)) from None


def _up_to_date(content: bytes, changes: Iterable[bytes]) -> Any:
    """The state with its changes made, in today's format. It is Raw wherever no change has reached."""
    sealed = msgspec.json.decode(content, type=_Sealed)
    if crc32(memoryview(sealed.state)) != sealed.crc32:
        raise CorruptSnapshotError("its checksum is wrong")
    state: Any = sealed.state
    for edit in edits_in(changes, sealed.crc32):
        state = edited(state, edit)
    if sealed.version == VERSION:
        return state
    state = msgspec.json.decode(_text_of(state))
    for version in range(sealed.version, VERSION):
        state = FROM_FORMAT[version](state)
    return _text_of(state)


def _as_state(tree: Any) -> schema.State:
    """Field by field, so that the text of the sources and streams is not copied."""
    if not isinstance(tree, dict):
        return msgspec.json.decode(_text_of(tree), type=schema.State)
    fields: dict[str, Any] = {}
    for field in structs.fields(schema.State):
        if isinstance(value := tree.get(field.name), list) and field.type == list[Raw]:
            fields[field.name] = value
        elif value is not None:
            fields[field.name] = msgspec.json.decode(_text_of(value), type=field.type)
    return schema.State(**fields)


def _text_of(tree: Any) -> Raw:
    return tree if isinstance(tree, Raw) else Raw(msgspec.json.encode(tree))


def _pieces(value: Any) -> Iterator[bytes]:
    if isinstance(value, Struct | dict):
        yield b"{"
        fields = structs.asdict(value) if isinstance(value, Struct) else value
        for number, (name, each) in enumerate(fields.items()):
            yield b"%b%b:" % (b"," * bool(number), as_json(name))
            yield from _pieces(each)
        yield b"}"
    elif isinstance(value, list | tuple) and len(value) > _ITEMS_AT_ONCE:
        for start in range(0, len(value), _ITEMS_AT_ONCE):
            yield (b"," if start else b"[") + as_json(value[start : start + _ITEMS_AT_ONCE])[1:-1]
        yield b"]"
    else:
        yield as_json(value)
