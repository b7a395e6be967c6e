"""Sends a body only as fast as its client reads, and limits what is kept for slow ones.

aiohttp keeps a connection's last response until the next request, so a response must not hold its body.
"""

import asyncio
import socket
from collections.abc import Mapping
from contextlib import suppress

from aiohttp import web
from prometheus_client.exposition import gzip_accepted

from trtexporter.outputs.http.bodies import PIECE_BYTES, Body

MAX_UNSENT_BYTES = 4 * 2**20
"""The limit on the gzipped bodies that clients are still reading, besides the newest."""


class Sender:
    def __init__(self) -> None:
        self._stalest_first: dict[asyncio.Transport, Body] = {}

    async def send(
        self, request: web.BaseRequest, headers: Mapping[str, str], body: Body
    ) -> web.StreamResponse:
        response = web.StreamResponse(headers=headers)
        if gzip_accepted(request.headers.get("Accept-Encoding", "")):
            response.headers["Content-Encoding"] = "gzip"
            response.content_length, pieces = len(body.gzipped), body.gzipped_pieces()
        else:
            response.content_length, pieces = body.plain_size, body.plain_pieces()
        transport = request.transport
        if request.method == "HEAD" or transport is None or transport.is_closing():
            return response
        _shrink_buffers(transport)
        self._make_room_for(body)
        try:
            await response.prepare(request)
            for piece in pieces:
                self._stalest_first.pop(transport, None)
                self._stalest_first[transport] = body
                await response.write(piece)
                await request.writer.drain()
                # A client that keeps up would otherwise have the event loop to itself.
                await asyncio.sleep(0)
        except ConnectionError as error:
            # Its traceback is part of a cycle, which would keep the body until the garbage collector ran.
            error.__traceback__ = None
            response.force_close()
        finally:
            self._stalest_first.pop(transport, None)
        return response

    def _make_room_for(self, newest: Body) -> None:
        """Cut off the clients that have not read for longest. A body that several share counts once."""
        others = {transport: body for transport, body in self._stalest_first.items() if body is not newest}
        while sum(len(body.gzipped) for body in set(others.values())) > MAX_UNSENT_BYTES:
            stalest = next(iter(others))
            del others[stalest], self._stalest_first[stalest]
            stalest.abort()


def _shrink_buffers(transport: asyncio.Transport) -> None:
    """Limit the buffers for a client that does not read: TLS would hold 0.5 MiB, and the kernel 4 MiB.

    The kernel's part counts against a container's limit too. Data in flight is not limited, so a distant
    client is served no slower.
    """
    transport.set_write_buffer_limits(PIECE_BYTES)
    with suppress(OSError):
        client = transport.get_extra_info("socket")
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, PIECE_BYTES)
