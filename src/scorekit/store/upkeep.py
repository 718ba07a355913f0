"""Queuing stored runs again. It goes in short transactions, so that live writes are not held up."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from sqlalchemy import ColumnElement, Connection, exists, select, tuple_

from scorekit.core.run import Run
from scorekit.store.attachments import add_count, current_versions
from scorekit.store.database import Database, in_batches
from scorekit.store.labels import IS_MARK_OF_SCORE
from scorekit.store.queue import Assignee, Attachment, Job
from scorekit.store.runs import read_runs
from scorekit.store.scores import delete_scores, supersede_scores
from scorekit.store.store import Store
from scorekit.store.tables import attachments, labels, runs, scores

BATCH = 500
_IS_OVER_BUDGET = scores.c.unchecked.is_not_distinct_from("budget")


def requeue_failures(
    store: Store, conditions: Sequence[ColumnElement[bool]], versions: Mapping[Attachment, str], origin: str
) -> int:
    """Exchange errors, and skips for want of budget, for jobs: of these versions, else of the current ones."""
    has_failed = (scores.c.status == "error") | _IS_OVER_BUDGET
    failures = select(scores.c.id).where(*conditions, has_failed, ~scores.c.superseded, scores.c.source != "experiment")
    with store.database.read() as connection:
        ids, versions = connection.scalars(failures).all(), {**current_versions(connection), **versions}
    count = 0
    for batch in in_batches(ids, BATCH):
        with store.database.write(exclusive=True) as connection:
            chosen = scores.c.id.in_(batch) & ~scores.c.superseded
            rows = connection.execute(
                select(*scores.c["target", "scorer", "version", "run_id", "source"]).where(chosen)
            )
            new = [Job(**row._asdict(), queued_at=time.time(), origin=origin) for row in rows]
            _withdraw(store.database, connection, chosen)
            _requeue(store, connection, [job._replace(version=versions.get(job[:2], job.version)) for job in new])
        count += len(new)
    return count


def queue_unscored(
    store: Store,
    assignee: Assignee,
    since: float,
    origin: str,
    samples: Callable[[str], bool],
    when: Callable[[Run], bool] | None,
) -> int:
    """Add a job for each live run that is sampled, is owed no score, and has none from this version."""
    target, scorer, version = assignee
    of_scorer = exists().where(scores.c.run_id == runs.c.id, scores.c.scorer == scorer)
    is_lacking = _IS_OVER_BUDGET | (scores.c.superseded & (scores.c.status == "error"))  # As after a rollback.
    unscored = select(runs).where(runs.c.kept, ~of_scorer.where(scores.c.version == version, ~is_lacking))
    with store.database.read() as connection:
        owing = {each for each in store.queue.owing(connection) if each[:2] == (target, scorer)} | {assignee}
        seen_since = connection.scalar(select(attachments.c.since).filter_by(target=target, scorer=scorer))
    count = 0
    for page in pages(store.database, runs.c.target == target, runs.c.source == "live", runs.c.created_at >= since):
        keys = list(filter(samples, page))
        if when:
            with store.database.read() as connection:
                keys = [
                    key for key, run in read_runs(connection, unscored.where(runs.c.id.in_(keys))).items() if when(run)
                ]
        with store.database.write(exclusive=True) as connection:
            owed = [select(store.queue.c["run_id"]).where(store.queue.matching(each, keys)) for each in owing]
            keys = list(set(keys).difference(*map(connection.scalars, owed)))
            was_unsampled = ~of_scorer & (runs.c.created_at >= seen_since)
            chosen = unscored.with_only_columns(runs.c.id, was_unsampled).where(runs.c.id.in_(keys))
            rows = connection.execute(chosen.order_by(runs.c.created_at)).all()
            _requeue(store, connection, [Job(*assignee, key, "live", time.time(), origin) for key, _ in rows])
            add_count(connection, (target, scorer), unsampled=-sum(was for _, was in rows))
        count += len(rows)
    return count


def hand_over(store: Store, old: Assignee, version: str) -> int:
    """Give one version's jobs to another. Returns how many."""
    count, some = 0, select(store.queue.c["run_id"]).where(store.queue.matching(old)).limit(BATCH)
    while True:
        with store.database.write(exclusive=True) as connection:
            jobs = store.queue.remove(connection, store.queue.matching(old, connection.scalars(some).all()))
            _requeue(store, connection, [job._replace(version=version, attempts=0) for job in jobs])
            add_count(connection, old[:2], handed_over=len(jobs))
        if not jobs:
            return count
        count += len(jobs)


def pages(database: Database, *conditions: ColumnElement[bool]) -> Iterator[list[str]]:
    """The keys of the runs outside experiments that match, oldest first."""
    order = (runs.c.created_at, runs.c.id)
    first = select(*order).where(runs.c.experiment_id.is_(None), *conditions).order_by(*order).limit(BATCH)
    query = first
    while True:
        with database.read() as connection:
            page = connection.execute(query).all()
        if not page:
            return
        yield [key for _, key in page]
        query = first.where(tuple_(*order) > tuple(page[-1]))


def _requeue(store: Store, connection: Connection, new: Sequence[Job]) -> None:
    """A job takes the place of its own version's score, and supersedes those of other versions."""
    run_ids: dict[Assignee, list[str]] = defaultdict(list)
    for job in new:
        run_ids[job.assignee].append(job.run_id)
    for (_, scorer, version), keys in run_ids.items():
        earlier = scores.c.run_id.in_(keys) & (scores.c.scorer == scorer)
        _withdraw(store.database, connection, earlier & (scores.c.version == version))
        supersede_scores(store.database, connection, earlier)
    store.queue.add(connection, new)


def _withdraw(database: Database, connection: Connection, chosen: ColumnElement[bool]) -> None:
    """A mark on one of these scores would pass for a mark on the score that replaces it."""
    connection.execute(labels.delete().where(exists().where(IS_MARK_OF_SCORE, chosen)))
    delete_scores(database, connection, chosen)
