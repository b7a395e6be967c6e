"""The web port's connections, and the limits that keep slow or idle clients from starving the others."""

import asyncio
import logging
import socket
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from aiohttp import web
from aiohttp.http import HttpProcessingError

from trtexporter.system.accepting import accept_forever
from trtexporter.system.memory import return_free_memory

MAX_CONNECTIONS = 128
MAX_REQUEST_BYTES = 32 * 2**10
IDLE_SECONDS = 300
HANDSHAKE_SECONDS = 10

_TOO_LARGE = b"HTTP/1.1 431 Request Header Fields Too Large\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
# More than a request's spaces and line ends take, which are not measured.
_FRAMING_BYTES = 1024


def _is_our_fault(record: logging.LogRecord) -> bool:
    """A log filter that drops malformed requests' tracebacks, which would flood it and quote headers."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))


class _Handler(web.RequestHandler):
    """Limits a request's total size. aiohttp's own limits still let one connection hold megabytes."""

    _unanswered_bytes = 0

    def data_received(self, data: bytes) -> None:
        self._unanswered_bytes += len(data)
        if self._unanswered_bytes <= MAX_REQUEST_BYTES:
            super().data_received(data)
        elif self.transport:
            self.transport.write(_TOO_LARGE)
            self.force_close()

    def answering(self, request: web.BaseRequest) -> None:
        size = len(request.raw_path) + sum(len(name) + len(value) for name, value in request.raw_headers)
        self._unanswered_bytes = max(0, self._unanswered_bytes - size - _FRAMING_BYTES)


@dataclass(slots=True)
class _Connection:
    opening: asyncio.Task[None]
    transport: asyncio.Transport | None = None


class Listener(web.Server):
    def __init__(
        self,
        listening: socket.socket,
        respond: Callable[[web.BaseRequest], Awaitable[web.StreamResponse]],
        tls: Callable[[], ssl.SSLContext] | None,
    ) -> None:
        super().__init__(self._handle)
        logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
        # Each connection inherits this, so that no read brings much more than one request may hold.
        listening.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, MAX_REQUEST_BYTES)
        self._listening = listening
        self._respond = respond
        self._tls = tls
        self._quietest_first: dict[web.RequestHandler, _Connection] = {}
        self._accepting = asyncio.create_task(accept_forever(listening, self, self._admit))

    @property
    def url(self) -> str:
        host, port = self._listening.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "127.0.0.1"}.get(host, host)
        return f"{'https' if self._tls else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"

    async def close(self) -> None:
        self._accepting.cancel()
        await asyncio.wait([self._accepting])
        self._listening.close()
        self.pre_shutdown()
        await self.shutdown(timeout=0.5)
        for handler in list(self._quietest_first):
            self._evict(handler)

    def connection_lost(self, handler: web.RequestHandler, exc: BaseException | None = None) -> None:
        self._quietest_first.pop(handler, None)
        super().connection_lost(handler, exc)

    @property
    def is_full(self) -> bool:
        return len(self._quietest_first) >= MAX_CONNECTIONS

    def evict_stalest(self) -> None:
        if self._quietest_first:
            self._evict(next(iter(self._quietest_first)))

    def _admit(self, client: socket.socket, _address: object) -> None:
        handler = _Handler(
            self,
            loop=asyncio.get_running_loop(),
            access_log=None,  # type: ignore[arg-type]
            keepalive_timeout=IDLE_SECONDS,
            auto_decompress=False,
        )
        self._quietest_first[handler] = _Connection(asyncio.create_task(self._open(client, handler)))

    async def _open(self, client: socket.socket, handler: web.RequestHandler) -> None:
        if self._tls:
            # uvloop gives each 256 KiB to read into, which cost nothing only if they come in fresh pages.
            return_free_memory()
        try:
            transport, _ = await asyncio.get_running_loop().connect_accepted_socket(
                lambda: handler,
                client,
                ssl=self._tls() if self._tls else None,
                ssl_handshake_timeout=HANDSHAKE_SECONDS if self._tls else None,
            )
        except OSError:
            self._quietest_first.pop(handler, None)
        else:
            with suppress(KeyError):  # The client has hung up already.
                self._quietest_first[handler].transport = transport

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        cast("_Handler", request.protocol).answering(request)
        if connection := self._quietest_first.pop(request.protocol, None):
            self._quietest_first[request.protocol] = connection
        return await self._respond(request)

    def _evict(self, handler: web.RequestHandler) -> None:
        connection = self._quietest_first.pop(handler)
        connection.opening.cancel()
        if connection.transport:
            connection.transport.abort()
