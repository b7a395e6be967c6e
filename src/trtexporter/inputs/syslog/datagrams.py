"""Syslog over UDP and Unix datagram sockets: one message each."""

import asyncio
import socket
from contextlib import suppress

import structlog

from trtexporter.decode.syslog_framing import MAX_MESSAGE_BYTES
from trtexporter.inputs.input import Sink
from trtexporter.inputs.syslog.batcher import Batcher, Peer
from trtexporter.inputs.syslog.listener import CREDENTIALS_BYTES, Listener

RECEIVE_BUFFER_BYTES = 4 << 20
# Enough to keep up when the event loop is slow, and few enough not to block it.
_DATAGRAMS_PER_TURN = 2000
_SO_MEMINFO = 55
_MEMINFO_DROPS = 8

log = structlog.get_logger()


class DatagramListener(Listener):
    """Drains the socket itself: asyncio's endpoint takes one datagram a turn, and so loses bursts."""

    _kernel_drops = 0

    async def open(self) -> None:
        await super().open()
        if self._address.path:
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
            return
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER_BYTES)
        # Linux caps the request in silence, and reports twice what it granted.
        granted = self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF) // 2
        if granted < RECEIVE_BUFFER_BYTES:
            log.warning(
                "the UDP buffer is small, so a burst may be lost; use TCP or raise net.core.rmem_max",
                granted=granted,
                wanted=RECEIVE_BUFFER_BYTES,
            )

    async def _receive(self, sink: Sink, batcher: Batcher, stopping: asyncio.Event) -> None:
        loop = asyncio.get_running_loop()
        loop.add_reader(self._socket.fileno(), self._drain, sink, batcher)
        try:
            await stopping.wait()
        finally:
            loop.remove_reader(self._socket.fileno())
        while self._drain(sink, batcher):
            await asyncio.sleep(0)

    def _drain(self, sink: Sink, batcher: Batcher) -> bool:
        """Read a bounded number of datagrams, and return whether more may be waiting."""
        count = size = 0
        with suppress(BlockingIOError):
            while count < _DATAGRAMS_PER_TURN and size < RECEIVE_BUFFER_BYTES:
                message, peer = self._next()
                count, size = count + 1, size + len(message)
                if len(message) > MAX_MESSAGE_BYTES:
                    sink.drop("syslog_too_long")
                batcher.add(peer, (message[:MAX_MESSAGE_BYTES],))
        if size:
            self.counter.add(size)
        # The kernel drops only when the buffer is full, and then we have just taken more than one.
        if count > 1:
            self._count_kernel_drops(sink)
        return count == _DATAGRAMS_PER_TURN or size >= RECEIVE_BUFFER_BYTES

    def _next(self) -> tuple[bytes, Peer]:
        if self._address.path:
            message, extras, _, _ = self._socket.recvmsg(
                MAX_MESSAGE_BYTES + 1, socket.CMSG_SPACE(CREDENTIALS_BYTES)
            )
            return message, self._local_peer(extras[0][2] if extras else bytes(CREDENTIALS_BYTES))
        message, address = self._socket.recvfrom(MAX_MESSAGE_BYTES)
        return message, self._remote_peer(address)

    def _count_kernel_drops(self, sink: Sink) -> None:
        with suppress(OSError, IndexError):
            figures = self._socket.getsockopt(socket.SOL_SOCKET, _SO_MEMINFO, 4 * (_MEMINFO_DROPS + 1))
            drops = memoryview(figures).cast("I")[_MEMINFO_DROPS]
            if drops != self._kernel_drops:
                sink.drop("udp_kernel", (drops - self._kernel_drops) % (1 << 32))
                self._kernel_drops = drops
