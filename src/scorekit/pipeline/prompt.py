from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Generic, cast

from typing_extensions import TypeVar

from scorekit.core.background import run_on, shared_loop
from scorekit.core.errors import UsageError
from scorekit.judges.judge import Judge
from scorekit.pipeline.action import Action, Function
from scorekit.pipeline.step import A, Grade, P, Step
from scorekit.pipeline.version import fingerprint

if TYPE_CHECKING:
    from pydantic import BaseModel

    from scorekit.judges.llm import LLMJudge
    from scorekit.pipeline.scoring import Scoring

R = TypeVar("R", default=str)


class Prompt(Action, Generic[P, A, R]):
    """A step that the judge performs.

    With `output` it gives a validated Pydantic model; with `choices`, the value of the label that the
    judge picks; with neither, text.
    """

    needs_judge = True

    def __init__(
        self,
        template: Callable[[Step[P, A]], str],
        *,
        output: type[R] | None = None,
        choices: Mapping[str, float] | None = None,
    ) -> None:
        if output is not None and choices is not None:
            raise UsageError("A Prompt takes output= or choices=, not both.")
        if output is not None and not hasattr(output, "model_json_schema"):
            raise UsageError(f"A Prompt's output= is a Pydantic model class, not {output!r:.80}.")
        if choices is not None and not (isinstance(choices, Mapping) and len(choices) > 1):
            raise UsageError("A Prompt's choices= gives two or more labels a value, like {'yes': 1, 'no': 0}.")
        if not callable(template):
            raise UsageError('A Prompt takes a function, as in Prompt(lambda step: f"... {step.run.output_text}").')
        self._template = Function(template)
        self.output = cast("type[BaseModel] | None", output)
        self.choices = dict(choices or {})
        self.version = fingerprint(self._template.version, output, self.choices)

    def check(self, judge: Judge, scorer: str) -> None:
        judge.check(scorer, None)

    async def perform(self, step: Step[Any, Any], scoring: "Scoring") -> Any:
        prompt = await self._template.perform(step, scoring)
        if not isinstance(prompt, str) or not prompt.strip():
            raise UsageError(f"A Prompt's function must return the prompt as text, not {prompt!r:.80}.")
        return await run_on(shared_loop().loop, self._ask(prompt, scoring))

    async def _ask(self, prompt: str, scoring: "Scoring") -> Any:
        judge = cast("LLMJudge", scoring.scorer.judge)
        if self.output:
            return await judge.fill(prompt, self.output, scoring.tab)
        if self.choices:
            label, explanation = await judge.choose(prompt, self.choices, scoring.tab)
            return Grade(self.choices[label], f"{label}: {explanation}" if explanation else label)
        return await judge.write(prompt, scoring.tab)
