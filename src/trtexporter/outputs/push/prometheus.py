"""Outputs for where nothing scrapes: a Pushgateway, or a file for node_exporter's textfile collector."""

import base64
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit
from urllib.request import Request, urlopen

from prometheus_client import push_to_gateway, write_to_textfile

from trtexporter.outputs.collector import ViewCollector
from trtexporter.outputs.push.pusher import PushError, Send, UnavailableError, refuse_a_web_page
from trtexporter.outputs.push.urls import check_url
from trtexporter.records.errors import SetupError
from trtexporter.records.report import Report
from trtexporter.records.sources import printable

_INTERVAL_SECONDS = 15.0
_TIMEOUT_SECONDS = 10.0


class Pushgateway:
    name = "pushgateway"
    interval = _INTERVAL_SECONDS
    timeout = _TIMEOUT_SECONDS

    def __init__(self, url: str, job: str, host: str) -> None:
        url = url.strip() if "://" in url else f"http://{url.strip()}"
        check_url("--pushgateway", url)
        if not job:
            raise SetupError("--pushgateway-job is empty")
        parts = urlsplit(url)
        if "/metrics/job" in parts.path or parts.path.rstrip("/").endswith("/metrics"):
            raise SetupError("--pushgateway takes the base URL, without /metrics; see also --pushgateway-job")
        self._push = partial(
            push_to_gateway,
            parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(),
            job,
            # Without an instance, Jobs that run side by side would replace each other's results.
            grouping_key={"instance": host},
            handler=self._handler,
        )
        self._headers: dict[str, str] = {}
        if parts.username is not None:
            credentials = unquote(f"{parts.username}:{parts.password or ''}").encode()
            self._headers["Authorization"] = f"Basic {base64.b64encode(credentials).decode()}"

    def prepare(self, report: Report) -> Send:
        return partial(self._send, ViewCollector(report.metrics))

    def _handler(
        self, url: str, method: str, timeout: float, headers: list[tuple[str, str]], data: bytes
    ) -> Callable[[], None]:
        """A handler for `push_to_gateway` that checks the answer, as prometheus-client's own do not."""

        def send() -> None:
            request = Request(url, data, dict(headers) | self._headers, method=method)
            with urlopen(request, timeout=timeout) as answer:
                refuse_a_web_page(answer.headers.get("Content-Type", ""), answer.read(300))

        return send

    def _send(self, collector: ViewCollector, deadline: float) -> None:
        try:
            self._push(collector, timeout=deadline - time.monotonic())
        except HTTPError as error:
            kind = UnavailableError if error.code == 429 or error.code >= 500 else PushError
            with error:
                raise kind(f"{error}: {error.read(300).decode(errors='replace').strip()}") from None
        except OSError as error:
            raise UnavailableError(str(error)) from None


class Textfile:
    """node_exporter merges a folder's files and refuses a series that comes twice, so each names its file."""

    name = "textfile"
    interval = _INTERVAL_SECONDS
    timeout = _TIMEOUT_SECONDS

    def __init__(self, path: str) -> None:
        file = Path(path)
        if file.suffix != ".prom" or os.path.isdir(file):  # noqa: PTH112 - Path.is_dir can raise
            raise SetupError(f"--textfile {path} must name a file ending in .prom, as node_exporter demands")
        if not os.access(file.parent, os.W_OK | os.X_OK):
            raise SetupError(f"--textfile {path}: its folder is missing or not writable")
        self._path = path
        self._label = printable(file.name)

    def prepare(self, report: Report) -> Send:
        collector = ViewCollector(report.metrics, textfile=self._label)
        return lambda _deadline: write_to_textfile(self._path, collector)
