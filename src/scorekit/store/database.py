"""Connections and transactions, on SQLite or Postgres."""

import os
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, cast

from sqlalchemy import Column, Connection, Insert, Table, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError, SQLAlchemyError

from scorekit.core.errors import StoreError, UsageError
from scorekit.core.values import shorten
from scorekit.store import migrations
from scorekit.store.engines import Location, database_url, make_engine, use_write_ahead_log

Row = tuple[Any, ...]


class RowRefused(StoreError):
    """The database works, but will never take this row."""


class DuplicateRow(RowRefused):
    pass


class Database:
    """Opens itself on first use, and tries again on the next if it could not. Every failure is a StoreError."""

    def __init__(self, location: Location) -> None:
        self.url = database_url(location)
        self.is_sqlite = self.url.drivername == "sqlite"
        self.name = (
            str(self.url.database) if self.is_sqlite else self.url.set("postgresql", query={}).render_as_string()
        )
        self._engine = make_engine(self.url)
        self._statements: dict[Table | Column[Any], str] = {}
        self._is_open = False
        self.on_open: list[Callable[[Connection], None]] = []
        self._make_locks()
        if hasattr(os, "register_at_fork"):
            hooks = {"before": self._before_fork, "after_in_parent": self._after_fork, "after_in_child": self._in_child}
            os.register_at_fork(**{when: partial(_if_alive, weakref.WeakMethod(hook)) for when, hook in hooks.items()})

    def open(self) -> None:
        with self._writing, self._connection() as connection:
            is_current = migrations.is_current(connection)
            if self.is_sqlite:
                use_write_ahead_log(cast(Any, connection.connection.driver_connection))
            if not is_current:
                migrations.migrate(connection)
            for prepare in self.on_open:
                prepare(connection)
            connection.commit()
        self._is_open = True

    def close(self) -> None:
        self._engine.dispose()

    def read(self) -> AbstractContextManager[Connection]:
        if not self._is_open:
            self.open()
        return self._connection()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction."""
        reading = self.read()
        with self._writing, reading as connection:
            yield connection
            connection.commit()

    def insert(self, connection: Connection, table: Table, rows: Sequence[Row]) -> None:
        """Insert tuples of all columns but a generated id, in the table's order. Many times faster than dicts."""
        if table not in self._statements:
            names = [column.name for column in table.columns if column is not table.autoincrement_column]
            self._statements[table] = str(table.insert().inline().compile(self._engine, column_keys=names))
        if rows:
            connection.exec_driver_sql(self._statements[table], list(rows))

    def look_up(self, column: Column[Any], key: str) -> Any:
        """One cell by its row's key, or None. It goes straight to the driver, at a fifth of a query's cost."""
        if column not in self._statements:
            query = select(column).where(next(iter(column.table.primary_key)) == key)
            self._statements[column] = str(query.compile(self._engine))
        if not self._is_open:
            self.open()
        with self._guarded(), closing(self._engine.raw_connection()) as connection:
            cursor = connection.cursor()
            cursor.execute(self._statements[column], (key,))
            return next((row[0] for row in cursor.fetchall()), None)

    def upsert(self, table: Table, *, add: Sequence[str] = (), replace: Sequence[str] = ()) -> Insert:
        """An insert that, where the key exists, adds to some columns, replaces others, or does nothing."""
        statement = (sqlite.insert if self.is_sqlite else postgresql.insert)(table)
        changes: dict[str, Any] = {name: table.c[name] + statement.excluded[name] for name in add}
        changes |= {name: statement.excluded[name] for name in replace}
        if not changes:
            return statement.on_conflict_do_nothing()
        return statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)

    def without_password(self, text: str) -> str:
        for password in (self.url.password, self.url.query.get("password")):
            text = text.replace(password, "***") if password and isinstance(password, str) else text
        return text

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        with self._guarded():
            if self.is_sqlite and not self._is_open:
                Path(self.name).parent.mkdir(parents=True, exist_ok=True)
            with self._engine.connect() as connection:
                yield connection

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Around every use of a connection: it holds off a fork, and explains failures."""
        with self._gate:
            self._in_use += 1
        try:
            yield
        except (SQLAlchemyError, OSError, self._engine.dialect.loaded_dbapi.Error) as error:
            raise self._explained(error) from None
        finally:
            with self._gate:
                self._in_use -= 1
                self._gate.notify_all()

    def _explained(self, error: BaseException) -> Exception:
        cause = error.orig if isinstance(error, DBAPIError) else error
        if getattr(cause, "sqlite_errorname", None) == "SQLITE_NOTADB":
            return UsageError(f"{self.name} is not a database. Pass the path of a Scorekit database, or of a new file.")
        kind = (
            DuplicateRow
            if isinstance(error, IntegrityError)
            else RowRefused
            if isinstance(error, DataError)
            else StoreError
        )
        return kind(f"The database {self.name} cannot be used: {shorten(self.without_password(str(cause)), 300)}")

    def _make_locks(self) -> None:
        self._gate = threading.Condition()
        self._in_use = 0
        # SQLite has one writer at a time, and waits for its lock by sleeping. Threads queue here instead.
        self._writing: AbstractContextManager[Any] = threading.Lock() if self.is_sqlite else nullcontext()

    def _before_fork(self) -> None:
        """A connection that crosses a fork can corrupt a SQLite file, so none is left open."""
        self._gate.acquire()
        self._gate.wait_for(lambda: not self._in_use, timeout=10)
        self.close()

    def _after_fork(self) -> None:
        self._gate.release()

    def _in_child(self) -> None:
        self._make_locks()


def _if_alive(reference: Callable[[], Callable[[], None] | None]) -> None:
    if method := reference():
        method()
