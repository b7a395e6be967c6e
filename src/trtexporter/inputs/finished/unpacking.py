"""Opens a file layer by layer, each known by its first bytes, down to the streams of text in it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from trtexporter.decode.pods import labels_of_pod_log
from trtexporter.decode.text import TextDecoder
from trtexporter.inputs.finished import limits, notebooks, reversal
from trtexporter.inputs.finished.compression import compression_of, decompressed
from trtexporter.inputs.finished.content import Content, RefusalError
from trtexporter.inputs.finished.members import Member, is_binary, is_named_as_no_log
from trtexporter.records.sources import TAIL_BYTES, Block, Ending, Origin, as_labels, printable

_HEAD_BYTES = 4096
_ZIP_MAGICS = (b"PK\x03\x04", b"PK\x05\x06")
_TAR_MAGICS, _TAR_MAGIC_AT = (b"ustar\0", b"ustar  \0"), 257


class UnreadableLogError(Exception):
    pass


@dataclass(frozen=True)
class SavedStream:
    origin: Origin
    blocks: Iterator[Block]
    """Raises UnreadableLogError where the damage begins."""
    ending: Ending | None = None


@dataclass(frozen=True)
class Layer:
    """What is known of some content from the layers around it."""

    origin: Origin
    time: float
    allowance: limits.Allowance
    ending: Ending | None = None
    tail: bytes | None = None
    may_be_no_log: bool = False
    """Nobody named it: it was found in an archive or a folder, or by a glob."""
    depth: int = 0
    promised_bytes: int = 0


def streams_in(content: Content, layer: Layer) -> Iterator[SavedStream]:
    """The streams of text in some content. Damage raises only as the blocks of a stream are read."""
    head = content.peek(_HEAD_BYTES)
    compression, is_zip = compression_of(head), head.startswith(_ZIP_MAGICS)
    try:
        if not (compression or is_zip or head.startswith(_TAR_MAGICS, _TAR_MAGIC_AT)):
            if not (layer.may_be_no_log and is_binary(head)):
                layer.allowance.expect(layer.promised_bytes)
                yield _text_stream(content, head, layer)
        elif layer.depth == limits.MAX_LAYERS:
            raise RefusalError(f"it is packed more than {limits.MAX_LAYERS} layers deep")
        elif compression:
            inner = Content(layer.allowance.counted(decompressed(content, compression)))
            yield from streams_in(inner, replace(layer, tail=None, depth=layer.depth + 1))
        else:
            yield from _member_streams(_members(content, is_zip, layer.allowance), layer)
    except OSError as error:
        yield refused(RefusalError(error.strerror or str(error)), layer.origin)
    except RefusalError as refusal:
        if not refusal.was_reported:
            yield refused(refusal, layer.origin)


def refused(refusal: RefusalError, origin: Origin) -> SavedStream:
    def blocks() -> Iterator[Block]:
        yield from ()
        raise _reported(refusal, origin)

    return SavedStream(origin, blocks())


def _members(content: Content, is_zip: bool, allowance: limits.Allowance) -> Iterator[Member]:
    # zipfile and tarfile are slow to import.
    if is_zip:
        from trtexporter.inputs.finished import zips

        return zips.members_of(content, allowance)
    from trtexporter.inputs.finished import tars

    return tars.members_of(content, allowance)


def _member_streams(members: Iterator[Member], archive: Layer) -> Iterator[SavedStream]:
    outer, allowance = archive.origin, archive.allowance
    for member in members:
        if is_named_as_no_log(name := member.name):
            continue
        labels = as_labels(labels_of_pod_log(name) | dict(outer.labels))
        layer = Layer(
            Origin(f"{outer.key}:{printable(name)}", labels, outer.model),
            member.time or archive.time,
            allowance,
            may_be_no_log=True,
            depth=archive.depth + 1,
            promised_bytes=member.promised_bytes,
        )
        yield from streams_in(Content(member.chunks), layer)
        if allowance.refusal:
            raise allowance.refusal


def _text_stream(content: Content, head: bytes, layer: Layer) -> SavedStream:
    chunks: Iterable[bytes] = content
    if notebooks.is_notebook(head):
        chunks, layer = notebooks.outputs_of(content), replace(layer, tail=None)
    elif boundary := reversal.newest_first_boundary(content):
        newest = TextDecoder().decode(content.peek(TAIL_BYTES))
        chunks = reversal.oldest_first(content, boundary)
        layer = replace(layer, tail=reversal.reversed_records(newest, boundary))
    return SavedStream(layer.origin, _blocks(chunks, layer), layer.ending)


def _blocks(chunks: Iterable[bytes], layer: Layer) -> Iterator[Block]:
    try:
        for chunk in filter(None, chunks):
            yield Block(layer.origin, chunk, layer.time, layer.tail)
    except OSError as error:
        raise _reported(RefusalError(error.strerror or str(error)), layer.origin) from None
    except RefusalError as refusal:
        raise _reported(refusal, layer.origin) from None


def _reported(refusal: RefusalError, origin: Origin) -> UnreadableLogError:
    refusal.was_reported = True
    return UnreadableLogError(f"cannot read {origin.key}: {refusal}")
