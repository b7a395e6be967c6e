"""Syslog over TCP, TLS and Unix stream sockets."""

import asyncio
import socket
import ssl
import struct
import time
from collections import OrderedDict
from contextlib import suppress

import structlog

from trtexporter.decode import syslog
from trtexporter.decode.syslog_framing import Framer
from trtexporter.inputs.input import Sink
from trtexporter.inputs.syslog.listener import CREDENTIALS_BYTES, Listener
from trtexporter.inputs.syslog.senders import Peer, Senders, Sorter
from trtexporter.inputs.syslog.sockets import Address
from trtexporter.settings import InputSettings

MAX_CONNECTIONS = 2048
MAX_HELD_BYTES = 16 << 20
"""Of unfinished messages, over all of a listener's connections."""
HANDSHAKE_SECONDS = 10
_READ_BYTES = 32 << 10
_DRAIN_SECONDS = 3
# SO_LINGER's two ways to close. rsyslog over TLS overlooks an orderly close, and loses its next messages.
# After a reset that write fails, and it sends them again.
_RESET, _ORDERLY = struct.pack("ii", 1, 0), struct.pack("ii", 0, 0)

log = structlog.get_logger()


class Connections:
    """At a limit the stalest connection goes, so idle ones cannot keep a live sender out."""

    def __init__(self, sink: Sink, limit: int) -> None:
        self.buffer = memoryview(bytearray(_READ_BYTES))
        """Shared, since each read is copied out before the next begins."""
        self._limit = limit
        self._sink = sink
        self._silent: OrderedDict[Connection, None] = OrderedDict()
        self._talking: OrderedDict[Connection, None] = OrderedDict()
        self._holding: OrderedDict[Connection, int] = OrderedDict()
        self._held_bytes = 0

    def add(self, connection: "Connection") -> None:
        if len(self._silent) + len(self._talking) >= self._limit:
            self.evict()
        self._silent[connection] = None

    def heard(self, connection: "Connection", finished_a_message: bool, held_bytes: int) -> None:
        self._held_bytes += held_bytes - self._holding.get(connection, 0)
        if finished_a_message:
            self._silent.pop(connection, None)
            self._talking[connection] = None
            self._talking.move_to_end(connection)
        if finished_a_message or not held_bytes:
            self._holding.pop(connection, None)
        if held_bytes:
            self._holding[connection] = held_bytes
        while self._held_bytes > MAX_HELD_BYTES:
            self.evict(next(iter(self._holding)))

    def evict(self, connection: "Connection | None" = None) -> None:
        if connection := connection or next(iter(self._silent or self._talking), None):
            self._sink.drop("connection_limit")
            connection.abort()

    def remove(self, connection: "Connection") -> None:
        self._silent.pop(connection, None)
        self._talking.pop(connection, None)
        self._held_bytes -= self._holding.pop(connection, 0)

    def say_goodbye(self) -> None:
        for connection in [*self._silent, *self._talking]:
            connection.say_goodbye()

    def abort_all(self) -> None:
        for connection in [*self._silent, *self._talking]:
            connection.abort()


