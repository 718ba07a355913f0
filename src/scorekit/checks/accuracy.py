"""A scorer's stored scores against people's stored labels."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from scorekit.checks.rate import rate_of_good
from scorekit.core.errors import UsageError, did_you_mean
from scorekit.core.score import Score
from scorekit.stats import Interval, agreement
from scorekit.store.filters import ScoreFilter
from scorekit.store.graded import Graded, covered_runs, graded_scores, graded_versions
from scorekit.store.labels import Label, by_run, verdict
from scorekit.store.review import Reviews
from scorekit.store.store import Store

_SHOWN = 100


@dataclass(frozen=True)
class Accuracy:
    """How often one version of a scorer says what people said."""

    version: str
    count: int
    """Runs with a value and a verdict from people."""
    faults: int
    """Those that people called bad."""
    missed: int
    """Faults that the scorer passed."""
    false_alarms: int
    """Good runs that the scorer failed."""
    balanced_accuracy: float | None
    """None, like its interval and kappa, unless people found both good and bad runs."""
    low: float | None
    high: float | None
    kappa: float | None


class Disagreement(NamedTuple):
    is_good: bool
    """People's verdict."""
    score: Score
    labels: list[Label]


@dataclass(frozen=True)
class Corrected:
    """The share of the stored runs that people would call good, if it can be known."""

    rate: Interval | None
    draws: int
    """Runs that were drawn at random and labelled."""
    why_not: str | None = None
    unanswered: int = 0
    """Runs that were drawn and have no answer. If the hard ones were skipped, the rate leans to the easy."""


@dataclass(frozen=True)
class StoredCalibration(Accuracy):
    scorer: str
    label: str
    cutoff: float
    """A value from here up is high: good, or for a scorer where lower is better, bad."""
    tied: int
    """Runs that are left out since people are evenly split."""
    corrected: Interval | None
    """The share of the stored runs that people would call good, from random draws alone."""
    why_uncorrected: str | None
    draws: int
    unanswered: int
    versions: dict[str, Accuracy] = field(repr=False)
    """This version and then others, all on the labelled runs that every one of them scored."""
    disagreements: list[Disagreement] = field(repr=False)
    """At most 100, those furthest from the cut-off first."""


def calibrate_stored(
    store: Store, scorer: str, label: str, filters: ScoreFilter, cutoff: float | None = None
) -> StoredCalibration:
    """For the version that the filters name, else the current one."""
    filters = _of_one_version(store, scorer, label, filters)
    version = filters["version"] or ""
    said = by_run(store.labels.find(name=label))
    truth = {key: verdict(each.value for each in labels) for key, labels in said.items()}
    known = {key: bool(is_good) for key, is_good in truth.items() if is_good is not None}
    by_version: dict[str, dict[str, Graded]] = {version: {}}
    for each in graded_scores(store.database, filters | {"version": None}, label):
        by_version.setdefault(each.version, {})[each.run_id] = each
    own = {key: each for key, each in by_version[version].items() if key in known}
    corrected = _corrected(store, label, filters)
    some = list(own.values()) or (graded_scores(store.database, filters) if corrected.rate else [])
    if not some:
        raise UsageError(
            f"No run has both a value from version {version} of {scorer!r} and a verdict on {label!r}. Label some "
            "runs that it scored, or score the labelled ones with `scorekit backfill`."
        )
    scale = some[0].scale
    if cutoff is not None and not (isinstance(cutoff, int | float) and 0 < cutoff <= scale):
        raise UsageError(f"The cut-off of {scorer!r} is above 0 and at most {scale:g}, not {cutoff!r:.80}.")
    share = 0.5 if cutoff is None else cutoff / scale
    if not (corrected.rate or _has_both(known, own)):
        raise UsageError(
            f"All {len(own):,} runs that {scorer!r} scored and that have a verdict on {label!r} are "
            f"{known[next(iter(own))]}. Agreement needs both good and bad ones, so label more. {corrected.why_not}"
        )
    wrong = [each for key, each in own.items() if each.passes(share) != known[key]]
    wrong = sorted(wrong, key=lambda each: -abs(each.value / scale - share))[:_SHOWN]
    return StoredCalibration(
        **vars(_accuracy(version, own, known, own, share)),
        scorer=scorer,
        label=label,
        cutoff=scale / 2 if cutoff is None else cutoff,
        tied=sum(truth.get(key, True) is None for key in by_version[version]),
        corrected=corrected.rate,
        why_uncorrected=corrected.why_not,
        draws=corrected.draws,
        unanswered=corrected.unanswered,
        versions=_side_by_side(by_version, known, share) if _has_both(known, own) else {},
        disagreements=[
            Disagreement(known[each.run_id], score, said[each.run_id])
            for each in wrong
            if (score := store.queries.score(each.id))
        ],
    )


