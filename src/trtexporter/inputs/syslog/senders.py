"""Syslog's senders: sorting messages into one stream for each, and ending the streams of those long gone."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from trtexporter.decode import syslog
from trtexporter.decode.text import decode_line
from trtexporter.inputs.input import Input, Sink, wait_for
from trtexporter.records.report import InputHealth
from trtexporter.records.sources import Block, Origin, as_labels

MAX_SENDERS = 4096
DORMANT_SECONDS = 600
ACTIVE_SECONDS = 7 * 24 * 3600
"""A Triton that serves well can be silent for days."""

# Feeding a block costs far more than adding a message to it, so messages are gathered for a moment.
_GATHER_SECONDS = 0.02
_GATHER_BYTES = 32 << 10


class Peer(NamedTuple):
    host: str
    endpoint: str
    """Tells one socket from another on that host: a port or a PID."""


class Senders(Input):
    """Tracks when each sender was last heard, and closes the streams of those silent for too long.

    All listeners share it. It reads nothing, and is an Input only so that the daemon runs its timer.
    """

    def __init__(self, last_heard: Mapping[str, float]) -> None:
        # Both least recently heard first.
        self._dormant: OrderedDict[str, float] = OrderedDict()
        self._active = OrderedDict(sorted(last_heard.items(), key=lambda item: item[1]))

    def last_heard(self) -> dict[str, float]:
        return {**self._dormant, **self._active}

    async def read(self, sink: Sink, stopping: asyncio.Event) -> None:
        for key in [key for key in self._active if not sink.is_active(key)]:
            self._dormant[key] = self._active.pop(key)
        while not await wait_for(stopping, 60):
            self.expire(sink, time.time())

    def health(self) -> Iterable[InputHealth]:
        return ()

    def deliver(self, sink: Sink, block: Block) -> None:
        """Feed a sender's block, and close the stalest sender if there are now too many.

        Every cron job is a sender, so those that never showed a known producer go first.
        """
        key = block.origin.key
        is_new = self._dormant.pop(key, None) is None and self._active.pop(key, None) is None
        sink.feed(block)
        (self._active if sink.is_active(key) else self._dormant)[key] = block.time
        if is_new and len(self._dormant) + len(self._active) > MAX_SENDERS:
            stalest = (self._dormant or self._active).popitem(last=False)[0]
            if stalest == key or sink.is_active(stalest):
                sink.drop("sender_limit")
            sink.close(stalest)

    def expire(self, sink: Sink, now: float) -> None:
        for senders, patience in (self._dormant, DORMANT_SECONDS), (self._active, ACTIVE_SECONDS):
            while senders and now - next(iter(senders.values())) > patience:
                sink.close(senders.popitem(last=False)[0])


class Batcher:
    """Gathers one listener's messages into a block for each sender."""

    def __init__(self, sink: Sink, senders: Senders, model: str | None, labels: Mapping[str, str]) -> None:
        self._sink = sink
        self._senders = senders
        self._model = model
        self._labels = labels
        self._origin_of = lru_cache(MAX_SENDERS)(self._origin)
        self._texts: dict[str, tuple[Origin, list[bytes]]] = {}
        self._size = 0
        self._timer: asyncio.TimerHandle | None = None

    def add(self, peer: Peer, messages: Iterable[bytes], last: syslog.Fields = ()) -> syslog.Fields:
        """Gather messages, and return the last header. One with no header continues the one before it."""
        texts = None
        for message in messages:
            fields, text = syslog.split(message)
            if texts is None or (fields and fields != last):
                last = fields or last
                origin = self._origin_of(peer, last)
                texts = self._texts.setdefault(origin.key, (origin, []))[1]
            texts.append(text)
            self._size += len(text) + 1
        if self._size > _GATHER_BYTES:
            self.flush()
        elif self._texts and not self._timer:
            self._timer = asyncio.get_running_loop().call_later(_GATHER_SECONDS, self.flush)
        return last

    def flush(self) -> None:
        if self._timer:
            self._timer.cancel()
        gathered, self._texts, self._size, self._timer = self._texts, {}, 0, None
        now = time.time()
        for origin, texts in gathered.values():
            self._senders.deliver(self._sink, Block(origin, syslog.as_lines(texts), now))

    def _origin(self, peer: Peer, fields: syslog.Fields) -> Origin:
        host, program, pid = map(decode_line, syslog.sender_of(fields))
        host = host or peer.host
        name = f"{program}[{pid}]" if pid else program or f"({peer.endpoint})"
        return Origin(f"syslog {host} {name}", as_labels({"host": host, **self._labels}), self._model)
