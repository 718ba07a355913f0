"""Threads for users' blocking code.

The standard executor cannot abandon a call that hangs, and would wait for it at exit.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from scorekit.core.background import shared_loop

Done = Callable[[Any, BaseException | None], None]

_TICK = 0.01
_IDLE_LIFE = 5.0


class Overdue(TimeoutError):
    def __init__(self, timeout: float) -> None:
        super().__init__(f"it timed out after {timeout:g} s; allow more with the scorer's timeout=")


class Threads:
    """One thread while calls are quick, which costs the least, and up to `limit` while they block."""

    def __init__(self, name: str, limit: int) -> None:
        self._name = name
        self._limit = limit
        self._queue: SimpleQueue[tuple[Callable[[], Any], Done, float | None] | None] = SimpleQueue()
        self._running: dict[threading.Thread, tuple[float, Done, float | None]] = {}
        self._threads: set[threading.Thread] = set()
        self._loop = shared_loop().loop
        self._watching = self._was_busy = False
        self._spawn()

    def submit(self, call: Callable[[], Any], done: Done, timeout: float | None) -> None:
        """`done` is called once, on another thread, with the call's result or its exception."""
        self._queue.put((call, done, timeout))
        if not self._watching:
            self._watching = True
            self._loop.call_soon_threadsafe(self._loop.call_later, _TICK, self._watch)

    def stop(self) -> None:
        for _ in tuple(self._threads):
            self._queue.put(None)

    def _spawn(self) -> None:
        idle_life = _IDLE_LIFE if self._threads else None
        thread = threading.Thread(target=self._serve, args=(idle_life,), name=self._name, daemon=True)
        self._threads.add(thread)
        try:
            thread.start()
        except RuntimeError:  # Early Python 3.12 starts no thread during exit; those that exist go on.
            self._threads.remove(thread)

    def _serve(self, idle_life: float | None) -> None:
        thread = threading.current_thread()
        with suppress(Empty):
            while thread in self._threads and self._run(thread, self._queue.get(timeout=idle_life)):
                pass
        self._threads.discard(thread)

    def _run(self, thread: threading.Thread, task: tuple[Callable[[], Any], Done, float | None] | None) -> bool:
        if task is None:
            return False
        call, done, timeout = task
        self._running[thread] = (time.monotonic(), done, timeout)
        try:
            result, error = call(), None
        except BaseException as raised:
            result, error = None, raised
        # Whoever removes the entry reports the outcome: this thread, or the watch.
        if self._running.pop(thread, None):
            done(result, error)
        return True

    def _watch(self) -> None:
        self._watching = False
        now = time.monotonic()
        blocked = 0
        for thread, (started, _, timeout) in self._running.copy().items():
            if timeout is not None and now - started > timeout:
                self._threads.discard(thread)
                if overdue := self._running.pop(thread, None):
                    overdue[1](None, Overdue(timeout))
            elif now - started > _TICK / 2:
                blocked += 1
        if blocked >= len(self._threads):
            for _ in range(min(self._queue.qsize(), self._limit - len(self._threads))):
                self._spawn()
        # A call that was just taken from the queue is in neither place for a moment, so look once more.
        busy = bool(self._running) or not self._queue.empty()
        if (busy or self._was_busy) and not self._watching:
            self._watching = True
            self._loop.call_later(_TICK, self._watch)
        self._was_busy = busy
