"""Retrying and pruning."""

import time
from datetime import timedelta

from scorekit.core.errors import UsageError
from scorekit.live.service import LiveScoring
from scorekit.store import pruning, upkeep
from scorekit.store.filters import ScoreFilter, conditions


def retry(live: LiveScoring, filters: ScoreFilter) -> int:
    chosen = conditions(filters)
    live.register()
    versions = {attachment: scorer.version for attachment, scorer in live.roster.scorers.items()}
    count = upkeep.requeue_failures(live.store, chosen, versions, live.process_id.get())
    live.wake_worker()
    return count


def prune(live: LiveScoring, older_than: timedelta | None, thread_id: str | None) -> int:
    if older_than is None and thread_id is None:
        raise UsageError("Say what to prune: runs older than some age, the runs of one thread, or both.")
    if older_than is not None and not (isinstance(older_than, timedelta) and older_than >= timedelta(0)):
        raise UsageError(f"older_than= is an age such as timedelta(days=30), not {older_than!r}.")
    if recorder := live.recorder.peek():
        recorder.drain(timeout=5)
    before = None if older_than is None else time.time() - older_than.total_seconds()
    return pruning.prune(live.store, before, None if thread_id is None else str(thread_id))
