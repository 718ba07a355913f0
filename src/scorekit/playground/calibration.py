"""A scorer against people's labels, as its page shows it."""

from dataclasses import dataclass
from typing import cast

from scorekit.checks.accuracy import StoredCalibration, calibrate_stored
from scorekit.core.errors import UsageError
from scorekit.playground.site import Site
from scorekit.store.filters import ScoreFilter

_WHICH_RUNS = ("source", "target", "since", "until", "where", "version")
"""A filter on the scores themselves, or on labels, would pick the sample by its outcome."""


@dataclass
class Calibration:
    names: list[str]
    """The labels that are pass or fail."""
    label: str | None = None
    accuracy: StoredCalibration | None = None
    problem: str | None = None


def calibration(site: Site, scorer: str, label: str | None, filters: ScoreFilter, cutoff: float | None) -> Calibration:
    """Without a label, against the one that was reviewed last."""
    store = site.kit.store
    found = Calibration([name for name, kind in store.labels.kinds().items() if kind == "bool"])
    found.label = label or site.reviews.latest(found.names) or next(iter(found.names), None)
    if found.label:
        chosen = cast(ScoreFilter, {name: value for name, value in filters.items() if name in _WHICH_RUNS})
        try:
            found.accuracy = calibrate_stored(store, scorer, found.label, chosen, cutoff)
        except UsageError as error:
            found.problem = str(error)
    return found
