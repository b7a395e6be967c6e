"""What must hold, for any bytes at all, of the parsers of saved logs, saved scans and the config file."""

import bz2
import gzip
import math
from functools import cache
from itertools import count
from tempfile import NamedTemporaryFile
from unittest.mock import patch
from xml.etree import ElementTree

import msgspec
import yaml

from trtexporter.analysis.collector import Collector
from trtexporter.analysis.comparison import compare
from trtexporter.analysis.measures import read_thresholds
from trtexporter.analysis.saved import is_saved_scan, read_saved
from trtexporter.analysis.sides import side_of
from trtexporter.cli import config
from trtexporter.decode.text import TextDecoder
from trtexporter.inputs.finished import UnreadableLogError, limits, reversal, unpacking
from trtexporter.inputs.finished.content import Content
from trtexporter.inputs.finished.unpacking import Layer, streams_in
from trtexporter.metrics import catalogue
from trtexporter.metrics.store import Store
from trtexporter.pipeline.pipeline import Pipeline
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings
from trtexporter.records.sources import Block, Origin
from trtexporter.reports.diff import diff_sections
from trtexporter.reports.formats import DOCUMENT_FORMATS, json_pieces, render, scan_json

_SCANS_OF_ONE_PIPELINE = 100
_scans = count()


def _in_pieces(data, size):
    return (data[start : start + size] for start in range(0, len(data), size))


def _unpacked(chunks):
    """Each stream's name and text, or None if any was refused."""
    streams = []
    try:
        for stream in streams_in(Content(chunks), Layer(Origin("saved"), 0, limits.Allowance(0))):
            streams.append((stream.origin.key, b"".join(block.data for block in stream.blocks)))
    except UnreadableLogError:
        return None
    return streams


# A look ahead joins the pieces that it covers, so a long one would leave nothing cut in a short input.
@patch.object(unpacking, "_HEAD_BYTES", 300)
def check_archives(data):
    """Any archive or notebook is refused or read. It reads the same in pieces, and packed in two frames."""
    size = 1 + len(data) % 97
    with patch.object(limits, "MAX_UNPACKED_BYTES", 4 << 20):
        whole = _unpacked(iter([data]))
        assert _unpacked(_in_pieces(data, size)) == whole
    if whole is not None:
        pack = (gzip, bz2)[size % 2].compress
        with patch.object(limits, "MAX_LAYERS", limits.MAX_LAYERS + 1):
            assert _unpacked(iter([pack(data[:size], 1) + pack(data[size:], 1)])) == whole


def check_reversal(data):
    """Turning a log that runs newest first loses no line, and adds none."""
    content = Content(_in_pieces(data, 61))
    if boundary := reversal.newest_first_boundary(content):
        with patch.object(reversal, "CHUNK_BYTES", 200):
            turned = b"".join(reversal.oldest_first(content, boundary))
        lines = [sorted(filter(None, text.split(b"\n"))) for text in (turned, TextDecoder().decode(data))]
        assert lines[0] == lines[1]


@cache
def _analysis():
    """One for many inputs, since making it takes far longer than any of them."""
    collector = Collector(layers=True, evidence=True, on_line=None)
    return Pipeline(Store(), observer=collector), collector


def _scanned(*parts):
    """The findings, with only the engines of this log."""
    if not (number := next(_scans)) % _SCANS_OF_ONE_PIPELINE:
        _analysis.cache_clear()
    (pipeline, collector), key = _analysis(), f"log-{number}"
    for part in parts:
        pipeline.feed(Block(Origin(key), part, 0), 0)
    pipeline.finish(key, 0)
    collector.streams_ended()
    report = pipeline.report(0)
    assert not report.metrics.sum_by(catalogue.DROPPED, "reason").get("internal_error")
    findings = collector.findings(report, [key])
    return msgspec.structs.replace(
        findings, engines=[each for each in findings.engines if each.source == key]
    )


def check_layers(data):
    """An engine's layers do not depend on where the log is cut, and `diff` can read them from the JSON."""
    cut = hash(tuple(data[:8])) % (len(data) + 1)
    findings = _scanned(data)
    layers = [engine.layers for engine in findings.engines]
    assert [engine.layers for engine in _scanned(data[:cut], data[cut:]).engines] == layers
    for layer in (layer for each in layers for layer in each):
        assert 0 <= (layer.run_ms or 0) + (layer.build_seconds or 0) < math.inf
    document = b"".join(json_pieces(scan_json(findings, layers=True)))
    assert is_saved_scan(document)
    assert read_saved("scan.json", document).engines == findings.engines


def check_saved_scans(data):
    """Two saved scans, parted by a NUL, are refused or compare in every format. None is worse than itself."""
    texts = data.partition(b"\0")[::2]
    try:
        old, new = (side_of([read_saved("scan.json", text)], Settings()) for text in texts)
    except SetupError:
        return
    thresholds = read_thresholds([])
    assert not any(each.regressed for each in compare(old, old, thresholds, allow_missing=False).comparison)
    found = compare(old, new, thresholds, allow_missing=False)
    msgspec.json.decode(b"".join(json_pieces(msgspec.structs.asdict(found))))
    sections = list(diff_sections(found, every=True))
    documents = {form: render(form, sections, "diff", every=True).encode() for form in DOCUMENT_FORMATS}
    ElementTree.fromstring(documents["junit"])


def _loaded(data):
    with NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        return config.load(file.name)


def check_config(data):
    """Any file is refused in one line, or gives settings of the right types that can be written back."""
    try:
        values, refusal = _loaded(data), ""
    except SetupError as error:
        values, refusal = {}, str(error)
    assert "\n" not in refusal
    plain = msgspec.to_builtins(values)
    assert msgspec.convert(plain, Settings) == Settings(**values)
    assert _loaded(yaml.safe_dump(plain).encode()) == values
