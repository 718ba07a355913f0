"""The worker on SQLite: one thread that leases jobs, hands them to their scorers and stores the scores."""

import threading
import time
from collections import Counter, deque
from contextlib import suppress
from functools import partial

from sqlalchemy import Connection

from scorekit.core.errors import ScorekitError
from scorekit.core.score import Score
from scorekit.live.roster import Roster
from scorekit.live.worker import SHARED_ATTEMPTS, Worker, WorkerSettings, outage_delay
from scorekit.store.jobs import Attachment, Job
from scorekit.store.outbox import LEASE, Outbox
from scorekit.store.store import Store

_POLL = 0.25
_GATHER = 0.01
_FEWEST_IN_HAND = 32
_MOST_IN_HAND = 512
_SUSPECT_ALONE_FOR = 2.0


class OutboxWorker(Worker):
    def __init__(self, store: Store, roster: Roster, settings: WorkerSettings) -> None:
        super().__init__(store, roster, settings)
        self._outbox = Outbox(store.database)
        self._held: dict[tuple[str, ...], Job] = {}
        self._unstarted: list[Job] = []
        self._finished: deque[tuple[Job, Score]] = deque()
        self._just_finished: Counter[Attachment] = Counter()
        self._paused_until: dict[Attachment, float] = {}
        self._renewed_at = self._suspects_sought_at = self._alone_until = 0.0
        self._stop_at: float | None = None
        self._woken = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="scorekit worker", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        if not self._woken.is_set():
            self._woken.set()

    def stop(self, timeout: float) -> None:
        self._stop_at = time.monotonic() + timeout
        self.wake()
        self._thread.join(timeout + 2)

    def _serve(self) -> None:
        while self._stop_at is None or (self._held and time.monotonic() < self._stop_at):
            self._woken.wait(_POLL / 5 if self._held else _POLL)
            # Work done in batches costs the app far less than work done reply by reply.
            time.sleep(_GATHER)
            self._woken.clear()
            try:
                self._save_finished()
                self._renew()
                if self.budget:
                    self.budget.sync()
                if self._stop_at is None:
                    self._claim()
                    self._start_claimed()
            except Exception as error:
                self.warn(error)
                time.sleep(_POLL)
        with suppress(ScorekitError):
            self._save_finished()
            if self._held:
                self.save([], partial(self._outbox.release, held=self._held.values()))

    def _claim(self) -> None:
        now = time.monotonic()
        ready = [attachment for attachment in self.roster.scorers if self._paused_until.get(attachment, 0) <= now]
        if self._claim_suspect(ready, now):
            return
        in_hand = Counter(job.attachment for job in self._held.values())
        for attachment in ready:
            # Each scorer has its own allowance. A slow one leaves jobs for other workers; a quick one takes many.
            concurrency = getattr(self.roster.scorers[attachment].judge, "concurrency", _FEWEST_IN_HAND)
            allowance = max(concurrency, min(4 * self._just_finished[attachment], _MOST_IN_HAND))
            if (room := allowance - in_hand[attachment]) > 0:
                self._hold(self._outbox.claim(attachment, room, range(SHARED_ATTEMPTS)))

    def _claim_suspect(self, ready: list[Attachment], now: float) -> bool:
        """Whether a job that may kill the process has it to itself, so that no other is blamed."""
        if any(job.attempts > SHARED_ATTEMPTS for job in self._held.values()):
            return now < self._alone_until
        if now - self._suspects_sought_at < _POLL:
            return False
        for attachment in ready:
            if suspects := self._outbox.claim(attachment, 1, range(SHARED_ATTEMPTS, 2**31)):
                self._hold(suspects)
                self._alone_until = now + _SUSPECT_ALONE_FOR
                return True
        self._suspects_sought_at = now
        return False

    def _hold(self, jobs: list[Job]) -> None:
        # After a stall, our own lease may have run out on a job that is still in hand.
        self._unstarted += [job for job in jobs if job[:3] not in self._held]
        self._held |= {job[:3]: job for job in jobs}

    def _start_claimed(self) -> None:
        if self._unstarted:
            runs = self.load(self._unstarted)
            while self._unstarted:
                job = self._unstarted.pop(0)
                if job.run_id in runs:
                    self.start(job, runs[job.run_id], partial(self._done, job))
                else:  # It was pruned meanwhile.
                    del self._held[job[:3]]

    def _done(self, job: Job, score: Score) -> None:
        self._finished.append((job, score))
        self.wake()

    def _save_finished(self) -> None:
        finished = [(job, score, outage_delay(job, score)) for job, score in self._finished.copy()]
        self._just_finished = Counter(job.attachment for job, _, delay in finished if delay is None)

        def postpone(connection: Connection) -> None:
            for job, score, delay in finished:
                if delay is not None and score.cause:
                    self._outbox.release(connection, [job], delay)
                    self._paused_until[job.attachment] = time.monotonic() + delay
                    self.warn(score.cause)

        if finished or self.replies.has_unsaved:
            self.save([score for _, score, delay in finished if delay is None], postpone)
        for job, _, _ in finished:
            self._finished.popleft()
            del self._held[job[:3]]

    def _renew(self) -> None:
        if time.monotonic() - self._renewed_at > LEASE / 4:
            if self._held:
                self._outbox.renew(self._held.values())
            self._renewed_at = time.monotonic()
