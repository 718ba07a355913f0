"""Handing jobs to Procrastinate, in our own transaction and our own schema."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from procrastinate import SyncPsycopgConnector, exceptions
from procrastinate.jobs import Job as Delivery
from procrastinate.manager import JobManager
from procrastinate.schema import SchemaManager
from sqlalchemy import Connection, func, select, text

from scorekit.core.errors import StoreError
from scorekit.store.database import Database
from scorekit.store.jobs import Attachment, Job, Jobs, Queue
from scorekit.store.migrations import lock_schema

TASK = "score"


class PostgresJobs(Jobs):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.schema = ""
        self._manager = JobManager(SyncPsycopgConnector())
        database.on_open.append(self._install)

    def add(self, connection: Connection, new: Sequence[Job]) -> None:
        super().add(connection, new)
        self.defer(connection, new)

    def defer(self, connection: Connection, jobs: Collection[Job], delay: float = 0) -> None:
        when = datetime.now(UTC) + timedelta(seconds=delay) if delay else None
        deliveries = [
            Delivery(
                queue=queue_name(job.attachment),
                task_name=TASK,
                task_kwargs={"target": job.target, "scorer": job.scorer, "run_id": job.run_id},
                scheduled_at=when,
                lock=None,
                queueing_lock=None,
            )
            for job in jobs
        ]
        if deliveries:
            with self._in_schema(connection) as driver:
                self._manager.batch_defer_jobs(deliveries, connection=driver)

    def queue(self, wake: Callable[[], None]) -> Queue:
        from scorekit.store.postgres.queue import ProcrastinateQueue

        return ProcrastinateQueue(self, wake)

    def _install(self, connection: Connection) -> None:
        """Create Procrastinate's tables, or apply its migrations. The schema's comment names the last one."""
        home = connection.scalar(select(func.current_schema()))
        name = "scorekit_queue" if home == "public" else f"scorekit_queue_{home}"
        self.schema = connection.dialect.identifier_preparer.quote(name)
        migrations = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
        last_applied = text("SELECT obj_description(oid, 'pg_namespace') FROM pg_namespace WHERE nspname = :name")
        if (connection.scalar(last_applied, {"name": name}) or "") >= migrations[-1].name:
            return
        lock_schema(connection)
        applied = connection.scalar(last_applied, {"name": name})
        scripts = [path.read_text() for path in migrations if path.name > applied] if applied else []
        with self._in_schema(connection) as driver:
            for script in (
                scripts if applied else [f"CREATE SCHEMA IF NOT EXISTS {self.schema}", SchemaManager.get_schema()]
            ):
                driver.execute(script)
            driver.execute(f"COMMENT ON SCHEMA {self.schema} IS '{migrations[-1].name}'")

    @contextmanager
    def _in_schema(self, connection: Connection) -> Iterator[Any]:
        """The driver's connection. Until the transaction ends, Procrastinate's unqualified names mean ours."""
        ours_first = func.concat(f"{self.schema},", func.current_setting("search_path"))
        connection.execute(select(func.set_config("search_path", ours_first, True)))
        try:
            yield connection.connection.driver_connection
        except exceptions.ConnectorException as error:
            raise StoreError(f"The queue cannot be used: {error.__cause__ or error}") from None


def queue_name(attachment: Attachment) -> str:
    """Each scorer of each target has a queue, so that a slow one, or one that nobody has, holds up no other."""
    name = "/".join(attachment)
    return f"{name[:100]}#{hashlib.sha256(repr(attachment).encode()).hexdigest()[:12]}"
