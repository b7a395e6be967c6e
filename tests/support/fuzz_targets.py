"""Each target of the fuzzer: what it checks, and the good inputs that it starts from."""

import bz2
import gzip
import json
import lzma
import sys
import zipfile
from pathlib import Path

import msgspec

from tests.support import file_parsers, logs, parsers, runs, saved_state
from tests.support.saved import as_bytes, tarred, zipped
from trtexporter.analysis.scan import Scan
from trtexporter.inputs.finished import SavedStream
from trtexporter.records.settings import Settings
from trtexporter.records.sources import Block, Origin
from trtexporter.reports.formats import scan_json

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_TESTS = Path(__file__).parents[1]
_TIME, _POD = "2026-03-14T09:00:01.123456789Z", "api-5d9c7b6f44-x7k2p"
_ENTRY = {"__CURSOR": "s=1", "__REALTIME_TIMESTAMP": "1773478801000000", "_PID": "7", "_HOSTNAME": "orin"}
_KUBERNETES = {"pod_name": _POD, "namespace_name": "ml", "container_name": "main", "host": "gpu-1"}
_ENVELOPES = [
    lambda line: line,
    lambda line: f"{_TIME} stdout P {line[:20]}\n{_TIME} stdout F {line[20:]}",
    lambda line: json.dumps({"log": line + "\n", "stream": "stderr", "time": _TIME}),
    lambda line: json.dumps(_ENTRY | {"MESSAGE": list(line.encode())}),
    lambda line: json.dumps(_ENTRY | {"MESSAGE": line}, indent="\t", separators=(",", " : ")),
    lambda line: "data: " + json.dumps(_ENTRY | {"MESSAGE": line, "CONTAINER_NAME": "triton"}),
    lambda line: json.dumps({"message": line, "level": "ERROR", "kubernetes": _KUBERNETES, "exc_info": line}),
    lambda line: f"kube.var: [1773478801.5, {json.dumps({'log': line, 'kubernetes': _KUBERNETES})}]",
    lambda line: json.dumps({"labels": {"job": "build"}, "line": line, "timestamp": _TIME}),
    lambda line: json.dumps({"pod": _POD, "container": "main", "message": {"msg": line}}),
    lambda line: f"Mar 14 09:00:01 gpu-1 trtexec[7]: {line}#012\x1b[0m",
    lambda line: f"Mar 14 09:00:01 gpu-1 trtexec[7]: message repeated 3 times: [ {line}]",
    lambda line: f"[pod/build-7x2kq/main] {_TIME} {line}",
    lambda line: f"triton-1  | [node-1] {line}",
    lambda line: f"+ ml {_POD} \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} main\nml {_POD} main {line}",
    lambda line: f'2026-03-14T09:00:01Z {{namespace="ml", pod="{_POD}", stream="stdout"}}  {line}',
    lambda line: f"2026-03-14T09:00:01.123000+00:00 ecs/build/{'0a' * 16} {line}",
]
_HEADERS = ["<14>", "<14>Mar 14 09:00:01 gpu-1 trtexec[7]: ", f'<14>1 {_TIME} gpu-1 trtexec 7 - [a b="\\]"] ']
_LAYERS = [
    runs.Layer("stem", 0.2),
    runs.Layer("Reformatting CopyNode for head", 0.5, "Int8", kind="Reformat"),
]
_CONFIG = """
file: [/logs/*.log, "/pods/{namespace}_*/**"]
label: &common {team: vision, release: 1.10}
max-series: 5000
linger: 2.5
echo: yes
log_level: debug
inputs:
  - syslog: udp://127.0.0.1:5514
    model: résumé
    label: {<<: *common, site: lab}
  - {file: a.log, exclude: b.log, label: [a=b]}
messages:
  - {name: slow, pattern: 'took \\d+ s', reason: hung}
"""


def _syslog():
    messages = [f"{header}text#012" for header in _HEADERS]
    return [f"\x80{each}\n{len(each)} {each}{each}\0" for each in messages]


def _wrapped_logs():
    return [
        "x" + "".join(f"{wrap(line)}\n" for line in text.splitlines())
        for wrap in _ENVELOPES
        for text in (logs.passed(), logs.failed())
    ]


def _wrapped_lines():
    return [wrap("[TRT] [I] Loaded engine size: 30 MiB") for wrap in _ENVELOPES]


