"""Runs that are stored under an id that the app gave them."""

from collections.abc import Mapping

from sqlalchemy import Connection, bindparam, select

from scorekit.core.run import Run
from scorekit.store.runs import RunRow, run_row
from scorekit.store.tables import runs


def adopt_steps(connection: Connection, ids: Mapping[str, str]) -> None:
    """A step is stored before its parent, so it names the id that the parent began with. These map to the final."""
    if ids:
        steps = runs.update().where(runs.c.parent_id == bindparam("first")).values(parent_id=bindparam("final"))
        connection.execute(steps, [{"first": first, "final": final} for first, final in ids.items()])


def is_stored(connection: Connection, row: RunRow) -> bool:
    """This very run, and not another with its id."""
    same = {name: getattr(row, name) for name in ("id", "target", "created_at", "duration")}
    return connection.scalar(select(runs.c.id).filter_by(**same)) is not None


def as_duplicate(row: RunRow, run: Run, new_id: str) -> RunRow:
    """Under another id, and with the one that was taken in its metadata."""
    run = run.copy()
    run.id, run.metadata = new_id, run.metadata | {"duplicate_id": row.id}
    return run_row(run, kept=row.kept, is_turn=row.is_turn)
