"""Sorting messages into streams, and the limits on senders."""

import asyncio

from tests.support.following import Recorder
from trtexporter.inputs.syslog import senders as module
from trtexporter.inputs.syslog.batcher import Batcher, Peer
from trtexporter.inputs.syslog.senders import Senders
from trtexporter.records.settings import InputSettings
from trtexporter.records.sources import Block, Origin


def sort(*arrivals, labels=None):
    sink = Recorder()

    async def receive():
        batcher = Batcher(sink, Senders({}), InputSettings(label=labels or {}))
        for peer, *messages in arrivals:
            batcher.add(peer, messages)
        batcher.flush()

    asyncio.run(receive())
    return sink


A, A_AGAIN, B = Peer("10.0.0.1", "port 1"), Peer("10.0.0.1", "port 2"), Peer("10.0.0.2", "port 1")


def test_interleaved_senders_each_get_a_stream_that_outlives_the_connection():
    sink = sort(
        (A, b"<1>1 - gpu trt 1 - - a", b"<1>1 - gpu trt 2 - - b", b"<1>1 - cpu trt 1 - - c"),
        (A_AGAIN, b"<1>Mar 14 09:00:01 gpu trt[1]: d", b"<1>Mar 14 09:00:01 trt: e"),
        (A, b"<1>1 - gpu trt 1 - - f", b"<1>Mar 14 09:00:01 trt: g"),
    )
    assert sink.texts() == {
        "syslog gpu trt[1]": "a\nd\nf\n",
        "syslog gpu trt[2]": "b\n",
        "syslog cpu trt[1]": "c\n",
        "syslog 10.0.0.1 trt": "e\ng\n",
    }


def test_senders_that_give_no_name_are_told_apart_by_address():
    sink = sort((A, b"<1>a"), (A_AGAIN, b"<1>b"), (B, b"no header"), labels={"site": "lab"})
    assert list(sink.texts().values()) == ["a\n", "b\n", "no header\n"]
    assert sink.blocks[-1].origin.labels == (("host", "10.0.0.2"), ("site", "lab"))


def test_a_tracebacks_further_lines_stay_with_its_first():
    assert sort((A, b"<1>py[7]: Traceback", b"  File x", b"<1>py[8]: other")).texts() == {
        "syslog 10.0.0.1 py[7]": "Traceback\n  File x\n",
        "syslog 10.0.0.1 py[8]": "other\n",
    }


def test_a_crowd_of_strangers_does_not_push_out_a_quiet_build(monkeypatch):
    monkeypatch.setattr(module, "MAX_SENDERS", 3)
    sink, senders = Recorder(), Senders({})
    senders.deliver(sink, Block(Origin("build"), b"TensorRT\n", 0))
    for number in range(5):
        senders.deliver(sink, Block(Origin(f"cron {number}"), b"hello\n", 1))
    assert (sink.closed, sink.drops) == (["cron 0", "cron 1", "cron 2"], {})
    for number in range(3):
        senders.deliver(sink, Block(Origin(f"build {number}"), b"TensorRT\n", 2))
    assert (sink.closed[3:], sink.drops) == (["cron 3", "cron 4", "build"], {"sender_limit": 1})


def test_strangers_are_forgotten_soon_and_producers_late_even_across_a_restart():
    sink, senders = Recorder(), Senders({})
    senders.deliver(sink, Block(Origin("build"), b"TensorRT\n", 0))
    senders.deliver(sink, Block(Origin("cron"), b"hello\n", 0))
    senders.expire(sink, 86_400)
    assert sink.closed == ["cron"]
    Senders(senders.last_heard()).expire(sink, 8 * 86_400)
    assert (sink.closed, sink.drops) == (["cron", "build"], {})


def test_senders_that_have_finished_go_before_one_whose_build_is_open(monkeypatch):
    monkeypatch.setattr(module, "MAX_SENDERS", 3)
    sink, senders = Recorder(), Senders({})
    sink.working.add("slow")
    for key in ("slow", "a", "b", "c", "d"):
        senders.deliver(sink, Block(Origin(key), b"TensorRT\n", 0))
    assert sink.closed == ["a", "b"]


def test_a_step_of_the_clock_is_no_silence():
    sink, senders, year = Recorder(), Senders({}), 365 * 86_400
    senders.deliver(sink, Block(Origin("build"), b"TensorRT\n", 0))
    senders.expire(sink, year + 60, clock_step=year)
    assert sink.closed == []
    senders.expire(sink, year + 8 * 86_400)
    assert sink.closed == ["build"]
