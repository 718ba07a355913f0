"""The ways to start a scorer."""

import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack, overload

from scorekit.core.run import Run
from scorekit.judges.resolve import resolve_judge
from scorekit.pipeline.action import is_async
from scorekit.pipeline.needs import Need
from scorekit.pipeline.scorer import Scorer, Value
from scorekit.pipeline.step import Step

ScoreFunction = Callable[[Run], Value | Awaitable[Value]]


class Traits(TypedDict, total=False):
    description: str
    scale: float
    higher_is_better: bool
    needs: Sequence[Need]
    """Parts of the run without which it is skipped."""
    if_blank: float | Literal["skip"] | None
    timeout: float | None
    """Seconds for the scorer's own code: by default 60 in live scoring and experiments, else no limit."""
    options: Mapping[str, Any]
    """Settings that should change the scorer's version."""


def create_scorer(name: str, *, judge: object = None, **traits: Unpack[Traits]) -> Scorer[None, None]:
    """Start a pipeline. Only `.generate_score(...)` must follow."""
    given: dict[str, Any] = {**traits, "needs": tuple(traits.get("needs", ()))}
    return Scorer(name, judge=None if judge is None else resolve_judge(judge), **given)


@overload
def scorer(function: ScoreFunction, /, *, name: str | None = None, **traits: Unpack[Traits]) -> Scorer[None, None]: ...
@overload
def scorer(*, name: str | None = None, **traits: Unpack[Traits]) -> Callable[[ScoreFunction], Scorer[None, None]]: ...
def scorer(function: Any = None, /, *, name: str | None = None, **traits: Unpack[Traits]) -> Any:
    """Make a one-step scorer of a function that takes a Run."""
    if function is None:
        return lambda function: scorer(function, name=name, **traits)

    def call(step: Step[None, None]) -> Any:
        return function(step.run)

    async def acall(step: Step[None, None]) -> Any:
        return await function(step.run)

    traits.setdefault("description", (inspect.getdoc(function) or "").partition("\n")[0])
    started = create_scorer(name or getattr(function, "__name__", type(function).__name__), **traits)
    return started.generate_score(acall if is_async(function) else call)
