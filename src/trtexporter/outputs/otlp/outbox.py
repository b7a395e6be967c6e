"""Results that wait to be sent one by one, until the receiver has taken or refused them."""

import asyncio
import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Generic, TypeVar

from trtexporter.metrics.catalogue import DropReason
from trtexporter.metrics.store import Store
from trtexporter.outputs.otlp import environment
from trtexporter.outputs.otlp.exporter import Exporter, RejectedError
from trtexporter.outputs.push.pusher import PushError, Send, UnavailableError
from trtexporter.records.report import Report

MAX_WAITING = 2048
_RESULTS_PER_REQUEST = 100

R = TypeVar("R")
Batch = list[tuple[int, R]]
"""Results, each with a random key."""


class Outbox(ABC, Generic[R]):
    def __init__(self, exporter: Exporter, interval: float, store: Store, when_lost: DropReason) -> None:
        self.interval = interval
        self.timeout = environment.push_seconds()
        self._exporter = exporter
        self._count_lost = partial(store.drop, when_lost)
        self._waiting: dict[int, R] = {}

    def add(self, result: R) -> None:
        if len(self._waiting) < MAX_WAITING:
            self._waiting[random.getrandbits(128)] = result
        else:
            self._count_lost()

    def prepare(self, report: Report) -> Send | None:
        waiting = list(self._waiting.items())
        return partial(self._send, waiting, asyncio.get_running_loop()) if waiting else None

    def give_up(self) -> None:
        self._done_with(list(self._waiting.items()), lost=len(self._waiting))

    @abstractmethod
    def _encode(self, batch: Batch[R]) -> Sequence[object]:
        """What the SDK's exporter takes. It may be nothing, as when a sampler wants no span."""

    def _done_with(self, batch: Batch[R], lost: int) -> None:
        was_waiting = sum(self._waiting.pop(key, None) is not None for key, _ in batch)
        if lost and was_waiting:
            self._count_lost(lost)

    def _send(self, waiting: Batch[R], loop: asyncio.AbstractEventLoop, deadline: float) -> None:
        refusal = None
        for start in range(0, len(waiting), _RESULTS_PER_REQUEST):
            batch, lost = waiting[start : start + _RESULTS_PER_REQUEST], 0
            try:
                if items := self._encode(batch):
                    self._exporter.export(items, deadline)
            except UnavailableError:
                raise
            except PushError as error:
                refusal, lost = error, error.count if isinstance(error, RejectedError) else len(batch)
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(self._done_with, batch, lost)
        if refusal:
            raise refusal
