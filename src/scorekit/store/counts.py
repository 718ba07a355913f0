"""What became of the runs that each scorer saw."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from sqlalchemy import Connection, func, literal, select, union_all

from scorekit.store.database import Database
from scorekit.store.jobs import Attachment
from scorekit.store.rows import column_text
from scorekit.store.tables import attachments, jobs, totals


def add_counts(
    database: Database,
    connection: Connection,
    descriptions: Mapping[Attachment, str],
    unsampled: Mapping[Attachment, int],
    lost: Mapping[Attachment, int],
) -> None:
    rows = [
        {
            "target": attachment[0],
            "scorer": attachment[1],
            "description": column_text(description),
            "unsampled": unsampled.get(attachment, 0),
            "lost": lost.get(attachment, 0),
        }
        for attachment, description in sorted(descriptions.items())
    ]
    connection.execute(database.upsert(attachments, add=("unsampled", "lost"), replace=("description",)), rows)


def read_counts(database: Database) -> dict[Attachment, Counter[str]]:
    """Live runs by outcome. It is one statement, so a job that finishes meanwhile is counted once."""
    by_scorer = (totals.c.target, totals.c.scorer, totals.c.status)
    query = union_all(
        select(*by_scorer, func.sum(totals.c["count"])).where(totals.c.source == "live").group_by(*by_scorer),
        select(jobs.c.target, jobs.c.scorer, literal("pending"), func.count())
        .where(jobs.c.source == "live")
        .group_by(jobs.c.target, jobs.c.scorer),
        *(
            select(attachments.c.target, attachments.c.scorer, literal(name), attachments.c[name])
            for name in ("unsampled", "lost")
        ),
    )
    counts: dict[Attachment, Counter[str]] = defaultdict(Counter)
    with database.read() as connection:
        for target, scorer, outcome, count in connection.execute(query):
            counts[target, scorer][outcome] = int(count)
    return counts