def corrected_rate(store: Store, scorer: str, label: str, filters: ScoreFilter) -> Corrected:
    return _corrected(store, label, _of_one_version(store, scorer, label, filters))


def _corrected(store: Store, label: str, filters: ScoreFilter) -> Corrected:
    """Where people differ on a run, it counts as the share of them that called it good."""
    drawn = by_run(each for each in store.labels.draws(label) if isinstance(each.value, bool))
    every = covered_runs(store.database, filters) if drawn else []
    shares = {run.id: fmean(bool(each.value) for each in drawn[run.id]) for run in every if run.id in drawn}
    if not shares:
        return Corrected(None, 0, f"No such run was drawn at random and labelled {label!r}. Review a random sample.")
    reviews = Reviews(store.database)
    offered_at = reviews.drawn_at(label)
    try:
        rate = rate_of_good(every, shares, {key: offered_at.get(key, drawn[key][-1].created_at) for key in shares})
    except UsageError as error:
        return Corrected(None, len(shares), str(error))
    unanswered = set(reviews.unanswered_draws(label))
    return Corrected(rate, len(shares), None, sum(run.id in unanswered for run in every))


def _of_one_version(store: Store, scorer: str, label: str, filters: ScoreFilter) -> ScoreFilter:
    kinds = store.labels.kinds()
    if label not in kinds:
        raise UsageError(f"No label is named {label!r}. {did_you_mean(str(label), kinds)}")
    if kinds[label] != "bool":
        raise UsageError(f"The label {label!r} is a {kinds[label]}. Calibration needs one that is True or False.")
    filters = filters | {"scorer": scorer}
    store.queries.check(filters)
    stored, current = graded_versions(store.database, filters)
    if (version := filters.get("version")) is not None:
        if (version := str(version)) not in stored:
            raise UsageError(f"{scorer!r} has no values from a version {version!r}. {did_you_mean(version, stored)}")
        return filters | {"version": version}
    if len(current) != 1:
        raise UsageError(f"{scorer!r} has the versions {', '.join(sorted(current))}. Name a target, or a version.")
    return filters | {"version": current.pop()}


def _side_by_side(
    by_version: Mapping[str, Mapping[str, Graded]], known: Mapping[str, bool], share: float
) -> dict[str, Accuracy]:
    """A version is left out if it would leave no runs of both kinds in common."""
    shared, compared = set(known), []
    for version, scored in by_version.items():
        if _has_both(known, shared & scored.keys()):
            shared &= scored.keys()
            compared.append(version)
    return {version: _accuracy(version, by_version[version], known, shared, share) for version in compared}


def _has_both(known: Mapping[str, bool], keys: Collection[str]) -> bool:
    return len({known[key] for key in keys}) == 2


def _accuracy(
    version: str, scored: Mapping[str, Graded], known: Mapping[str, bool], keys: Collection[str], share: float
) -> Accuracy:
    truth, passes = [known[key] for key in keys], [scored[key].passes(share) for key in keys]
    pairs = list(zip(truth, passes, strict=True))
    counts = len(keys), truth.count(False), pairs.count((False, True)), pairs.count((True, False))
    if not _has_both(known, keys):
        return Accuracy(version, *counts, None, None, None, None)
    found = agreement(truth, passes)
    return Accuracy(version, *counts, found.balanced_accuracy, found.low, found.high, found.kappa)
