"""All of the daemon's outputs behind one object."""

import asyncio
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

import structlog

from trtexporter import __version__
from trtexporter.metrics import catalogue
from trtexporter.metrics.store import Store
from trtexporter.outputs.failure_log import log_failure
from trtexporter.outputs.http import address
from trtexporter.outputs.http.access import Credentials, evidence_for, tls_of
from trtexporter.outputs.http.listener import Listener
from trtexporter.outputs.http.routes import Routes
from trtexporter.outputs.http.status import Evidence, Status, status_of
from trtexporter.outputs.otlp import environment
from trtexporter.outputs.push.prometheus import Pushgateway, Textfile
from trtexporter.outputs.push.pusher import Pusher, Target
from trtexporter.records.errors import SetupError
from trtexporter.records.report import Report
from trtexporter.records.results import Failure, Result
from trtexporter.records.settings import Settings

if TYPE_CHECKING:
    from trtexporter.outputs.otlp.logs import OtlpLogs
    from trtexporter.outputs.otlp.spans import OtlpSpans

log = structlog.get_logger()


class Outputs:
    """Starts, flushes and stops the web server and the pushes.

    `current` is called, and the store is written, on the event loop only. When `tolerant`, an output that
    cannot be set up is logged and left out, and the others go on.
    """

    def __init__(
        self, settings: Settings, store: Store, current: Callable[[], Report], *, tolerant: bool = False
    ) -> None:
        self.ready = False
        """Until it is set, the values are incomplete: /metrics answers 503 and nothing is pushed."""
        self._settings = settings
        self._store = store
        self._current = current
        self._tolerant = tolerant
        self._host = socket.gethostname()
        self._listener: Listener | None = None
        self._pushers: list[Pusher] = []
        self._spans: OtlpSpans | None = None
        self._logs: OtlpLogs | None = None
        store.set(catalogue.EXPORTER_INFO, (__version__,), 1)

    @property
    def url(self) -> str | None:
        """Where the status page is, once started."""
        return self._listener.url if self._listener else None

    def on_result(self, result: Result) -> None:
        if self._spans:
            self._spans.offer(result)

    def on_failure(self, failure: Failure) -> None:
        log_failure(failure, self._store)
        if self._logs:
            self._logs.add(failure)

    def check(self) -> None:
        """Raise the SetupError that `start` would, without taking the port or sending anything."""
        list(self._targets())
        if self._settings.listen != "off":
            Credentials(self._settings)
            tls_of(self._settings)
            address.check(address.parse(self._settings.listen))

    async def start(self) -> None:
        targets = list(self._targets())
        if self._settings.listen != "off":
            with self._setting_up():
                self._listener = self._listen()
        self._pushers = [Pusher(target, self._store, self._current) for target in targets]
        for pusher in self._pushers:
            pusher.start(lambda: self.ready)

    async def flush(self) -> None:
        """Make the last pushes, concurrently and within a time limit."""
        await asyncio.gather(*(pusher.finish() for pusher in self._pushers))
        for outbox in (self._spans, self._logs):
            if outbox:
                outbox.give_up()

    async def stop(self) -> None:
        for pusher in self._pushers:
            pusher.cancel()
        if self._listener:
            await self._listener.close()
            self._listener = None

    def _listen(self) -> Listener:
        evidence = partial(evidence_for, settings=self._settings)
        credentials = Credentials(self._settings)
        routes = Routes(credentials, lambda: self.ready, self._current, self._status, evidence)
        tls = tls_of(self._settings)
        return Listener(address.bind(address.parse(self._settings.listen)), routes.respond, tls)

    def _targets(self) -> Iterator[Target]:
        settings = self._settings
        if settings.pushgateway:
            with self._setting_up():
                yield Pushgateway(settings.pushgateway, settings.pushgateway_job, self._host)
        if settings.textfile:
            with self._setting_up():
                yield Textfile(settings.textfile)
        if environment.is_wanted("METRICS"):
            from trtexporter.outputs.otlp.metrics import OtlpMetrics

            with self._setting_up():
                yield OtlpMetrics(self._host)
        if environment.is_wanted("TRACES"):
            from trtexporter.outputs.otlp.spans import OtlpSpans

            with self._setting_up():
                self._spans = OtlpSpans(self._host, self._store)
                yield self._spans
        if environment.is_wanted("LOGS"):
            from trtexporter.outputs.otlp.logs import OtlpLogs

            with self._setting_up():
                self._logs = OtlpLogs(self._host, self._store)
                yield self._logs

    def _status(self, evidence: Evidence) -> Status:
        return status_of(
            self._current(),
            host=self._host,
            now=time.time(),
            ready=self.ready,
            evidence=evidence,
            pushes={pusher.name: pusher.healthy for pusher in self._pushers},
        )

    @contextmanager
    def _setting_up(self) -> Iterator[None]:
        try:
            yield
        except SetupError as error:
            if not self._tolerant:
                raise
            log.warning("going on without one output", error=str(error))
