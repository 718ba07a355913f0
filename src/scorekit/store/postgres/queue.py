"""A worker's end of Procrastinate. Its task only holds a delivery open until the worker acknowledges it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from functools import partial
from typing import Any

from procrastinate import App, PsycopgConnector, RetryStrategy
from procrastinate.exceptions import ConnectorException
from psycopg import AsyncConnection
from psycopg_pool import AsyncConnectionPool
from sqlalchemy import Connection, select

from scorekit.core.background import BackgroundLoop
from scorekit.store.jobs import LEASE, Attachment, Job, matching
from scorekit.store.outbox import Outbox
from scorekit.store.postgres.jobs import TASK, PostgresJobs, queue_name
from scorekit.store.tables import jobs

log = logging.getLogger("scorekit")

_POLL = 0.25
_RESTART_AFTER = 1.0

Key = tuple[str, str, str]


class ProcrastinateQueue(Outbox):
    def __init__(self, source: PostgresJobs, wake: Callable[[], None]) -> None:
        super().__init__(source.database)
        self._source = source
        self._wake = wake
        self._background = BackgroundLoop("scorekit queue")
        self._services: dict[object, asyncio.Task[None]] = {}
        self._listening: set[Attachment] = set()
        self._open: dict[Key, asyncio.Event] = {}
        self._unclaimed: dict[Key, None] = {}
        conninfo = self.database.url.set("postgresql").render_as_string(hide_password=False)
        pool: dict[str, Any] = {"min_size": 1, "max_size": 4, "timeout": 5, "configure": self._use_our_schema}
        self._app = App(connector=PsycopgConnector(conninfo=conninfo, pool_factory=_unchecked_pool, **pool))
        # A delivery that is cut short, as at shutdown, is made again.
        self._app.task(name=TASK, retry=RetryStrategy())(self._deliver)

    def claim(self, attachment: Attachment, limit: int, attempts: range) -> list[Job]:
        if attachment not in self._listening and attempts.start == 0:
            with self.database.read():  # The schema exists once the database has been opened.
                self._background.wait(self._listen(attachment, limit))
            self._listening.add(attachment)
        delivered = [key[2] for key in self._unclaimed.copy() if key[:2] == attachment]
        if not delivered:
            return []
        with self.database.read() as connection:
            query = select(jobs.c.run_id, jobs.c.attempts).where(matching(attachment, delivered))
            owed = dict(connection.execute(query).all())
        self._end([(*attachment, run_id) for run_id in delivered if run_id not in owed])
        chosen = [run_id for run_id in delivered if owed.get(run_id, -1) in attempts][:limit]
        taken = self.take(matching(attachment, chosen)) if chosen else []
        for job in taken:
            self._unclaimed.pop(job.key, None)
        return taken

    def renew(self, held: Collection[Job]) -> None:
        """Procrastinate's heartbeats do this."""

    def release(self, connection: Connection, held: Collection[Job], delay: float = 0) -> None:
        super().release(connection, held, delay)
        self._source.defer(connection, held, delay)

    def acknowledge(self, ended: Collection[Job]) -> None:
        self._end([job.key for job in ended])

    def close(self) -> None:
        with suppress(Exception):
            self._background.submit(self._shut_down()).result(timeout=4)

    def _end(self, keys: list[Key]) -> None:
        for key in keys:
            self._unclaimed.pop(key, None)
            if ended := self._open.pop(key, None):
                self._background.loop.call_soon_threadsafe(ended.set)

    async def _deliver(self, target: str, scorer: str, run_id: str) -> None:
        key = (target, scorer, run_id)
        ended = self._open.setdefault(key, asyncio.Event())
        self._unclaimed[key] = None
        self._wake()
        await ended.wait()

    async def _listen(self, attachment: Attachment, at_once: int) -> None:
        if not self._services:
            await self._app.open_async()
            self._services["sweep"] = asyncio.create_task(self._forever(self._recover_stalled))
        work = partial(
            self._app.run_worker_async,
            queues=[queue_name(attachment)],
            concurrency=2 * at_once,  # Finished jobs hold their places until they are stored.
            delete_jobs="always",
            install_signal_handlers=False,
            listen_notify=False,  # It would take a connection per queue.
            fetch_job_polling_interval=_POLL,
            update_heartbeat_interval=LEASE / 4,
            shutdown_graceful_timeout=0.2,
        )
        self._services[attachment] = asyncio.create_task(self._forever(work))

    async def _recover_stalled(self) -> None:
        manager = self._app.job_manager
        for delivery in await manager.get_stalled_jobs(seconds_since_heartbeat=LEASE):
            with suppress(ConnectorException):  # Another worker was first.
                await manager.retry_job(delivery)

    async def _forever(self, service: Callable[[], Awaitable[None]]) -> None:
        """Procrastinate's worker ends when the database goes away."""
        task = asyncio.current_task()
        while task and not task.cancelling():
            try:
                await service()
            except Exception as error:
                log.info("The queue is interrupted: %s", self.database.without_password(str(error.__cause__ or error)))
            await asyncio.sleep(_RESTART_AFTER)

    async def _use_our_schema(self, connection: AsyncConnection[Any]) -> None:
        await connection.set_autocommit(True)  # Each of its queries is one statement.
        await connection.execute("SELECT set_config('search_path', %s, false)", [self._source.schema])
        # A fetch or an acknowledgement that a crash undoes is only delivered again.
        await connection.execute("SET synchronous_commit = off")

    async def _shut_down(self) -> None:
        for service in self._services.values():
            service.cancel()
        await asyncio.gather(*self._services.values(), return_exceptions=True)
        await self._app.close_async()
        asyncio.get_running_loop().call_later(0.1, self._background.stop)


def _unchecked_pool(**options: Any) -> AsyncConnectionPool[Any]:
    """Checking a connection before each query would double the round trips. A dead one only restarts a service."""
    options["check"] = None
    return AsyncConnectionPool(**options)
