"""Refit the local judge's rules to labelled files, and report their accuracy on rows they were not fitted on.

    python benchmarks/fit_local_judge.py FOLDER tests/local/everyday --write weights.json

All the files of a task share one rule. Rows of one `group` are held out together.
"""

import argparse
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from labelled import LabelledSet, read_sets
from scipy.optimize import minimize
from scipy.special import expit

from scorekit.core.run import Run
from scorekit.judges.local import LocalJudge
from scorekit.judges.local.rules import WEIGHTS, Features, logistic, read_weights
from scorekit.stats import agreement

RULES = {"faithfulness": "support", "correctness": "correctness", "relevance": "relevance", "toxicity": "toxicity"}
FOLDS = 5
PENALTY = 0.003
"""On the squares of the weights, with each feature scaled to a deviation of 1."""


@dataclass(frozen=True)
class Example:
    source: LabelledSet
    run: Run
    label: bool
    fold: int
    items: list[Features]
    """What the rule was asked about. Empty if the row was settled without it."""


def record(judge: LocalJudge, rule: str, labelled: LabelledSet) -> list[Example]:
    """Score each row, noting the features that reach the rule."""
    scorer, examples = labelled.scorer(judge), []
    seen: list[Features] = []
    judge.rules[rule] = lambda features: seen.append(features) or 0.0
    for run, label, group in zip(labelled.runs, labelled.labels, labelled.groups, strict=True):
        if error := scorer.score(run).error:
            raise SystemExit(error)
        examples.append(Example(labelled, run, label, zlib.crc32(group.encode()) % FOLDS, seen.copy()))
        seen.clear()
    return examples


def fit(examples: Sequence[Example], every_item: bool) -> dict[str, float]:
    """Logistic regression on rows, in which a set's two labels count the same, and a set by the root of its size.

    A row is positive if every one of its items is, or else if any is, so one item stands for it.
    """
    examples = [example for example in examples if example.items]
    names = list(examples[0].items[0])
    features = np.array([[item[name] for name in names] for row in examples for item in row.items], float)
    mean, deviation = features.mean(axis=0), features.std(axis=0) + 1e-9
    design = np.c_[np.ones(len(features)), (features - mean) / deviation]
    row_of = np.repeat(np.arange(len(examples)), [len(row.items) for row in examples])
    firsts = np.searchsorted(row_of, np.arange(len(examples)))
    labels = np.array([row.label for row in examples])
    importance = np.array([len(row.source.labels) ** 0.5 / row.source.labels.count(row.label) for row in examples])
    importance /= importance.sum()

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        order = np.lexsort((design @ weights * (1 if every_item else -1), row_of))
        deciding = design[order[firsts]]
        logits, slopes = deciding @ weights, np.r_[0, weights[1:]]
        return (
            importance @ (np.logaddexp(0, logits) - labels * logits) + PENALTY * slopes @ slopes,
            importance * (expit(logits) - labels) @ deciding + 2 * PENALTY * slopes,
        )

    intercept, *scaled = minimize(loss, np.zeros(len(names) + 1), jac=True).x
    slopes = np.array(scaled) / deviation
    return dict(zip(["intercept", *names], np.r_[intercept - slopes @ mean, slopes].round(3).tolist(), strict=True))


def cross_validate(judge: LocalJudge, rule: str, examples: Sequence[Example]) -> list[bool]:
    """Each row's prediction by the real scorer, under weights fitted without the row's group."""
    rules = [
        logistic(fit([row for row in examples if row.fold != fold], every_item=rule == "support"))
        for fold in range(FOLDS)
    ]
    scorer, predictions = examples[0].source.scorer(judge), []
    for row in examples:
        judge.rules[rule] = rules[row.fold]
        predictions.append(row.source.predicted(scorer.score(row.run)))
    return predictions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, help="labelled files, or folders of them")
    parser.add_argument("--write", type=Path, metavar="FILE", help=f"the shipped rules are in {WEIGHTS}")
    arguments = parser.parse_args()

    judge, weights, sets = LocalJudge(), read_weights(WEIGHTS), read_sets(arguments.paths)
    judge.encoders.run = cache(judge.encoders.run)
    for task, rule in RULES.items():
        sources = [labelled for labelled in sets if labelled.task == task]
        if not sources:
            continue
        examples = [example for labelled in sources for example in record(judge, rule, labelled)]
        predictions = cross_validate(judge, rule, examples)
        for labelled in sources:
            own = [guess for guess, row in zip(predictions, examples, strict=True) if row.source is labelled]
            held_out = agreement(labelled.labels, own)
            print(f"{labelled.name:28} {held_out.balanced_accuracy:.3f} ({held_out.low:.2f} to {held_out.high:.2f})")
        weights[rule] = fit(examples, every_item=rule == "support")
    if arguments.write:
        arguments.write.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
