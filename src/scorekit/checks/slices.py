"""A comparison, for each value of a key of the cases' metadata."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

from scorekit.checks.baselines import Baseline, case_values
from scorekit.checks.compare import Comparison
from scorekit.stats import Pairs, Verdict, compare_pairs
from scorekit.store.summary import grouped


@dataclass(frozen=True)
class SliceChange:
    scorer: str
    key: str
    value: str | None
    """None for the cases that lack the key, and for the rest."""
    left_out: int
    """If these are the rest, how many values they have."""
    verdict: Verdict
    before: float
    after: float
    difference: float
    low: float
    """Like the verdict, the interval is corrected for the number of scorers and slices."""
    high: float
    pairs: int


def compare_by(comparison: Comparison, key: str) -> list[SliceChange]:
    """By the later experiment's metadata, over the cases that have a value in both."""
    texts = comparison.after.values_of(key)
    old = {case_id: shares for (_, case_id), shares in _shares(comparison.before).items()}
    paired = defaultdict(list)
    for (number, case_id), shares in _shares(comparison.after).items():
        for scorer in shares.keys() & old.get(case_id, {}).keys():
            scale = comparison.after.summary[scorer].scale
            paired[scorer].append((texts.get(number), (old[case_id][scorer] * scale, shares[scorer] * scale)))
    slices: dict[tuple[str, str | None, int], Pairs] = {}
    for scorer in (name for name, change in comparison.items() if change.pairs):
        summary, (shown, missing, rest, left_out) = comparison.after.summary[scorer], grouped(paired[scorer])
        for value, others, pairs in (
            *((v, 0, p) for v, p in shown.items()),
            (None, left_out, rest),
            (None, 0, missing),
        ):
            if pairs:
                before, after = zip(*pairs, strict=True)
                slices[scorer, value, others] = Pairs(before, after, summary.higher_is_better, summary.scale)
    tests = compare_pairs({repr(name): pairs for name, pairs in slices.items()}).values()
    return [
        SliceChange(
            scorer,
            key,
            value,
            others,
            test.verdict if comparison.is_complete else "unclear",
            fmean(pairs.before),
            fmean(pairs.after),
            test.difference,
            test.low,
            test.high,
            test.pairs,
        )
        for ((scorer, value, others), pairs), test in zip(slices.items(), tests, strict=True)
    ]


def _shares(experiment: Baseline) -> dict[tuple[int, str], dict[str, float]]:
    """By each case's number and id, its values as shares of their scales."""
    summaries = experiment.summary
    return {
        case: {
            scorer: value / summaries[scorer].scale
            for scorer, value in case_values(list(outcomes), summaries).items()
            if value is not None
        }
        for case, outcomes in groupby(experiment.outcomes(), lambda each: (each.place.case, each.case_id))
    }
