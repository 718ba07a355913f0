"""What people would have said of every run, from all the scores and a few labels (prediction-powered inference)."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from scorekit.core.errors import UsageError
from scorekit.stats.intervals import Interval, mean_interval
from scorekit.stats.samples import NOISE, Floats, check_paired, finite, numbers, shares

_NORMAL = 1.96


def corrected_mean(values: Iterable[float], labels: Iterable[float | None], scale: float = 1) -> Interval:
    """The mean label over all runs, with a 95% interval that is never wider than that of the labels alone.

    Args:
        values: A score for every run, on any scale and in either direction.
        labels: For the same runs, None unless the run was drawn at random and labelled.
        scale: The highest label. True counts as 1.
    """
    scores, said = finite(values), numbers(labels)
    check_paired(scores, said)
    is_labelled = ~np.isnan(said)
    if not is_labelled.any():
        raise UsageError("A corrected mean needs labels. Label some runs that were drawn at random.")
    truth = shares(said[is_labelled], scale)
    best = own = mean_interval(truth)
    if np.ptp(scores) > NOISE * np.abs(scores).max() and not is_labelled.all():
        scores = (scores - scores.min()) / np.ptp(scores)
        is_reversed = (truth - own.mean) @ scores[is_labelled] < 0
        helped = _with_scores(1 - scores if is_reversed else scores, truth, is_labelled)
        best = min(own, helped, key=lambda each: each.high - each.low)
    return Interval(best.mean * scale, best.low * scale, best.high * scale)


def _with_scores(scores: Floats, truth: Floats, is_labelled: NDArray[np.bool_]) -> Interval:
    """The interval of what the weighted scores leave unexplained, moved by the mean of all scores.

    Like every mean's, it allows for one more value at each end. Here those are runs that the judge gets as wrong as
    can be, so a judge that has agreed with every label so far is not taken for perfect.
    """
    drawn, count = scores[is_labelled], len(truth)
    weight = _weight(drawn, truth)
    # The weight was fitted to these very labels, so they lie closer to its line than new ones would.
    left = truth - weight * drawn
    left = left.mean() + (left - left.mean()) * math.sqrt((count + 1) / max(count - 1, 1))
    # Each limit has a scale of its own, from the values to its imagined one, which keeps the skew of rare mistakes.
    lowest, highest = min(-weight, left.min() - NOISE), max(1, left.max() + NOISE)
    down = mean_interval(left - lowest, left.max() - lowest)
    up = mean_interval(left - left.min(), highest - left.min())
    mean = min(max(float(left.mean() + weight * scores.mean()), 0), 1)
    # The scores' own mean is an estimate too.
    of_scores = _NORMAL * math.sqrt(max(truth.var() - left.var(), weight**2 * scores.var()) / len(scores))
    below, above = math.hypot(down.mean - down.low, of_scores), math.hypot(up.high - up.mean, of_scores)
    return Interval(mean, max(mean - below, 0), min(mean + above, 1))


def _weight(drawn: Floats, truth: Floats) -> float:
    """The slope of labels on scores, with half of each of those two imagined runs, and never below 0."""
    spread = np.cov([*drawn, 0, 1], [*truth, 1, 0], aweights=[*np.ones(len(truth)), 0.5, 0.5])
    return max(float(spread[0, 1] / spread[0, 0]), 0)
