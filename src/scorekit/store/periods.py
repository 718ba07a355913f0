"""What a report reads about a stretch of time: the course of scores, their cost, the worst of them, and labels."""

from sqlalchemy import func, select

from scorekit.core.score import Score
from scorekit.core.usage import Usage
from scorekit.store.database import Database
from scorekit.store.filters import ScoreFilter, conditions
from scorekit.store.labels import IS_LABEL
from scorekit.store.overview import Sums
from scorekit.store.queries import Queries
from scorekit.store.queue import Attachment
from scorekit.store.series import of_labelled_runs
from scorekit.store.tables import labels, run_metadata, runs, scores


def span(database: Database, filters: ScoreFilter) -> tuple[float, float] | None:
    """The times of the first and the last run."""
    query = select(func.min(scores.c.created_at), func.max(scores.c.created_at)).where(*conditions(filters))
    with database.read() as connection:
        first, last = connection.execute(query).one()
    return None if first is None else (first, last)


def sums_by_step(database: Database, filters: ScoreFilter, step: int) -> dict[int, Sums]:
    """By the start of each step of this many seconds, oldest first."""
    value, number = scores.c.value, func.floor(scores.c.created_at / step).label("number")
    query = select(number, func.count(), func.sum(value), func.sum(value * value))
    query = query.where(*conditions(filters), scores.c.status == "scored").group_by("number").order_by("number")
    with database.read() as connection:
        return {int(row[0]) * step: Sums(*row[1:]) for row in connection.execute(query)}


def usage_by_scorer(database: Database, filters: ScoreFilter) -> dict[Attachment, tuple[int, Usage]]:
    """The number of scores and what they took, in every version."""
    names = scores.c.target, scores.c.scorer
    sums = (func.sum(scores.c[name]) for name in ("calls", "input_tokens", "output_tokens", "cost"))
    query = select(*names, func.count(), func.count(scores.c.cost), *sums).where(*conditions(filters)).group_by(*names)
    with database.read() as connection:
        rows = connection.execute(query.order_by(*names)).all()
    return {
        (target, scorer): (count, Usage(int(calls), int(sent), int(received), cost if priced == count else None))
        for target, scorer, count, priced, calls, sent, received, cost in rows
    }


def worst_scores(database: Database, filters: ScoreFilter, best: float, limit: int) -> list[Score]:
    """Those short of the best value, the worst first, and among equals the newest."""
    query = select(scores.c.id).where(*conditions(filters), scores.c.value != best)
    query = query.order_by(func.abs(scores.c.value - best).desc(), scores.c.created_at.desc()).limit(limit)
    with database.read() as connection:
        ids = connection.scalars(query).all()
    return Queries(database).by_id(ids)


def labelled(database: Database, filters: ScoreFilter) -> list[tuple[str, str]]:
    """The targets whose runs have labels, with the labels' names."""
    names = runs.c.target, labels.c.name
    query = select(*names).where(*of_labelled_runs(filters), IS_LABEL).distinct().order_by(*names)
    with database.read() as connection:
        return [(target, name) for target, name in connection.execute(query)]


def keys_with_few_values(database: Database, most: int) -> list[str]:
    """Of all stored metadata, those with two values or more. The fewest come first."""
    count = func.count(run_metadata.c.value.distinct())
    query = select(run_metadata.c.key).group_by(run_metadata.c.key).having(count.between(2, most))
    with database.read() as connection:
        return list(connection.scalars(query.order_by(count, run_metadata.c.key)))
