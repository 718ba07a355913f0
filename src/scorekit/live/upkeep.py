"""Retrying, backfilling and pruning."""

import time
from datetime import timedelta
from functools import partial
from typing import Any

from scorekit.core.errors import UsageError, did_you_mean
from scorekit.live.service import LiveScoring
from scorekit.live.target import wants
from scorekit.pipeline.scorer import Scorer
from scorekit.store import upkeep
from scorekit.store.queries import When, conditions, unix_time
from scorekit.store.rows import read_run, thread_key
from scorekit.store.tables import runs


def retry(live: LiveScoring, scorer: str | None, target: str | None) -> int:
    count = upkeep.requeue_errors(live.store, conditions({"scorer": scorer, "target": target}))
    live.wake_worker()
    return count


def backfill(live: LiveScoring, scorer: str | None, target: str | None, since: When | None) -> int:
    attached = live.roster.scorers
    if target is not None:
        attached = {attachment: attached[attachment] for attachment in live.roster.target(target).attachments}
    names = {name for _, name in attached}
    if scorer is not None and scorer not in names:
        raise UsageError(f"No scorer named {scorer!r} is attached. {did_you_mean(scorer, names)}")
    start = unix_time(since or 0)
    count = sum(
        upkeep.queue_unscored(live.store, attachment, each.version, start, partial(_would_sample, each))
        for attachment, each in attached.items()
        if scorer in (None, each.name)
    )
    live.wake_worker()
    return count


def prune(live: LiveScoring, older_than: timedelta | None, thread_id: str | None) -> int:
    if older_than is None and thread_id is None:
        raise UsageError("Say what to prune: runs older than some age, the runs of one thread, or both.")
    if older_than is not None and not (isinstance(older_than, timedelta) and older_than >= timedelta(0)):
        raise UsageError(f"older_than= is an age such as timedelta(days=30), not {older_than!r}.")
    if recorder := live.recorder.peek():
        recorder.drain(timeout=5)
    chosen = [runs.c.source != "experiment"]
    if older_than is not None:
        chosen.append(runs.c.created_at < time.time() - older_than.total_seconds())
    if thread_id is not None:
        chosen.append(runs.c.thread_id == thread_key(str(thread_id)))
    return upkeep.delete_runs(live.store.database, chosen)


def _would_sample(scorer: Scorer[Any, Any], run_id: str, data: str) -> bool:
    return scorer.samples(run_id) and (scorer.when is None or wants(scorer, read_run(data)))
