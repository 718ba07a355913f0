"""Changes to many stored rows. Each goes in short transactions, so that live writes are not held up."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, exists, select

from scorekit.store.database import Database
from scorekit.store.jobs import Attachment, Job, matching
from scorekit.store.store import Store
from scorekit.store.tables import jobs, marks, replies, runs, scores
from scorekit.store.totals import add_to_totals

_BATCH = 500
_FIGURES = [column for column in scores.c if column.name not in ("details", "reason", "error")]


def requeue_errors(store: Store, conditions: Sequence[ColumnElement[bool]]) -> int:
    """Exchange error rows for jobs. A run that has since got another score from the scorer keeps its error."""
    later = scores.alias()
    errors = select(scores.c.id).where(
        scores.c.status == "error",
        *conditions,
        ~exists().where(later.c.run_id == scores.c.run_id, later.c.scorer == scores.c.scorer, later.c.id > scores.c.id),
        ~exists().where(
            jobs.c.target == scores.c.target, jobs.c.scorer == scores.c.scorer, jobs.c.run_id == scores.c.run_id
        ),
    )
    with store.database.read() as connection:
        ids = connection.scalars(errors).all()
    count = 0
    for start in range(0, len(ids), _BATCH):
        with store.database.write() as connection:
            deleted = delete_scores(store.database, connection, scores.c.id.in_(ids[start : start + _BATCH]))
            store.jobs.add(
                connection, [Job(row.target, row.scorer, row.run_id, "", row.source, time.time()) for row in deleted]
            )
        count += len(deleted)
    return count


def queue_unscored(
    store: Store, attachment: Attachment, version: str, since: float, wanted: Callable[[str, str], bool]
) -> int:
    """Add a job for each live run that `wanted(id, data)` picks, and that this version has not scored."""
    target, scorer = attachment
    unscored = select(runs.c.id, runs.c.data).where(
        runs.c.target == target,
        runs.c.source == "live",
        runs.c.created_at >= since,
        ~exists().where(scores.c.run_id == runs.c.id, scores.c.scorer == scorer, scores.c.version == version),
        ~exists().where(matching(attachment), jobs.c.run_id == runs.c.id),
    )
    count = 0
    for page in _pages(store.database, unscored):
        new = [Job(target, scorer, key, version, "live", time.time()) for key, data in page if wanted(key, data)]
        with store.database.write() as connection:
            store.jobs.add(connection, new)
        count += len(new)
    return count


def delete_runs(database: Database, conditions: Sequence[ColumnElement[bool]]) -> int:
    count = 0
    for page in _pages(database, select(runs.c.id).where(*conditions)):
        keys = [key for (key,) in page]
        with database.write() as connection:
            # A step may have ended before its workflow was given a thread.
            steps = keys
            while steps := list(connection.scalars(select(runs.c.id).where(runs.c.parent_id.in_(steps)))):
                keys = keys + steps
            connection.execute(jobs.delete().where(jobs.c.run_id.in_(keys)))
            delete_scores(database, connection, scores.c.run_id.in_(keys))
            connection.execute(replies.delete().where(replies.c.run_id.in_(keys)))
            count += connection.execute(runs.delete().where(runs.c.id.in_(keys))).rowcount
    if database.is_sqlite:
        with database.read() as connection:  # The log still holds the deleted text.
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    return count


def delete_scores(database: Database, connection: Connection, condition: ColumnElement[bool]) -> Sequence[Any]:
    connection.execute(marks.delete().where(marks.c.score_id.in_(select(scores.c.id).where(condition))))
    deleted = connection.execute(scores.delete().where(condition).returning(*_FIGURES)).all()
    add_to_totals(database, connection, deleted, sign=-1)
    return deleted


def _pages(database: Database, query: Select[Any]) -> Iterator[Sequence[Any]]:
    after = ""
    while True:
        with database.read() as connection:
            page = connection.execute(query.where(runs.c.id > after).order_by(runs.c.id).limit(_BATCH)).all()
        if not page:
            return
        yield page
        after = page[-1][0]
