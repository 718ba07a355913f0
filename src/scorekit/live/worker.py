"""One thread that claims jobs, hands them to their scorers and stores the scores, in batches."""

import threading
import time
from collections import Counter, deque
from contextlib import suppress
from functools import partial

from sqlalchemy import Connection

from scorekit.core.errors import ScorekitError
from scorekit.core.score import Score
from scorekit.live.job_runner import SHARED_ATTEMPTS, JobRunner, outage_delay
from scorekit.live.warner import Warner
from scorekit.pipeline.lane import BLOCKING_CALLS_AT_ONCE
from scorekit.store.jobs import LEASE, Attachment, Job

_POLL = 0.25
_GATHER = 0.01
_MOST_IN_HAND = 256
_SUSPECT_ALONE_FOR = 2.0


class Worker:
    def __init__(self, runner: JobRunner) -> None:
        self._runner = runner
        self._woken = threading.Event()
        self._queue = runner.store.jobs.queue(self.wake)
        self._held: dict[tuple[str, ...], Job] = {}
        self._unstarted: deque[Job] = deque()
        self._finished: deque[tuple[Job, Score]] = deque()
        self._just_finished: Counter[Attachment] = Counter()
        self._paused_until: dict[Attachment, float] = {}
        self._renewed_at = self._suspects_sought_at = self._alone_until = 0.0
        self._stop_at: float | None = None
        self._warn = Warner()
        self._thread = threading.Thread(target=self._serve, name="scorekit worker", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        if not self._woken.is_set():
            self._woken.set()

    @property
    def waits_for_a_judge(self) -> bool:
        return any(until > time.monotonic() for until in self._paused_until.copy().values())

    def stop(self, timeout: float) -> None:
        """Take no more jobs, give those in hand this long to finish, and hand back the rest."""
        self._stop_at = time.monotonic() + timeout
        self.wake()
        self._thread.join(timeout + 5)

    def _serve(self) -> None:
        while self._stop_at is None or (self._held and time.monotonic() < self._stop_at):
            self._woken.wait(_POLL / 5 if self._held else _POLL)
            # Work done in batches costs the app far less than work done reply by reply.
            time.sleep(_GATHER)
            self._woken.clear()
            try:
                self._save_finished()
                self._renew()
                if self._stop_at is None:
                    self._claim()
                    self._start_claimed()
            except Exception as error:
                self._warn(f"Scoring waits: {error}", with_traceback=not isinstance(error, ScorekitError))
                time.sleep(_POLL)
        with suppress(ScorekitError):
            self._save_finished()
            if held := list(self._held.values()):
                self._runner.save([], partial(self._queue.release, held=held))
                self._queue.acknowledge(held)
        self._queue.close()

    def _claim(self) -> None:
        now, scorers = time.monotonic(), self._runner.roster.scorers
        ready = [attachment for attachment in scorers if self._paused_until.get(attachment, 0) <= now]
        if self._claim_suspect(ready, now):
            return
        in_hand = Counter(job.attachment for job in self._held.values())
        for attachment in ready:
            # Each scorer has its own allowance. A slow one leaves jobs for other workers; a quick one takes many.
            # It is above what can run at once, so that the next jobs are ready when those end.
            at_once = getattr(scorers[attachment].judge, "concurrency", BLOCKING_CALLS_AT_ONCE)
            allowance = max(at_once * 3 // 2, min(2 * self._just_finished[attachment], _MOST_IN_HAND))
            if (room := allowance - in_hand[attachment]) > 0:
                self._hold(self._queue.claim(attachment, room, range(SHARED_ATTEMPTS)))

    def _claim_suspect(self, ready: list[Attachment], now: float) -> bool:
        """Whether a job that may kill the process has it to itself, so that no other is blamed."""
        if any(job.attempts > SHARED_ATTEMPTS for job in self._held.values()):
            return now < self._alone_until
        if now - self._suspects_sought_at < _POLL:
            return False
        for attachment in ready:
            if suspects := self._queue.claim(attachment, 1, range(SHARED_ATTEMPTS, 2**31)):
                self._hold(suspects)
                self._alone_until = now + _SUSPECT_ALONE_FOR
                return True
        self._suspects_sought_at = now
        return False

    def _hold(self, jobs: list[Job]) -> None:
        # After a stall, our own lease may have run out on a job that is still in hand.
        self._unstarted += [job for job in jobs if job.key not in self._held]
        self._held |= {job.key: job for job in jobs}

    def _start_claimed(self) -> None:
        runs = self._runner.load(self._unstarted) if self._unstarted else {}
        while self._unstarted:
            job = self._unstarted.popleft()
            if job.run_id in runs:
                self._runner.start(job, runs[job.run_id], partial(self._done, job))
            else:  # It was pruned meanwhile.
                self._queue.acknowledge([self._held.pop(job.key)])

    def _done(self, job: Job, score: Score) -> None:
        self._finished.append((job, score))
        self.wake()

    def _save_finished(self) -> None:
        finished = [(job, score, outage_delay(job, score)) for job, score in self._finished.copy()]
        self._just_finished = Counter(job.attachment for job, _, delay in finished if delay is None)

        def postpone(connection: Connection) -> None:
            for job, score, delay in finished:
                if delay is not None:
                    self._queue.release(connection, [job], delay)
                    self._paused_until[job.attachment] = time.monotonic() + delay
                    self._warn(f"Scoring waits: {score.cause}")

        if finished or self._runner.replies.has_unsaved:
            self._runner.save([score for _, score, delay in finished if delay is None], postpone)
        self._queue.acknowledge([self._held.pop(self._finished.popleft()[0].key) for _ in finished])

    def _renew(self) -> None:
        if self._held and time.monotonic() - self._renewed_at > LEASE / 4:
            self._queue.renew(self._held.values())
            self._renewed_at = time.monotonic()
