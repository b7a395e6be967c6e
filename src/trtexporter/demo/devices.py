"""The demo's Jetsons, whose messages come as they would from a syslog listener."""

import asyncio
import time
from collections.abc import Iterable

from trtexporter.demo import tensorrt
from trtexporter.inputs.input import Input, Sink, wait_for
from trtexporter.inputs.syslog.senders import sender_origin
from trtexporter.records.report import InputHealth
from trtexporter.records.settings import InputSettings
from trtexporter.records.sources import Block, Sender

_HEARTBEAT_SECONDS = 60
_LOADS = (
    "TensorRT version: 8.6.2.3",
    "[TRT] [I] Loaded engine size: 44 MiB",
    f"[TRT] [I] {tensorrt.context_created(35, 79)}",
)
# It was upgraded, and its engine was not built again.
_FAILS = ("TensorRT version: 10.3.0.30", f"[TRT] [E] {tensorrt.WRONG_VERSION}")


class Devices(Input):
    async def read(self, sink: Sink, stopping: asyncio.Event) -> None:
        _send(sink, "jetson-01", "detector", _LOADS)
        _send(sink, "jetson-02", "detector", _FAILS)
        _send(sink, "jetson-03", "plate-reader", _LOADS, seconds_ago=3 * 3600)
        while not await wait_for(stopping, _HEARTBEAT_SECONDS):
            for host in ("jetson-01", "jetson-02"):
                _send(sink, host, "rsyslogd", ["-- MARK --"])

    def health(self) -> Iterable[InputHealth]:
        return ()


def _send(sink: Sink, host: str, program: str, lines: Iterable[str], seconds_ago: float = 0) -> None:
    origin = sender_origin(f"syslog {host} {program}", Sender("demo", host, program), InputSettings())
    sink.feed(Block(origin, "".join(f"{line}\n" for line in lines).encode(), time.time() - seconds_ago))
