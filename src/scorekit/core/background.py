"""Event loops on threads of their own, so that sync code, and other loops, can use async code."""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import cache
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class PerProcess(Generic[T]):
    """A value made on first use, and made again in a forked child, where its threads no longer exist."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        # The parent's value stays here: collecting it would close sockets that the parent still uses.
        self._values: dict[int, T] = {}
        self._locks: dict[int, threading.Lock] = {}

    def get(self) -> T:
        pid = os.getpid()
        if pid not in self._values:
            with self._locks.setdefault(pid, threading.Lock()):
                if pid not in self._values:
                    self._values[pid] = self._make()
        return self._values[pid]

    def peek(self) -> T | None:
        return self._values.get(os.getpid())


class BackgroundLoop:
    def __init__(self, name: str) -> None:
        self.loop = asyncio.SelectorEventLoop()
        self._tasks: set[asyncio.Task[None]] = set()
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self.loop)

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Run the work here, with nobody waiting for it."""
        self.loop.call_soon_threadsafe(self._start, work)

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        """Run the work here while the calling thread waits. An interrupt cancels it."""
        future = self.submit(work)
        try:
            return future.result()
        finally:
            future.cancel()

    def stop(self) -> None:
        if self._thread.is_alive():
            self.loop.call_soon_threadsafe(self.loop.stop)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = self.loop.create_task(work)
        self._tasks.add(task)  # The loop holds its tasks only weakly.
        task.add_done_callback(self._tasks.discard)

    def _serve(self) -> None:
        self.loop.run_forever()
        self.loop.close()


async def run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    if asyncio.get_running_loop() is loop:
        return await work
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


@cache
def _shared() -> PerProcess[BackgroundLoop]:
    return PerProcess(lambda: BackgroundLoop("scorekit"))


def shared_loop() -> BackgroundLoop:
    """The loop on which all judge calls are made, so that limits and connections span threads and loops.

    Users' code never runs on it.
    """
    return _shared().get()
