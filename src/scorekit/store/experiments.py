"""Experiments, and their runs and scores in case order."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic_core import from_json
from sqlalchemy import ColumnElement, Connection, Select, case, func, select

from scorekit.core.run import Run
from scorekit.core.score import Score, Status
from scorekit.store import upkeep
from scorekit.store.database import Database, Row
from scorekit.store.queries import Queries, with_runs
from scorekit.store.replies import Replies
from scorekit.store.rows import column_text, read_run
from scorekit.store.tables import experiments, runs, scores

ALL_CASES = range(999_999_999)
MAX_REPEATS = 1000


class Place(NamedTuple):
    """Where a run is in its experiment. Each number starts at 0."""

    case: int
    repeat: int = 0
    turn: int = 0

    def key(self, experiment: str) -> str:
        # Digits of a fixed width sort alike in every collation.
        return f"{experiment}:{self.case:09d}:{self.repeat:03d}:{self.turn:06d}"

    @classmethod
    def of(cls, key: str | None) -> "Place":
        return cls(*map(int, (key or "").split(":")[1:]))


class Header(NamedTuple):
    id: str
    name: str
    created_at: float
    status: str
    data: dict[str, Any]


class Outcome(NamedTuple):
    """A score without its run and steps, which is many times quicker to read."""

    key: str
    case_id: str
    scorer: str
    status: Status
    value: float | None
    reason: str | None
    error: str | None


@dataclass(frozen=True)
class Headers:
    database: Database

    def newest(self, limit: int | None = None, offset: int = 0, *, named: str | None = None) -> list[Header]:
        """`named` is a name or an id."""
        query = select(experiments).order_by(experiments.c.created_at.desc(), experiments.c.id.desc())
        if named is not None:
            query = query.where((experiments.c.name == column_text(named)) | (experiments.c.id == column_text(named)))
        with self.database.read() as connection:
            rows = connection.execute(query.limit(limit).offset(offset)).all()
        return [Header(row.id, row.name, row.created_at, row.status, json.loads(row.data)) for row in rows]

    def names(self) -> list[str]:
        """One for each experiment."""
        with self.database.read() as connection:
            return list(connection.scalars(select(experiments.c.name)))

    def add(self, header: Header) -> None:
        with self.database.write() as connection:
            self.database.insert(connection, experiments, [(*header[:4], json.dumps(header.data))])

    def take_over(self, old: Header, new: Header) -> bool:
        """Replace a header, unless another process has changed it first."""
        with self.database.write() as connection:
            return _update(connection, new, experiments.c.data == json.dumps(old.data))


@dataclass(frozen=True)
class Results:
    """The runs and scores of one experiment."""

    database: Database
    id: str
    scorers: Sequence[str]

    def save(self, header: Header, new_runs: list[Row], new_scores: list[Row], replies: Replies) -> None:
        with self.database.write() as connection:
            self.database.insert(connection, runs, new_runs)
            self.database.insert(connection, scores, new_scores)
            saved = replies.save(connection)
            _update(connection, header)
        replies.forget(saved)

    def delete(self) -> int:
        """The whole experiment, with the replies that it was the first to ask for. Returns how many runs."""
        count = upkeep.delete_runs(self.database, [self._in(ALL_CASES, runs.c.id)])
        with self.database.write() as connection:
            connection.execute(experiments.delete().where(experiments.c.id == self.id))
        return count

    def delete_errors(self) -> None:
        with self.database.write() as connection:
            upkeep.delete_scores(self.database, connection, self._in(ALL_CASES) & (scores.c.status == "error"))

    def delete_runs(self, keys: Sequence[str]) -> None:
        with self.database.write() as connection:
            upkeep.delete_scores(self.database, connection, scores.c.run_id.in_(keys))
            connection.execute(runs.delete().where(runs.c.id.in_(keys)))

    def runs_of(self, cases: range) -> dict[str, Run]:
        query = select(runs.c.id, runs.c.data).where(self._in(cases, runs.c.id)).order_by(runs.c.id)
        return {key: read_run(data) for key, data in self._rows(query)}

    def has_runs_of(self, tasks: int) -> bool:
        """Whether this many repeats of cases have their runs."""
        first_turns = select(func.count()).where(self._in(ALL_CASES, runs.c.id), runs.c.id.endswith(":000000"))
        return bool(self._rows(first_turns)[0][0] >= tasks)

    def finished(self, cases: range) -> set[tuple[str, str]]:
        """The run's key and the scorer's name, for each score."""
        query = select(scores.c.run_id, scores.c.scorer).where(self._in(cases))
        return {(key, scorer) for key, scorer in self._rows(query)}

    def scores_of(self, cases: range) -> list[Score]:
        return self._fetch(self._in_order(with_runs(), cases))

    def scores_from(self, offset: int, limit: int) -> list[Score]:
        return self._picked(self._in_order(select(scores.c.id), ALL_CASES).offset(offset).limit(limit))

    def outcomes(self, cases: range) -> Iterator[Outcome]:
        columns = (scores.c[name] for name in ("scorer", "status", "value", "reason", "error"))
        query = select(scores.c.run_id, runs.c.data, *columns).join_from(scores, runs, scores.c.run_id == runs.c.id)
        for key, data, *outcome in self._rows(self._in_order(query, cases)):
            yield Outcome(key, from_json(data)["id"], *outcome)

    def worst(self, scorer: str, best: float, limit: int) -> list[Score]:
        """The scores that are furthest from the best value, if they are not at it."""
        query = self._of(scorer, scores.c.id).where(scores.c.value != best)
        return self._picked(query.order_by(func.abs(scores.c.value - best).desc(), scores.c.run_id).limit(limit))

    def first(self, scorer: str, status: Status, limit: int) -> list[Score]:
        query = self._of(scorer, scores.c.id).where(scores.c.status == status)
        return self._picked(query.order_by(scores.c.run_id).limit(limit))

    def unstable(self, scorer: str, limit: int) -> list[int]:
        """The cases whose repeats differ, those that differ most first."""
        spread = self._spread(scorer).subquery()
        query = select(spread.c.number).order_by(spread.c.gap.desc(), spread.c.number).limit(limit)
        return [int(number) for (number,) in self._rows(query)]

    def sums(self, scorer: str, *, by_case: bool, repeated: bool) -> dict[str, Any]:
        """Counts of scores, their usage, and sums of the cases' means. `by_case` is for cases with several runs."""
        counted = {"scored": "scored", "skipped": "skipped", "errors": "error"}
        figures = [
            *(func.count(case((scores.c.status == status, 1))).label(name) for name, status in counted.items()),
            *(func.sum(scores.c[name]).label(name) for name in ("calls", "input_tokens", "output_tokens")),
            (func.count() - func.count(scores.c.cost)).label("unpriced"),
        ]
        query = self._of(scorer, *figures, func.sum(scores.c.cost).label("cost"), *_moments(scores.c.value))
        sums = dict(self._rows(query)[0]._mapping)
        if by_case:
            means = self._of(scorer, func.avg(scores.c.value).label("mean")).group_by(self._number).subquery()
            sums |= self._rows(select(*_moments(means.c.mean)))[0]._mapping
        if repeated:
            sums["unstable"] = self._rows(select(func.count()).select_from(self._spread(scorer).subquery()))[0][0]
        return {name: value if isinstance(value, float) else int(value or 0) for name, value in sums.items()}

    @property
    def _number(self) -> ColumnElement[str]:
        return func.substr(scores.c.run_id, len(self.id) + 2, 9)

    def _spread(self, scorer: str) -> Select[Any]:
        of_turns = self._of(
            scorer,
            self._number.label("number"),
            func.substr(scores.c.run_id, len(self.id) + 16).label("turn"),
            (func.max(scores.c.value) - func.min(scores.c.value)).label("gap"),
        )
        turns = of_turns.group_by("number", "turn").subquery()
        query = select(turns.c.number, func.max(turns.c.gap).label("gap")).where(turns.c.gap > 1e-9)
        return query.group_by(turns.c.number)

    def _in(self, cases: range, key: ColumnElement[str] = scores.c.run_id) -> ColumnElement[bool]:
        return (key >= Place(cases.start).key(self.id)) & (key < Place(cases.stop).key(self.id))

    def _of(self, scorer: str, *columns: ColumnElement[Any]) -> Select[Any]:
        return select(*columns).where(self._in(ALL_CASES), scores.c.scorer == scorer)

    def _in_order(self, query: Select[Any], cases: range) -> Select[Any]:
        position = case({name: index for index, name in enumerate(self.scorers)}, value=scores.c.scorer)
        return query.where(self._in(cases)).order_by(scores.c.run_id, position)

    def _picked(self, query: Select[Any]) -> list[Score]:
        """Only the rows that a query of ids picks are read whole."""
        ids = [score_id for (score_id,) in self._rows(query)]
        by_id = {score.id: score for score in self._fetch(with_runs().where(scores.c.id.in_(ids)))}
        return [by_id[score_id] for score_id in ids if score_id in by_id]

    def _fetch(self, query: Select[Any]) -> list[Score]:
        return Queries(self.database).fetch(query)

    def _rows(self, query: Select[Any]) -> Sequence[Any]:
        with self.database.read() as connection:
            return connection.execute(query).all()


def _moments(value: ColumnElement[float]) -> list[ColumnElement[Any]]:
    return [func.count(value).label("cases"), func.sum(value).label("total"), func.sum(value * value).label("squares")]


def _update(connection: Connection, header: Header, *conditions: ColumnElement[bool]) -> bool:
    statement = experiments.update().where(experiments.c.id == header.id, *conditions)
    return bool(connection.execute(statement, {"status": header.status, "data": json.dumps(header.data)}).rowcount)
