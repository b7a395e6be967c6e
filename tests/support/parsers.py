"""What must hold of our parsers for any bytes at all. Tests and the fuzzer both call these."""

import math
import re
from functools import cache

from tests.support.snapshots import encode_snapshot
from trtexporter.daemon.sink import PipelineSink
from trtexporter.decode import syslog
from trtexporter.decode.envelopes.envelope import EnvelopeState
from trtexporter.decode.envelopes.unwrapping import may_be_wrapped, prefix_of, unwrap
from trtexporter.decode.syslog_framing import MAX_MESSAGE_BYTES, Framer
from trtexporter.inputs.journal.journalctl import entry_of
from trtexporter.inputs.journal.services import Services
from trtexporter.inputs.syslog.senders import Senders
from trtexporter.metrics import catalogue
from trtexporter.metrics.store import Store
from trtexporter.pipeline.pipeline import Pipeline
from trtexporter.records.settings import Settings
from trtexporter.records.sources import Block, Origin
from trtexporter.state import snapshot
from trtexporter.state.positions import Bookmark, JournalPosition
from trtexporter.state.snapshot import Snapshot


def frames(*chunks):
    """The messages, how many were cut, and what was left unfinished."""
    framer = Framer()
    messages = []
    for chunk in chunks:
        messages += framer.feed(chunk)
        assert framer.held_bytes <= MAX_MESSAGE_BYTES + 16
    return messages, framer.too_long, framer.finish()


def check_syslog(data):
    cut = data[0] * len(data) // 256 if data else 0
    whole = frames(data)
    assert frames(data[:cut], data[cut:]) == whole
    for message in [data, *whole[0]]:
        fields, text = syslog.split(message)
        assert text in message
        assert all(len(field) <= 255 and b" " not in field for field in syslog.sender_of(fields or ()))
        assert syslog.as_lines([text]).endswith(b"\n")


@cache
def _pipeline():
    """One for many inputs, since making it takes far longer than any of them."""
    return Pipeline(Store())


def check_envelopes(data):
    """Any bytes, cut in two, raise nothing inside the pipeline, and leave a state that can be saved."""
    pipeline = _pipeline()
    cut = max(1, data[0] * len(data) // 256) if data else 0
    for part in data[1:cut], data[cut:]:
        pipeline.feed(Block(Origin("fuzz"), part, 0, data[-64:] if cut % 2 else None), 0)
    snapshot.decode(encode_snapshot(Snapshot(pipeline=pipeline.dump())))
    pipeline.close("fuzz", 0)
    content = encode_snapshot(Snapshot(pipeline=pipeline.dump()))
    snapshot.decode(content)
    if len(content) > 100_000:
        _pipeline.cache_clear()
    assert not pipeline.report(0).metrics.families[catalogue.DROPPED][(), ("internal_error",)]


def check_unwrapping(data):
    """The quick look at a line's shape misses no envelope, and a writer's labels stay short."""
    state = EnvelopeState()
    for line in data.split(b"\n"):
        _, envelope = unwrap(line, state)
        assert line.startswith(prefix_of(line))
        if envelope:
            assert may_be_wrapped(re.sub(rb"\d", b"0", line))
            assert all(len(value) <= 255 for value in envelope.labels.values())
            assert envelope.time is None or math.isfinite(envelope.time)


def check_journal(data):
    """Whatever journalctl prints, its entries reach the pipeline whole, and the place in it can be saved."""
    pipeline, services = _pipeline(), Services(Settings(), Senders({}), {})
    sink, entries = (
        PipelineSink(pipeline, Store(), None),
        list(filter(None, map(entry_of, data.split(b"\n")))),
    )
    services.feed(sink, entries)
    assert all(entry_of(entry.line) == entry for entry in entries)
    marks = {str(n): Bookmark(entry.field("__CURSOR"), entry.microseconds) for n, entry in enumerate(entries)}
    position = JournalPosition(bookmarks=marks, runs=services.runs)
    assert (
        snapshot.decode(encode_snapshot(Snapshot(pipeline=pipeline.dump(), journal=position))).journal
        == position
    )
    pipeline.close_all(0)
    if len(encode_snapshot(Snapshot(pipeline=pipeline.dump()))) > 100_000:
        _pipeline.cache_clear()
    assert not pipeline.report(0).metrics.families[catalogue.DROPPED][(), ("internal_error",)]
