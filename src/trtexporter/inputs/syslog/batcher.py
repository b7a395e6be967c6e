"""Sorts a listener's messages into a block for each sender."""

import asyncio
import time
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from trtexporter.decode import syslog
from trtexporter.decode.text import decode_line
from trtexporter.inputs.input import Sink
from trtexporter.inputs.syslog.senders import MAX_SENDERS, Senders, sender_origin
from trtexporter.records.settings import InputSettings
from trtexporter.records.sources import Block, Origin, Sender

# Feeding a block costs far more than adding a message to it, so messages are gathered for a moment.
_GATHER_SECONDS = 0.02
_GATHER_BYTES = 32 << 10


class Peer(NamedTuple):
    host: str
    endpoint: str
    """Tells one socket from another on that host: a port or a PID."""


class Batcher:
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

    def reconfigure(self, settings: InputSettings) -> None:
        self.flush()
        self._settings = settings
        self._origin_of.cache_clear()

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
