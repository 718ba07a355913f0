"""The queue on SQLite: workers lease rows of the jobs table."""

import time
from collections.abc import Callable, Collection, Iterable

from sqlalchemy import ColumnElement, Connection, select

from scorekit.core.run import new_id
from scorekit.store.database import Database
from scorekit.store.jobs import LEASE, Attachment, Job, Jobs, Queue, matching
from scorekit.store.tables import jobs


class OutboxJobs(Jobs):
    def queue(self, wake: Callable[[], None]) -> Queue:
        return Outbox(self.database)


class Outbox:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._worker = new_id()

    def claim(self, attachment: Attachment, limit: int, attempts: range) -> list[Job]:
        is_free = (jobs.c.available_at <= time.time()) & jobs.c.attempts.between(attempts.start, attempts.stop - 1)
        oldest = select(jobs.c.run_id).where(matching(attachment), is_free).order_by(jobs.c.run_id).limit(limit)
        with self.database.read() as connection:
            run_ids = connection.scalars(oldest).all()
        return self.take(matching(attachment, run_ids) & is_free) if run_ids else []

    def take(self, chosen: ColumnElement[bool]) -> list[Job]:
        lease = {"worker": self._worker, "available_at": time.time() + LEASE, "attempts": jobs.c.attempts + 1}
        with self.database.write() as connection:
            return sorted(map(Job._make, connection.execute(jobs.update().where(chosen).values(lease).returning(jobs))))

    def renew(self, held: Collection[Job]) -> None:
        with self.database.write() as connection:
            self._update(connection, held, available_at=time.time() + LEASE)

    def release(self, connection: Connection, held: Collection[Job], delay: float = 0) -> None:
        self._update(connection, held, worker=None, available_at=time.time() + delay, attempts=jobs.c.attempts - 1)

    def acknowledge(self, ended: Collection[Job]) -> None:
        """The table is the whole queue, so the commit said it all."""

    def close(self) -> None:
        pass

    def _update(self, connection: Connection, held: Iterable[Job], **values: object) -> None:
        run_ids: dict[Attachment, list[str]] = {}
        for job in held:
            run_ids.setdefault(job.attachment, []).append(job.run_id)
        for attachment, ids in sorted(run_ids.items()):
            ours = matching(attachment, ids) & (jobs.c.worker == self._worker)
            connection.execute(jobs.update().where(ours).values(values))
