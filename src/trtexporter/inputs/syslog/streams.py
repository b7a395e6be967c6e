"""Syslog over TCP, TLS and Unix stream sockets."""

import asyncio
import socket
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from trtexporter.inputs.input import Sink
from trtexporter.inputs.syslog.batcher import Batcher, Peer
from trtexporter.inputs.syslog.connections import Connection, Connections
from trtexporter.inputs.syslog.listener import CREDENTIALS_BYTES, Listener
from trtexporter.inputs.syslog.senders import Senders
from trtexporter.inputs.syslog.sockets import Address
from trtexporter.records.settings import InputSettings
from trtexporter.system.accepting import accept_forever

MAX_CONNECTIONS = 2048
_DRAIN_SECONDS = 3


class StreamListener(Listener):
    def __init__(
        self,
        address: Address,
        settings: InputSettings,
        senders: Senders,
        tls: Callable[[], ssl.SSLContext] | None,
        max_connections: int,
    ) -> None:
        super().__init__(address, settings, senders)
        self._max_connections = max_connections
        self._tls = tls

    async def _receive(self, sink: Sink, batcher: Batcher, stopping: asyncio.Event) -> None:
        connections = Connections(sink, self._max_connections)
        admit = partial(self._admit, sink, batcher, connections)
        accepting = asyncio.create_task(accept_forever(self._socket, connections, admit))
        try:
            await stopping.wait()
            await self._drain()
            # A sender that connected again now would send to nobody.
            accepting.cancel()
            await asyncio.wait([accepting])
            self._socket.close()
            connections.half_close()
            await self._drain()
        finally:
            accepting.cancel()
            connections.close_all()
            await asyncio.gather(accepting, return_exceptions=True)

    async def _drain(self) -> None:
        """Wait until nothing has arrived for a few turns of the event loop, or for _DRAIN_SECONDS."""
        quiet_turns, deadline = 0, time.monotonic() + _DRAIN_SECONDS
        while quiet_turns < 8 and time.monotonic() < deadline:
            heard = self.counter.bytes_read
            await asyncio.sleep(0.01)
            quiet_turns = quiet_turns + 1 if heard == self.counter.bytes_read else 0

    def _admit(
        self,
        sink: Sink,
        batcher: Batcher,
        connections: Connections,
        accepted: socket.socket,
        address: tuple[str, int],
    ) -> None:
        with suppress(OSError):  # It has hung up already.
            peer = self._peer_of(accepted, address)
            if self._tls:
                accepted = self._tls().wrap_socket(accepted, server_side=True, do_handshake_on_connect=False)
            connections.add(Connection(self, peer, sink, batcher, connections, accepted))

    def _peer_of(self, accepted: socket.socket, address: tuple[str, int]) -> Peer:
        if not self._address.path:
            return self._remote_peer(address)
        return self._local_peer(accepted.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, CREDENTIALS_BYTES))
