"""Scores and runs, without their text, for setting against labels."""

from typing import NamedTuple

from sqlalchemy import and_, select

from scorekit.core.errors import UsageError, did_you_mean
from scorekit.store.attachments import current_versions
from scorekit.store.database import Database
from scorekit.store.filters import ScoreFilter, conditions, run_conditions
from scorekit.store.tables import labels, runs, scores, totals

_HAS_VALUE = scores.c.status == "scored"


class Graded(NamedTuple):
    id: int
    run_id: str
    target: str
    version: str
    value: float
    scale: float
    higher_is_better: bool

    def passes(self, cutoff: float) -> bool:
        """The cut-off is a share of the scale."""
        return (self.value / self.scale >= cutoff) == self.higher_is_better


class Covered(NamedTuple):
    target: str
    created_at: float
    id: str
    value: float | None


def covered_runs(database: Database, filters: ScoreFilter) -> list[Covered]:
    """Every stored run of the targets that the filters' scorer and version score, by target and time."""
    which = {"scorer": filters["scorer"], "version": filters["version"]}
    is_its_score = and_(scores.c.run_id == runs.c.id, _HAS_VALUE, *(scores.c[k] == v for k, v in which.items()))
    query = select(runs.c.target, runs.c.created_at, runs.c.id, scores.c.value).outerjoin(scores, is_its_score)
    query = query.where(*run_conditions(filters | {"scorer": None, "version": None}))
    with database.read() as connection:
        targets = set(connection.scalars(select(totals.c.target).filter_by(**which).distinct()))
        return sorted(Covered(*row) for row in connection.execute(query) if row.target in targets)


def graded_scores(database: Database, filters: ScoreFilter, label: str | None = None) -> list[Graded]:
    """Those made last come first. With a label, only those of the runs that have it."""
    query = select(*scores.c[Graded._fields]).where(*conditions(filters), _HAS_VALUE)
    if label is not None:
        query = query.where(scores.c.run_id.in_(select(labels.c.run_id).where(labels.c.name == label)))
    with database.read() as connection:
        return sorted(map(Graded._make, connection.execute(query)), reverse=True)


def graded_versions(database: Database, filters: ScoreFilter) -> tuple[set[str], set[str]]:
    """The versions of the filters' scorer that gave values, and those that are current for the same targets."""
    query = select(scores.c.target, scores.c.version).where(*conditions(filters | {"version": None}), _HAS_VALUE)
    scorer = filters.get("scorer") or ""
    with database.read() as connection:
        stored, current = connection.execute(query.distinct()).all(), current_versions(connection)
        if not stored:
            names = set(connection.scalars(select(totals.c.scorer).distinct()))
            hint = "Loosen the filters." if scorer in names else did_you_mean(str(scorer), names)
            raise UsageError(f"No such score of {scorer!r} has a value. {hint}")
    return {version for _, version in stored}, {current.get((target, scorer), version) for target, version in stored}
