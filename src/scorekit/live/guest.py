"""How scorers whose judge holds models in memory share a machine."""

import hashlib
import tempfile
import time
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from scorekit.pipeline.scorer import Scorer
from scorekit.store.queue import Assignee

_WATCH_FOR = 15.0
_LONG_WAIT = 60.0
_SPARE = 0.8


class ModelLocks:
    """Of the processes on one machine that offer a scorer for one database, only one takes its jobs.

    A process takes all that it can at once, so that one holds the models for all of an app's scorers. The system
    frees the locks of a process that dies.
    """

    def __init__(self, database: str) -> None:
        self._database = database
        self._held: dict[Assignee, BaseFileLock | None] = {}

    def take(self, wanted: Collection[Assignee]) -> Collection[Assignee]:
        """Returns all that this process holds."""
        if missing := [assignee for assignee in wanted if assignee not in self._held]:
            try:
                with self._lock("all").acquire(blocking=False):
                    for assignee in missing:
                        self._try(assignee)
            except Timeout:
                pass
            except OSError:  # With no folder to lock in, every process holds its own models.
                self._held |= dict.fromkeys(missing)
        return self._held

    def release(self) -> None:
        while self._held:
            if lock := self._held.popitem()[1]:
                lock.release()

    def _try(self, assignee: Assignee) -> None:
        lock = self._lock(assignee)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return
        self._held[assignee] = lock

    def _lock(self, name: object) -> BaseFileLock:
        digest = hashlib.sha256(repr((self._database, name)).encode()).hexdigest()[:24]
        return FileLock(Path(tempfile.gettempdir(), f"scorekit-{digest}.lock"), thread_local=False)


class Backlog:
    """Notices that runs arrive faster than they are scored, and says so once."""

    def __init__(self) -> None:
        self.scored = 0
        self._since = 0.0
        self._waiting: int | None = None
        self._is_said = False

    @property
    def is_due(self) -> bool:
        """Never before the first score, since loading the models says nothing of their speed."""
        return not self._is_said and self.scored > 0 and time.monotonic() - self._since >= _WATCH_FOR

    def advice(self, waiting: Counter[Assignee], scorers: Mapping[Assignee, Scorer[Any, Any]]) -> str | None:
        now, total = time.monotonic(), waiting.total()
        scored, before, seconds = self.scored, self._waiting, now - self._since
        self.scored, self._waiting, self._since = 0, total, now
        if before is None or not 0 < before < total or total / scored * seconds < _LONG_WAIT:
            return None
        self._is_said = True
        arrived = scored + total - before
        rates = {scorers[each].name: scorers[each].rate * _SPARE * scored / arrived for each in waiting}
        sampled = ", ".join(f".sampled({rate:.2g}) on {name}" for name, rate in rates.items())
        return (
            f"The local judge cannot keep up: it makes {scored / seconds:.2g} scores a second, {arrived / seconds:.2g} "
            f"are asked for, and {total:,} are waiting. None is lost. It could sustain {sampled}."
        )
