from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from scorekit.core.errors import StoreError
from scorekit.live.recorder import Recorder
from scorekit.live.roster import Roster
from scorekit.store.counts import read_counts
from scorekit.store.database import Database
from scorekit.store.jobs import Attachment


@dataclass(frozen=True, slots=True)
class Health:
    """What became of the live runs of one target, for one scorer.

    seen = unsampled + sampled, and sampled = pending + scored + skipped + error + lost.
    """

    target: str
    scorer: str
    seen: int
    unsampled: int
    sampled: int
    pending: int
    scored: int
    skipped: int
    error: int
    lost: int
    """Runs that could not be stored."""
    buffered: int
    """Those of the pending that are still only in this process's memory."""
    attached: bool
    """False when this process has no such scorer, and so will never finish its pending jobs."""
    write_failures: int
    """How often this process failed to write to the database."""
    store_error: str | None
    """Why the database cannot be used now. If it cannot be read, the counts are only those in memory."""


def read_health(database: Database, roster: Roster, recorder: Recorder | None) -> list[Health]:
    counts: dict[Attachment, Counter[str]] = defaultdict(Counter)
    problem = recorder.failure if recorder else None
    is_paused = bool(recorder and recorder.committing.acquire(timeout=1))
    try:
        for outcome, unwritten in recorder.unwritten().items() if recorder else ():
            for attachment, number in unwritten.items():
                counts[attachment][outcome] += number
        for attachment, stored in read_counts(database).items():
            counts[attachment].update(stored)
    except StoreError as error:
        problem = str(error)
    finally:
        if recorder and is_paused:
            recorder.committing.release()
    rows = []
    for attachment in sorted(counts.keys() | roster.scorers.keys()):
        count = counts[attachment]
        count["pending"] += count["buffered"]
        outcomes: dict[str, Any] = {name: count[name] for name in ("pending", "scored", "skipped", "error", "lost")}
        sampled = sum(outcomes.values())
        rows.append(
            Health(
                *attachment,
                seen=sampled + count["unsampled"],
                unsampled=count["unsampled"],
                sampled=sampled,
                **outcomes,
                buffered=count["buffered"],
                attached=attachment in roster.scorers,
                write_failures=recorder.failures if recorder else 0,
                store_error=problem,
            )
        )
    return rows
