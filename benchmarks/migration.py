"""Times the upgrade of a database with a million runs and judged scores.

python -m benchmarks.migration sqlite|postgres
"""

import sys
import tempfile
import time
from contextlib import ExitStack, chdir

from scorekit import Scorekit
from tests.support.dumps import multiply, restore
from tests.support.postgres import Postgres


def main(database: str, count: str = "1000000") -> None:
    with ExitStack() as stack:
        stack.enter_context(chdir(stack.enter_context(tempfile.TemporaryDirectory())))
        db = "scores.db"
        if database == "postgres":
            stack.callback((postgres := Postgres()).close)
            db = postgres.new_database()
        restore("0001", db)
        multiply(db, int(count))
        started = time.perf_counter()
        with Scorekit(db) as kit:
            print(f"{kit.health()[0].scored:,} scores were upgraded in {time.perf_counter() - started:.0f} s.")
            started = time.perf_counter()
            print(f"{kit.prune(thread_id='t-7')} runs were pruned in {time.perf_counter() - started:.0f} s.")


if __name__ == "__main__":
    main(*sys.argv[1:])
