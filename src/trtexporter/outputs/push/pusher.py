"""Sending on a schedule, off the event loop, and once more at the end."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import Protocol

import structlog

from trtexporter.decode.safe_text import safe
from trtexporter.metrics import catalogue
from trtexporter.metrics.store import Store
from trtexporter.records.report import Report
from trtexporter.system.worker import in_thread

LAST_PUSH_SECONDS = 5
UNDER_WAY_SECONDS = 2
"""How long the last push waits for the one before, so that the older values do not land last."""
RETRY_SECONDS = 4.5
"""How long a push is retried while its receiver is unavailable."""
MAX_HANGING = 4
"""How many timed-out pushes may still hold a thread, which cannot be stopped."""
_FIRST_PAUSE_SECONDS = 0.25

log = structlog.get_logger()


class PushError(Exception):
    """The receiver did not take what we sent."""


class UnavailableError(PushError):
    """It cannot be reached or is too busy, so the same push may work later."""


def refuse_a_web_page(media_type: str, answer: bytes) -> None:
    """Raise PushError if the answer is HTML, since a proxy's login page comes with status 200."""
    if "html" in media_type and answer.lstrip().startswith(b"<"):
        raise PushError("the answer is a web page, so the push did not reach a receiver")


Send = Callable[[float], None]
"""Runs in a thread, may block, and raises if it fails. It is handed its deadline, on the monotonic clock."""


class Target(Protocol):
    name: str
    """The `target` label."""
    interval: float
    timeout: float

    def prepare(self, report: Report) -> Send | None:
        """Return the call that sends this report, or None if there is nothing to send. On the event loop."""


class Pusher:
    def __init__(self, target: Target, store: Store, current: Callable[[], Report]) -> None:
        self.name = target.name
        self.healthy: bool | None = None
        """Whether the latest push worked."""
        self._target = target
        self._store = store
        self._current = current
        self._is_finishing = False
        self._threads: set[asyncio.Future[None]] = set()
        self._task: asyncio.Task[None] | None = None
        for outcome in ("succeeded", "failed"):
            store.add(catalogue.PUSHES, (self.name, outcome), 0)

    def start(self, is_ready: Callable[[], bool]) -> None:
        self._task = asyncio.create_task(self._run(is_ready))

    async def finish(self) -> None:
        self._is_finishing = True
        self.cancel()
        if self._threads:
            await asyncio.wait(self._threads, timeout=UNDER_WAY_SECONDS)
        await self._push(min(LAST_PUSH_SECONDS, self._target.timeout), RETRY_SECONDS)

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    async def _run(self, is_ready: Callable[[], bool]) -> None:
        while True:
            await asyncio.sleep(self._target.interval)
            if is_ready():
                await self._push(self._target.timeout, min(RETRY_SECONDS, self._target.interval))

    async def _push(self, timeout: float, retry_seconds: float) -> None:
        began, pause = time.monotonic(), _FIRST_PAUSE_SECONDS
        while send := self._target.prepare(self._current()):
            error = await self._attempt(send, began + timeout)
            is_late = time.monotonic() + pause > began + min(retry_seconds, timeout)
            if is_late or not isinstance(error, UnavailableError):
                self._record(error)
                return
            await asyncio.sleep(pause)
            pause *= 2

    async def _attempt(self, send: Send, deadline: float) -> BaseException | None:
        """Send once, and return the error, if any. Nothing is raised: the next push must still happen."""
        if len(self._threads) >= MAX_HANGING:
            return PushError(f"{MAX_HANGING} earlier pushes still hang")
        thread = in_thread(self.name, partial(send, deadline))
        self._threads.add(thread)
        thread.add_done_callback(self._forget)
        await asyncio.wait([thread], timeout=deadline - time.monotonic())
        return thread.exception() if thread.done() else PushError("it timed out")

    def _forget(self, thread: "asyncio.Future[None]") -> None:
        self._threads.discard(thread)
        thread.exception()  # Or asyncio logs the error of a push that nobody waits for any more.

    def _record(self, error: BaseException | None) -> None:
        self._store.add(catalogue.PUSHES, (self.name, "failed" if error else "succeeded"))
        if error and (self.healthy is not False or self._is_finishing):
            log.warning("push failed", target=self.name, error=safe(str(error) or repr(error)))
        elif not error and self.healthy is False:
            log.info("push works again", target=self.name)
        self.healthy = not error
