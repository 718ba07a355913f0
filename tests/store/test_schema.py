import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from scorekit import Scorekit, UsageError
from scorekit.scorers import faithfulness
from scorekit.store.tables import REVISION, VERSION_TABLE, metadata
from scorekit.testing import ScriptedJudge


def test_the_migrations_build_the_tables_that_the_code_uses(db):
    with Scorekit(db) as kit, kit.store.database.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert (context.get_current_revision(), compare_metadata(context, metadata)) == (REVISION, [])


def test_a_newer_database_is_refused(db):
    with Scorekit(db) as kit, kit.store.database.write() as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    before = Path(db).read_bytes() if db.endswith(".db") else None
    with pytest.raises(UsageError, match="newer Scorekit"):
        Scorekit(db)
    assert before is None or Path(db).read_bytes() == before


def test_an_apps_own_tables_are_left_alone():
    with closing(sqlite3.connect("app.db")) as connection:
        connection.executescript("CREATE TABLE alembic_version (v); INSERT INTO alembic_version VALUES ('theirs')")
        Scorekit("app.db").close()
        assert connection.execute("SELECT * FROM alembic_version").fetchall() == [("theirs",)]


def test_the_default_location(monkeypatch):
    Scorekit().close()
    monkeypatch.setenv("SCOREKIT_DB", "sqlite:///new folder/x.db")
    Scorekit().close()
    assert Path("scorekit.db").exists()
    assert Path("new folder/x.db").exists()


@pytest.mark.parametrize(
    ("location", "cause"),
    [
        ("notes.txt", "not a database"),
        (".", "folder"),
        ("host=127.0.0.1 password=hunter22", "connection string"),
        (":memory:", "lose"),
        ("mysql://me:hunter22@127.0.0.1/x", "SQLite or Postgres"),
        ("postgresql://me:hunter22@127.0.0.1:port/x", "cannot be read"),
        ("postgresql://me:a@hunter22@127.0.0.1/x", "%40"),
    ],
)
def test_a_bad_location_is_refused_with_its_cause(location, cause):
    Path("notes.txt").write_text("Precious. " * 50)
    with pytest.raises(UsageError, match=cause) as refusal:
        Scorekit(location)
    assert "hunter22" not in str(refusal.value)
    assert Path("notes.txt").read_text() == "Precious. " * 50


DUMPS = Path(__file__).parent / "dumps"


def row_counts():
    with closing(sqlite3.connect("old.db")) as connection:
        tables = connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        return {name: connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in tables}


@pytest.mark.parametrize("revision", [f"{number:04}" for number in range(1, int(REVISION) + 1)])
def test_a_database_of_every_release_opens_whole(revision):
    with closing(sqlite3.connect("old.db")) as connection:
        connection.executescript((DUMPS / f"{revision}.sql").read_text())
    before = row_counts()
    with Scorekit("old.db") as kit:
        assert all(before.values())
        assert before.items() <= row_counts().items()
        (score,) = kit.scores(scorer="faithfulness")
        assert (score.value, score.evidence[1].text, score.run.thread_id) == (0.5, "Entry is free.", "t-7")
        assert [(row.pending, row.scored, row.error) for row in kit.health()] == [(0, 0, 1), (1, 1, 0)]
        experiment = kit.experiment("v1")
        assert (experiment.summary["exact_match"].mean, experiment.scores[0].run.id) == (1, "007")
        kit.agent(lambda question: "", name="support", scorers=[faithfulness(judge=ScriptedJudge("supported"))])
        assert kit.flush()
        assert kit.scores()[0].run.input == "And on Sundays?"
