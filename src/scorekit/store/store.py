from scorekit.store.database import Database
from scorekit.store.engines import Location
from scorekit.store.jobs import Jobs
from scorekit.store.queries import Queries


class Store:
    """A database, with the queue that suits it."""

    def __init__(self, location: Location) -> None:
        self.database = Database(location)
        self.queries = Queries(self.database)
        self.jobs = Jobs(self.database)
