"""Where the inputs' blocks meet the clock and the pipeline."""

import asyncio
import time
from collections.abc import Callable

from trtexporter.inputs.echo import Echo
from trtexporter.metrics.catalogue import DropReason
from trtexporter.metrics.store import Store
from trtexporter.pipeline.pipeline import Pipeline
from trtexporter.records.sources import CLOSED, Block, Ending, Origin


class PipelineSink:
    def __init__(self, pipeline: Pipeline, store: Store, echo: Echo | None) -> None:
        self.fed = asyncio.Event()
        """Set whenever a block arrives."""
        self._pipeline = pipeline
        self._store = store
        self._echo = echo

    def feed(self, block: Block) -> None:
        # What lies in a file is echoed from there, at its own pace.
        if self._echo and block.offset is None and not self._echo.write(block.origin.key, block.data):
            self.drop("queue_full")
        self._pipeline.feed(block, time.time())
        self.fed.set()

    def rewind(self, key: str) -> None:
        self._pipeline.rewind(key, time.time())

    def close(self, key: str, ending: Ending = CLOSED) -> None:
        if self._echo:
            self._echo.end(key)
        self._pipeline.close(key, time.time(), ending)

    def relabel(self, origin_of: Callable[[Origin], Origin]) -> None:
        self._pipeline.relabel(origin_of, time.time())
        self.fed.set()

    def drop(self, reason: DropReason, amount: float = 1) -> None:
        self._store.drop(reason, amount)

    def is_active(self, key: str) -> bool:
        return self._pipeline.is_active(key)

    def has_work(self, key: str) -> bool:
        return self._pipeline.has_work(key)

    async def pace(self) -> None:
        if self._echo:
            await self._echo.make_room()
        await asyncio.sleep(0)
