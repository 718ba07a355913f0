"""The fitted part of the judge: for each task, a logistic rule over a few named features."""

import json
import math
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from scorekit.core.errors import UsageError, describe

WEIGHTS = Path(__file__).with_name("weights.json")

Features = Mapping[str, float]
Rule = Callable[[Features], float]
"""The probability that an item is supported, toxic, relevant or correct."""


def read_weights(path: Path) -> dict[str, dict[str, float]]:
    try:
        tasks = json.loads(path.read_bytes())
        return {task: {name: float(weight) for name, weight in rule.items()} for task, rule in tasks.items()}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise UsageError(
            f"{path} is not a weights file ({describe(error)}). benchmarks/fit_local_judge.py writes one."
        ) from error


def logistic(weights: Mapping[str, float]) -> Rule:
    return partial(_probability, weights)


def _probability(weights: Mapping[str, float], features: Features) -> float:
    logit = weights["intercept"] + sum(weights.get(name, 0) * value for name, value in features.items())
    return (1 + math.tanh(logit / 2)) / 2
