"""How each kind of database is reached."""

import os
import re
import sqlite3
import time
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from scorekit.core.errors import UsageError, missing_extra

Location = str | os.PathLike[str] | None

_LOCK_WAIT = 5.0


def database_url(location: Location) -> URL:
    """A path, a URL, or by default SCOREKIT_DB, else ./scorekit.db."""
    location = os.fspath(location or os.environ.get("SCOREKIT_DB") or "scorekit.db")
    if "://" not in location and re.search(r"\b(password|dbname)\s*=|:[^/\\]*@", location):
        raise UsageError("That looks like a connection string. Write it as postgresql://user:password@host/name.")
    try:
        url = make_url(location) if "://" in location else URL.create("sqlite", database=location)
    except (ArgumentError, ValueError):
        raise UsageError(
            "The database URL cannot be read. It looks like postgresql://user:password@host/name."
        ) from None
    backend = url.get_backend_name()
    if backend in ("postgres", "postgresql"):
        if "@" in (url.host or ""):
            raise UsageError("The database's password holds an @. In a URL, write it as %40.")
        return url.set(drivername="postgresql+psycopg")
    if backend != "sqlite":
        raise UsageError(f"Scorekit stores in SQLite or Postgres, not {backend}. Pass a path or a postgresql:// URL.")
    if not url.database or url.database == ":memory:":
        raise UsageError(
            "An in-memory database would lose its scores. Pass a file's path, in a temporary folder if need be."
        )
    path = Path(url.database).expanduser().absolute()
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Pass a file's path, such as {path / 'scorekit.db'}.")
    return URL.create("sqlite", database=str(path))


def make_engine(url: URL) -> Engine:
    # Errors must not quote parameters, which hold users' text.
    options: dict[str, Any] = {"hide_parameters": True, "max_overflow": 40, "pool_use_lifo": True}
    if url.drivername == "sqlite":
        engine = create_engine(url, connect_args={"timeout": _LOCK_WAIT, "isolation_level": "IMMEDIATE"}, **options)
        event.listen(engine, "connect", _tune_sqlite)
        return engine
    timeouts = {"connect_timeout": 5, "tcp_user_timeout": 30_000}
    try:
        arguments = {name: value for name, value in timeouts.items() if name not in url.query}
        return create_engine(url, paramstyle="format", pool_pre_ping=True, connect_args=arguments, **options)
    except ImportError:
        raise missing_extra("Postgres", "postgres") from None


def use_write_ahead_log(connection: sqlite3.Connection) -> None:
    # SQLite does not wait for the lock that this needs, which processes that start together contend for.
    deadline = time.monotonic() + _LOCK_WAIT
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _tune_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA synchronous=NORMAL")
    connection.execute("PRAGMA secure_delete=ON")
