"""The threads that run the models.

The standard executor refuses work while the interpreter exits, which is when pending jobs are scored.
"""

import asyncio
import concurrent.futures.thread  # noqa: F401  The hub's client imports it, which fails once the exit has begun.
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_MOST_THREADS = 4


class Workers:
    def __init__(self) -> None:
        self._queue: SimpleQueue[tuple[Future[Any], Callable[[], Any]]] = SimpleQueue()
        for _ in range(min(os.cpu_count() or 1, _MOST_THREADS)):
            threading.Thread(target=self._serve, name="scorekit-local-judge", daemon=True).start()

    async def run(self, work: Callable[[], T]) -> T:
        future: Future[T] = Future()
        self._queue.put((future, work))
        return await asyncio.wrap_future(future)

    def _serve(self) -> None:
        while True:
            future, work = self._queue.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except BaseException as error:
                    future.set_exception(error)
