"""The queue on one machine: workers lease rows of the jobs table."""

import time
from collections.abc import Collection, Iterable

from sqlalchemy import Connection, select

from scorekit.core.run import new_id
from scorekit.store.database import Database
from scorekit.store.jobs import Attachment, Job, matching
from scorekit.store.tables import jobs

LEASE = 7.0


class Outbox:
    """One worker's view. A lease that is not renewed runs out, and the job is free again."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._worker = new_id()

    def claim(self, attachment: Attachment, limit: int, attempts: range) -> list[Job]:
        """The oldest free jobs that were started this many times before."""
        now = time.time()
        is_free = (jobs.c.available_at <= now) & jobs.c.attempts.between(attempts.start, attempts.stop - 1)
        oldest = select(jobs.c.run_id).where(matching(attachment), is_free).order_by(jobs.c.run_id).limit(limit)
        with self._database.read() as connection:
            run_ids = connection.scalars(oldest).all()
        if not run_ids:
            return []
        lease = jobs.update().where(matching(attachment, run_ids), is_free)
        lease = lease.values(worker=self._worker, available_at=now + LEASE, attempts=jobs.c.attempts + 1)
        with self._database.write() as connection:
            return sorted(map(Job._make, connection.execute(lease.returning(jobs))))

    def renew(self, held: Collection[Job]) -> None:
        with self._database.write() as connection:
            self._update(connection, held, available_at=time.time() + LEASE)

    def release(self, connection: Connection, held: Collection[Job], delay: float = 0) -> None:
        """Give jobs back. The attempt does not count against them."""
        self._update(connection, held, worker=None, available_at=time.time() + delay, attempts=jobs.c.attempts - 1)

    def _update(self, connection: Connection, held: Iterable[Job], **values: object) -> None:
        run_ids: dict[Attachment, list[str]] = {}
        for job in held:
            run_ids.setdefault(job.attachment, []).append(job.run_id)
        for attachment, ids in run_ids.items():
            connection.execute(
                jobs.update().where(matching(attachment, ids), jobs.c.worker == self._worker).values(values)
            )
