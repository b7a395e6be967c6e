"""What datagram and stream listeners share."""

import asyncio
import socket
from abc import abstractmethod
from collections.abc import Iterable

from trtexporter.inputs.input import Input, ReadCounter, Sink
from trtexporter.inputs.origins import each_input
from trtexporter.inputs.syslog import sockets
from trtexporter.inputs.syslog.batcher import Batcher, Peer
from trtexporter.inputs.syslog.senders import Senders, sender_origin
from trtexporter.records.report import InputHealth
from trtexporter.records.settings import InputSettings, Settings
from trtexporter.records.sources import Origin, printable

CREDENTIALS_BYTES = 12
"""A `struct ucred`: PID, user and group."""


class Listener(Input):
    def __init__(self, address: sockets.Address, settings: InputSettings, senders: Senders) -> None:
        self.counter = ReadCounter()
        self.problem: str | None = None
        self._address = address
        self._settings = settings
        self._senders = senders
        self._batcher: Batcher | None = None
        self._host = socket.gethostname()

    def check(self) -> None:
        sockets.check(self._address)

    async def open(self) -> None:
        self._socket = sockets.bind(self._address)

    async def read(self, sink: Sink, stopping: asyncio.Event) -> None:
        batcher = self._batcher = Batcher(sink, self._senders, self._settings)
        try:
            await self._receive(sink, batcher, stopping)
        finally:
            batcher.flush()
            if stopping.is_set():
                sockets.unbind(self._socket, self._address)

    def reconfigure(self, settings: Settings, sink: Sink) -> None:
        self._settings = next(one for one in each_input(settings) if one.syslog == self._address.url)
        if self._batcher:
            self._batcher.reconfigure(self._settings)
        sink.relabel(self._relabelled)

    def health(self) -> Iterable[InputHealth]:
        yield InputHealth(
            name=printable(self._address.url),
            kind="syslog",
            bytes_read=self.counter.bytes_read,
            last_read_at=self.counter.last_read_at,
            problem=self.problem,
        )

    @abstractmethod
    async def _receive(self, sink: Sink, batcher: Batcher, stopping: asyncio.Event) -> None: ...

    def _relabelled(self, origin: Origin) -> Origin:
        if origin.sender and origin.sender.listener == self._address.url:
            return sender_origin(origin.key, origin.sender, self._settings)
        return origin

    def _local_peer(self, credentials: bytes) -> Peer:
        return Peer(self._host, f"pid {memoryview(credentials).cast('i')[0]}")

    @staticmethod
    def _remote_peer(address: tuple[str, int]) -> Peer:
        return Peer(address[0].removeprefix("::ffff:"), f"port {address[1]}")
