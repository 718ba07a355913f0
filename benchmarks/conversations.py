"""How well `trajectory_accuracy` over whole conversations agrees with whether each task was done.

    python benchmarks/conversations.py FILE

The file is JSON Lines. A row has an `id`, the `messages`, the `expected_tools`, and a `label` of 1 for a task that
was done. A conversation counts as done when its score is 1.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

SCORERS = ("trajectory_accuracy", "trajectory_accuracy(last_turn_only=True)")


def scores(path: Path, scorer: str) -> list[dict[str, object]]:
    with TemporaryDirectory() as folder:
        command = ["scorekit", "eval", str(path), "-s", scorer, "--db", f"{folder}/scores.db", "--format", "jsonl"]
        command += ["--map", "output=messages"]
        printed = subprocess.run([sys.executable, "-m", *command], stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line) for line in printed.splitlines()]


def main(path: Path) -> None:
    with path.open(encoding="utf-8") as file:
        labels = {str(row["id"]): bool(row["label"]) for row in map(json.loads, file)}
    done, failed = sum(labels.values()), len(labels) - sum(labels.values())
    print("| Scorer | Scored | Done, and scored 1 | Not done, and below 1 | Balanced accuracy |\n|---|---|---|---|---|")
    for scorer in SCORERS:
        rows = [row for row in scores(path, scorer) if row["status"] == "scored"]
        outcomes = Counter((labels[str(row["case_id"])], row["value"] == 1) for row in rows)
        passed, caught = outcomes[True, True], outcomes[False, False]
        figures = f"{len(rows)} of {len(labels)} | {passed} of {done} | {caught} of {failed}"
        print(f"| `{scorer}` | {figures} | {(passed / done + caught / failed) / 2:.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
