"""Live values in the order of their runs."""

from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import select, true

from scorekit.store.database import Database
from scorekit.store.queries import ScoreFilter, conditions
from scorekit.store.tables import scores, totals


class Series(NamedTuple):
    target: str
    scorer: str
    scale: float
    higher_is_better: bool
    values: Sequence[float]
    times: Sequence[float]


def live_attachments(database: Database) -> list[tuple[str, str]]:
    """The targets and scorers that have live values."""
    query = select(totals.c.target, totals.c.scorer).where(totals.c.source == "live", totals.c.status == "scored")
    with database.read() as connection:
        return sorted((target, scorer) for target, scorer in connection.execute(query.distinct()))


def live_series(database: Database, attachments: list[tuple[str, str]], since: float | None) -> Iterator[Series]:
    """Only the values of each scorer's latest version, since a changed scorer is no change in the agent."""
    for target, scorer in attachments:
        filters: ScoreFilter = {"target": target, "scorer": scorer, "status": "scored", "since": since}
        chosen = conditions(filters)
        traits = select(scores.c.version, scores.c.scale, scores.c.higher_is_better).where(*chosen)
        values, times = array("d"), array("d")
        with database.read() as connection:
            latest = connection.execute(
                traits.order_by(scores.c.created_at.desc(), scores.c.id.desc()).limit(1)
            ).first()
            if latest is None:
                continue
            query = select(scores.c.value, scores.c.created_at).where(*chosen, scores.c.version == latest.version)
            for value, created_at in connection.execute(query.order_by(scores.c.created_at, scores.c.id)):
                values.append(value)
                times.append(created_at)
        yield Series(target, scorer, latest.scale, latest.higher_is_better, values, times)


def known_names(database: Database, column: str, source: str | None) -> list[str]:
    """The scorers or the targets that have scores."""
    query = select(scores.c[column]).where(scores.c.source == source if source else true()).distinct()
    with database.read() as connection:
        return [name for name in connection.scalars(query) if name]
