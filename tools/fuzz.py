"""Fuzz one of our parsers with atheris: python -m tools.fuzz syslog|envelopes|snapshot [libFuzzer's flags]"""

import json
import sys
import tempfile
from pathlib import Path

import atheris

from tests.support import logs

with atheris.instrument_imports(include=["trtexporter"]):
    from tests.support import parsers
    from trtexporter.system.logs import configure_logging

_TIME = "2026-03-14T09:00:01.123456789Z"
_ENVELOPES = [
    lambda line: line,
    lambda line: f"{_TIME} stdout P {line[:20]}\n{_TIME} stdout F {line[20:]}",
    lambda line: json.dumps({"log": line + "\n", "stream": "stderr", "time": _TIME}),
    lambda line: json.dumps(
        {"MESSAGE": list(line.encode()), "_PID": "7", "__REALTIME_TIMESTAMP": "1773478801000000"}
    ),
    lambda line: json.dumps(
        {"message": line, "level": "ERROR", "kubernetes": {"pod_name": "p"}, "exc_info": line}
    ),
    lambda line: f"Mar 14 09:00:01 gpu-1 trtexec[7]: {line}#012\x1b[0m",
    lambda line: f"[pod/build-7x2kq/main] {_TIME} {line}",
    lambda line: f"triton-1  | [node-1] {line}",
]
_HEADERS = ["<14>", "<14>Mar 14 09:00:01 gpu-1 trtexec[7]: ", f'<14>1 {_TIME} gpu-1 trtexec 7 - [a b="\\]"] ']


def _seeds(target):
    if target == "syslog":
        messages = [f"{header}text#012" for header in _HEADERS]
        return [f"\x80{each}\n{len(each)} {each}{each}\0" for each in messages]
    if target == "snapshot":
        samples = [path.read_text() for path in Path("tests/state/samples").glob("*/snapshot.json")]
        return samples + [json.dumps(json.loads(sample)["state"]) for sample in samples]
    texts = logs.passed(), logs.failed()
    return [
        "x" + "".join(f"{wrap(line)}\n" for line in text.splitlines())
        for wrap in _ENVELOPES
        for text in texts
    ]


def main():
    program, target, *flags = sys.argv
    configure_logging("error")
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(_seeds(target)):
            Path(corpus, str(number)).write_text(seed)
        atheris.Setup([program, corpus, "-timeout=10", *flags], getattr(parsers, f"check_{target}"))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
