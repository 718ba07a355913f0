"""Judges' replies, kept so that the same request is paid for once."""

import json
from dataclasses import dataclass

from sqlalchemy import Connection, select

from scorekit.core.errors import StoreError
from scorekit.store.database import Database
from scorekit.store.tables import replies, runs

_BATCH = 1000


class Replies:
    """New replies wait in memory until their owner's next transaction calls `save`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._unsaved: dict[str, tuple[str, str]] = {}

    def of(self, run_key: str) -> "RunReplies":
        """The cache for the scorers of one run."""
        return RunReplies(self, run_key)

    def get(self, key: str) -> str | None:
        if unsaved := self._unsaved.get(key):
            return unsaved[1]
        try:
            stored = self._database.look_up(replies.c.reply, key)
        except StoreError:
            return None
        return None if stored is None else str(json.loads(stored))

    def put(self, key: str, run_key: str, reply: str) -> None:
        self._unsaved[key] = (run_key, reply)

    @property
    def has_unsaved(self) -> bool:
        return bool(self._unsaved)

    def save(self, connection: Connection) -> list[str]:
        """Write the new replies. Pass what this returns to `forget` once the transaction is committed."""
        unsaved = sorted(self._unsaved.copy().items())
        for start in range(0, len(unsaved), _BATCH):
            batch = unsaved[start : start + _BATCH]
            # A reply whose run was pruned meanwhile could never be found again.
            stored = set(connection.scalars(select(runs.c.id).where(runs.c.id.in_([run for _, (run, _) in batch]))))
            rows = [
                {"key": key, "run_id": run, "reply": json.dumps(reply)} for key, (run, reply) in batch if run in stored
            ]
            if rows:
                connection.execute(self._database.upsert(replies), rows)
        return [key for key, _ in unsaved]

    def forget(self, keys: list[str]) -> None:
        for key in keys:
            self._unsaved.pop(key, None)


@dataclass(slots=True)
class RunReplies:
    replies: Replies
    run_key: str

    def get(self, key: str) -> str | None:
        return self.replies.get(key)

    def put(self, key: str, reply: str) -> None:
        self.replies.put(key, self.run_key, reply)
