"""Figures about whole scorers. They come from the totals table, so their cost does not grow with the scores."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, Select, func, select

from scorekit.store.database import Database
from scorekit.store.jobs import Attachment
from scorekit.store.rows import column_text
from scorekit.store.tables import attachments, jobs, scores, totals
from scorekit.store.totals import DAY

_SCORED = totals.c.status == "scored"


class Stream(NamedTuple):
    """Scores that can be compared with each other: those of one version of a scorer, on one target."""

    source: str
    scorer: str
    target: str
    version: str


class Tally(NamedTuple):
    stream: Stream
    scale: float
    higher_is_better: bool
    last_day: int
    scored: int
    skipped: int
    errors: int
    tokens: int
    unpriced: int
    cost: float
    total: float
    squares: float


class Sums(NamedTuple):
    scored: int
    total: float
    squares: float


@dataclass(frozen=True)
class Overview:
    database: Database

    def tallies(self, source: str, scorer: str | None = None) -> list[Tally]:
        stream = [totals.c[name] for name in Stream._fields]
        counts = [
            func.sum(totals.c["count"]).filter(totals.c.status == name) for name in ("scored", "skipped", "error")
        ]
        sums = [func.sum(totals.c[name]) for name in ("tokens", "unpriced", "cost", "total", "squares")]
        # A version has one scale and one direction, so any row's will do.
        traits = func.max(totals.c.scale), func.count().filter(totals.c.higher_is_better) > 0
        query = select(*stream, *traits, func.max(totals.c.day), *counts, *sums).group_by(*stream)
        return [
            Tally(Stream(*row[:4]), row[4], bool(row[5]), *(int(count or 0) for count in row[6:12]), *row[12:])
            for row in self._rows(query.where(*_equal({"source": source, "scorer": scorer})))
        ]

    def newest_version(self, tallies: Collection[Tally]) -> str:
        """Of the versions of one scorer on one target, the one that scored the latest run."""
        last_day = max(tally.last_day for tally in tallies)
        stream, *rivals = [tally.stream for tally in tallies if tally.last_day == last_day]
        if not rivals:
            return stream.version
        query = select(scores.c.version).where(*_within(stream), scores.c.created_at < (last_day + 1) * DAY)
        newest = self._rows(query.order_by(scores.c.created_at.desc(), scores.c.id.desc()).limit(1))
        return str(newest[0].version) if newest else stream.version

    def by_day(self, stream: Stream, first_day: int) -> dict[int, Sums]:
        return self._sums(stream, totals.c.day, totals.c.day >= first_day)

    def by_tenth(self, stream: Stream) -> dict[int, Sums]:
        return self._sums(stream, totals.c.tenth)

    def latest_values(self, stream: Stream, limit: int) -> list[tuple[float, float]]:
        """Times and values, oldest first. This alone reads the scores table, and can be slow."""
        query = select(scores.c.created_at, scores.c.value).where(
            *_within(stream), scores.c.status == "scored", scores.c.version == stream.version
        )
        newest = self._rows(query.order_by(scores.c.created_at.desc(), scores.c.id.desc()).limit(limit))
        return [(time, value) for time, value in reversed(newest)]

    def count(self, filters: Mapping[str, Any]) -> int | None:
        """How many scores match, if the totals can tell."""
        given = {name: value for name, value in filters.items() if value is not None}
        if given.keys() - {*Stream._fields, "status"} or given["source"] == "experiment":
            return None
        return int(self._rows(select(func.sum(totals.c["count"])).where(*_equal(given)))[0][0] or 0)

    def spans(self, filters: Mapping[str, Any]) -> list[tuple[float, float]]:
        """The starts and ends of the stretches of days on which scores may match, newest first."""
        if filters.get("source") == "experiment":
            return [(-math.inf, math.inf)]
        query = select(totals.c.day).where(*_equal({name: filters.get(name) for name in (*Stream._fields, "status")}))
        # A hair wider than the tenth, for values that were rounded into it.
        if (low := filters.get("min_value")) is not None:
            query = query.where(_SCORED, totals.c.scale * (totals.c.tenth + 1.001) / 10 >= low)
        if (high := filters.get("max_value")) is not None:
            query = query.where(_SCORED, totals.c.scale * (totals.c.tenth - 0.001) / 10 <= high)
        days = {day for (day,) in self._rows(query.distinct())}
        starts = sorted((day * DAY for day in days if day - 1 not in days), reverse=True)
        ends = sorted(((day + 1) * DAY for day in days if day + 1 not in days), reverse=True)
        return list(zip(starts, ends, strict=True))

    def has_scores(self, source: str, scorer: str | None = None) -> bool:
        query = select(scores.c.id).where(scores.c.source == source).limit(1)
        return bool(self._rows(query.where(scores.c.scorer == column_text(scorer)) if scorer else query))

    def pending(self, source: str) -> Counter[Attachment]:
        attachment = jobs.c.target, jobs.c.scorer
        rows = self._rows(select(*attachment, func.count()).where(jobs.c.source == source).group_by(*attachment))
        return Counter({(target, scorer): count for target, scorer, count in rows})

    def descriptions(self) -> dict[Attachment, str]:
        return {(row.target, row.scorer): row.description for row in self._rows(select(attachments))}

    def _sums(self, stream: Stream, key: ColumnElement[int], *conditions: ColumnElement[bool]) -> dict[int, Sums]:
        sums = (func.sum(totals.c[name]) for name in ("count", "total", "squares"))
        query = select(key, *sums).where(*_equal(stream._asdict()), _SCORED, *conditions).group_by(key)
        return {group: Sums(int(count), total, squares) for group, count, total, squares in self._rows(query)}

    def _rows(self, query: Select[*tuple[Any, ...]]) -> list[Row[*tuple[Any, ...]]]:
        with self.database.read() as connection:
            return list(connection.execute(query).all())


def _equal(values: Mapping[str, Any]) -> list[ColumnElement[bool]]:
    return [totals.c[name] == column_text(value) for name, value in values.items() if value is not None]


def _within(stream: Stream) -> list[ColumnElement[bool]]:
    return [scores.c.source == stream.source, scores.c.scorer == stream.scorer, scores.c.target == stream.target]
