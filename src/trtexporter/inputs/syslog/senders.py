"""Syslog's senders: sorting messages into one stream for each, and ending the streams of those long gone."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from trtexporter.decode import syslog
from trtexporter.decode.text import decode_line
from trtexporter.inputs.input import Input, Sink, wait_for
from trtexporter.records.report import InputHealth
from trtexporter.records.settings import InputSettings
from trtexporter.records.sources import Block, Origin, Sender, as_labels

MAX_SENDERS = 4096
DORMANT_SECONDS = 600
ACTIVE_SECONDS = 7 * 24 * 3600
"""A Triton that serves well can be silent for days."""

_SEARCHED_FOR_IDLE = 256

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
        booted_at = time.time() - time.monotonic()
        while not await wait_for(stopping, 60):
            now, before = time.time(), booted_at
            booted_at = now - time.monotonic()
            self.expire(sink, now, clock_step=booted_at - before)

    def health(self) -> Iterable[InputHealth]:
        return ()

    def deliver(self, sink: Sink, block: Block) -> None:
        """Feed a sender's block, and close the stalest sender if there are now too many.

        Every cron job is a sender, so those that never showed a known producer go first, and then
        those with no build open and no model ready.
        """
        key = block.origin.key
        is_new = self._dormant.pop(key, None) is None and self._active.pop(key, None) is None
        sink.feed(block)
        (self._active if sink.is_active(key) else self._dormant)[key] = block.time
        if is_new and len(self._dormant) + len(self._active) > MAX_SENDERS:
            senders = self._dormant or self._active
            idle = (each for each in islice(senders, _SEARCHED_FOR_IDLE) if not sink.has_work(each))
            del senders[stalest := next(idle, None) or next(iter(senders))]
            if stalest == key or sink.is_active(stalest):
                sink.drop("sender_limit")
            sink.close(stalest)

    def expire(self, sink: Sink, now: float, clock_step: float = 0) -> None:
        """A step of the clock, as when a device without a battery learns the time, is no silence."""
        for senders, patience in (self._dormant, DORMANT_SECONDS), (self._active, ACTIVE_SECONDS):
            if abs(clock_step) > 1:
                senders.update({key: min(heard + clock_step, now) for key, heard in senders.items()})
            while senders and now - next(iter(senders.values())) > patience:
                sink.close(senders.popitem(last=False)[0])


class Batcher:
    """Gathers one listener's messages into a block for each sender."""

    def __init__(self, sink: Sink, senders: Senders, settings: InputSettings) -> None:
        self._sink = sink
        self._senders = senders
        self._settings = settings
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
        sender = Sender(self._settings.syslog or "", host, program, pid)
        return sender_origin(f"syslog {host} {name}", sender, self._settings)


def sender_origin(key: str, sender: Sender, listener: InputSettings) -> Origin:
    return Origin(key, as_labels({"host": sender.host, **listener.label}), listener.model, sender)
