"""The target of an experiment, and calling it from many cases at once."""

import asyncio
import contextvars
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from scorekit.core.run import Run
from scorekit.core.streams import assemble
from scorekit.core.turn import Responder, blocks, chunks_of
from scorekit.core.values import snapshot
from scorekit.experiments.datasets import Case
from scorekit.experiments.script import Script
from scorekit.pipeline.threads import Overdue, Threads

Played = Callable[[list[Run], BaseException | None], None]


@dataclass(frozen=True)
class Agent:
    source: Any
    """What the user passed."""
    name: str
    respond: Responder
    is_watched: bool


class Player:
    """Blocking targets run on threads, and async ones on the given loop."""

    def __init__(self, agent: Agent, loop: asyncio.AbstractEventLoop, concurrency: int, timeout: float | None) -> None:
        self._agent, self._loop, self._timeout = agent, loop, timeout
        self._threads = Threads(f"scorekit {agent.name}", concurrency) if blocks(agent.respond) else None
        self._slots = asyncio.Semaphore(concurrency)
        self._tasks: set[Future[None]] = set()
        self.halted = False
        """Once set, cases that are still waiting end with no runs."""

    def play(self, case: Case, done: Played) -> None:
        """`done` is called once, on another thread."""
        script = Script(case, self._agent.name, self._agent.is_watched)
        finish = partial(self._finish, script, done)
        if self._threads:
            call = partial(contextvars.copy_context().run, self._play_blocking, script)
            self._threads.submit(call, finish, self._timeout)
        else:
            task = asyncio.run_coroutine_threadsafe(self._play(script, finish), self._loop)
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    def close(self) -> None:
        self.halted = True
        for task in self._tasks.copy():
            task.cancel()
        if self._threads:
            self._threads.stop()

    def _play_blocking(self, script: Script) -> None:
        for exchange in () if self.halted else script:
            with exchange:
                try:
                    reply = self._agent.respond(exchange.turn)
                except KeyboardInterrupt:
                    self.halted = True
                    raise
                if isinstance(reply, Iterator):
                    reply = assemble(list(map(snapshot, reply)))
                elif isinstance(reply, AsyncIterator) or hasattr(reply, "__await__"):
                    reply = asyncio.run_coroutine_threadsafe(_whole(reply), self._loop).result()
                exchange.reply = reply

    async def _play(self, script: Script, finish: Callable[[None, BaseException | None], None]) -> None:
        async with self._slots:
            deadline = asyncio.timeout(self._timeout)
            try:
                async with deadline:
                    for exchange in () if self.halted else script:
                        with exchange:
                            exchange.reply = await _whole(self._agent.respond(exchange.turn))
            except BaseException as error:  # Anything else that escaped would stop the loop, or lose the case.
                finish(None, Overdue(self._timeout or 0) if deadline.expired() else error)
            else:
                finish(None, None)

    def _finish(self, script: Script, done: Played, _: None, error: BaseException | None) -> None:
        if isinstance(error, Overdue):
            error = TimeoutError(f"it took more than {self._timeout:g} s; allow more with timeout= or --timeout")
        done(script.failed(error) if error else script.runs, error)


async def _whole(reply: Any) -> Any:
    if hasattr(reply, "__await__"):
        reply = await reply
    if isinstance(reply, Iterator | AsyncIterator):
        return assemble([snapshot(chunk) async for chunk in chunks_of(reply)])
    return reply
