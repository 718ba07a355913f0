"""Asking an agent something, whatever kind of object it is. Experiments and the playground both do."""

import asyncio
import inspect
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scorekit.core.concurrency import Executor
from scorekit.core.messages import Message
from scorekit.core.streams import assemble, chunks_of
from scorekit.core.values import snapshot


@dataclass(frozen=True, slots=True)
class Turn:
    input: Any
    history: Sequence[Message] = ()
    thread_id: str | None = None
    extras: Mapping[str, Any] = field(default_factory=dict)
    """Values for a function's other parameters, by name."""
    streamed: bool = False
    """Whether anyone is watching the reply arrive."""


Responder = Callable[[Turn], Any]
"""Returns the reply, an awaitable of it, or a stream of its chunks. One that is not async may block."""


async def call_target(
    call: Callable[[], Any],
    executor: Executor,
    loop: asyncio.AbstractEventLoop,
    timeout: float | None = None,
    on_chunk: Callable[[Any], object] = lambda chunk: None,
) -> Any:
    """The whole reply. Blocking code runs in the executor, and async code on the loop. `on_chunk` may run anywhere."""
    started, is_wanted = time.monotonic(), True
    chunks: list[Any] = []

    def keep(chunk: Any) -> None:
        chunks.append(snapshot(chunk, field="output"))
        on_chunk(chunks[-1])

    def read(reply: Any) -> Any:
        reply = chunks_of(reply)
        if not isinstance(reply, Iterator):
            return reply
        for chunk in reply:
            if not is_wanted:
                break
            keep(chunk)
        return assemble(chunks)

    async def aread(stream: AsyncIterator[Any]) -> Any:
        async for chunk in stream:
            keep(chunk)
        return assemble(chunks)

    def left() -> float | None:
        return timeout and max(timeout - (time.monotonic() - started), 0.001)

    try:
        # Calling an async function runs none of its code.
        is_async = inspect.iscoroutinefunction(call) or inspect.isasyncgenfunction(call)
        reply = call() if is_async else await executor.call(lambda: read(call()), timeout)
        if inspect.isawaitable(reply):
            reply = chunks_of(await executor.wait_for(reply, left(), loop))
        if isinstance(reply, AsyncIterator):
            return await executor.wait_for(aread(reply), left(), loop)
        if isinstance(reply, Iterator):
            return await executor.call(lambda: read(reply), left())
        if not chunks:
            on_chunk(reply)
        return reply
    finally:
        is_wanted = False
