"""The real daemon, following a folder in which the made-up cluster writes its logs."""

import asyncio
import glob
import signal
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec.structs import replace

from trtexporter.daemon import Daemon
from trtexporter.demo import cluster
from trtexporter.demo.devices import Devices
from trtexporter.demo.node import Node
from trtexporter.inputs.input import Input, Sink, wait_for
from trtexporter.records.report import InputHealth
from trtexporter.records.settings import Settings


class _Writer(Input):
    """Lives and stops with the daemon's inputs, but feeds it only through the files."""

    def __init__(self, node: Node) -> None:
        self._node = node

    async def read(self, sink: Sink, stopping: asyncio.Event) -> None:
        while not await wait_for(stopping, 0.5):
            self._node.advance(time.time())

    def health(self) -> Iterable[InputHealth]:
        return ()


async def run_demo(settings: Settings, folder: Path, announce: Callable[[str | None], None]) -> None:
    """`announce` is handed the status page's address once the port is open."""
    opening = time.time()
    node = Node(folder, cluster.pods(opening))
    node.advance(opening)
    # State and a text file are on so that the health dashboard has their metrics to show.
    settings = replace(
        settings,
        file=(f"{glob.escape(str(folder))}/pods/*/*/*.log",),
        state_dir=str(folder / "state"),
        textfile=str(folder / "trtexporter.prom"),
        # The logs are made up, and a container's published port has no local clients.
        public_evidence=True,
    )
    daemon = Daemon(settings, [_Writer(node), Devices()])
    daemon.stop_on_signals()
    # Closing the terminal must not leave the folder behind.
    asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, daemon.stop)
    await daemon.start()
    announce(daemon.outputs.url)
    await daemon.run()
