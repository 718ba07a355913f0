"""Write a small database of the current schema to dumps/, for every later release to open."""

import socket
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from scorekit import Scorekit, annotate, scorer
from scorekit.scorers import exact_match, faithfulness
from scorekit.store.tables import REVISION, experiments, marks, spending
from scorekit.testing import ScriptedJudge


def support(question):
    annotate(context="We open at nine.", thread_id="t-7")
    return "We open at nine. Entry is free."


def fill(path):
    judged = faithfulness(judge=ScriptedJudge(["supported", "unsupported"]))
    with Scorekit(path) as kit:
        kit.agent(support, scorers=[judged, scorer(lambda run: None, name="broken")])("When?")
        kit.flush()
        kit.evaluate([{"id": "007", "output": "a", "expected": "a"}], scorers=[exact_match()], name="v1")
        with kit.store.database.write() as connection:
            connection.execute(marks.insert().values(score_id=1, agrees=True, created_at=0))
            connection.execute(spending.insert().values(day=0, judge="openai:gpt-4o", cost=0.5))
            data = connection.scalar(experiments.select().with_only_columns(experiments.c.data))
            connection.execute(experiments.update().values(data=data.replace(socket.gethostname(), "host")))
    with Scorekit(path, worker=False) as kit:
        kit.agent(support, scorers=[judged])("And on Sundays?")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        fill(f"{folder}/scores.db")
        with closing(sqlite3.connect(f"{folder}/scores.db")) as connection:
            (Path(__file__).parent / "dumps" / f"{REVISION}.sql").write_text("\n".join(connection.iterdump()) + "\n")
