"""Calling a target from the playground, so that its runs are all scored and stay apart from live ones."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from scorekit.core.concurrency import Aborted, Executor, PerProcess, shared_loop
from scorekit.core.errors import describe
from scorekit.core.recording import Recording
from scorekit.core.run import Run
from scorekit.core.turn import call_target
from scorekit.integrations import functions
from scorekit.integrations.adapters import adapter_for
from scorekit.live.service import LiveScoring
from scorekit.live.target import Target
from scorekit.playground.forms import Field, fields_of

_executor = PerProcess(lambda: Executor("playground", 32))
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
    live: LiveScoring,
    target: Target,
    call: Callable[[], Any],
    thread_id: str | None = None,
    on_chunk: Callable[[Any], None] = lambda chunk: None,
) -> Trial:
    error, loop = None, asyncio.get_running_loop()
    with Recording("playground") as recording:
        recording.note(thread_id=thread_id)
        try:
            calling = call_target(call, _executor.get(), loop, None, lambda it: loop.call_soon_threadsafe(on_chunk, it))
            await shared_loop().run(calling)
        except Exception as raised:
            error = describe(raised.__cause__ or raised if isinstance(raised, Aborted) else raised)
    recorder = live.recorder.get()
    if not await asyncio.to_thread(recorder.drain, _COMMIT_WAIT):
        return Trial(None, error or f"The run is not stored yet, so it has no scores. {recorder.failure or ''}")
    run = next((run for run in reversed(recording.steps) if run.target == target.name), None)
    return Trial(run or next(reversed(recording.steps), None), error)
