"""Time and peak memory of `scorekit eval` on 100,000 and 1,000,000 rows.

python benchmarks/large_evaluation.py [ROWS ...]
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def write_dataset(path: Path, rows: int) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["input", "output", "expected"])
        writer.writerows(
            [f"What is twice {n}?", f"It is {2 * n + (n % 10 == 0)}.", f"It is {2 * n}."] for n in range(rows)
        )


def measure(rows: int) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        data, report = Path(folder, "cases.csv"), Path(folder, "scores.jsonl")
        write_dataset(data, rows)
        arguments = ["eval", str(data), "-s", "exact_match", "--format", "jsonl", "--db", f"{folder}/scores.db"]
        started = time.perf_counter()
        with report.open("w") as output:
            process = subprocess.Popen([sys.executable, "-m", "scorekit", *arguments], stdout=output)
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        with report.open() as lines:
            if status or sum(1 for _ in lines) != rows:
                raise SystemExit("The evaluation failed, or lost rows.")
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def main() -> None:
    for rows in map(int, sys.argv[1:] or (100_000, 1_000_000)):
        seconds, cpu, megabytes = measure(rows)
        print(f"{rows:>9,} rows: {seconds:.1f} s, {cpu:.1f} s of CPU, {megabytes:.0f} MB at the peak", flush=True)


if __name__ == "__main__":
    main()
