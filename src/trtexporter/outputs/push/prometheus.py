"""For what nothing scrapes: a Pushgateway, or a file for node_exporter's textfile collector."""

import os
import time
from functools import partial
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit

from prometheus_client import push_to_gateway, write_to_textfile
from prometheus_client.exposition import basic_auth_handler

from trtexporter.errors import SetupError
from trtexporter.outputs.collector import ViewCollector
from trtexporter.outputs.push.pusher import PushError, Send, UnavailableError
from trtexporter.outputs.push.urls import check_url
from trtexporter.report import Report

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
            handler=partial(
                basic_auth_handler,
                username=parts.username and unquote(parts.username),
                password=unquote(parts.password or ""),
            ),
        )

    def prepare(self, report: Report) -> Send:
        return partial(self._send, ViewCollector(report.metrics))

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

    def prepare(self, report: Report) -> Send:
        return lambda _deadline: write_to_textfile(self._path, ViewCollector(report.metrics))
