"""A stream listener's connections: reading each, and the limits on them all."""

import asyncio
import socket
import ssl
import struct
from collections import OrderedDict
from contextlib import suppress

import structlog

from trtexporter.decode import syslog
from trtexporter.decode.syslog_framing import Framer
from trtexporter.inputs.input import Sink
from trtexporter.inputs.syslog.batcher import Batcher, Peer
from trtexporter.inputs.syslog.listener import Listener

MAX_HELD_BYTES = 8 << 20
"""The limit on unfinished messages, TLS records and handshakes, over all of a listener's connections."""
_RECORD_BYTES = 16 << 10
_HANDSHAKE_BYTES = 64 << 10
HANDSHAKE_SECONDS = 10
_READ_BYTES = 32 << 10
# SO_LINGER's two ways to close. rsyslog over TLS overlooks an orderly close, and loses its next messages.
# After a reset that write fails, and it sends them again.
_RESET, _ORDERLY = struct.pack("ii", 1, 0), struct.pack("ii", 0, 0)

log = structlog.get_logger()


class Connections:
    """Holds a listener's connections to its limits by closing the stalest, so idle ones keep nobody out."""

    def __init__(self, sink: Sink, limit: int) -> None:
        self._limit = limit
        self._sink = sink
        self._silent: OrderedDict[Connection, None] = OrderedDict()
        self._talking: OrderedDict[Connection, None] = OrderedDict()
        self._holding: OrderedDict[Connection, int] = OrderedDict()
        self._held_bytes = 0

    @property
    def is_full(self) -> bool:
        return len(self._silent) + len(self._talking) >= self._limit

    def add(self, connection: "Connection") -> None:
        self._silent[connection] = None

    def heard(self, connection: "Connection", finished_a_message: bool, held_bytes: int) -> None:
        """Record a read from the connection, and close others if too many bytes are held."""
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
            self._evict(next(iter(self._holding)))

    def evict_stalest(self) -> None:
        if connection := next(iter(self._silent or self._talking), None):
            self._evict(connection)

    def remove(self, connection: "Connection") -> None:
        self._silent.pop(connection, None)
        self._talking.pop(connection, None)
        self._held_bytes -= self._holding.pop(connection, 0)

    def half_close(self) -> None:
        for connection in [*self._silent, *self._talking]:
            connection.half_close()

    def close_all(self) -> None:
        for connection in [*self._silent, *self._talking]:
            connection.close()

    def _evict(self, connection: "Connection") -> None:
        self._sink.drop("connection_limit")
        connection.close()


class Connection:
    """One sender's connection. It reads its own socket: the event loop's TLS buffers 0.5 MiB for each."""

    def __init__(
        self,
        listener: Listener,
        peer: Peer,
        sink: Sink,
        batcher: Batcher,
        connections: Connections,
        accepted: socket.socket,
    ) -> None:
        self._listener = listener
        self._peer = peer
        self._sink = sink
        self._batcher = batcher
        self._connections = connections
        self._socket = accepted
        self._framer = Framer()
        self._last_header: syslog.Fields = ()
        self._loop = asyncio.get_running_loop()
        self._handshake_timer: asyncio.TimerHandle | None = None
        if isinstance(accepted, ssl.SSLSocket):
            self._handshake_timer = self._loop.call_later(HANDSHAKE_SECONDS, self.close)
        accepted.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET)
        self._loop.add_reader(accepted.fileno(), self._on_ready)

    def half_close(self) -> None:
        """Close our half, so the sender keeps its next messages. What is on its way is still read."""
        with suppress(OSError):
            # An SSLSocket's own method would stop decrypting.
            socket.socket.shutdown(self._socket, socket.SHUT_WR)

    def close(self) -> None:
        if self._handshake_timer:
            self._handshake_timer.cancel()
        self._loop.remove_reader(self._socket.fileno())
        self._loop.remove_writer(self._socket.fileno())
        self._socket.close()
        self._connections.remove(self)
        rest, torn = self._framer.finish()
        if torn:
            self._sink.drop("syslog_malformed")
        if rest:
            self._batcher.add(self._peer, [rest], self._last_header)

    def _on_ready(self) -> None:
        """Read a bounded amount, so that a flood on one connection starves no other."""
        data, has_ended, held_by_tls = b"", False, 0
        try:
            self._shake_hands()
            # Looking first tells a socket with nothing in it from one with half a TLS record.
            while len(data) < _READ_BYTES and socket.socket.recv(self._socket, 1, socket.MSG_PEEK):
                if not (more := self._socket.recv(_READ_BYTES)):
                    break
                data += more
            has_ended = len(data) < _READ_BYTES
        except BlockingIOError:
            pass
        except (ssl.SSLWantReadError, ssl.SSLWantWriteError) as error:
            held_by_tls = _HANDSHAKE_BYTES if self._handshake_timer else _RECORD_BYTES
            if isinstance(error, ssl.SSLWantWriteError):
                self._loop.add_writer(self._socket.fileno(), self._on_writable)
        except OSError as error:
            self._report_if_handshake(error)
            has_ended = True
        self._take(data, held_by_tls)
        if has_ended and self._socket.fileno() >= 0:
            self._acknowledge_close()
            self.close()

    def _acknowledge_close(self) -> None:
        """Close in good order, since the sender has ended the connection and may be waiting for that."""
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _ORDERLY)
        if isinstance(self._socket, ssl.SSLSocket):
            with suppress(OSError):
                self._socket.unwrap()

    def _on_writable(self) -> None:
        self._loop.remove_writer(self._socket.fileno())
        self._on_ready()

    def _shake_hands(self) -> None:
        if self._handshake_timer and isinstance(self._socket, ssl.SSLSocket):
            self._socket.do_handshake()
            self._handshake_timer.cancel()
            self._handshake_timer = self._listener.problem = None

    def _report_if_handshake(self, error: OSError) -> None:
        # A health probe that connects and hangs up is not a failure.
        is_refusal = isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError)
        if self._handshake_timer and is_refusal:
            cause = getattr(error, "reason", None)
            if not self._listener.problem:
                log.warning("a TLS handshake failed", peer=self._peer.host, cause=cause)
            self._listener.problem = f"The TLS handshake with {self._peer.host} failed: {cause}"
            self._sink.drop("tls_handshake")

    def _take(self, data: bytes, held_by_tls: int) -> None:
        if data:
            self._listener.counter.add(len(data))
        messages = self._framer.feed(data)
        if self._framer.too_long:
            self._sink.drop("syslog_too_long", self._framer.too_long)
            self._framer.too_long = 0
        self._last_header = self._batcher.add(self._peer, messages, self._last_header)
        self._connections.heard(self, bool(messages), self._framer.held_bytes + held_by_tls)
