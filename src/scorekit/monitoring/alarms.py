"""The one alarm rule, which `scorekit drift`, the pages and alerts all follow."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from scorekit.stats.episodes import RECOVERED_AFTER, Episode, episodes, is_back, mostly_bad
from scorekit.stats.samples import Floats
from scorekit.store.alerts import Cause
from scorekit.store.overview import Overview, Stream
from scorekit.store.queue import Attachment
from scorekit.store.store import Store
from scorekit.store.summary import Summary

Kind = Literal["drift", "failed", "errors", "skipped", "backlog"]

WINDOW = 10_000
"""The rule reads at least this many of the latest runs, and under twice as many."""
LATE = 600.0
_FEWEST_LATE = 10
_ALL_SKIPPED = 100
# Four tests share the 5% of false alarms. The values get the largest part.
_MARGINS: dict[Kind, float] = {"drift": 0.4, "failed": 1.8, "errors": 1.8, "skipped": 1.8}
_SHARES = {"failed": "runs that fail", "errors": "scores that are errors", "skipped": "runs that are skipped"}


@dataclass(frozen=True)
class Alarm:
    kind: Kind
    target: str
    scorer: str | None
    """None when the agent itself fails, which all of its scorers see."""
    changed_at: float
    before: float | None
    """The mean value, or the share of the runs, before the change. None if it was so from the start."""
    since: float
    """The same from the change to the end of the episode, or to the latest run. For a backlog, the jobs that wait."""
    ended_at: float | None = None
    position: int | None = None
    """Of the first worse run among the scorer's, from 1."""

    @property
    def cause(self) -> Cause:
        return self.target, self.scorer, self.kind

    @property
    def change(self) -> str:
        """One sentence, which holds no user's text."""
        if self.kind == "backlog":
            return f"{self.since:,.0f} runs wait for their scores, and more keep coming."
        what, form = ("The mean", ".2f") if self.kind == "drift" else (f"The share of {_SHARES[self.kind]}", ".0%")
        was = "" if self.before is None else f" was {self.before:{form}}, and"
        verb = "has been" if self.ended_at is None else "then was" if was else "was"
        return f"{what}{was} {verb} {self.since:{form}}."


@dataclass(frozen=True)
class Reading:
    """What the rule finds in the scores of one stream."""

    alarms: list[Alarm]
    """Those that have ended too, oldest first."""
    times: Floats
    values: Floats
    """These two are of the runs that have a value."""
    runs: int
    latest: dict[Kind, float]
    """Each figure over the last few runs, if there are that many."""

    def is_back_to(self, kind: Kind, before: float | None, since: float) -> bool:
        """For an alarm whose runs are no longer read, as after a retry or with a new version."""
        return kind in self.latest and bool(is_back(self.latest[kind], before or 0, since))


