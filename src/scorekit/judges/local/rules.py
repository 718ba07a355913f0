"""The fitted part of the judge: for each task, a logistic rule over a few named features."""

import json
import math
from collections.abc import Callable, Mapping
from pathlib import Path

from scorekit.core.errors import UsageError, describe

WEIGHTS = Path(__file__).with_name("weights.json")

Features = Mapping[str, float]
Rule = Callable[[Features], float]
"""The probability that an item is supported, toxic, relevant or correct."""


def read_weights(path: Path) -> dict[str, dict[str, float]]:
    """The weights in a file, which must name the same tasks and features as the shipped ones."""
    shipped = json.loads(WEIGHTS.read_bytes())
    try:
        given = json.loads(path.read_bytes())
        return {task: {name: float(given[task][name]) for name in rule} for task, rule in shipped.items()}
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise UsageError(
            f"{path} does not hold the local judge's weights ({describe(error)}). "
            "Write them with benchmarks/fit_local_judge.py."
        ) from error


def logistic(weights: Mapping[str, float]) -> Rule:
    return lambda features: probability(
        weights["intercept"] + sum(weights[name] * value for name, value in features.items())
    )


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