class Connection(asyncio.BufferedProtocol):
    def __init__(
        self, listener: Listener, peer: Peer, sink: Sink, sorter: Sorter, among: Connections
    ) -> None:
        self.opening: asyncio.Task[None] | None = None
        self._listener = listener
        self._peer = peer
        self._sink = sink
        self._sorter = sorter
        self._among = among
        self._framer = Framer()
        self._last_header: syslog.Fields = ()
        self._transport: asyncio.Transport | None = None
        self._ended = False

    async def open(self, accepted: socket.socket, tls: ssl.SSLContext | None) -> None:
        try:
            accepted.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET)
            await asyncio.get_running_loop().connect_accepted_socket(
                lambda: self, accepted, ssl=tls, ssl_handshake_timeout=HANDSHAKE_SECONDS if tls else None
            )
            self._listener.problem = None
        except OSError as error:
            self._among.remove(self)
            # A probe that connects and hangs up is no news.
            if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
                if not self._listener.problem:
                    log.warning("a TLS handshake failed", peer=self._peer.host, cause=error.reason)
                self._listener.problem = f"The TLS handshake with {self._peer.host} failed: {error.reason}"
                self._sink.drop("tls_handshake")

    def say_goodbye(self) -> None:
        """The sender sees the connection end, and keeps its next messages. We read on what is on its way."""
        if self._transport:
            with suppress(OSError), self._transport.get_extra_info("socket").dup() as underlying:
                underlying.shutdown(socket.SHUT_WR)

    def abort(self) -> None:
        self.connection_lost(None)
        if self._transport:
            self._transport.abort()
        elif self.opening:
            self.opening.cancel()

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._transport = transport

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._among.buffer

    def buffer_updated(self, nbytes: int) -> None:
        if self._ended:
            return
        self._listener.tally.add(nbytes)
        messages = self._framer.feed(bytes(self._among.buffer[:nbytes]))
        if self._framer.too_long:
            self._sink.drop("syslog_too_long", self._framer.too_long)
            self._framer.too_long = 0
        self._last_header = self._sorter.add(self._peer, messages, self._last_header)
        self._among.heard(self, bool(messages), self._framer.held_bytes)
        # libuv would read a flooding connection 32 times over before anything else had its turn.
        if nbytes == _READ_BYTES and self._transport and not self._ended:
            self._transport.pause_reading()
            asyncio.get_running_loop().call_soon(self._resume)

    def eof_received(self) -> None:
        if self._transport:
            with suppress(OSError):
                self._transport.get_extra_info("socket").setsockopt(
                    socket.SOL_SOCKET, socket.SO_LINGER, _ORDERLY
                )

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended = True
        self._among.remove(self)
        rest, torn = self._framer.finish()
        if torn:
            self._sink.drop("syslog_malformed")
        if rest:
            self._sorter.add(self._peer, [rest], self._last_header)

    def _resume(self) -> None:
        if self._transport and not self._ended:
            self._transport.resume_reading()


class StreamListener(Listener):
    """Accepts by hand, so that a connection counts against the limit before its handshake."""

    def __init__(
        self,
        address: Address,
        settings: InputSettings,
        senders: Senders,
        tls: ssl.SSLContext | None,
        max_connections: int,
    ) -> None:
        super().__init__(address, settings, senders)
        self._max_connections = max_connections
        self._tls = tls

    async def _receive(self, sink: Sink, sorter: Sorter, stopping: asyncio.Event) -> None:
        connections = Connections(sink, self._max_connections)
        accepting = asyncio.create_task(self._accept(sink, sorter, connections))
        try:
            await stopping.wait()
            await self._drain()
            # A sender that connected again now would send to nobody.
            accepting.cancel()
            await asyncio.wait([accepting])
            self._socket.close()
            connections.say_goodbye()
            await self._drain()
        finally:
            accepting.cancel()
            connections.abort_all()
            await asyncio.gather(accepting, return_exceptions=True)

    async def _drain(self) -> None:
        """Until a few turns of the loop bring nothing. Senders that never pause get a little longer."""
        quiet_turns, deadline = 0, time.monotonic() + _DRAIN_SECONDS
        while quiet_turns < 8 and time.monotonic() < deadline:
            heard = self.tally.bytes_read
            await asyncio.sleep(0.01)
            quiet_turns = quiet_turns + 1 if heard == self.tally.bytes_read else 0

    async def _accept(self, sink: Sink, sorter: Sorter, connections: Connections) -> None:
        while True:
            try:
                accepted, address = await asyncio.get_running_loop().sock_accept(self._socket)
            except ConnectionError:
                continue
            except OSError:
                # Out of descriptors or memory.
                connections.evict()
                await asyncio.sleep(0.01)
                continue
            connection = Connection(self, self._peer_of(accepted, address), sink, sorter, connections)
            connection.opening = asyncio.create_task(connection.open(accepted, self._tls))
            connections.add(connection)
            # An evicted connection gives its descriptor back only in the loop's next turn.
            await asyncio.sleep(0)

    def _peer_of(self, accepted: socket.socket, address: tuple[str, int]) -> Peer:
        if not self._address.path:
            return self._remote_peer(address)
        return self._local_peer(accepted.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, CREDENTIALS_BYTES))
