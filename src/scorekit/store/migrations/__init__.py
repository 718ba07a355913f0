"""Bringing a database to this release's schema."""

from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from scorekit.core.errors import UsageError
from scorekit.store.tables import REVISION, VERSION_TABLE

_POSTGRES_LOCK = 0x5C0E


def is_current(connection: Connection) -> bool:
    """Whether the schema is this release's. A newer one is refused."""
    if not inspect(connection).has_table(VERSION_TABLE):
        return False
    found: str = connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE))) or ""
    if found > REVISION or (found and not found.isdigit()):
        raise UsageError(
            f"The database was written by a newer Scorekit (schema {found}; this one knows {REVISION}). "
            "It was left untouched. Upgrade Scorekit, or use another database."
        )
    return found == REVISION


def lock_schema(connection: Connection) -> None:
    """Until the transaction ends, since several processes may start at once."""
    is_sqlite = connection.dialect.name == "sqlite"
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite else f"SELECT pg_advisory_xact_lock({_POSTGRES_LOCK})")


def migrate(connection: Connection) -> None:
    """All of it in the connection's one transaction."""
    from alembic import command
    from alembic.config import Config

    lock_schema(connection)
    if not is_current(connection):
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
        command.upgrade(config, REVISION)
