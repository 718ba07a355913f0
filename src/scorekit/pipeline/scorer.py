"""A scorer: a named, immutable pipeline of up to four steps."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar, Unpack, overload

from scorekit.core.background import shared_loop
from scorekit.core.errors import UsageError
from scorekit.core.recording import Recording, current
from scorekit.core.run import Run, RunFields
from scorekit.core.score import Score
from scorekit.judges.judge import Judge
from scorekit.judges.resolve import resolve_judge
from scorekit.pipeline.action import Action, Function
from scorekit.pipeline.lane import Lane
from scorekit.pipeline.needs import NEEDS, Need
from scorekit.pipeline.prompt import Prompt
from scorekit.pipeline.scoring import Scoring
from scorekit.pipeline.session import Session
from scorekit.pipeline.step import A, Grade, P, Step
from scorekit.pipeline.version import fingerprint

R = TypeVar("R")
Value = float | bool | Grade

STEPS = ("preprocess", "analyze", "generate_score", "generate_reason")


@dataclass(frozen=True, eq=False, repr=False)
class Scorer(Generic[P, A]):
    """Make one with `create_scorer`, `@scorer` or `verdict_scorer`, or take one from `scorekit.scorers`."""

    name: str
    description: str = ""
    scale: float = 1
    higher_is_better: bool = True
    needs: tuple[Need, ...] = ()
    if_blank: float | Literal["skip"] | None = None
    """What a blank answer gives, as a share of the scale. None runs the steps as for any answer."""
    timeout: float | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    judge: Judge | None = None
    steps: Mapping[str, Action] = field(default_factory=dict)
    rate: float = 1
    when: Callable[[Run], object] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip() or "\0" in self.name:
            raise UsageError(f"A scorer's name is a short text such as 'brevity', not {self.name!r:.80}.")
        if not isinstance(self.scale, int | float) or not 0 < self.scale < float("inf"):
            raise UsageError(f"The scale of {self.name!r} must be a number above zero, not {self.scale!r}.")
        if not isinstance(self.rate, int | float) or not 0 <= self.rate <= 1:
            raise UsageError(f"The sampling rate of {self.name!r} must be from 0 to 1, not {self.rate!r}.")
        if unknown := set(self.needs) - NEEDS.keys():
            raise UsageError(f"A scorer can need {', '.join(NEEDS)}; not {', '.join(sorted(unknown))}.")

    @overload
    def preprocess(self, step: Callable[[Step[None, None]], Awaitable[R]]) -> "Scorer[R, A]": ...
    @overload
    def preprocess(self, step: Prompt[None, None, R] | Callable[[Step[None, None]], R]) -> "Scorer[R, A]": ...
    def preprocess(self, step: Any) -> "Scorer[Any, A]":
        """Prepare the run. Later steps find the result in `step.preprocessed`."""
        return self.with_step("preprocess", step)

    @overload
    def analyze(self, step: Callable[[Step[P, None]], Awaitable[R]]) -> "Scorer[P, R]": ...
    @overload
    def analyze(self, step: Prompt[P, None, R] | Callable[[Step[P, None]], R]) -> "Scorer[P, R]": ...
    def analyze(self, step: Any) -> "Scorer[P, Any]":
        """Find the facts. Later steps find them in `step.analyzed`; a list of Evidence becomes the score's."""
        return self.with_step("analyze", step)

    def generate_score(
        self, step: Prompt[P, A, Any] | Callable[[Step[P, A]], Value | Awaitable[Value]]
    ) -> "Scorer[P, A]":
        """Give a number from 0 to the scale, True for the full scale, or False for 0."""
        if isinstance(step, Prompt) and not step.choices:
            raise UsageError("As the score step, a Prompt needs labels with values: choices={'yes': 1, 'no': 0}.")
        return self.with_step("generate_score", step)

    def generate_reason(self, step: Prompt[P, A, str] | Callable[[Step[P, A]], str | Awaitable[str]]) -> "Scorer[P, A]":
        """Explain `step.score`. If this fails, the score stands."""
        return self.with_step("generate_reason", step)

    def with_step(self, name: str, step: Action | Callable[[Step[Any, Any]], Any]) -> "Scorer[Any, Any]":
        action = step if isinstance(step, Action) else Function(step)
        judge = self.judge
        if action.needs_judge:
            judge = resolve_judge(judge)
            action.check(judge, self.name)
        return replace(self, steps={**self.steps, name: action}, judge=judge)

    def sampled(self, rate: float = 1, *, when: Callable[[Run], object] | None = None) -> "Scorer[P, A]":
        """In live scoring, score only this share of the runs, and of those only the ones that pass `when`."""
        return replace(self, rate=rate, when=when)

    def samples(self, run_id: str) -> bool:
        """The choice hashes the id, so it is repeatable, and a smaller sample lies inside a larger one."""
        if self.rate in (0, 1):
            return self.rate == 1
        return int.from_bytes(hashlib.sha256(run_id.encode()).digest()[:6]) < self.rate * 2**48

    def score(self, run: Run | None = None, /, **fields: Unpack[RunFields]) -> Score:
        """Score a run, or its fields. Nothing is stored, and a failure is a score with the status "error"."""
        run = _the_run(run, fields)
        scoring = Scoring(self, run, Session.direct(run, self.name))
        if self.needs_loop or self.timeout:
            return shared_loop().wait(scoring.run())
        return scoring.run_here()

    async def ascore(self, run: Run | None = None, /, **fields: Unpack[RunFields]) -> Score:
        run = _the_run(run, fields)
        return await Scoring(self, run, Session.direct(run, self.name, asyncio.get_running_loop())).run()

    def submit(self, run: Run, session: Session, done: Callable[[Score], None]) -> None:
        """Score in the background. `done` is called once, on another thread, and must be quick."""
        scoring = Scoring(self, run, session)

        def finish(score: Score, error: BaseException | None) -> None:
            done(scoring.ended_by(error) if error else score)

        def score_on_thread() -> Score:
            _keep_calls_offline()
            return scoring.run_here()

        async def score_on_loop() -> None:
            _keep_calls_offline()
            done(await scoring.run())

        if self.needs_loop:
            shared_loop().spawn(score_on_loop())
        else:
            self.lane.threads.get().submit(score_on_thread, finish, scoring.timeout)

    def warm_up(self) -> None:
        """Start the scorer's thread ahead of its first run. Some Pythons start none once they are exiting."""
        self.lane.threads.get()

    @cached_property
    def actions(self) -> list[tuple[str, Action]]:
        if "generate_score" not in self.steps:
            raise UsageError(f"The scorer {self.name!r} has no score step. Add one with .generate_score(...).")
        return [(name, self.steps[name]) for name in STEPS if name in self.steps]

    @cached_property
    def version(self) -> str:
        """Changes with the scorer's code, options, prompts or judge."""
        steps = [(name, action.version) for name, action in self.actions]
        judge = self.judge and self.judge.identity
        return fingerprint(steps, judge, self.options, self.scale, self.higher_is_better, self.needs, self.if_blank)

    @cached_property
    def needs_loop(self) -> bool:
        return any(action.needs_loop for _, action in self.actions)

    @cached_property
    def lane(self) -> Lane:
        return Lane(self.name)

    def __repr__(self) -> str:
        return f"Scorer({self.name!r})"


