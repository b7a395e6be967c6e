"""The daemon's outputs by themselves, on a loop in another thread, showing a report that the test writes."""

import asyncio
import threading
import time
from contextlib import contextmanager

import uvloop

from trtexporter.metrics.store import Store
from trtexporter.outputs.outputs import Outputs
from trtexporter.records.report import Report
from trtexporter.records.results import Build
from trtexporter.records.settings import Settings


def build(model="resnet", **fields):
    defaults = {"source": "build.log", "labels": {}, "tool": "trtexec", "precision": "fp16"}
    return Build(model=model, **defaults | {"build_id": model, "outcome": "succeeded"} | fields)


class Served:
    def __init__(self, settings, tolerant, records):
        self.loop = uvloop.new_event_loop()
        self.store = Store()
        self.records = records
        """The report's fields, but for its metrics."""
        self.outputs = Outputs(settings, self.store, self._report, tolerant=tolerant)

    def _report(self):
        return Report(time.time(), self.store.view(), **self.records)

    @property
    def url(self):
        return self.outputs.url

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])

    def wait(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(60)


@contextmanager
def served(records=None, *, ready=True, tolerant=False, **settings):
    site = Served(Settings(**{"listen": "127.0.0.1:0"} | settings), tolerant, records or {})
    site.outputs.ready = ready
    thread = threading.Thread(target=site.loop.run_forever, daemon=True)
    thread.start()
    try:
        site.wait(site.outputs.start())
        yield site
    finally:
        site.wait(site.outputs.stop())
        site.loop.call_soon_threadsafe(site.loop.stop)
        thread.join()
        site.loop.close()
