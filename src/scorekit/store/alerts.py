"""The alerts that were raised. All processes share them, so that one cause gives one alert."""

import json
import time
from typing import Any

from sqlalchemy import Connection, func, select

from scorekit.store.database import Database
from scorekit.store.tables import alerts

LONGEST_WAIT = 300.0

Cause = tuple[str, str | None, str]
"""A target, a scorer and a kind of alarm."""


def latest_alerts(connection: Connection) -> dict[Cause, dict[str, Any]]:
    newest = select(func.max(alerts.c.id)).group_by(alerts.c.target, alerts.c.scorer, alerts.c.kind)
    rows = connection.execute(select(alerts).where(alerts.c.id.in_(newest)))
    return {(row.target, row.scorer, row.kind): json.loads(row.alarm) for row in rows}


def add_alert(connection: Connection, alarm: dict[str, Any]) -> None:
    cause = {name: alarm[name] for name in ("target", "scorer", "kind")}
    connection.execute(
        alerts.insert().values(**cause, alarm=json.dumps(alarm), created_at=time.time(), due_at=0, attempts=0)
    )


def take_alert(database: Database, lease: float) -> tuple[int, dict[str, Any], int] | None:
    """The oldest that is undelivered, if it is due: its id, its alarm, and how often it was tried."""
    now, oldest = time.time(), select(func.min(alerts.c.id)).where(alerts.c.due_at.is_not(None)).scalar_subquery()
    is_due = (alerts.c.id == oldest) & ~alerts.c.due_at.between(now, now + LONGEST_WAIT + lease)
    with database.read() as connection:
        if connection.scalar(select(alerts.c.id).where(is_due)) is None:
            return None
    with database.write() as connection:
        taking = alerts.update().where(is_due).values(due_at=now + lease, attempts=alerts.c.attempts + 1)
        row = connection.execute(taking.returning(alerts)).first()
    return (row.id, json.loads(row.alarm), row.attempts) if row else None


def settle_alert(database: Database, alert_id: int, retry_in: float | None) -> None:
    with database.write() as connection:
        due_at = None if retry_in is None else time.time() + retry_in
        connection.execute(alerts.update().where(alerts.c.id == alert_id).values(due_at=due_at))
