"""What each route answers."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial
from importlib import resources

from aiohttp import web
from prometheus_client import ProcessCollector
from prometheus_client.exposition import generate_latest
from prometheus_client.openmetrics import exposition as openmetrics

from trtexporter.outputs.exposition import in_pieces
from trtexporter.outputs.http.access import Credentials
from trtexporter.outputs.http.bodies import BodyMaker, V
from trtexporter.outputs.http.negotiation import format_for
from trtexporter.outputs.http.sending import Sender
from trtexporter.outputs.http.status import Evidence, Status, json_pieces
from trtexporter.records.report import Report

_PROBES = ("/healthz", "/readyz")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
}
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


class Routes:
    def __init__(
        self,
        credentials: Credentials,
        is_ready: Callable[[], bool],
        report: Callable[[], Report],
        status: Callable[[Evidence], Status],
        evidence_for: Callable[[web.BaseRequest], Evidence],
    ) -> None:
        self._credentials = credentials
        self._is_ready = is_ready
        self._report = report
        self._status = status
        self._evidence_for = evidence_for
        self._bodies = BodyMaker()
        self._sender = Sender()
        self._process = ProcessCollector(registry=None)
        self._routes: dict[str, Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]] = {
            "/metrics": self._metrics,
            "/healthz": self._health,
            "/readyz": self._readiness,
            "/api/builds": self._builds,
        }
        for file in (resources.files("trtexporter.outputs.http") / "static").iterdir():
            if media_type := _MEDIA_TYPES.get(file.name.rpartition(".")[2]):
                path = "/" if file.name == "index.html" else f"/static/{file.name}"
                self._routes[path] = partial(self._file, f"{media_type}; charset=utf-8", file.read_bytes())

    async def respond(self, request: web.BaseRequest) -> web.StreamResponse:
        authorization = request.headers.get("Authorization", "")
        if request.path not in _PROBES and not self._credentials.allow(authorization):
            return web.Response(status=401, text="credentials needed\n", headers=self._credentials.challenges)
        if request.path not in self._routes:
            return web.Response(status=404, text="not found: try /, /metrics or /api/builds\n")
        if request.method not in ("GET", "HEAD"):
            return web.Response(status=405, text="only GET and HEAD\n", headers={"Allow": "GET, HEAD"})
        return await self._routes[request.path](request)

    async def _health(self, _request: web.BaseRequest) -> web.Response:
        return web.Response(text="ok\n")

    async def _readiness(self, _request: web.BaseRequest) -> web.Response:
        return web.Response(text="ok\n") if self._is_ready() else _not_ready()

    async def _metrics(self, request: web.BaseRequest) -> web.StreamResponse:
        if not self._is_ready():
            return _not_ready()
        chosen = format_for(",".join(request.headers.getall("Accept", ())))
        return await self._send(request, chosen.content_type, self._scrape, chosen.is_openmetrics)

    async def _builds(self, request: web.BaseRequest) -> web.StreamResponse:
        return await self._send(request, "application/json", self._status_json, self._evidence_for(request))

    async def _file(self, content_type: str, content: bytes, request: web.BaseRequest) -> web.StreamResponse:
        return await self._send(request, content_type, _whole, content)

    async def _send(
        self, request: web.BaseRequest, content_type: str, write: Callable[[V], Iterable[bytes]], variant: V
    ) -> web.StreamResponse:
        body = await self._bodies.make(write, variant)
        return await self._sender.send(request, _HEADERS | {"Content-Type": content_type}, body)

    def _scrape(self, is_openmetrics: bool) -> Iterator[bytes]:
        yield from in_pieces(self._report().metrics, openmetrics=is_openmetrics)
        encode: Callable[..., bytes] = openmetrics.generate_latest if is_openmetrics else generate_latest
        yield encode(self._process)

    def _status_json(self, evidence: Evidence) -> Iterator[bytes]:
        return json_pieces(self._status(evidence))


def _whole(content: bytes) -> list[bytes]:
    return [content]


def _not_ready() -> web.Response:
    return web.Response(status=503, text="still reading the backlog\n", headers={"Retry-After": "1"})
