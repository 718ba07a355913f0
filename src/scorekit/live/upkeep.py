"""Retrying, backfilling and pruning."""

import time
from datetime import timedelta
from functools import partial

from scorekit.core.errors import UsageError, did_you_mean
from scorekit.live.service import LiveScoring
from scorekit.live.target import wants
from scorekit.store import pruning, upkeep
from scorekit.store.queries import ScoreFilter, When, conditions, unix_time


def retry(live: LiveScoring, filters: ScoreFilter) -> int:
    chosen = conditions(filters)
    live.register()
    versions = {attachment: scorer.version for attachment, scorer in live.roster.scorers.items()}
    count = upkeep.requeue_failures(live.store, chosen, versions, live.process_id.get())
    live.wake_worker()
    return count


def backfill(live: LiveScoring, scorer: str | None, target: str | None, since: When | None) -> int:
    attached = live.roster.scorers
    if target is not None:
        attached = {attachment: attached[attachment] for attachment in live.target(target).attachments}
    names = {name for _, name in attached}
    if scorer is not None and scorer not in names:
        raise UsageError(f"No scorer named {scorer!r} is attached. {did_you_mean(scorer, names)}")
    start, origin, count = unix_time(since or 0), live.process_id.get(), 0
    live.register(timeout=30)
    for attachment, each in attached.items():
        if scorer in (None, each.name):
            when = each.when and partial(wants, each)
            count += upkeep.queue_unscored(live.store, (*attachment, each.version), start, origin, each.samples, when)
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
