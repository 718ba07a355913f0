"""Reading runs and scores."""

import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, TypedDict, get_args
from uuid import UUID

from sqlalchemy import ColumnElement, Select, func, select, tuple_

from scorekit.core.errors import UsageError, did_you_mean
from scorekit.core.run import Run, Source
from scorekit.core.score import Score, Status
from scorekit.store.database import Database
from scorekit.store.rows import column_text, read_run, read_score, thread_key
from scorekit.store.tables import runs, scores

When = date | timedelta | float

_PAGE = 1000


class ScoreFilter(TypedDict, total=False):
    scorer: str | None
    target: str | None
    source: Source | None
    """By default "live". None means every source."""
    status: Status | None
    version: str | None
    run_id: str | None
    thread_id: str | None
    min_value: float | None
    max_value: float | None
    since: When | None
    until: When | None


def conditions(filters: ScoreFilter) -> list[ColumnElement[bool]]:
    for name in filters.keys() - ScoreFilter.__optional_keys__:
        raise UsageError(f"Scores have no filter {name!r}. {did_you_mean(name, ScoreFilter.__optional_keys__)}")
    # A run's or thread's own index is far narrower than the source's.
    by_run = filters.get("run_id") or filters.get("thread_id")
    given: dict[str, Any] = {"source": None if by_run else "live", **filters}
    return [_condition(name, value, bool(by_run)) for name, value in given.items() if value is not None]


def _condition(name: str, value: Any, by_run: bool) -> ColumnElement[bool]:
    allowed = {"status": get_args(Status), "source": get_args(Source)}.get(name)
    if allowed and value not in allowed:
        raise UsageError(f"There is no {name} {value!r}. {did_you_mean(str(value), allowed)}")
    if name in ("since", "until"):
        value = unix_time(value)
    elif not isinstance(value, int | float if name.endswith("_value") else str | int | UUID):
        raise UsageError(
            f"The filter {name} takes {'a number' if name.endswith('_value') else 'a text'}, not {value!r:.80}."
        )
    match name:
        case "thread_id":
            return scores.c.run_id.in_(select(runs.c.id).where(runs.c.thread_id == thread_key(str(value))))
        case "min_value" | "since":
            return (scores.c.value if name == "min_value" else scores.c.created_at).op(">=", is_comparison=True)(value)
        case "max_value" | "until":
            return (scores.c.value if name == "max_value" else scores.c.created_at).op("<=", is_comparison=True)(value)
    # Adding nothing to the source keeps the planner off the indexes that start with it.
    column = scores.c.source + "" if name == "source" and by_run else scores.c[name]
    return column == column_text(str(value))


def unix_time(when: When) -> float:
    if isinstance(when, timedelta):
        return time.time() - when.total_seconds()
    if isinstance(when, date):
        return (when if isinstance(when, datetime) else datetime(when.year, when.month, when.day)).timestamp()
    if not isinstance(when, int | float):
        raise UsageError(
            f"A time is a datetime, a date, an age such as timedelta(days=7) or Unix seconds, not {when!r:.80}."
        )
    return when


def with_runs() -> Select[Any]:
    """The columns that `read_score` takes."""
    return select(scores, runs.c.data).join_from(scores, runs, scores.c.run_id == runs.c.id)


@dataclass(frozen=True)
class Queries:
    database: Database

    def scores(self, filters: ScoreFilter, limit: int | None, offset: int = 0) -> list[Score]:
        """Newest first."""
        if offset < 0 or (limit or 0) < 0:
            raise UsageError("limit and offset cannot be negative. Pass limit=None for all scores.")
        newest = (scores.c.created_at.desc(), scores.c.id.desc())
        # The page is picked from the index alone; only its own rows are read.
        page = select(scores.c.id).where(*conditions(filters)).order_by(*newest).limit(limit).offset(offset)
        return self.fetch(with_runs().where(scores.c.id.in_(page)).order_by(*newest))

    def each_score(self, filters: ScoreFilter) -> Iterator[Score]:
        """Oldest first, a page at a time, so that any number fits in memory."""
        order = (scores.c.created_at, scores.c.id)
        first = query = with_runs().where(*conditions(filters)).order_by(*order).limit(_PAGE)
        while page := self.fetch(query):
            yield from page
            query = first.where(tuple_(*order) > (page[-1].run.created_at, page[-1].id))

    def score(self, score_id: int) -> Score | None:
        return next(iter(self.fetch(with_runs().where(scores.c.id == score_id))), None)

    def count(self, filters: ScoreFilter) -> int:
        with self.database.read() as connection:
            return connection.scalar(select(func.count()).select_from(scores).where(*conditions(filters))) or 0

    def fetch(self, query: Select[Any]) -> list[Score]:
        with self.database.read() as connection:
            return [read_score(row) for row in connection.execute(query).all()]

    def runs(self, keys: Collection[str]) -> dict[str, Run]:
        with self.database.read() as connection:
            rows = connection.execute(select(runs.c.id, runs.c.data).where(runs.c.id.in_(keys))).all()
        return {key: read_run(data) for key, data in rows}

    def steps(self, parent_id: str) -> list[Run]:
        return self._runs(select(runs.c.data).where(runs.c.parent_id == parent_id).order_by(runs.c.created_at))

    def thread(self, run: Run, limit: int, *, only_earlier: bool = False) -> list[Run]:
        """The latest runs of this run's target in its conversation, oldest first."""
        query = select(runs.c.data).where(
            runs.c.thread_id == thread_key(run.thread_id or ""),
            runs.c.target == (run.target or ""),
            runs.c.source == run.source,
        )
        if only_earlier:
            query = query.where(runs.c.created_at < run.created_at)
        return self._runs(query.order_by(runs.c.created_at.desc()).limit(limit))[::-1]

    def _runs(self, query: Select[Any]) -> list[Run]:
        with self.database.read() as connection:
            return [read_run(data) for data in connection.scalars(query).all()]
