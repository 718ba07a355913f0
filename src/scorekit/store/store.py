from scorekit.core.errors import missing_extra
from scorekit.store.database import Database
from scorekit.store.engines import Location
from scorekit.store.jobs import Jobs
from scorekit.store.outbox import OutboxJobs
from scorekit.store.queries import Queries


class Store:
    """A database, with the queue that suits it."""

    def __init__(self, location: Location) -> None:
        self.database = Database(location)
        self.queries = Queries(self.database)
        self.jobs = OutboxJobs(self.database) if self.database.is_sqlite else _postgres_jobs(self.database)


def _postgres_jobs(database: Database) -> Jobs:
    try:
        from scorekit.store.postgres.jobs import PostgresJobs
    except ImportError:
        raise missing_extra("Postgres", "postgres") from None
    return PostgresJobs(database)
