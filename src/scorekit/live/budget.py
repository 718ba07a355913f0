"""A daily limit on what each judge may cost in live scoring."""

import threading
import time
from collections import defaultdict

from sqlalchemy import select

from scorekit.core.errors import JudgeUnavailable, Skip
from scorekit.core.usage import Usage
from scorekit.store.database import Database
from scorekit.store.tables import spending
from scorekit.store.totals import DAY


class DailyBudget:
    """Workers share their spending through the store, each time that they call `sync`."""

    def __init__(self, database: Database, dollars: float) -> None:
        self._database = database
        self._dollars = dollars
        self._lock = threading.Lock()
        self._stored: dict[tuple[int, str], float] = {}
        self._unstored: dict[tuple[int, str], float] = defaultdict(float)
        self._reserved: dict[str, float] = defaultdict(float)

    def reserve(self, judge: str, estimate: Usage) -> None:
        key = (_today(), judge)
        with self._lock:
            spent = self._stored.get(key, 0) + self._unstored.get(key, 0) + (estimate.cost or 0)
            if spent > self._dollars:
                raise Skip(f"The daily budget of ${self._dollars:g} for {judge} is spent. It renews at midnight UTC.")
            if spent + self._reserved[judge] > self._dollars + 1e-12:
                raise JudgeUnavailable(f"The calls in flight may use up the daily budget for {judge}.", 0.5)
            self._reserved[judge] += estimate.cost or 0

    def settle(self, judge: str, estimate: Usage, spent: Usage) -> None:
        with self._lock:
            self._reserved[judge] -= estimate.cost or 0
            self._unstored[_today(), judge] += (estimate.cost or 0) if spent.cost is None else spent.cost

    def sync(self) -> None:
        with self._lock:
            new = dict(self._unstored)
        rows = [{"day": day, "judge": judge, "cost": cost} for (day, judge), cost in sorted(new.items())]
        with self._database.write() if rows else self._database.read() as connection:
            if rows:
                connection.execute(self._database.upsert(spending, add=("cost",)), rows)
            stored = connection.execute(select(spending).where(spending.c.day == _today())).all()
        with self._lock:
            self._stored = {(day, judge): cost for day, judge, cost in stored}
            for key, cost in new.items():
                self._unstored[key] -= cost
                if not self._unstored[key]:
                    del self._unstored[key]


def _today() -> int:
    return int(time.time() // DAY)
