"""Saved logs: making the forms that people keep them in, and reading them as `scan` does."""

import io
import json
import tarfile
import zipfile
from itertools import zip_longest

from tests.support.reading import Reading
from trtexporter.inputs.finished import UnreadableLogError, find_logs
from trtexporter.records.settings import Settings


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members, mtime=0):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size, info.mtime = len(as_bytes(content)), mtime
            archive.addfile(info, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()


def go_json(value):
    """As programs in Go write it."""
    text = json.dumps(value, separators=(",", ":"))
    return text.replace("&", r"\u0026").replace("<", r"\u003c").replace(">", r"\u003e")


def in_turns(*logs):
    """Each line with the number of its log, as if their writers ran side by side."""
    turns = zip_longest(*(log.splitlines() for log in logs))
    return [(number, line) for turn in turns for number, line in enumerate(turn) if line is not None]


def streams(*names):
    return (stream for log in find_logs(list(map(str, names)), Settings()) for stream in log.streams(0, int))


def text_of(path):
    return b"".join(block.data for stream in streams(path) for block in stream.blocks)


def scan(*names):
    """The reading, with the names of its streams and its problems."""
    reading = Reading()
    reading.names, reading.problems = [], []
    for stream in streams(*names):
        reading.names.append(stream.origin.key)
        try:
            for block in stream.blocks:
                reading.pipeline.feed(block, reading.now)
        except UnreadableLogError as error:
            reading.problems.append(str(error))
        reading.pipeline.finish(stream.origin.key, reading.now)
    return reading.end()


def verdicts(reading):
    return sorted((build.model, build.reason or build.outcome) for build in reading.builds)
