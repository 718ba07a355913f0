"""What judges were paid for: their replies, so that a request is paid for once, and each day's cost."""

import json
import time
from dataclasses import dataclass

from sqlalchemy import Connection, select

from scorekit.core.errors import StoreError
from scorekit.judges.budget import DAY, Account
from scorekit.store.database import Database
from scorekit.store.runs import stored_keys
from scorekit.store.tables import replies, spending

NewReplies = dict[str, tuple[str, str]]
"""By its request's key: the key of the run that asked, and the reply."""


@dataclass(slots=True)
class RunReplies:
    """The cache for the scorers of one run. New replies wait in memory until the engine's next transaction."""

    database: Database
    unsaved: NewReplies
    run_key: str

    def get(self, key: str) -> str | None:
        if unsaved := self.unsaved.get(key):
            return unsaved[1]
        try:
            stored = self.database.look_up(replies.c.reply, key)
        except StoreError:
            return None
        return None if stored is None else str(json.loads(stored))

    def put(self, key: str, reply: str) -> None:
        self.unsaved[key] = (self.run_key, reply)


def add_replies(database: Database, connection: Connection, new: NewReplies) -> None:
    # A reply whose run was pruned meanwhile could never be found again.
    stored = stored_keys(connection, {run for run, _ in new.values()})
    rows = [(key, run, json.dumps(reply)) for key, (run, reply) in sorted(new.items()) if run in stored]
    database.insert(connection, replies, rows, if_new=True)


def add_spending(database: Database, connection: Connection, costs: dict[Account, float]) -> None:
    rows = [{"day": day, "judge": judge, "cost": cost} for (day, judge), cost in sorted(costs.items())]
    connection.execute(database.upsert(spending, add=("cost",)), rows)


def spent_today(connection: Connection) -> dict[Account, float]:
    rows = connection.execute(select(spending).where(spending.c.day == int(time.time() // DAY)))
    return {(day, judge): cost for day, judge, cost in rows}
