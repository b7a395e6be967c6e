"""Many clients at once, and slow ones. What they cost in memory is measured by the benchmark."""

import asyncio
import gc
import gzip
import json
import random
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection, IncompleteRead

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.outputs import build, served
from tests.support.processes import eventually, http_get
from trtexporter.metrics import catalogue
from trtexporter.outputs.http import sending
from trtexporter.outputs.http.bodies import PIECE_BYTES, Body, BodyMaker
from trtexporter.outputs.http.status import json_pieces, status_of
from trtexporter.records.metric import View
from trtexporter.records.report import Report

# It gzips to about 1 MiB, and is more than a connection's buffers take in.
LARGE_LABEL = random.Random(0).randbytes(2**20).hex()


def connect(site):
    connection = HTTPConnection("127.0.0.1", site.port, timeout=30)
    connection.connect()
    connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 64 << 10)
    return closing(connection)


def unread_answer(connection, method="GET", path="/metrics", **headers):
    connection.request(method, path, headers=headers)
    return connection.getresponse()


@pytest.fixture
def bodies_in_memory():
    """Counts them. One that only the garbage collector would free counts too, since that can take long."""
    gc.collect()
    gc.disable()
    yield lambda: sum(type(each) is Body for each in gc.get_objects())
    gc.enable()


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.binary(max_size=40), st.integers(0, 2 * PIECE_BYTES)), max_size=5), st.randoms())
def test_a_body_comes_back_whole_in_small_pieces_packed_or_not(runs, rng):
    written = [text * times + random.Random(rng.random()).randbytes(times) for text, times in runs]
    body = asyncio.run(BodyMaker().make(lambda _: written, None))
    plain, packed = list(body.plain_pieces()), list(body.gzipped_pieces())
    assert b"".join(plain) == gzip.decompress(b"".join(packed)) == b"".join(written)
    assert body.plain_size == sum(map(len, written))
    assert max(map(len, plain + packed)) <= PIECE_BYTES


def test_requests_share_a_body_only_if_they_ask_for_the_same_before_it_is_begun():
    async def ask_around():
        maker, begun, late = BodyMaker(), [], []

        def write(variant):
            begun.append(variant)
            if len(begun) == 1:
                late.append(asyncio.ensure_future(maker.make(write, "shown")))
            yield f"{variant} {len(begun)}\n".encode()
            yield bytes(2**20)

        early = await asyncio.gather(*(maker.make(write, each) for each in ("shown", "withheld", "shown")))
        return [next(body.plain_pieces()).partition(b"\n")[0] for body in [*early, await late[0]]]

    assert asyncio.run(ask_around()) == [b"shown 1", b"withheld 2", b"shown 1", b"shown 3"]


def test_other_work_goes_on_while_a_large_body_is_made():
    async def made_with_interruption():
        other_work = []

        def write(_):
            asyncio.get_running_loop().call_soon(other_work.append, b"done")
            yield bytes(2**20)
            yield from other_work

        return await BodyMaker().make(write, None)

    assert gzip.decompress(asyncio.run(made_with_interruption()).gzipped).endswith(b"done")


@pytest.mark.parametrize("builds", [0, 1, 32, 33, 100])
def test_the_status_in_pieces_is_the_status(builds):
    report = Report(0, View({}), builds=tuple(build(f"model-{number}") for number in range(builds)))
    status = status_of(report, host="node", now=0, ready=True, evidence="shown", pushes={"otlp": None})
    assert b"".join(json_pieces(status)) == msgspec.json.encode(status)


@pytest.mark.parametrize("path", ["/metrics", "/api/builds"])
def test_an_idle_connection_does_not_keep_its_last_answer(path, bodies_in_memory):
    with served({"builds": (build(LARGE_LABEL),)}) as site, connect(site) as connection:
        site.store.add(catalogue.MESSAGES, (LARGE_LABEL,))
        response = unread_answer(connection, path=path)
        assert bodies_in_memory() == 1
        assert LARGE_LABEL.encode() in response.read()
        eventually(lambda: bodies_in_memory() == 0)


def test_head_gives_the_length_and_no_body():
    with served() as site, connect(site) as connection:
        length = unread_answer(connection, "HEAD", "/")
        assert length.read() == b""
        assert len(unread_answer(connection, "GET", "/").read()) == int(length.headers["Content-Length"])


def test_the_client_that_has_not_read_for_longest_is_cut_off_to_make_room(monkeypatch, bodies_in_memory):
    monkeypatch.setattr(sending, "MAX_UNSENT_BYTES", 3 * 2**19)
    with served() as site, ExitStack() as stack:
        site.store.add(catalogue.MESSAGES, (LARGE_LABEL,))
        slow, stalled = (unread_answer(stack.enter_context(connect(site))) for _ in range(2))
        assert http_get(f"{site.url}/healthz") == "ok\n"
        beginning = slow.read(2**20)
        assert LARGE_LABEL in http_get(f"{site.url}/metrics")
        assert LARGE_LABEL.encode() in beginning + slow.read()
        with pytest.raises((IncompleteRead, ConnectionError)):
            stalled.read()
        eventually(lambda: bodies_in_memory() == 0)


def test_a_client_that_hangs_up_in_an_answer_leaves_nothing_behind(caplog, bodies_in_memory):
    with served({"builds": (build(LARGE_LABEL),)}) as site:
        with connect(site) as connection:
            stalled = unread_answer(connection, path="/api/builds")
            # By the end of another's answer, the first has filled its buffers and waits.
            assert json.loads(http_get(f"{site.url}/api/builds"))["builds"][0]["model"] == LARGE_LABEL
            stalled.close()
        eventually(lambda: bodies_in_memory() == 0)
    assert not caplog.records
