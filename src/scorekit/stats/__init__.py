"""Statistics on scores, as pure functions of numbers between 0 and a scale."""

from scorekit.stats.calibration import Agreement, Cutoff, agreement, best_cutoff
from scorekit.stats.corrected import corrected_mean
from scorekit.stats.intervals import Interval, interval_from_sums, mean_interval
from scorekit.stats.paired import Difference, Pairs, Verdict, compare_pairs
from scorekit.stats.streams import Drift, drift

__all__ = [
    "Agreement",
    "Cutoff",
    "Difference",
    "Drift",
    "Interval",
    "Pairs",
    "Verdict",
    "agreement",
    "best_cutoff",
    "compare_pairs",
    "corrected_mean",
    "drift",
    "interval_from_sums",
    "mean_interval",
]
