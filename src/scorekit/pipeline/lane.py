"""Where one scorer's own code runs, so that it holds up neither the app nor other scorers."""

import asyncio
import contextvars
import weakref
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from scorekit.core.background import BackgroundLoop, PerProcess, run_on
from scorekit.pipeline.threads import Overdue, Threads

T = TypeVar("T")

BLOCKING_CALLS_AT_ONCE = 32


class Lane:
    def __init__(self, name: str) -> None:
        self.threads = PerProcess(lambda: Threads(f"scorekit {name}", BLOCKING_CALLS_AT_ONCE))
        self.loop = PerProcess(lambda: BackgroundLoop(f"scorekit {name} loop"))
        weakref.finalize(self, _stop, self.threads, self.loop).atexit = False

    async def call(self, function: Callable[[], T], timeout: float | None) -> T:
        loop = asyncio.get_running_loop()
        future: asyncio.Future[T] = loop.create_future()

        def settle(result: T, error: BaseException | None) -> None:
            if not future.done():
                future.set_exception(_contained(error)) if error else future.set_result(result)

        def done(result: T, error: BaseException | None) -> None:
            with suppress(RuntimeError):  # The caller's loop has closed.
                loop.call_soon_threadsafe(settle, result, error)

        self.threads.get().submit(partial(contextvars.copy_context().run, function), done, timeout)
        return await future

    async def wait_for(self, work: Awaitable[T], timeout: float | None, loop: asyncio.AbstractEventLoop | None) -> T:
        """Await the work on the given loop, else on the lane's. The clock runs outside, in case it blocks."""
        deadline = asyncio.timeout(timeout)
        try:
            async with deadline:
                return await run_on(loop or self.loop.get().loop, _guarded(work))
        except TimeoutError:
            if timeout and deadline.expired():
                raise Overdue(timeout) from None
            raise


async def _guarded(work: Awaitable[T]) -> T:
    try:
        return await work
    except (SystemExit, asyncio.CancelledError) as error:
        task = asyncio.current_task()
        raise (error if task and task.cancelling() else _contained(error)) from None


def _contained(error: BaseException) -> BaseException:
    """An exception that ends one score. These others would stop a whole loop, or never cross into one."""
    if isinstance(error, Exception) and not isinstance(error, StopIteration):
        return error
    return RuntimeError(f"it raised {error!r}")


def _stop(*parts: PerProcess[Any]) -> None:
    for part in parts:
        if running := part.peek():
            running.stop()
