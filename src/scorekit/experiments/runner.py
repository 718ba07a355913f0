"""Carrying out an experiment: a window of cases is under way, and results are stored as they come."""

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from scorekit.core.errors import BudgetSpent, JudgeDenied, JudgeUnavailable, ScorekitError, Skip, describe
from scorekit.core.redaction import Redact, redacted
from scorekit.core.run import Run
from scorekit.core.score import Score
from scorekit.experiments.agent import Player
from scorekit.experiments.budget import Limits
from scorekit.experiments.experiment import Experiment
from scorekit.experiments.options import Options
from scorekit.experiments.owner import HEARTBEAT, this_process
from scorekit.experiments.progress import progress_bar
from scorekit.experiments.work import Task
from scorekit.pipeline.lane import BLOCKING_CALLS_AT_ONCE
from scorekit.pipeline.scorer import Scorer
from scorekit.pipeline.scoring import Scoring
from scorekit.pipeline.session import Session
from scorekit.store.database import Row
from scorekit.store.experiments import Place
from scorekit.store.replies import Replies
from scorekit.store.rows import run_row, score_row

_SAVE_EVERY = 0.05
_GATHER = 0.003
"""Judged scores trickle in. Waking for each would cost more CPU than the call itself."""
_GRACE = 0.5
"""Seconds that the work in hand gets after an interrupt."""


