"""What each route answers."""

import gzip
from collections.abc import Callable
from functools import partial
from importlib import resources

import msgspec
from aiohttp import web
from prometheus_client import ProcessCollector
from prometheus_client.exposition import generate_latest, gzip_accepted
from prometheus_client.openmetrics import exposition as openmetrics

from trtexporter.outputs.exposition import as_text
from trtexporter.outputs.http.access import Credentials
from trtexporter.outputs.http.negotiation import format_for
from trtexporter.outputs.http.status import Status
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
        status: Callable[[web.BaseRequest], Status],
    ) -> None:
        self._credentials = credentials
        self._is_ready = is_ready
        self._report = report
        self._status = status
        self._process = ProcessCollector(registry=None)
        self._routes: dict[str, Callable[[web.BaseRequest], web.Response]] = {
            "/metrics": self._metrics,
            "/healthz": lambda _: web.Response(text="ok\n"),
            "/readyz": lambda _: web.Response(text="ok\n") if is_ready() else _not_ready(),
            "/api/builds": self._builds,
        }
        for file in (resources.files("trtexporter.outputs.http") / "static").iterdir():
            if media_type := _MEDIA_TYPES.get(file.name.rpartition(".")[2]):
                path = "/" if file.name == "index.html" else f"/static/{file.name}"
                self._routes[path] = partial(_content, f"{media_type}; charset=utf-8", file.read_bytes())

    async def respond(self, request: web.BaseRequest) -> web.Response:
        authorization = request.headers.get("Authorization", "")
        if request.path not in _PROBES and not self._credentials.allow(authorization):
            return web.Response(status=401, text="credentials needed\n", headers=self._credentials.challenges)
        if request.path not in self._routes:
            return web.Response(status=404, text="not found: try /, /metrics or /api/builds\n")
        if request.method not in ("GET", "HEAD"):
            return web.Response(status=405, text="only GET and HEAD\n", headers={"Allow": "GET, HEAD"})
        return self._routes[request.path](request)

    def _metrics(self, request: web.BaseRequest) -> web.Response:
        if not self._is_ready():
            return _not_ready()
        chosen = format_for(",".join(request.headers.getall("Accept", ())))
        ours = as_text(self._report().metrics, openmetrics=chosen.is_openmetrics)
        encode: Callable[..., bytes] = (
            openmetrics.generate_latest if chosen.is_openmetrics else generate_latest
        )
        return _content(chosen.content_type, ours + encode(self._process), request)

    def _builds(self, request: web.BaseRequest) -> web.Response:
        return _content("application/json", msgspec.json.encode(self._status(request)), request)


def _not_ready() -> web.Response:
    return web.Response(status=503, text="still reading the backlog\n", headers={"Retry-After": "1"})


def _content(content_type: str, body: bytes, request: web.BaseRequest) -> web.Response:
    headers = _HEADERS | {"Content-Type": content_type}
    if gzip_accepted(request.headers.get("Accept-Encoding", "")):
        body = gzip.compress(body, compresslevel=1)
        headers["Content-Encoding"] = "gzip"
    return web.Response(body=body, headers=headers)
