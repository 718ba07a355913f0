"""Getting runs and their jobs into the store, without ever making the app wait for long."""

import asyncio
import logging
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue

from scorekit.live.warner import Warner
from scorekit.store.counts import add_counts
from scorekit.store.database import DuplicateRow, RowRefused
from scorekit.store.jobs import Attachment, Job
from scorekit.store.rows import RunRow
from scorekit.store.store import Store
from scorekit.store.tables import runs

log = logging.getLogger("scorekit")

COMMIT_WAIT = 0.02
MAX_BUFFERED_CHARACTERS = 200_000_000
_BATCH = 500
_COUNTS_EVERY = 1.0
_RETRY_AFTER = 0.5


class Entry:
    """A run on its way to the store."""

    __slots__ = ("_committed", "_waiter", "jobs", "row")

    def __init__(self, row: RunRow, jobs: Sequence[Job]) -> None:
        self.row = row
        self.jobs = jobs
        self._committed = threading.Lock()
        self._committed.acquire()
        self._waiter: asyncio.Future[None] | None = None

    def wait(self, timeout: float = COMMIT_WAIT) -> bool:
        """Wait for the commit, unless that would block an event loop."""
        return asyncio._get_running_loop() is None and self._committed.acquire(timeout=timeout)

    async def await_commit(self) -> None:
        if (loop := asyncio._get_running_loop()) is None:  # Trio, say.
            return
        self._waiter = waiter = loop.create_future()
        if self._committed.locked():
            timer = loop.call_later(COMMIT_WAIT, _wake, waiter)
            try:
                await waiter
            finally:
                timer.cancel()

    def settle(self) -> None:
        self._committed.release()
        if self._waiter:
            with suppress(RuntimeError):  # Its loop has closed.
                self._waiter.get_loop().call_soon_threadsafe(_wake, self._waiter)


def _wake(waiter: "asyncio.Future[None]") -> None:
    if not waiter.done():
        waiter.set_result(None)


class Recorder:
    """One thread commits whatever has gathered. While the database fails, runs wait in a bounded buffer."""

    def __init__(
        self, store: Store, describe: Callable[[], Mapping[Attachment, str]], capacity: int, on_jobs: Callable[[], None]
    ) -> None:
        self._store = store
        self._describe = describe
        self._capacity = capacity
        self._on_jobs = on_jobs
        self._buffer: deque[Entry] = deque()
        self._characters = 0
        self._unsampled: Counter[Attachment] = Counter()
        self._lost: Counter[Attachment] = Counter()
        self._described: Mapping[Attachment, str] = {}
        # Reentrant, like the queue: the collector may close an abandoned stream, and so add a run, anywhere.
        self._lock = threading.RLock()
        self._wakeups: SimpleQueue[threading.Event | None] = SimpleQueue()
        self._warn_of_failure, self._warn_of_loss = Warner(), Warner()
        self._stopped = False
        self.committing = threading.Lock()
        """Held from a commit until the buffer shows it, so that a reader of both counts each run once."""
        self.failure: str | None = None
        self.failures = 0
        self._thread = threading.Thread(target=self._serve, name="scorekit recorder", daemon=True)
        self._thread.start()

    def add(self, row: RunRow, jobs: Sequence[Job]) -> Entry | None:
        """Returns the entry if its commit is worth waiting for."""
        entry = Entry(row, jobs)
        with self._lock:
            is_full = len(self._buffer) >= self._capacity or self._characters > MAX_BUFFERED_CHARACTERS
            if not (is_full or self._stopped):
                self._buffer.append(entry)
                self._characters += len(row.data)
        if is_full or self._stopped:
            self._lose(entry, "the kit is closed" if self._stopped else "the buffer is full; see buffer_size=")
            return None
        self._wakeups.put(None)
        return None if self.failure else entry

    def count_unsampled(self, attachments: Sequence[Attachment]) -> None:
        with self._lock:
            for attachment in attachments:
                self._unsampled[attachment] += 1

    def unwritten(self) -> dict[str, Counter[Attachment]]:
        with self._lock:
            buffered = Counter(
                job.attachment for entry in list(self._buffer) for job in entry.jobs if job.source == "live"
            )
            return {"buffered": buffered, "unsampled": self._unsampled.copy(), "lost": self._lost.copy()}

    @property
    def holds_runs(self) -> bool:
        return bool(self._buffer)

    def drain(self, timeout: float | None) -> bool:
        """Whether everything so far was committed in time."""
        drained = threading.Event()
        self._wakeups.put(drained)
        return self._stopped or drained.wait(timeout)

    def stop(self) -> None:
        self._stopped = True
        self._wakeups.put(None)
        if self._buffer:
            log.error("%d runs could not be stored and are lost. %s", len(self._buffer), self.failure or "")
        self._thread.join(timeout=1)

    def _serve(self) -> None:
        waiting: list[threading.Event] = []
        counted_at = time.monotonic()
        while not self._stopped:
            with suppress(Empty):
                wakeups = [self._wakeups.get(timeout=0 if self.failure else _COUNTS_EVERY)]
                wakeups += [self._wakeups.get() for _ in range(self._wakeups.qsize())]
                waiting += filter(None, wakeups)
            try:
                for _ in range(0, len(self._buffer), _BATCH):
                    self._write_runs()
                if waiting or time.monotonic() - counted_at >= _COUNTS_EVERY:
                    self._write_counts()
                    counted_at = time.monotonic()
            except Exception as error:
                self.failure, self.failures = str(error), self.failures + 1
                self._warn_of_failure(f"{error}. Runs wait in memory until it works again.")
                time.sleep(_RETRY_AFTER)
                continue
            self.failure = None
            while waiting:
                waiting.pop().set()

    def _write_runs(self, limit: int = _BATCH) -> None:
        with self._lock:
            batch = list(islice(self._buffer, limit))
        try:
            self._commit(batch)
        except RowRefused as error:
            if len(batch) > 1:
                for _ in batch:
                    self._write_runs(limit=1)
                return
            self._remove(batch)
            # A duplicate was stored already: its commit went through, but the answer never came back.
            if not isinstance(error, DuplicateRow):
                self._lose(batch[0], str(error))
        self._on_jobs()

    def _commit(self, batch: list[Entry]) -> None:
        database = self._store.database
        with self.committing:
            with database.write() as connection:
                database.insert(connection, runs, [entry.row for entry in batch])
                self._store.jobs.add(connection, [job for entry in batch for job in entry.jobs])
            self._remove(batch)

    def _remove(self, batch: list[Entry]) -> None:
        with self._lock:
            for entry in batch:
                self._buffer.popleft()
                self._characters -= len(entry.row.data)
                entry.settle()

    def _write_counts(self) -> None:
        with self._lock:
            unsampled, lost = self._unsampled.copy(), self._lost.copy()
        descriptions = self._describe()
        if not (unsampled or lost) and descriptions == self._described:
            return
        with self.committing:
            with self._store.database.write() as connection:
                add_counts(self._store.database, connection, descriptions, unsampled, lost)
            with self._lock:
                self._unsampled -= unsampled
                self._lost -= lost
        self._described = descriptions

    def _lose(self, entry: Entry, why: str) -> None:
        with self._lock:
            self._lost.update(job.attachment for job in entry.jobs)
        self._warn_of_loss(f"A run of {entry.row.target!r} is lost: {why}. kit.health() counts all such runs.")