@dataclass
class Runner:
    """All of its state belongs to its own thread. Other threads only put events in the inbox."""

    experiment: Experiment
    tasks: Iterator[Task]
    scorers: list[Scorer[Any, Any]]
    player: Player | None
    options: Options
    redact: Redact | None
    scorer_timeout: float
    steps_loop: asyncio.AbstractEventLoop | None = None
    unfinished: str | None = None
    """Why the experiment is incomplete."""

    def __post_init__(self) -> None:
        self._header = self.experiment.header
        self._replies = Replies(self.experiment.results.database)
        is_limited = self.options.max_cost is not None or self.options.max_calls is not None
        self._limits = Limits(self.options.max_cost, self.options.max_calls) if is_limited else None
        self._under_way: dict[str, asyncio.Future[None]] = {}
        self._inbox: SimpleQueue[Callable[[], None]] = SimpleQueue()
        # Plain tuples, which the collector stops tracking. Named ones would set off its full passes.
        self._runs: list[Row] = []
        self._scores: list[Row] = []
        self._window = int(self.options.concurrency or _natural_window(self.scorers))
        self._gathers = any(scorer.needs_loop for scorer in self.scorers)
        self._owed = self._begun = 0
        self._is_halted = False
        self._interrupt: BaseException | None = None
        self._deadline = float("inf")

    def start(self) -> Future[Experiment]:
        """On a thread of its own, where Ctrl-C cannot land in the middle of a transaction."""
        future: Future[Experiment] = Future()
        future.set_running_or_notify_cancel()

        def run() -> None:
            try:
                future.set_result(self._run())
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=contextvars.copy_context().run, args=(run,), name="scorekit experiment").start()
        return future

    def interrupt(self) -> None:
        self._inbox.put(self._interrupted)

    def _run(self) -> Experiment:
        experiment = self.experiment
        try:
            with progress_bar(experiment.name, experiment.size * experiment.repeats, self.options.progress) as show:
                self._work(show)
        except BaseException as error:
            self._interrupt, self.unfinished = error, describe(error)
        if self.player:
            self.player.close()
        self._save()
        status = "incomplete" if self.unfinished else "complete"
        sums = Experiment(experiment.results.database, self._header).sums
        self._header = self._header._replace(status=status)
        self._header.data.update(stopped=self.unfinished, sums=sums)
        self._save()
        if self._interrupt:
            raise self._interrupt
        return Experiment(experiment.results.database, self._header)

    def _work(self, show: Callable[[int], None]) -> None:
        saved_at = time.monotonic()
        while True:
            has_more = self._fill_window()
            if not (self._owed or has_more) or time.monotonic() > self._deadline:
                return
            with suppress(Empty):
                self._inbox.get(block=not has_more, timeout=_SAVE_EVERY)()
                if self._gathers and not has_more:
                    time.sleep(_GATHER)
                for _ in range(self._inbox.qsize()):
                    self._inbox.get()()
            if time.monotonic() - saved_at > (_SAVE_EVERY if self._runs or self._scores else HEARTBEAT):
                self._save()
                saved_at = time.monotonic()
                show(max(self._begun - self._owed // len(self.scorers), 0))

    def _fill_window(self) -> bool:
        """True if there is room for yet more, as when the cases needed nothing."""
        window = self._window
        if self._limits and self._limits.max_cost is not None:
            # The first bills show how far the estimates can be trusted.
            window = min(window, 1 + (self._begun - self._owed // len(self.scorers)) // 2)
        for _ in range(self._window):
            is_full = self._owed > (max(window, 1) - 1) * len(self.scorers)
            if is_full or self._is_halted or (task := next(self.tasks, None)) is None:
                return False
            self._begin(task)
        return True

    def _begin(self, task: Task) -> None:
        self._begun += 1
        if task.runs is not None or task.case is None:
            self._score(task, task.runs or [])
        elif self.player:
            self._owed += len(self.scorers)
            self.player.play(task.case, lambda runs, error: self._inbox.put(partial(self._played, task, runs, error)))
        else:
            self._score(task, [Run(**task.case.fields, id=task.case.id, source="experiment")])

    def _played(self, task: Task, runs: list[Run], error: BaseException | None) -> None:
        self._owed -= len(self.scorers)
        if isinstance(error, KeyboardInterrupt):
            self._interrupted(error)
        else:
            self._score(task, runs)

    def _score(self, task: Task, runs: list[Run]) -> None:
        case, repeat, _ = task.place
        if len(runs) > 1:
            self._header.data["has_turns"] = True
        for turn, run in enumerate(runs):
            key = Place(case, repeat, turn).key(self._header.id)
            if self.redact and task.runs is None:
                run = redacted(run, self.redact)
            if task.finished is None:
                self._runs.append(tuple(run_row(run, key)))
            cache = self._replies.of(key) if self.options.cache else None
            session = Session(cache, self._limits, repeat, self.scorer_timeout, self.steps_loop, self._under_way)
            for scorer in self.scorers:
                if not (task.finished and (key, scorer.name) in task.finished):
                    self._submit(scorer, run, key, session, is_last=turn == len(runs) - 1)

    def _submit(self, scorer: Scorer[Any, Any], run: Run, key: str, session: Session, is_last: bool) -> None:
        self._owed += 1
        if run.error and self.experiment.target:
            settled: Exception = ScorekitError(f"The target failed: {run.error}")
        elif (
            self.experiment.target
            and "answer" in scorer.needs
            and not (run.answered or run.tool_calls or run.unreadable)
        ):
            settled = ScorekitError("The target returned no answer.")
        elif not is_last and scorer.options.get("whole_conversation"):
            settled = Skip("The whole conversation is scored at its last turn.")
        else:
            scorer.submit(run, session, lambda score: self._inbox.put(partial(self._scored, key, score)))
            return
        self._scored(key, Scoring(scorer, run, session).ended_by(settled))

    def _scored(self, key: str, score: Score) -> None:
        self._owed -= 1
        if score.cause is not None:
            if isinstance(score.cause, KeyboardInterrupt):
                return self._interrupted(score.cause)
            if isinstance(score.cause, JudgeDenied | BudgetSpent):
                self._halt(str(score.cause))
            elif isinstance(score.cause, JudgeUnavailable):
                self.unfinished = self.unfinished or str(score.cause)
        return self._scores.append(tuple(score_row(score, key)))

    def _interrupted(self, error: BaseException | None = None) -> None:
        self._interrupt = self._interrupt or error
        self._deadline = min(self._deadline, time.monotonic() + _GRACE)
        self._halt("It was interrupted.")

    def _halt(self, why: str) -> None:
        if not self._is_halted:
            self._is_halted, self.unfinished = True, why
        if self.player:
            self.player.halted = True

    def _save(self) -> None:
        self._header.data["owner"] = this_process()
        self.experiment.results.save(self._header, self._runs, self._scores, self._replies)
        self._runs, self._scores = [], []


def _natural_window(scorers: list[Scorer[Any, Any]]) -> int:
    """Enough to keep the judges busy, and few enough to stop soon."""
    waiting = [getattr(scorer.judge, "concurrency", 16) for scorer in scorers if scorer.needs_loop]
    return max(waiting) + 16 if waiting else BLOCKING_CALLS_AT_ONCE
