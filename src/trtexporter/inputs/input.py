"""The interface that every input implements, the sink that it feeds, and helpers that inputs share."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from trtexporter.metrics.catalogue import DropReason
from trtexporter.records.report import InputHealth
from trtexporter.records.settings import Settings
from trtexporter.records.sources import CLOSED, Block, Ending, Origin, as_labels


class Sink(Protocol):
    """Where inputs put what they read. Call it on the event loop only."""

    def feed(self, block: Block) -> None: ...

    def rewind(self, key: str) -> None:
        """The source goes on from the start of a new or truncated file."""

    def close(self, key: str, ending: Ending = CLOSED) -> None:
        """The source has ended for good."""

    def relabel(self, origin_of: Callable[[Origin], Origin]) -> None:
        """Give each source the origin that `origin_of` makes of its present one."""

    def drop(self, reason: DropReason, amount: float = 1) -> None: ...

    def is_active(self, key: str) -> bool:
        """Whether the source has shown a known producer."""

    def has_work(self, key: str) -> bool:
        """Whether the source has an attempt open, or a model to report on."""

    async def pace(self) -> None:
        """Await this between blocks: it gives other inputs and scrapes their turn, and waits for the echo."""


class Input(ABC):
    final = False
    """Whether the daemon shuts down once `read` has returned."""

    caught_up = True
    """False until what was there at the start has been read."""

    def check(self) -> None:  # noqa: B027 (most inputs have nothing to open)
        """Raise the SetupError that `open` would, as far as that shows without acquiring anything."""

    async def open(self) -> None:  # noqa: B027
        """Acquire what may be refused, such as a port. Raises SetupError."""

    @abstractmethod
    async def read(self, sink: Sink, stopping: asyncio.Event) -> None:
        """Feed the sink until the input ends, or until `stopping` is set and what has arrived is drained.

        A drain that takes too long is cancelled.
        """

    def reconfigure(self, settings: Settings, sink: Sink) -> None:  # noqa: B027
        """Take up the labels and the model of reloaded settings, for silent sources too."""

    @abstractmethod
    def health(self) -> Iterable[InputHealth]:
        """The input's figures, from which the daemon derives the `trtexporter_input_*` metrics."""

    def is_behind(self, key: str) -> bool:
        """Whether this source has unread bytes, so that its silence means nothing."""
        return False


class ReadCounter:
    """How many bytes an input has read, and when it last did."""

    def __init__(self) -> None:
        self.bytes_read = 0
        self.last_read_at: float | None = None

    def add(self, size: int) -> None:
        self.bytes_read += size
        self.last_read_at = time.time()


class AdaptiveReadSize:
    """Sizes reads so that feeding one to the pipeline takes about 12 ms.

    The event loop answers no scrape meanwhile, and a byte of a dense log costs far more than others.
    """

    _SECONDS = 0.012
    _SMALLEST = 16 << 10

    def __init__(self, largest: int) -> None:
        self.size = self._SMALLEST
        self._largest = largest

    def start_small(self) -> None:
        """Go back to the smallest size, since what comes after a pause may be dense."""
        self.size = self._SMALLEST

    @contextmanager
    def feeding(self) -> Iterator[None]:
        """Time the enclosed work, and scale `size` to match."""
        began = time.thread_time()
        yield
        growth = self._SECONDS / max(time.thread_time() - began, self._SECONDS / 2)
        self.size = max(self._SMALLEST, min(int(self.size * growth), self._largest))


def top_level_origin(key: str, settings: Settings) -> Origin:
    """For an input that has no settings of its own."""
    return Origin(key, as_labels(settings.label), settings.model)


async def wait_for(event: asyncio.Event, seconds: float) -> bool:
    """Wait up to `seconds` for the event, and return whether it is set."""
    with suppress(asyncio.TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()