def _journal_entries():
    unit = {"SYSLOG_IDENTIFIER": "trtexec", "_SYSTEMD_UNIT": "build.service", "_SYSTEMD_INVOCATION_ID": "a"}
    writers = unit, unit | {"_SYSTEMD_INVOCATION_ID": "b"}, {"CONTAINER_NAME": "job", "CONTAINER_ID": "0a"}
    lines = logs.failed().splitlines()
    return [
        "".join(
            json.dumps(_ENTRY | each | {"MESSAGE": line}) + "\n"
            for each in (unit, other)
            for line in lines[::4]
        )
        for other in writers
    ]


def _archives():
    text = b"first line\nsecond line\n"
    members = {
        "0_job.txt": text,
        "job/1_step.txt": text,
        f"{'long/' * 25}a.log.gz": gzip.compress(text, mtime=0),
    }
    methods = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA
    outputs = [{"name": "stdout", "text": ["größe\n"]}, {"traceback": ["x"], "data": {"text/plain": "1"}}]
    notebook = json.dumps({"cells": [{"outputs": outputs, "source": ["y"]}], "nbformat": 4})
    return [
        *(zipped(members, method) for method in methods),
        *(library.compress(text) * 2 for library in (gzip, zstd, lzma, bz2)),
        *(tarred({name: content}).rstrip(b"\0") + bytes(1536) for name, content in members.items()),
        *(notebook, notebook.encode("utf-16"), *_newest_first()[:2]),
    ]


def _newest_first():
    forms = [
        lambda second: f"Mar 14 09:00:{second} gpu-1 trtexec[7]: text\n    and more",
        lambda second: f'2026-03-14T09:00:{second}Z {{job="build"}} text',
        lambda second: json.dumps({"__REALTIME_TIMESTAMP": f"17734788{second}000000", "MESSAGE": "text"}),
        lambda second: json.dumps({"labels": {}, "line": "text", "timestamp": f"2026-03-14T09:00:{second}Z"}),
    ]
    return ["".join(f"{form(second)}\n" for second in range(20, 12, -1)) for form in forms]


def _logs_with_layers():
    placement = runs.verbose("---------- Layers Running on DLA ----------", "[DlaLayer] {ForeignNode[stem]}")
    return [
        runs.trtexec(layers=_LAYERS, building=runs.timed("stem", 1.5) + runs.timed("gone", 2) + placement),
        runs.loaded("resnet", runs.dump(_LAYERS) + runs.profile(_LAYERS)),
        runs.loaded("resnet", runs.dump(_LAYERS, detailed=False)),
    ]


def _saved_scans():
    def saved(log):
        scan, origin = Scan(Settings(), layers=True), Origin("log")
        scan.read_stream(SavedStream(origin, iter([Block(origin, log.encode(), 0)])))
        document = scan_json(scan.findings(), layers=True)
        return msgspec.json.encode(
            {key: value for key, value in document.items() if value and key != "reasons"}
        )

    good = saved(runs.trtexec(layers=_LAYERS))
    worse = saved(
        runs.trtexec(flags="--int8", qps=300, seconds=200, layers=_LAYERS[:1]) + logs.failed("bert")
    )
    oldest = json.dumps(json.loads((_TESTS / "diff/samples/0.1.0.json").read_text())).encode()
    return [b"\0".join(pair) for pair in ((good, worse), (worse, good), (oldest, good))]


TARGETS = {
    "syslog": (parsers.check_syslog, _syslog),
    "envelopes": (parsers.check_envelopes, _wrapped_logs),
    "unwrapping": (parsers.check_unwrapping, _wrapped_lines),
    "journal": (parsers.check_journal, _journal_entries),
    "snapshot": (saved_state.check_snapshot, saved_state.snapshots),
    "changes": (saved_state.check_changes, saved_state.edits_and_logs),
    "archives": (file_parsers.check_archives, _archives),
    "reversal": (file_parsers.check_reversal, _newest_first),
    "layers": (file_parsers.check_layers, _logs_with_layers),
    "saved-scans": (file_parsers.check_saved_scans, _saved_scans),
    "config": (file_parsers.check_config, lambda: [_CONFIG, _CONFIG.encode("utf-16")]),
}


def target(name):
    """Its check, and its seeds."""
    check, seeds = TARGETS[name]
    return check, list(map(as_bytes, seeds()))
