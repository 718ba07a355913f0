"""The kinds of thing that a step can be."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from scorekit.core.errors import UsageError
from scorekit.judges.judge import Judge
from scorekit.pipeline.step import Step
from scorekit.pipeline.version import fingerprint

if TYPE_CHECKING:
    from scorekit.pipeline.scoring import Scoring


class Action(ABC):
    version: str
    needs_loop = True
    needs_judge = False

    def check(self, judge: Judge, scorer: str) -> None:  # noqa: B027
        """Raise UsageError if the judge cannot do this."""

    @abstractmethod
    async def perform(self, step: Step[Any, Any], scoring: "Scoring") -> Any: ...


class Function(Action):
    """A function, sync or async. One that is `quick` never blocks, so it is spared the trip to a thread."""

    def __init__(self, function: Callable[[Step[Any, Any]], Any], *, quick: bool = False) -> None:
        if not callable(function):
            raise UsageError(f"A step is a function or a Prompt, not {function!r:.80}.")
        self.function = function
        self.version = fingerprint(function)
        self.needs_loop = is_async(function)
        self._quick = quick

    async def perform(self, step: Step[Any, Any], scoring: "Scoring") -> Any:
        if self._quick or self.needs_loop or scoring.on_own_thread:
            result = self.function(step)
        else:
            result = await scoring.lane.call(partial(self.function, step), scoring.timeout)
        return await scoring.wait_for(result) if hasattr(result, "__await__") else result


def is_async(function: Callable[..., Any]) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
