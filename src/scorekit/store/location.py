"""Where the database is."""

import os
import re
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from scorekit.core.errors import UsageError

Location = str | os.PathLike[str] | None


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


def require_writable(path: Path) -> None:
    """Runs can wait for a database that is locked or full, but not for one that will never take them."""
    folder = next(parent for parent in path.parents if os.path.lexists(parent))
    if not folder.is_dir():
        cause = f"{folder} is not a folder"
    elif not os.access(folder, os.W_OK | os.X_OK):
        cause = f"the folder {folder} is read-only"
    elif path.exists() and not os.access(path, os.W_OK):
        cause = "it is read-only"
    else:
        return
    raise UsageError(f"The database {path} cannot be written: {cause}. Pass another path, or set SCOREKIT_DB.")
