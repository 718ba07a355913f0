"""The share of all stored runs that people would call good, from those that were drawn at random."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from itertools import groupby, pairwise
from statistics import fmean

import numpy as np

from scorekit.core.errors import UsageError
from scorekit.stats import Interval, corrected_mean
from scorekit.stats.strata import draw_weights
from scorekit.store.graded import Covered
from scorekit.store.review import SITTING

_MOST_UNSAMPLED = 0.1
_WINDOWS = tuple(days * 86_400 for days in (1, 7, 30))
"""How far back a sitting can choose to draw."""


def rate_of_good(runs: Sequence[Covered], shares: Mapping[str, float], drawn_at: Mapping[str, float]) -> Interval:
    """The runs are in order of target and time. Raises if too many lie where nothing was drawn."""
    by_target = (list(own) for _, own in groupby(runs, lambda run: run.target))
    weights = [weight for own in by_target for weight in _weights(own, drawn_at)]
    sampled = [(run, weight) for run, weight in zip(runs, weights, strict=True) if weight < np.inf]
    unknown = 1 - len(sampled) / len(runs)
    if unknown > _MOST_UNSAMPLED:
        raise UsageError(f"The random draws do not cover {unknown:.0%} of the runs. {_widest_gap(runs, weights)}")
    # A run without a value gets one that says nothing, so that its label counts like any other.
    neutral = fmean([run.value for run, _ in sampled if run.value is not None] or [0])
    rate = corrected_mean(
        [neutral if run.value is None else run.value for run, _ in sampled],
        [shares.get(run.id) for run, _ in sampled],
        weights=[weight for _, weight in sampled],
    )
    # The few runs that no draw speaks for may be all bad, or all good.
    return Interval(rate.mean, rate.low * (1 - unknown), rate.high + (1 - rate.high) * unknown)


def _weights(runs: Sequence[Covered], drawn_at: Mapping[str, float]) -> list[float]:
    """For the runs of one target."""
    edges = _edges([drawn_at[run.id] for run in runs if run.id in drawn_at])
    if not edges:
        return [np.inf] * len(runs)
    times, is_drawn = np.array([run.created_at for run in runs]), np.array([run.id in drawn_at for run in runs])
    return list(draw_weights(times, is_drawn, np.array(edges)).tolist())


def _edges(draws: Collection[float]) -> list[float]:
    """Where each sitting's reach ended, and where it may have begun."""
    breaks = [pair for pair in pairwise([-np.inf, *sorted(draws), np.inf]) if pair[1] - pair[0] > SITTING]
    return [end for end, _ in breaks[1:]] + [start - window for _, start in breaks[:-1] for window in _WINDOWS]


def _widest_gap(runs: Sequence[Covered], weights: Sequence[float]) -> str:
    spans = groupby(zip(runs, weights, strict=True), lambda pair: (pair[0].target, pair[1] == np.inf))
    gap = max(([run for run, _ in span] for (_, is_gap), span in spans if is_gap), key=len)
    own = [run for run in runs if run.target == gap[0].target]
    if len(gap) == len(own):
        return f"No run of {gap[0].target!r} was drawn. Review a random sample of it, or name another with target=."
    first, last = (f"{datetime.fromtimestamp(run.created_at):%Y-%m-%d %H:%M:%S}" for run in (gap[0], gap[-1]))
    return (
        f"No run of {gap[0].target!r} from {first} to {last} was drawn. Review a random sample of any time, or leave "
        f"those out with {'until' if gap[-1] is own[-1] else 'since'}=."
    )
