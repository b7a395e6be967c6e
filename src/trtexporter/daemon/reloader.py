"""Puts new settings in force, on SIGHUP and when the config file changes.

All that can be refused is done first, on a thread. The rest is one step on the event loop, so the settings
change whole or not at all. The store, open files and sockets are never replaced: no counter can fall, and no
line is lost.
"""

import asyncio
import time
from typing import NoReturn

import structlog

from trtexporter.daemon.changes import needing_restart, reloaded
from trtexporter.daemon.check import check_settings
from trtexporter.inputs.input import Sink, wait_for
from trtexporter.inputs.inputs import Inputs
from trtexporter.inputs.origins import each_input, file_globs
from trtexporter.metrics import catalogue
from trtexporter.metrics.store import Store
from trtexporter.pipeline.pipeline import Pipeline
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings
from trtexporter.system.config_file import ConfigFile
from trtexporter.system.logs import set_log_level
from trtexporter.system.memory import return_free_memory
from trtexporter.system.worker import Worker

POLL_SECONDS = 1

log = structlog.get_logger()


class Reloader:
    def __init__(
        self, config: ConfigFile, store: Store, pipeline: Pipeline, inputs: Inputs, sink: Sink
    ) -> None:
        self.requested = asyncio.Event()
        self._config = config
        self._store = store
        self._pipeline = pipeline
        self._inputs = inputs
        self._sink = sink
        self._in_force = config.at_start
        store.set(catalogue.CONFIG_RELOAD_OK, (), 1)

    async def watch(self) -> NoReturn:
        worker = Worker("config")
        while True:
            if await wait_for(self.requested, POLL_SECONDS) or await worker.run(
                self._config.has_settled_anew
            ):
                self.requested.clear()
                try:
                    await self._reload(worker)
                except Exception as error:
                    self._store.set(catalogue.CONFIG_RELOAD_OK, (), 0)
                    is_our_fault = not isinstance(error, SetupError)
                    log.error("the settings were not reloaded", cause=str(error), exc_info=is_our_fault)
                return_free_memory()

    async def _reload(self, worker: Worker) -> None:
        before, wanted = self._in_force, await worker.run(self._config.read)
        if waiting := needing_restart(before, wanted):
            # Better refused now than at a restart that nobody watches.
            await worker.run(lambda: check_settings(wanted))
        settings = reloaded(before, wanted)
        globs = await worker.run(lambda: file_globs(each_input(settings)))
        if settings.messages != before.messages:
            matchers = await worker.run(lambda: self._pipeline.compile(settings.messages))
            self._pipeline.match_with(matchers, time.time())
        self._inputs.reconfigure(settings, globs, self._sink)
        set_log_level(settings.log_level)
        self._in_force = settings
        self._report_success(waiting)

    def _report_success(self, waiting: list[str]) -> None:
        self._store.set(catalogue.CONFIG_RELOAD_OK, (), 1)
        self._store.set(catalogue.CONFIG_LAST_RELOAD, (), time.time())
        for name in Settings.__struct_fields__:
            if name in waiting:
                self._store.set(catalogue.CONFIG_RESTART_NEEDED, (name,), 1)
            else:
                self._store.remove(catalogue.CONFIG_RESTART_NEEDED, (name,))
        log.info("the settings were reloaded")
        if waiting:
            log.warning("some settings take effect only after a restart", settings=waiting)
