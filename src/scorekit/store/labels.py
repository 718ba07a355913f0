"""People's word on runs. A mark is the label that says whether one of a run's scores is right."""

import json
import time
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import select

from scorekit.core.score import Score
from scorekit.store.database import Database
from scorekit.store.tables import labels, scores

_AGREES = "agrees with "

IS_MARK_OF_SCORE = (
    (labels.c.run_id == scores.c.run_id)
    & (labels.c.name == _AGREES + scores.c.scorer)
    & (labels.c.version == scores.c.version)
)


class Mark(NamedTuple):
    score_id: int
    scorer: str
    version: str
    agrees: bool


@dataclass(frozen=True)
class Marks:
    database: Database

    def set(self, score: Score, agrees: bool | None) -> None:
        """None takes the mark away."""
        key = {"run_id": score.run_key, "name": _AGREES + score.scorer, "author": "", "version": score.version}
        with self.database.write() as connection:
            if agrees is None:
                connection.execute(labels.delete().filter_by(**key))
            else:
                row = key | {"value": json.dumps(agrees), "created_at": time.time()}
                connection.execute(self.database.upsert(labels, replace=("value", "created_at")), row)

    def get(self, score: Score) -> bool | None:
        with self.database.read() as connection:
            value = connection.scalar(select(labels.c.value).where(IS_MARK_OF_SCORE, scores.c.id == score.id))
        return None if value is None else value == "true"

    def latest(self) -> list[Mark]:
        """Every mark, newest first."""
        query = select(scores.c.id, scores.c.scorer, scores.c.version, labels.c.value == "true")
        query = query.where(IS_MARK_OF_SCORE, scores.c.run_id.in_(select(labels.c.run_id)))
        with self.database.read() as connection:
            return [Mark(*row) for row in connection.execute(query.order_by(labels.c.created_at.desc()))]
