"""How well a judge agrees with labelled files, beside a baseline that only counts shared words.

    python -m benchmarks.accuracy FOLDER [--judge openai:gpt-4o]

labelled.py describes the files. The baseline's cut-off is cross-validated on each file.
"""

import argparse
import re
import time
from pathlib import Path

from benchmarks.labelled import LabelledSet, read_sets
from scorekit.core.errors import UsageError
from scorekit.core.run import Run
from scorekit.stats import agreement, best_cutoff


def covered(text: str, by: str) -> float:
    wanted, found = (set(re.findall(r"\w+", part.lower())) for part in (text, by))
    return len(wanted & found) / max(len(wanted), 1)


def overlap(task: str, run: Run) -> float | None:
    match task:
        case "faithfulness":
            return covered(run.output_text, " ".join(run.context))
        case "relevance":
            return covered(run.input_text, run.output_text)
        case "correctness":
            return max((covered(golden, run.output_text) for golden in run.expected_texts), default=0)
    return None


def baseline(labelled: LabelledSet) -> str:
    values = [overlap(labelled.task, row.run) for row in labelled.rows]
    if None in values:
        return ""
    groups = [row.group for row in labelled.rows]
    return f"{best_cutoff(values, labelled.labels, groups=groups).balanced_accuracy:.2f}"


def measure(labelled: LabelledSet, judge: str | None) -> list[str]:
    try:
        # The first score loads the models, which is no part of the rate.
        first = labelled.scorer(judge).score(labelled.rows[0].run)
    except UsageError:
        return ["refused", "", "", baseline(labelled), "", "", ""]
    if first.error:
        raise SystemExit(first.error)
    started = time.perf_counter()
    scores = labelled.score(judge)
    rate = len(scores) / (time.perf_counter() - started)
    found = agreement(labelled.labels, map(labelled.predicted, scores))
    statuses = [score.status for score in scores]
    return [
        f"{found.balanced_accuracy:.3f}",
        f"{found.low:.2f} to {found.high:.2f}",
        f"{found.kappa:.2f}",
        baseline(labelled),
        str(statuses.count("skipped")),
        str(statuses.count("error")),
        f"{rate:.1f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, help="labelled files, or folders of them")
    parser.add_argument("--judge", help="by default SCOREKIT_JUDGE, else local")
    arguments = parser.parse_args()

    sets = read_sets(arguments.paths)
    print("| Set | Rows | Balanced accuracy | 95% interval | Kappa | Token overlap | Skipped | Errors | Rows/s |")
    print("|---" * 9 + "|")
    for labelled in sets:
        cells = [labelled.name, str(len(labelled.rows)), *measure(labelled, arguments.judge)]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
