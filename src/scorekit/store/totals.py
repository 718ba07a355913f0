"""Keeping the totals table in step with the scores table."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection

from scorekit.store.database import Database
from scorekit.store.tables import totals

DAY = 86_400
_SUMS = ("count", "total", "squares", "tokens", "cost", "unpriced")


def add_to_totals(database: Database, connection: Connection, scores: Iterable[Any], sign: int = 1) -> None:
    """Count these score rows in, or with a sign of -1, out. Experiments keep their own summaries."""
    sums: dict[tuple[Any, ...], list[float]] = {}
    for score in scores:
        if score.source != "experiment":
            value = score.value or 0.0
            tenth = min(int(value / score.scale * 10 + 1e-9), 9)
            key = (score.source, score.scorer, score.target, score.version, int(score.created_at // DAY), score.status)
            group = sums.setdefault((*key, tenth, score.scale, score.higher_is_better), [0, 0.0, 0.0, 0, 0.0, 0])
            tokens = score.input_tokens + score.output_tokens
            for index, term in enumerate((1, value, value**2, tokens, score.cost or 0.0, score.cost is None)):
                group[index] += sign * term
    # Sorted, so that workers lock rows in one order and never deadlock.
    rows = [dict(zip(totals.c.keys(), (*key, *group), strict=True)) for key, group in sorted(sums.items())]
    if rows:
        connection.execute(database.upsert(totals, add=_SUMS), rows)
    if sign < 0:
        connection.execute(totals.delete().where(totals.c["count"] <= 0))
