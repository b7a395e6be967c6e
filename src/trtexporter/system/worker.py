"""Threads for calls that may block for ever, such as a read from a dead mount."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

_Result = TypeVar("_Result")


class Worker:
    """Runs calls in turn on a daemon thread, which unlike an executor's cannot hold up the exit."""

    def __init__(self, name: str) -> None:
        self._calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        threading.Thread(target=self._work, name=name, daemon=True).start()

    def run(self, call: Callable[[], _Result]) -> "asyncio.Future[_Result]":
        future: Future[_Result] = Future()
        self._calls.put((call, future))
        return asyncio.wrap_future(future)

    def _work(self) -> None:
        while True:
            _fulfil(*self._calls.get())


def in_thread(name: str, call: Callable[[], _Result]) -> "asyncio.Future[_Result]":
    """Run one call in a daemon thread of its own, so that it can hold up neither later calls nor the exit."""
    future: Future[_Result] = Future()
    threading.Thread(target=_fulfil, args=(call, future), name=name, daemon=True).start()
    return asyncio.wrap_future(future)


def _fulfil(call: Callable[[], _Result], future: "Future[_Result]") -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)
