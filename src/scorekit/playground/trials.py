"""Calling a target from the playground, so that its runs are all scored and stay apart from live ones."""

import asyncio
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from scorekit.core.errors import describe
from scorekit.core.recording import Recording
from scorekit.core.run import Run
from scorekit.core.turn import chunks_of
from scorekit.integrations import functions
from scorekit.integrations.adapters import adapter_for
from scorekit.live.target import Target
from scorekit.playground.forms import Field, fields_of
from scorekit.playground.rendering import without_secrets

_COMMIT_WAIT = 5


@dataclass(frozen=True)
class Trial:
    run: Run | None
    """None if the call failed before the target began, or its run could not be stored."""
    error: str | None


def fields_for(target: Target) -> list[Field] | None:
    """None for a framework's agent, which takes one input whatever its signature."""
    return fields_of(target.watched) if adapter_for(target.watched) is functions else None


async def try_out(
    target: Target,
    call: Callable[[], Any],
    blocks: bool,
    thread_id: str | None = None,
    on_chunk: Callable[[Any], None] = lambda chunk: None,
) -> Trial:
    error = None
    with Recording("playground") as recording:
        recording.note(thread_id=thread_id)
        try:
            reply = await asyncio.to_thread(call) if blocks else call()
            async for chunk in chunks_of(await reply if inspect.isawaitable(reply) else reply):
                on_chunk(chunk)
        except (Exception, SystemExit) as raised:
            error = without_secrets(describe(raised))
    recorder = target.live.recorder.get()
    if not await asyncio.to_thread(recorder.drain, _COMMIT_WAIT):
        return Trial(None, error or f"The run is not stored yet, so it has no scores. {recorder.failure or ''}")
    run = next((run for run in reversed(recording.steps) if run.target == target.name), None)
    return Trial(run or next(reversed(recording.steps), None), error)
