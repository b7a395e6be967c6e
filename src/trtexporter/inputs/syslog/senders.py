"""Syslog's senders: their labels, when each was last heard, and ending the streams of those long gone."""

import asyncio
import socket
import time
from collections import OrderedDict
from collections.abc import Iterable, Mapping
from itertools import islice

from trtexporter.decode.programs import program_of
from trtexporter.inputs.input import Input, Sink, wait_for
from trtexporter.records.report import InputHealth
from trtexporter.records.settings import InputSettings
from trtexporter.records.sources import Block, Origin, Sender, as_labels

MAX_SENDERS = 4096
DORMANT_SECONDS = 600
ACTIVE_SECONDS = 7 * 24 * 3600
"""How long a sender that has shown a producer may be silent: a Triton that serves well can be, for days."""

_SEARCHED_FOR_IDLE = 256
_LOOPBACK = ("127.0.0.1", "::1")


class Senders(Input):
    """Tracks when each sender was last heard, and closes the streams of those silent for too long.

    All listeners share it. It reads nothing, and is an Input only so that the daemon runs its timer.
    """

    def __init__(self, last_heard: Mapping[str, float]) -> None:
        # Both least recently heard first.
        self._dormant: OrderedDict[str, float] = OrderedDict()
        self._active = OrderedDict(sorted(last_heard.items(), key=lambda item: item[1]))

    def last_heard(self) -> dict[str, float]:
        return {**self._dormant, **self._active}

    async def read(self, sink: Sink, stopping: asyncio.Event) -> None:
        for key in [key for key in self._active if not sink.is_active(key)]:
            self._dormant[key] = self._active.pop(key)
        booted_at = time.time() - time.monotonic()
        while not await wait_for(stopping, 60):
            now, before = time.time(), booted_at
            booted_at = now - time.monotonic()
            self.expire(sink, now, clock_step=booted_at - before)

    def health(self) -> Iterable[InputHealth]:
        return ()

    def deliver(self, sink: Sink, block: Block) -> None:
        """Feed a sender's block, and close the stalest sender if there are now too many.

        Every cron job is a sender, so those that never showed a known producer go first, and then
        those with no build open and no model ready.
        """
        key = block.origin.key
        is_new = self._dormant.pop(key, None) is None and self._active.pop(key, None) is None
        sink.feed(block)
        (self._active if sink.is_active(key) else self._dormant)[key] = block.time
        if is_new and len(self._dormant) + len(self._active) > MAX_SENDERS:
            senders = self._dormant or self._active
            idle = (each for each in islice(senders, _SEARCHED_FOR_IDLE) if not sink.has_work(each))
            del senders[stalest := next(idle, None) or next(iter(senders))]
            if stalest == key or sink.is_active(stalest):
                sink.drop("sender_limit")
            sink.close(stalest)

    def expire(self, sink: Sink, now: float, clock_step: float = 0) -> None:
        """Close long-silent senders. A step of the clock, as at a first NTP sync, is no silence."""
        for senders, patience in (self._dormant, DORMANT_SECONDS), (self._active, ACTIVE_SECONDS):
            if abs(clock_step) > 1:
                senders.update({key: min(heard + clock_step, now) for key, heard in senders.items()})
            while senders and now - next(iter(senders.values())) > patience:
                sink.close(senders.popitem(last=False)[0])


def sender_origin(key: str, sender: Sender, listener: InputSettings) -> Origin:
    # Docker names no host. By its address, each device's containers would be on the same one.
    labels = {"host": socket.gethostname() if sender.host in _LOOPBACK else sender.host}
    if program := program_of(sender.program):
        labels["program"] = program
    return Origin(key, as_labels(labels | listener.label), listener.model, sender)
