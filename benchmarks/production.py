"""Live scoring under kills, with more workers, and for a long time.

python -m benchmarks.production kills|scaling|soak|throughput sqlite|postgres
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, chdir
from pathlib import Path

from benchmarks.mock_judge import mock_judge
from scorekit import Scorekit
from scorekit.apps import load_module
from tests.support.live import eventually, start_worker, write_app
from tests.support.postgres import Postgres

APP = """
from scorekit.scorers import toxicity
judged = toxicity(judge=LLMJudge("openai:gpt-4o", base_url={url!r}, concurrency={at_once}))
agent = kit.agent(lambda n: f"Reply number {{n}}.", name="agent", scorers=[judged, scorer(lambda run: 1, name="quick")])
"""


def pending(kit: Scorekit) -> int:
    return sum(row.pending for row in kit.health())


def resident_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def kills(db: str, postgres: Postgres | None, stack: ExitStack) -> None:
    write_app(db, APP.format(url=stack.enter_context(mock_judge(0.2)), at_once=16), "worker=False")
    app, chance = load_module("app.py"), random.Random(1)
    workers = [start_worker() for _ in range(3)]
    stack.callback(lambda: [worker.kill() for worker in workers])
    for kill in range(20):
        for number in range(500):
            app.agent(kill * 500 + number)
        time.sleep(chance.uniform(0.2, 1.5))
        workers.pop(chance.randrange(3)).kill()
        workers.append(start_worker())
        if postgres and kill in (6, 13):
            postgres.stop("immediate")
            app.agent(-kill)
            postgres.start()
    eventually(lambda: not pending(app.kit), timeout=900)
    scores = app.kit.scores(limit=None)
    per_run = Counter(Counter((score.run.input, score.scorer) for score in scores).values())
    print(f"{len({score.run.input for score in scores}):,} runs. Scores per run and scorer: {dict(per_run)}.")
    print(f"Statuses: {dict(Counter(score.status for score in scores))}")
    app.kit.close()


def scaling(db: str, postgres: Postgres | None, stack: ExitStack) -> None:
    write_app(db, APP.format(url=stack.enter_context(mock_judge(0.2)), at_once=8), "worker=False")
    app = load_module("app.py")
    for number in range(5000):
        app.agent(number)
    workers: list[subprocess.Popen[str]] = []
    stack.callback(lambda: [worker.kill() for worker in workers])
    rates = []
    for count in (1, 4):
        workers += [start_worker() for _ in range(count - len(workers))]
        eventually(lambda: app.kit.health()[0].pending == 0, timeout=300)
        time.sleep(6)
        before = pending(app.kit)
        time.sleep(10)
        rates.append((before - pending(app.kit)) / 10)
    print(
        f"Judged scores a second: {rates[0]:.0f} with one worker, {rates[1]:.0f} with four: {rates[1] / rates[0]:.2f}×"
    )
    app.kit.close()


def throughput(db: str, postgres: Postgres | None, stack: ExitStack) -> None:
    write_app(
        db,
        'agent = kit.agent(lambda n: f"Reply {n}. " * 30, name="agent", scorers=[scorer(lambda run: 1)])',
        "worker=False",
    )
    app = load_module("app.py")
    for number in range(20_000):
        app.agent(number)
    worker = start_worker()
    stack.callback(worker.kill)
    eventually(lambda: app.kit.scores(limit=1))
    before, started = pending(app.kit), time.monotonic()
    while pending(app.kit):
        time.sleep(0.5)
    print(f"One worker stored {before / (time.monotonic() - started):,.0f} scores a second.")
    app.kit.close()


def soak(db: str, postgres: Postgres | None, stack: ExitStack) -> None:
    write_app(db, APP.format(url=stack.enter_context(mock_judge(0.2)), at_once=64), f"worker={not postgres}")
    workers = [start_worker() for _ in range(2 if postgres else 0)]
    stack.callback(lambda: [worker.kill() for worker in workers])
    app, started = load_module("app.py"), time.monotonic()
    for minute in range(10):
        with ThreadPoolExecutor(8) as server:
            for number in range(minute * 12_000, (minute + 1) * 12_000):
                time.sleep(max(0, started + number / 200 - time.monotonic()))
                server.submit(app.agent, number)
        megabytes = sum(map(resident_megabytes, [os.getpid(), *(worker.pid for worker in workers)]))
        assert {row.seen for row in app.kit.health()} == {number + 1}
        print(f"{time.monotonic() - started:4.0f} s: {megabytes:.0f} MB, {pending(app.kit)} pending", flush=True)
    assert app.kit.flush(120)
    print([(row.scorer, row.seen, row.scored) for row in app.kit.health()])
    app.kit.close()


def main(trial: str, database: str) -> None:
    with ExitStack() as stack:
        stack.enter_context(chdir(stack.enter_context(tempfile.TemporaryDirectory())))
        postgres = Postgres() if database == "postgres" else None
        if postgres:
            stack.callback(postgres.close)
        db = postgres.new_database() if postgres else "scores.db"
        {"kills": kills, "scaling": scaling, "soak": soak, "throughput": throughput}[trial](db, postgres, stack)


if __name__ == "__main__":
    main(*sys.argv[1:])
