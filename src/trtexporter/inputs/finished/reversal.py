"""Puts a log that runs newest first in the order of time, with little memory and no need to seek in it."""

import re
import tempfile
import zlib
from collections.abc import Iterable, Iterator

from trtexporter.decode import order
from trtexporter.decode.text import TextDecoder
from trtexporter.inputs.finished.content import CHUNK_BYTES, Content, RefusalError

# A verbose build can write megabytes within the one second that its first records share.
_LOOKS_BYTES = (32 << 10, 512 << 10, 8 << 20)
_MAX_RECORD_BYTES = 4 << 20
_IN_MEMORY_BYTES = 4 << 20


def newest_first_boundary(content: Content) -> re.Pattern[bytes] | None:
    """The pattern between the log's records if they run newest first, and else None."""
    for size in _LOOKS_BYTES:
        head = content.peek(size)
        text = TextDecoder().decode(head)
        if not (form := order.form_of(text)):
            break
        is_whole = len(head) < size
        is_final = is_whole or size == _LOOKS_BYTES[-1]
        verdict = order.is_newest_first(text + b"\n" * is_whole, form, is_final=is_final)
        if verdict is not None:
            return form.boundary if verdict else None
    return None


def reversed_records(text: bytes, boundary: re.Pattern[bytes]) -> bytes:
    return b"\n".join(boundary.split(text.removesuffix(b"\n"))[::-1]) + b"\n"


def oldest_first(content: Content, boundary: re.Pattern[bytes]) -> Iterator[bytes]:
    """Reverse a log: each batch of records is reversed and put aside, and the last batch is given first."""
    offsets, refusal = [0], None
    with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES) as spool:
        try:
            for batch in _batches(content, boundary):
                # Compressed, since the temporary folder is often in memory.
                offsets.append(offsets[-1] + spool.write(zlib.compress(reversed_records(batch, boundary), 1)))
        except RefusalError as error:
            refusal = error
        while len(offsets) > 1:
            end = offsets.pop()
            spool.seek(offsets[-1])
            yield zlib.decompress(spool.read(end - offsets[-1]))
    if refusal:
        raise refusal


def _batches(chunks: Iterable[bytes], boundary: re.Pattern[bytes]) -> Iterator[bytes]:
    """Whole records, in UTF-8."""
    last_boundary = re.compile(b"(?s:.*)" + boundary.pattern)
    decoder, held, cut_from = TextDecoder(), bytearray(), CHUNK_BYTES
    try:
        for chunk in chunks:
            held += decoder.decode(chunk)
            if len(held) >= cut_from:
                found = last_boundary.match(held)
                if end := found.end() if found else len(held) * (len(held) > _MAX_RECORD_BYTES):
                    yield bytes(held[:end])
                    held = held[end:]
                cut_from = len(held) + CHUNK_BYTES
    except RefusalError:
        yield bytes(held)
        raise
    yield bytes(held)
