"""Turning jobs into stored scores."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from scorekit.core.errors import JudgeUnavailable, ScorekitError, StoreError
from scorekit.core.run import HISTORY_TURNS, Run
from scorekit.core.score import Score
from scorekit.live.budget import DailyBudget
from scorekit.live.roster import Roster
from scorekit.pipeline.scoring import Scoring
from scorekit.pipeline.session import Session
from scorekit.store.jobs import Job
from scorekit.store.replies import Replies
from scorekit.store.rows import score_row
from scorekit.store.store import Store

SHARED_ATTEMPTS = 2
"""A job whose process died this often may be the cause, so from then on it is tried alone."""
MAX_ATTEMPTS = 4
OUTAGE_PATIENCE = 6 * 3600
_LONGEST_BACKOFF = 30.0


@dataclass(frozen=True)
class WorkerSettings:
    timeout: float
    daily_budget: float | None
    on_score: Callable[[Score], None]


class JobRunner:
    def __init__(self, store: Store, roster: Roster, settings: WorkerSettings) -> None:
        self.store = store
        self.roster = roster
        self.replies = Replies(store.database)
        self.budget = None if settings.daily_budget is None else DailyBudget(store.database, settings.daily_budget)
        self._session = Session(budget=self.budget, timeout=settings.timeout)
        self._on_score = settings.on_score

    def load(self, jobs: Sequence[Job]) -> dict[str, Run]:
        """The jobs' runs, each with the earlier turns of its conversation."""
        if self.budget:
            self.budget.sync()
        runs = self.store.queries.runs({job.run_id for job in jobs})
        for run in runs.values():
            is_turn = not run.parent_id or self.roster.target(run.target or "").kind == "agent"
            if run.thread_id and is_turn and not run.history:
                for earlier in self.store.queries.thread(run, HISTORY_TURNS, only_earlier=True):
                    run.history += earlier.turns
        return runs

    def start(self, job: Job, run: Run, done: Callable[[Score], None]) -> None:
        scorer = self.roster.scorer_for(job)
        session = replace(self._session, cache=self.replies.of(job.run_id)) if scorer.needs_loop else self._session
        if job.attempts > MAX_ATTEMPTS:
            gave_up = f"The process ended {MAX_ATTEMPTS} times while scoring this run. The scorer may be crashing it."
            done(Scoring(scorer, run, session).ended_by(ScorekitError(gave_up)))
        else:
            scorer.submit(run, session, done)

    def save(self, scores: Sequence[Score], also: Callable[[Connection], None] | None = None) -> None:
        """Store the scores, the new replies and whatever else, in one transaction."""
        rows = {score_row(score): score for score in scores}
        with self.store.database.write() as connection:
            saved_replies = self.replies.save(connection)
            stored = self.store.jobs.finish(connection, rows)
            if also:
                also(connection)
        self.replies.forget(saved_replies)
        for row in stored:
            self._on_score(rows[row])
        if self.budget:
            with suppress(StoreError):  # What is not shared now is shared the next time.
                self.budget.sync()


def outage_delay(job: Job, score: Score) -> float | None:
    """How long the job should wait, if its judge is only down for now. The wait grows with the outage."""
    age = time.time() - job.queued_at
    if not isinstance(score.cause, JudgeUnavailable) or age > OUTAGE_PATIENCE:
        return None
    return max(min(max(age / 4, 1.0), _LONGEST_BACKOFF), min(score.cause.retry_after or 0, 3600))
