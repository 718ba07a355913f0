"""Asking an agent something, whatever kind of object it is. Experiments and the playground both do."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scorekit.core.messages import Message

_END = object()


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


def blocks(responder: Responder) -> bool:
    return not (inspect.iscoroutinefunction(responder) or inspect.isasyncgenfunction(responder))


async def chunks_of(reply: Any) -> AsyncIterator[Any]:
    """What a responder returned, as a stream. A whole reply is one chunk."""
    if inspect.isawaitable(reply):
        reply = await reply
    if isinstance(reply, AsyncIterator):
        async for chunk in reply:
            yield chunk
    elif isinstance(reply, Iterator):
        while (chunk := await asyncio.to_thread(next, reply, _END)) is not _END:
            yield chunk
    else:
        yield reply
