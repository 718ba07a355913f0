"""Reading runs and scores."""

import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any, TypedDict, get_args
from uuid import UUID

from sqlalchemy import ColumnElement, Select, and_, func, select, true, tuple_

from scorekit.core.errors import UsageError, did_you_mean
from scorekit.core.run import Run, Source
from scorekit.core.score import Score, Status
from scorekit.store.database import Database
from scorekit.store.runs import column_text, in_thread, indexed, lend_history, read_runs
from scorekit.store.scores import read_scores, with_runs
from scorekit.store.tables import run_metadata, runs, scores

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
    where: Mapping[str, str | float | bool] | None
    """Values that the run's metadata must have."""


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
    if name == "where":
        return and_(true(), *(scores.c.run_id.in_(having) for having in _with_metadata(value)))
    if name in ("since", "until"):
        value = unix_time(value)
    elif not isinstance(value, int | float if name.endswith("_value") else str | int | UUID):
        raise UsageError(
            f"The filter {name} takes {'a number' if name.endswith('_value') else 'a text'}, not {value!r:.80}."
        )
    match name:
        case "thread_id":
            return scores.c.run_id.in_(select(runs.c.id).where(in_thread(str(value))))
        case "min_value" | "since":
            return (scores.c.value if name == "min_value" else scores.c.created_at).op(">=", is_comparison=True)(value)
        case "max_value" | "until":
            return (scores.c.value if name == "max_value" else scores.c.created_at).op("<=", is_comparison=True)(value)
    # Adding nothing to the source keeps the planner off the indexes that start with it.
    column = scores.c.source + "" if name == "source" and by_run else scores.c[name]
    return column == column_text(str(value))


def _with_metadata(where: Any) -> list[Select[Any]]:
    is_plain = isinstance(where, Mapping) and all(isinstance(key, str) for key in where)
    if not is_plain or len(wanted := indexed(where)) < len(where):
        raise UsageError(
            f"where= gives keys a text, a number or a truth value, like {{'plan': 'pro'}}, not {where!r:.80}."
        )
    return [select(run_metadata.c.run_id).filter_by(key=key, value=value) for key, value in wanted.items()]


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
            yield from self.with_history(page)
            query = first.where(tuple_(*order) > (page[-1].run.created_at, page[-1].id))

    def with_history(self, page: list[Score]) -> list[Score]:
        """Each run with the earlier turns that it was scored in the light of."""
        by_key = {score.run_key or "": score.run for score in page}
        with self.database.read() as connection:
            lend_history(connection, by_key)
        return [replace(score, run=by_key[score.run_key or ""]) for score in page]

    def score(self, score_id: int) -> Score | None:
        return next(iter(self.fetch(with_runs().where(scores.c.id == score_id))), None)

    def count(self, filters: ScoreFilter) -> int:
        with self.database.read() as connection:
            return connection.scalar(select(func.count()).select_from(scores).where(*conditions(filters))) or 0

    def fetch(self, query: Select[Any]) -> list[Score]:
        with self.database.read() as connection:
            return read_scores(connection, query)

    def runs(self, keys: Collection[str]) -> dict[str, Run]:
        return self.fetch_runs(select(runs).where(runs.c.id.in_(keys)))

    def fetch_runs(self, query: Select[Any]) -> dict[str, Run]:
        with self.database.read() as connection:
            return read_runs(connection, query)
