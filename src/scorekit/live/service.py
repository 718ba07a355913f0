"""Live scoring for one kit: the recorder and the worker of each process, from first use to exit."""

import atexit
import concurrent.futures.thread  # noqa: F401  Its exit hook must be older than ours, to run after it.
import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from scorekit.core.background import PerProcess
from scorekit.core.errors import StoreError, UsageError
from scorekit.core.redaction import Redact, redacted
from scorekit.core.run import Run, RunFields
from scorekit.live.job_runner import JobRunner, WorkerSettings
from scorekit.live.recorder import Entry, Recorder
from scorekit.live.roster import Roster
from scorekit.live.target import Kind, Target
from scorekit.live.warner import Warner
from scorekit.live.worker import Worker
from scorekit.pipeline.scorer import Scorer, distinct_scorers
from scorekit.store.jobs import Job
from scorekit.store.rows import run_row
from scorekit.store.store import Store

log = logging.getLogger("scorekit")

_PLACEHOLDER_NAMES = ("agent", "LangGraph", "<lambda>")
_LAST_WRITE_WAIT = 5.0


@dataclass
class LiveScoring:
    store: Store
    settings: WorkerSettings
    works: bool
    exit_timeout: float
    buffer_size: int
    redact: Redact | None
    trace_ids: Callable[[], RunFields]

    def __post_init__(self) -> None:
        self.roster = Roster()
        self.recorder = PerProcess(self._start_recorder)
        self.worker = PerProcess(self._start_worker)
        self._closed = False
        self._warn = Warner()
        self._exit_began: float | None = None

    def attach(self, name: str, kind: Kind, scorers: Any) -> Target:
        if not isinstance(name, str) or not name.isprintable() or not name:
            raise UsageError(f"A target's name is a short text such as 'support', not {name!r:.80}.")
        target = Target(name, kind, distinct_scorers(scorers, f"The {kind} {name!r}"), self)
        for scorer in target.scorers:
            prices = getattr(scorer.judge, "prices", None)
            if self.settings.daily_budget is not None and prices and prices.cost(1, 1) is None:
                raise UsageError(
                    f"daily_budget= cannot limit {prices.model!r}, whose price is unknown. "
                    "Pass LLMJudge(price=(input, output)), in dollars per million tokens."
                )
            if self.works:
                scorer.warm_up()
        if name in _PLACEHOLDER_NAMES and name in self.roster.targets:
            self._warn(f"Two agents are both called {name!r}, so their scores are pooled. Give each a name=.")
        self.roster.add(target)
        self.recorder.get()
        self.wake_worker()
        return target

    def record(self, run: Run, scorers: Sequence[Scorer[Any, Any]]) -> Entry | None:
        """Store a run of an attached target, with a job for each of these scorers."""
        row = run_row(redacted(run, self.redact) if self.redact else run)
        now, self._exit_began = time.time(), None
        jobs = [Job(row.target, scorer.name, row.id, scorer.version, row.source, now) for scorer in scorers]
        return self.recorder.get().add(row, jobs)

    def wake_worker(self) -> None:
        if self.works and self.roster.scorers and not self._closed:
            self.worker.get().wake()

    @property
    def outage(self) -> bool:
        """Whether some judge is down or rate-limited right now."""
        return bool((worker := self.worker.peek()) and worker.waits_for_a_judge)

    def flush(self, timeout: float | None) -> bool:
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        if (recorder := self.recorder.peek()) and not recorder.drain(None if timeout is None else max(timeout, 0.02)):
            return False
        self.wake_worker()
        now, pause = time.time(), 0.005
        while True:
            with suppress(StoreError):
                if not self.store.jobs.any_pending(self.roster.scorers, queued_by=now):
                    return True
            if time.monotonic() >= deadline:
                return False
            time.sleep(max(0, min(pause, deadline - time.monotonic())))
            pause = min(pause * 1.2, 0.05)

    def work(self, stop: threading.Event) -> None:
        """Be a worker until told to stop. The jobs in hand then get `exit_timeout`; the rest are left to others."""
        self.works = True
        self.wake_worker()
        while not stop.wait(1):
            pass
        self.works = False
        self.worker.get().stop(self.exit_timeout)
        self.close()

    def close(self) -> None:
        if self._closed:
            return
        called_at = time.time()
        self._finish_up()
        self._closed = True
        if worker := self.worker.peek():
            worker.stop(0)
            with suppress(StoreError):
                if self.works and self.store.jobs.any_pending(self.roster.scorers, queued_by=called_at):
                    log.warning("Some scores are still pending. The next process with their scorers makes them.")
        atexit.unregister(self.close)
        if recorder := self.recorder.peek():
            recorder.stop()
        self.store.database.close()

    def _finish_up(self) -> None:
        recorder = self.recorder.peek()
        if self._closed or not recorder:
            return
        began = self._exit_began = self._exit_began or time.monotonic()

        def left(seconds: float) -> float:
            return max(0.0, began + seconds - time.monotonic())

        # Pending jobs can wait for the next process, but runs in memory cannot.
        patience = max(self.exit_timeout, _LAST_WRITE_WAIT) if recorder.holds_runs else 1
        if recorder.drain(left(patience)) and self.works:
            self.flush(left(self.exit_timeout))

    def _start_recorder(self) -> Recorder:
        # `atexit` is too late to start threads or resolve hosts, and multiprocessing's children skip it.
        # It is still needed, for runs that the app's own threads end after this earlier hook.
        with suppress(RuntimeError):
            threading._register_atexit(self._finish_up)  # type: ignore[attr-defined]
        atexit.register(self.close)
        return Recorder(self.store, self.roster.descriptions, self.buffer_size, self.wake_worker)

    def _start_worker(self) -> Worker:
        return Worker(JobRunner(self.store, self.roster, self.settings))
