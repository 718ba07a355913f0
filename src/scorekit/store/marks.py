"""Whether a person found a score right or wrong."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import select

from scorekit.store.database import Database
from scorekit.store.tables import marks, scores


class Mark(NamedTuple):
    score_id: int
    scorer: str
    version: str
    agrees: bool


@dataclass(frozen=True)
class Marks:
    database: Database

    def set(self, score_id: int, agrees: bool | None) -> None:
        """None takes the mark away."""
        with self.database.write() as connection:
            if agrees is None:
                connection.execute(marks.delete().where(marks.c.score_id == score_id))
            else:
                row = {"score_id": score_id, "agrees": agrees, "created_at": time.time()}
                connection.execute(self.database.upsert(marks, replace=("agrees", "created_at")), row)

    def get(self, score_id: int) -> bool | None:
        with self.database.read() as connection:
            agrees: bool | None = connection.scalar(select(marks.c.agrees).where(marks.c.score_id == score_id))
        return agrees

    def latest(self) -> list[Mark]:
        """Every mark, newest first."""
        query = select(marks.c.score_id, scores.c.scorer, scores.c.version, marks.c.agrees)
        query = query.join_from(marks, scores, marks.c.score_id == scores.c.id).order_by(marks.c.created_at.desc())
        with self.database.read() as connection:
            return [Mark(*row) for row in connection.execute(query)]
