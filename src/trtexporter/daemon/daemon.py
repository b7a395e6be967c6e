"""Start-up, ticks and the order of shutdown."""

import asyncio
import math
import signal
import socket
import time
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, TypeVar

import structlog
import uvloop

from trtexporter import __version__
from trtexporter.daemon.publisher import Publisher
from trtexporter.daemon.reloader import Reloader
from trtexporter.daemon.sink import PipelineSink
from trtexporter.inputs.input import Input, wait_for
from trtexporter.inputs.inputs import Inputs
from trtexporter.inputs.origins import origins
from trtexporter.metrics.store import Store
from trtexporter.outputs.outputs import Outputs
from trtexporter.pipeline.observer import Observer
from trtexporter.pipeline.pipeline import Pipeline
from trtexporter.records.report import Report
from trtexporter.records.settings import Settings
from trtexporter.state.conversion import PACKERS
from trtexporter.state.folder import StateFolder
from trtexporter.state.snapshot import Snapshot
from trtexporter.system.config_file import ConfigFile
from trtexporter.system.descriptors import fill_closed_descriptors
from trtexporter.system.memory import return_free_memory, share_one_heap

TICK_SECONDS = 0.25
IDLE_TICK_SECONDS = 1
CATCH_UP_SECONDS = 10
DRAIN_SECONDS = 10
_PAST_ANY_QUIET_SECONDS = 600

log = structlog.get_logger()
_Result = TypeVar("_Result")


