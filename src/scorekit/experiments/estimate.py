"""What an evaluation would cost, found without calling the target or a judge."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from queue import SimpleQueue
from typing import Any

from scorekit.core.errors import Skip
from scorekit.core.redaction import Redact, redacted
from scorekit.core.run import Run
from scorekit.core.score import Score
from scorekit.core.usage import FREE, Usage
from scorekit.experiments.by_scorer import ByScorer
from scorekit.experiments.datasets import Case
from scorekit.experiments.script import Script
from scorekit.experiments.work import Task
from scorekit.pipeline.scorer import Scorer
from scorekit.pipeline.session import Session
from scorekit.store.replies import Replies

_BATCH = 128


@dataclass
class Estimate:
    """Replies that are in the cache are left out. A cost is None when a price is unknown."""

    size: int
    target_calls: int = 0
    by_scorer: ByScorer[Usage] = field(default_factory=ByScorer)
    unknown: list[str] = field(default_factory=list)
    """Async and combined scorers, whose calls cannot be foreseen without making them."""

    @property
    def usage(self) -> Usage:
        return sum(self.by_scorer.values(), Usage(cost=None) if self.unknown else FREE)


def estimate(
    tasks: Iterable[Task],
    size: int,
    scorers: list[Scorer[Any, Any]],
    has_target: bool,
    replies: Replies | None,
    redact: Redact | None,
) -> Estimate:
    paid = [scorer for scorer in scorers if hasattr(scorer.judge, "prices")]
    unknown = [scorer.name for scorer in scorers if scorer.judge is None and scorer.needs_loop]
    result = Estimate(size, 0, ByScorer({s.name: FREE for s in scorers if s.name not in unknown}), unknown)
    runs = ((task.place.repeat, run) for task in tasks for run in _runs(task, has_target))
    asked: set[int] = set()
    ended: SimpleQueue[Score] = SimpleQueue()
    while batch := list(islice(runs, _BATCH)):
        result.target_calls += len(batch) * has_target
        meters = []
        for repeat, run in batch:
            for scorer in paid:
                meters.append(meter := _Meter(scorer, replies, None if has_target else asked))
                session = Session(meter if replies else None, meter, repeat)
                scorer.submit(redacted(run, redact) if redact else run, session, ended.put)
        for _ in meters:
            ended.get()
        for meter in meters:
            result.by_scorer[meter.scorer.name] += meter.usage()
    return result


def _runs(task: Task, has_target: bool) -> Iterator[Run]:
    if task.case is None:
        yield from task.runs or ()
    elif has_target:
        yield from _imagined(task.case)
    else:
        yield Run(**task.case.fields)


def _imagined(case: Case) -> list[Run]:
    """The golden answer, or else the question, stands in for the reply and for missing context."""
    script = Script(case, "", is_watched=False)
    for exchange in script:
        asked = Run(**exchange.asked)
        exchange.reply = next(iter(asked.expected_texts), asked.input_text)
        exchange.note(context=asked.context or exchange.reply)
    return script.runs


@dataclass
class _Meter:
    """The cache and the budget of one score. It notes each request, and lets none through."""

    scorer: Scorer[Any, Any]
    replies: Replies | None
    asked: set[int] | None
    """The requests so far. None when the replies are imagined, since real ones would match no others."""
    requested: Usage = FREE
    cached: int = 0

    def get(self, key: str) -> str | None:
        if self.asked is None or self.replies is None:
            return None
        if (reply := self.replies.get(key)) is not None:
            self.cached += 1
        elif hash(key) in self.asked:
            raise Skip
        self.asked.add(hash(key))
        return reply

    def put(self, key: str, reply: str) -> None:
        """No reply ever arrives."""

    def reserve(self, judge: str, estimate: Usage) -> None:
        self.requested += estimate
        raise Skip

    def settle(self, judge: str, estimate: Usage, spent: Usage) -> None:
        """No request is ever reserved."""

    def usage(self) -> Usage:
        """Prompts that depend on the first reply are taken to be the size of the first."""
        steps = sum(action.needs_judge for _, action in self.scorer.actions)
        return sum([self.requested] * max(steps - self.cached, 1), FREE)
