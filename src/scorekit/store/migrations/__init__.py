"""Bringing a database to this release's schema."""

import logging
import time
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from scorekit.core.errors import UsageError
from scorekit.store.tables import REVISION, VERSION_TABLE

log = logging.getLogger("scorekit")

_POSTGRES_LOCK = 0x5C0E
_REPORT_EVERY = 2.0


def is_current(connection: Connection) -> bool:
    return _revision(connection) == REVISION


def _revision(connection: Connection) -> str:
    """Blank for a new database. One that is newer than this release's is refused."""
    if not inspect(connection).has_table(VERSION_TABLE):
        return ""
    found: str = connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE))) or ""
    if found > REVISION or (found and not found.isdigit()):
        raise UsageError(
            f"The database was written by a newer Scorekit (schema {found}; this one knows {REVISION}). "
            "It was left untouched. Upgrade Scorekit, or use another database."
        )
    return found


def lock_schema(connection: Connection) -> None:
    """Until the transaction ends, since several processes may start at once."""
    is_sqlite = connection.dialect.name == "sqlite"
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite else f"SELECT pg_advisory_xact_lock({_POSTGRES_LOCK})")


def migrate(connection: Connection, name: str, after_commit: Callable[[], None]) -> None:
    """Each revision is one transaction, so a kill leaves the database in one format or the next.

    A revision's `prepare`, if it has one, first does the long work in steps that the older format can bear. Each is
    committed, so that after a kill it goes on where it was. It yields how many rows are done, and of how many.
    """
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    lock_schema(connection)
    is_upgrade, reported_at = _revision(connection) not in ("", REVISION), time.monotonic()
    while (revision := _revision(connection)) != REVISION:
        script = ScriptDirectory.from_config(config).get_revision(f"{int(revision or 0) + 1:04}")
        if is_upgrade:
            log.warning("Upgrading %s to format %s. If it is interrupted, it goes on later.", name, script.revision)
        for done, rows in getattr(script.module, "prepare", lambda _: ())(connection):
            connection.commit()
            after_commit()
            if time.monotonic() - reported_at > _REPORT_EVERY or done == rows:
                log.warning("Upgrading: %s of %s runs are done.", f"{done:,}", f"{rows:,}")
                reported_at = time.monotonic()
            lock_schema(connection)
            if _revision(connection) != revision:  # Another process was quicker.
                break
        else:
            command.upgrade(config, script.revision)
    if is_upgrade:
        log.warning("The upgrade of %s is done.", name)