class Daemon:
    """Reads the inputs that the settings name, and any others it is handed.

    When `tolerant`, an output that cannot be set up is left out, and does not raise SetupError.
    """

    def __init__(
        self,
        settings: Settings,
        extra_inputs: Iterable[Input] = (),
        *,
        tolerant: bool = False,
        observer: Observer | None = None,
    ) -> None:
        self._observer = observer
        self._settings = settings
        self._stopping = asyncio.Event()
        self._hurrying = asyncio.Event()
        self._reloader: Reloader | None = None
        self._echo_until = math.inf
        """Unless we are told to stop, the echo waits for its reader as `tee` would."""
        self._folder = StateFolder(settings.state_dir) if settings.state_dir else None
        saved = self._resume()
        self._inputs = Inputs(settings, saved, extra_inputs)
        self._sink = PipelineSink(self._pipeline, self._store, self._inputs.echo)
        since = saved.counting_since if saved else None
        self._publisher = Publisher(self._pipeline, self._store, self._inputs, self._folder, since)
        self.outputs = Outputs(settings, self._store, self.report, tolerant=tolerant)
        self.outputs.ready = saved is not None

    def report(self) -> Report:
        return self._publisher.report()

    async def start(self) -> None:
        """Take the ports. Raises SetupError; after this, no error ends the daemon."""
        for source in self._inputs.all:
            await source.open()
        await self.outputs.start()
        return_free_memory()
        names = [health.name for health in self._inputs.health()]
        log.info("started", version=__version__, url=self.outputs.url, inputs=names)

    def stop(self) -> None:
        """Begin to shut down. During the shutdown, give up the linger."""
        (self._hurrying if self._stopping.is_set() else self._stopping).set()
        self._echo_until = time.monotonic() + self._settings.linger + DRAIN_SECONDS

    def stop_on_signals(self) -> None:
        under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        for number in (signal.SIGTERM, signal.SIGINT, *(() if under_nohup else (signal.SIGHUP,))):
            asyncio.get_running_loop().add_signal_handler(number, self.stop)

    def reload_from(self, config: ConfigFile) -> None:
        """From now on SIGHUP reloads the settings, and so does a change of the file."""
        self._reloader = Reloader(config, self._store, self._pipeline, self._inputs, self._sink)
        asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, self._reloader.requested.set)

    async def run(self, on_settled: Callable[[Report], None] | None = None) -> None:
        """Read until stopped; then drain, settle, save, push and linger. The echo goes on to the very end."""
        drained, ending = asyncio.Event(), asyncio.Event()
        ticking = asyncio.create_task(self._tick_until(drained))
        reading = [asyncio.create_task(self._read(source, self._stopping)) for source in self._inputs.all]
        echoing = asyncio.create_task(self._echo(ending))
        reloading = self._reloader and asyncio.create_task(self._reloader.watch())
        await self._stopping.wait()
        if reloading:
            reloading.cancel()
        await self._drain(reading)
        drained.set()
        self._sink.fed.set()
        await ticking
        self._settle()
        await self._publisher.save(whole=True)
        if on_settled:
            on_settled(self.report())
        self.outputs.ready = True
        await self.outputs.flush()
        await self._linger()
        ending.set()
        await self._finish_echo(echoing)
        await self.outputs.stop()
        if self._folder:
            self._folder.close()
        log.info("stopped")

    def _resume(self) -> Snapshot | None:
        self._begin_afresh()
        return_free_memory()
        if not self._folder or not (saved := self._folder.load()):
            return None
        return_free_memory()
        origin_of = origins(self._settings)
        try:
            # A device without a battery starts in 1970, so the file may know the time better.
            saved_by = max(time.time(), self._folder.saved_at())
            self._pipeline.restore(saved.pipeline, saved_by, origin_of)
        except Exception as error:
            # Refusing to start would take a sidecar's pod down with it, again and again.
            self._folder.set_aside(repr(error))
            self._begin_afresh()
            return None
        return saved

    def _begin_afresh(self) -> None:
        self._store = Store(self._settings.max_series)
        self._pipeline = Pipeline(
            self._store,
            monotonic=time.monotonic,
            messages=self._settings.messages,
            evidence=self._settings.evidence,
            evidence_in_metrics=self._settings.evidence_in_metrics,
            host=socket.gethostname(),
            on_result=lambda result: self.outputs.on_result(result),
            on_failure=lambda failure: self.outputs.on_failure(failure),
            observer=self._observer,
            packers=PACKERS,
        )

    async def _read(self, source: Input, stopping: asyncio.Event) -> None:
        while True:
            try:
                await source.read(self._sink, stopping)
                break
            except Exception:
                self._survive("an input failed")
                if source.final or await wait_for(stopping, 5):
                    break
        if source.final:
            self._stopping.set()

    async def _echo(self, ending: asyncio.Event) -> None:
        if self._inputs.files.echo:
            await self._read(self._inputs.files.echo, ending)
        if self._inputs.echo:
            await ending.wait()
            await self._inputs.echo.flush()

    async def _finish_echo(self, echoing: asyncio.Task[None]) -> None:
        while not (await asyncio.wait([echoing], timeout=1))[0]:
            if self._hurrying.is_set() or time.monotonic() > self._echo_until:
                echoing.cancel()
        if unechoed := self._inputs.unechoed_bytes:
            log.warning("stopping before everything was echoed", unechoed_bytes=unechoed)
        if self._inputs.files.echo:
            await self._publisher.save(whole=True)

    async def _tick_until(self, drained: asyncio.Event) -> None:
        ready_by, is_starting = time.monotonic() + CATCH_UP_SECONDS, True
        while not drained.is_set():
            try:
                caught_up = self.outputs.ready or self._inputs.caught_up or time.monotonic() > ready_by
                self._pipeline.tick(time.time(), self._inputs.behind)
                await self._publisher.save_if_due()
                self.outputs.ready = caught_up
                if is_starting:
                    is_starting = not self._inputs.caught_up
                    return_free_memory()
            except Exception:
                self._survive("a tick failed")
                await wait_for(drained, 5)
            await self._until_next_tick(drained)

    async def _until_next_tick(self, drained: asyncio.Event) -> None:
        """News is saved at once, but not more than a few times a second."""
        earliest = time.monotonic() + TICK_SECONDS
        if not self.outputs.ready:
            while not (self._inputs.caught_up or drained.is_set()) and time.monotonic() < earliest:
                await asyncio.sleep(0.02)
        elif await wait_for(self._sink.fed, IDLE_TICK_SECONDS):
            await wait_for(drained, earliest - time.monotonic())
            self._sink.fed.clear()

    async def _drain(self, reading: list[asyncio.Task[None]]) -> None:
        if not reading:
            return
        _, late = await asyncio.wait(reading, timeout=DRAIN_SECONDS)
        if late:
            unread = sum(health.behind_bytes for health in self._inputs.health())
            log.warning("stopping before everything was read", unread_bytes=unread)
        for task in late:
            task.cancel()
        await asyncio.gather(*late, return_exceptions=True)

    def _settle(self) -> None:
        """With a state folder, the next run goes on with the open builds."""
        if not self._folder:
            self._pipeline.close_all(time.time())
        elif self._settings.linger:
            # There may be no next run, so a result that only waits for quiet goes into the last scrape.
            self._pipeline.tick(time.time(), self._inputs.behind, ahead=_PAST_ANY_QUIET_SECONDS)

    async def _linger(self) -> None:
        if self._settings.linger and self.outputs.url:
            log.info("serving on for a last scrape", seconds=self._settings.linger)
            await wait_for(self._hurrying, self._settings.linger)

    def _survive(self, what: str) -> None:
        log.exception(what)
        self._store.drop("internal_error")


def run_on_uvloop(main: Callable[[], Coroutine[Any, Any, _Result]]) -> _Result:
    fill_closed_descriptors()
    share_one_heap()
    return uvloop.run(main())