def read_stream(overview: Overview, stream: Stream, summary: Summary, since: float = -math.inf) -> Reading:
    # The window moves in jumps. One that slid would test afresh at every run, and raise more false alarms.
    passed_over = max(summary.count // WINDOW - 1, 0) * WINDOW
    rows = overview.latest_outcomes(stream, summary.count - passed_over, since)
    times, values, is_error, failed = np.array(rows, np.float64).reshape(-1, 4).T
    alarms = []
    for kind, each in find_episodes(values, is_error, failed, summary.higher_is_better, summary.scale):
        scorer, start = None if kind == "failed" else stream.scorer, float(times[each.start])
        end = None if each.end is None else float(times[each.end])
        position = passed_over + each.start + 1
        alarms.append(Alarm(kind, stream.target, scorer, start, each.before, each.during, end, position))
    series = _series(values, is_error, failed).items()
    latest = {kind: float(each[-RECOVERED_AFTER:].mean()) for kind, (_, each) in series if len(each) >= RECOVERED_AFTER}
    has_value = ~np.isnan(values)
    return Reading(alarms, times[has_value], values[has_value], len(rows), latest)


def find_episodes(
    values: Floats, is_error: Floats, failed: Floats, higher_is_better: bool = True, scale: float = 1
) -> list[tuple[Kind, Episode]]:
    """The rule itself, on three figures for each run. A run that has no value has NaN."""
    found = []
    for kind, (places, figures) in _series(values, is_error, failed).items():
        if kind == "drift":
            of_kind = episodes(figures, higher_is_better, scale, _MARGINS[kind])
        elif kind != "skipped":
            of_kind = mostly_bad(figures, _MARGINS[kind])
        elif len(figures) >= _ALL_SKIPPED and figures.all():  # Most runs may rightly be skipped, but not all.
            of_kind = [Episode(0, None, 1.0)]
        else:
            of_kind = episodes(figures, False, 1, _MARGINS[kind])
        for each in of_kind:
            end = None if each.end is None else int(places[each.end])
            found.append((kind, replace(each, start=int(places[each.start]), end=end)))
    return sorted(found, key=lambda pair: pair[1].start)


def _series(values: Floats, is_error: Floats, failed: Floats) -> dict[Kind, tuple[NDArray[np.intp], Floats]]:
    """For each kind, the runs that count and their figures. A run that failed shows as that alone."""
    ran, lacks_value = failed == 0, np.isnan(values)
    counted: dict[Kind, tuple[NDArray[np.bool_], NDArray[Any]]] = {
        "drift": (ran & ~lacks_value, values),
        "failed": (np.ones_like(ran), failed),
        "errors": (ran, is_error),
        "skipped": (ran & (is_error == 0), lacks_value),
    }
    return {kind: (np.flatnonzero(runs), figures[runs].astype(float)) for kind, (runs, figures) in counted.items()}


def read_backlogs(store: Store) -> dict[Attachment, Alarm | None]:
    """For each scorer whose jobs are getting late: an alarm, or None if that is not clear yet."""
    now, found = time.time(), {}
    for attachment, (count, oldest, late, later) in (
        Overview(store.database).waits(store.queue, now - LATE, LATE / 2).items()
    ):
        if oldest < now - LATE / 2 and count >= _FEWEST_LATE:
            is_growing = min(late, later) >= _FEWEST_LATE
            found[attachment] = Alarm("backlog", *attachment, oldest, None, count) if is_growing else None
    return found


def current_streams(overview: Overview) -> dict[Stream, Summary]:
    """A changed scorer is no change in the agent, so only the current versions of attached scorers count."""
    retired = overview.retired()
    current = {each: version for each, version in overview.current_versions().items() if each not in retired}
    found = overview.summaries("live").items()
    return {stream: summary for stream, summary in sorted(found) if stream.version == current.get(stream.attachment)}


def distinct(alarms: Iterable[Alarm]) -> Sequence[Alarm]:
    """For each cause, the alarm that is open, or else the one that ended last."""
    ordered = sorted(alarms, key=lambda alarm: (alarm.ended_at or math.inf, -alarm.changed_at))
    return list({alarm.cause: alarm for alarm in ordered}.values())


def as_json(alarm: Alarm) -> dict[str, str | float | None]:
    def moment(seconds: float | None) -> str | None:
        return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")

    where = alarm.target if alarm.scorer is None else f"{alarm.scorer} on {alarm.target}"
    began = f"It began at {datetime.fromtimestamp(alarm.changed_at, UTC):%Y-%m-%d %H:%M} UTC."
    if alarm.ended_at is None:
        text = f"Scorekit alarm for {where}. {alarm.change} {began}"
    else:
        what = "The backlog has cleared." if alarm.kind == "backlog" else alarm.change
        text = f"Scorekit: {where} has recovered. {what}"
    return {
        "text": text,
        "kind": alarm.kind,
        "state": "alarm" if alarm.ended_at is None else "recovered",
        "target": alarm.target,
        "scorer": alarm.scorer,
        "before": alarm.before,
        "since": alarm.since,
        "changed_at": moment(alarm.changed_at),
        "ended_at": moment(alarm.ended_at),
    }