def distinct_scorers(scorers: Any, owner: str) -> list[Scorer[Any, Any]]:
    """The scorers as a list, once they are known to be complete and to have a name each."""
    checked: dict[str, Scorer[Any, Any]] = {}
    for scorer in scorers if hasattr(scorers, "__iter__") and not isinstance(scorers, str) else [scorers]:
        if not isinstance(scorer, Scorer):
            name = getattr(scorer, "__name__", None)
            fix = f"Call it, as in {name}(), or decorate it with @scorer." if name else "See scorekit.scorers."
            raise UsageError(f"{name or repr(scorer)[:80]} is not a scorer. {fix}")
        if scorer.name in checked:
            raise UsageError(f"{owner} has two scorers named {scorer.name!r}. Give one another name=.")
        assert scorer.version
        checked[scorer.name] = scorer
    return list(checked.values())


def _keep_calls_offline() -> None:
    """A scorer may call a watched agent. Were that a live run, scoring it could go on for ever."""
    current.set(Recording("experiment", kept=False))


def _the_run(run: Run | None, fields: RunFields) -> Run:
    if run is None:
        return Run(**fields)
    if not isinstance(run, Run):
        raise UsageError("Pass a Run, or its fields as keywords: .score(input='...', output='...').")
    return run.replace(**fields) if fields else run
