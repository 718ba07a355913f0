"""Choosing the errors to score again."""

from scorekit.store.queries import ScoreFilter, conditions
from scorekit.store.store import Store
from scorekit.store.tables import scores
from scorekit.store.upkeep import requeue_errors


def requeue_matching(store: Store, filters: ScoreFilter) -> int:
    """An experiment's errors are left alone: no worker would take their jobs."""
    return requeue_errors(store, [*conditions(filters), scores.c.source != "experiment"])
