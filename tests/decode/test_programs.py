"""The `program` label, from the journal's fields, from a line's prefix and from a syslog header."""

import json
import socket

import pytest

from tests.support import logs
from tests.support.reading import Reading, read
from trtexporter.inputs.syslog.senders import sender_origin
from trtexporter.records.settings import InputSettings
from trtexporter.records.sources import Origin, Sender

ID = "3f2a9c1b7d4e"
PYTHON = {"SYSLOG_IDENTIFIER": "python3", "_COMM": "python3.10"}
DOCKER = {"_SYSTEMD_UNIT": "docker.service", "_COMM": "dockerd", "CONTAINER_NAME": "camera"}
STARTS = 'I0314 09:00:00.000000 1 server.cc:604] "Triton server is starting"\n'


def as_journal(text, pid=7, **fields):
    fields = {"__REALTIME_TIMESTAMP": "1773478800000000", "_HOSTNAME": "orin", "_PID": str(pid)} | fields
    return "".join(json.dumps(fields | {"MESSAGE": line}) + "\n" for line in text.splitlines())


@pytest.mark.parametrize(
    ("fields", "program"),
    [
        (PYTHON | {"_SYSTEMD_UNIT": "detector.service"}, "detector"),
        (PYTHON | {"_SYSTEMD_UNIT": "detector@cam1.service"}, "detector@cam1"),
        (PYTHON | {"_SYSTEMD_UNIT": "infer@12-10.0.0.1:80-10.0.0.2:5123.service"}, "infer"),
        (PYTHON | {"_SYSTEMD_UNIT": "user@1000.service", "_SYSTEMD_USER_UNIT": "mine.service"}, "mine"),
        (
            PYTHON | {"_SYSTEMD_UNIT": "user@1000.service", "_SYSTEMD_USER_UNIT": "vte-spawn-1.scope"},
            "python3",
        ),
        *(
            (PYTHON | {"_SYSTEMD_UNIT": unit}, "python3")
            for unit in (
                "session-3.scope",
                "cron.service",
                "ssh.service",
                "run-u42.service",
                "rc-local.service",
            )
        ),
        (PYTHON | {"_SYSTEMD_UNIT": "docker-compose-cameras.service"}, "docker-compose-cameras"),
        ({"_COMM": "trtexec"}, "trtexec"),
        (DOCKER | {"SYSLOG_IDENTIFIER": ID}, "camera"),
        (DOCKER | {"SYSLOG_IDENTIFIER": "my-tag"}, "my-tag"),
        ({"_SYSTEMD_UNIT": 7, "SYSLOG_IDENTIFIER": ["a", "b"]}, None),
    ],
)
def test_the_journal(fields, program):
    assert Reading().feed(as_journal(logs.failed(), **fields)).end().build.labels.get("program") == program


@pytest.mark.parametrize(
    ("tag", "program"),
    [
        ("detector[12]", "detector"),
        ("detector", "detector"),
        ("user@1000.service/detector.service[12]", "detector"),
        ("session-3.scope[12]", None),
        (f"{ID}[900]", None),
    ],
)
def test_a_lines_prefix(tag, program):
    log = "".join(f"Mar 14 09:00:00 orin {tag}: {line}\n" for line in logs.failed().splitlines())
    assert read(log).build.labels.get("program") == program


@pytest.mark.parametrize(
    ("tag", "program"),
    [
        ("detector", "detector"),
        ("", None),
        (ID, None),
        (f"docker/{ID}", "docker"),
        (f"triton/{ID * 5}abcd/camera", "triton/camera"),
        ("job-5c1e7a42-90d3-4b6f-a8e1-27f04c9d3b65", "job"),
        ("x" * 255, "x" * 64),
        ("a\x1b[2Jb", "a\\x1b[2Jb"),
        ("run?token=s3cret", "run?[redacted]"),
    ],
)
def test_a_syslog_tag(tag, program):
    origin = sender_origin("key", Sender("tcp://:601", "orin", tag, "12"), InputSettings())
    assert dict(origin.labels).get("program") == program


def test_a_sender_on_loopback_that_names_no_host_is_this_machine():
    origin = sender_origin("key", Sender("udp://127.0.0.1:5514", "127.0.0.1", ID), InputSettings())
    assert origin.labels == (("host", socket.gethostname()),)


def test_a_users_own_label_wins():
    mine = {"program": "apollo"}
    origins = {
        sender_origin("key", Sender("", "orin", "trtexec"), InputSettings(label=mine)): logs.failed(),
        Origin("file", tuple(mine.items())): as_journal(logs.failed(), **PYTHON),
    }
    for origin, log in origins.items():
        assert Reading().feed(log, origin).end().build.labels == {"host": "orin"} | mine


def test_a_container_that_is_made_again_takes_over_its_readiness():
    ready = 'I0314 09:00:01.000000 1 http_server.cc:4713] "Started HTTPService at 0.0.0.0:8000"\n'
    reading, origin = Reading(), Origin("journal:camera")

    def run(container_id, text):
        reading.feed(as_journal(text, **DOCKER, SYSLOG_IDENTIFIER=container_id), origin).wait(120)
        return [(s.labels["program"], s.value) for s in reading.scrape.select("trt_server_ready")]

    assert run(ID, STARTS + ready + "Signal (11) received.") == [("camera", 0)]
    reading.pipeline.close(origin.key, reading.now)
    assert run(ID[::-1], STARTS + ready) == [("camera", 1)]
