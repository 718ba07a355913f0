"""The scores that are owed."""

import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple, Protocol

from sqlalchemy import ColumnElement, Connection, select

from scorekit.store.database import Database
from scorekit.store.rows import ScoreRow
from scorekit.store.tables import jobs, scores
from scorekit.store.totals import add_to_totals

LEASE = 7.0

Attachment = tuple[str, str]
"""A target's name and a scorer's."""


class Job(NamedTuple):
    target: str
    scorer: str
    run_id: str
    version: str
    source: str
    queued_at: float
    available_at: float = 0.0
    attempts: int = 0
    worker: str | None = None

    @property
    def attachment(self) -> Attachment:
        return self.target, self.scorer

    @property
    def key(self) -> tuple[str, str, str]:
        return self.target, self.scorer, self.run_id


class Queue(Protocol):
    def claim(self, attachment: Attachment, limit: int, attempts: range) -> list[Job]:
        """Take the oldest free jobs that were started this many times before, and count the new attempt."""

    def renew(self, held: Collection[Job]) -> None:
        """Show that these jobs are still in hand. Otherwise they are free again after LEASE seconds."""

    def release(self, connection: Connection, held: Collection[Job], delay: float = 0) -> None:
        """Give jobs back. The attempt does not count against them."""

    def acknowledge(self, ended: Collection[Job]) -> None:
        """The transaction that finished or released these jobs is committed."""

    def close(self) -> None: ...


class Jobs(ABC):
    """What is the same on every database: a job is written with its run, and exchanged for its score once."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def add(self, connection: Connection, new: Sequence[Job]) -> None:
        self.database.insert(connection, jobs, new)

    @abstractmethod
    def queue(self, wake: Callable[[], None]) -> "Queue":
        """A worker's end of the queue. It may call `wake` when there is something to claim."""

    def finish(self, connection: Connection, finished: Iterable[ScoreRow]) -> list[ScoreRow]:
        """Store the scores whose jobs still stand, and return them. Another worker may have been first."""
        by_attachment: dict[Attachment, dict[str, ScoreRow]] = defaultdict(dict)
        for score in finished:
            by_attachment[score.target, score.scorer][score.run_id] = score
        stored = []
        for attachment, by_run in sorted(by_attachment.items()):
            deleted = connection.scalars(jobs.delete().where(matching(attachment, by_run)).returning(jobs.c.run_id))
            stored += [by_run[run_id] for run_id in sorted(deleted)]
        self.database.insert(connection, scores, stored)
        add_to_totals(self.database, connection, stored)
        return stored

    def any_pending(self, attachments: Collection[Attachment], queued_by: float | None = None) -> bool:
        queued = jobs.c.queued_at <= (queued_by or time.time())
        with self.database.read() as connection:
            return any(
                connection.scalar(select(jobs.c.run_id).where(matching(attachment), queued).limit(1))
                for attachment in attachments
            )


def matching(attachment: Attachment, run_ids: Iterable[str] | None = None) -> ColumnElement[bool]:
    condition = (jobs.c.target == attachment[0]) & (jobs.c.scorer == attachment[1])
    return condition if run_ids is None else condition & jobs.c.run_id.in_(list(run_ids))
