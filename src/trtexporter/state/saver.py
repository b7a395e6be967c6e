"""Saving off the event loop, so that a full, slow or dead disk never stops the serving."""

import asyncio

import structlog

from trtexporter.state import schema
from trtexporter.state.folder import StateFolder
from trtexporter.system.worker import Worker

PATIENCE_SECONDS = 5

log = structlog.get_logger()


class Saver:
    def __init__(self, folder: StateFolder) -> None:
        self.ok = True
        """Whether the latest attempt worked."""
        self._folder = folder
        self._worker = Worker("state")
        self._writing: asyncio.Future[str | None] | None = None

    async def save(self, state: schema.State, *, whole: bool = False) -> bool:
        problem = await self._attempt(state, whole)
        if problem and self.ok:
            log.error("cannot save state; serving goes on", file=str(self._folder.file), cause=problem)
        elif not problem and not self.ok:
            log.info("state is saved again", file=str(self._folder.file))
        self.ok = not problem
        return self.ok

    async def _attempt(self, state: schema.State, whole: bool) -> str | None:
        if not self._writing or self._writing.done():
            self._writing = self._worker.run(lambda: self._write(state, whole))
            await asyncio.wait([self._writing], timeout=PATIENCE_SECONDS)
        return self._writing.result() if self._writing.done() else "the disk does not answer"

    def _write(self, state: schema.State, whole: bool) -> str | None:
        try:
            self._folder.save(state, whole=whole)
        except OSError as error:
            return error.strerror or str(error)
        return None
