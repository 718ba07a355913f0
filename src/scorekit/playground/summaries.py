"""A scorer at a glance."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from scorekit.kit import Scorekit
from scorekit.playground.recent import WINDOW, Alarm, RecentValues
from scorekit.stats import Interval, interval_from_sums
from scorekit.store.jobs import Attachment
from scorekit.store.marks import Marks
from scorekit.store.overview import Overview, Sums, Tally
from scorekit.store.totals import DAY

_FEWEST_DAYS = 3
"""With fewer days of scores than this, a trend shows the latest scores in groups instead."""
_GROUPS = 30


@dataclass(frozen=True)
class Point:
    time: float
    count: int
    mean: float
    low: float
    high: float


@dataclass
class Summary:
    """Counts and costs cover every version of the scorer. The other figures cover each target's newest."""

    name: str
    scale: float
    higher_is_better: bool
    description: str = ""
    targets: list[str] = field(default_factory=list)
    scored: int = 0
    skipped: int = 0
    errors: int = 0
    pending: int = 0
    tokens: int = 0
    cost: float | None = 0.0
    """In US dollars. None when a price is unknown."""
    interval: Interval | None = None
    outdated: int = 0
    """Scores from older versions, which the mean leaves out."""
    trend: list[Point] = field(default_factory=list)
    trend_is_daily: bool = False
    histogram: list[int] | None = None
    drift: list[Alarm] | None = None
    """None while it is being checked."""
    marked_right: int = 0
    marked_wrong: list[int] = field(default_factory=list)
    """The ids of those scores."""
    agreement: Interval | None = None


class Summaries:
    def __init__(self, kit: Scorekit) -> None:
        self._roster = kit.live.roster
        self._overview = Overview(kit.store.database)
        self._marks = Marks(kit.store.database)
        self._recent = RecentValues(self._overview)

    def read(self, source: str, scorer: str | None = None, target: str | None = None) -> list[Summary]:
        """Every scorer's, or in more detail one's. A name that is used with two scales has two summaries."""
        descriptions = self._overview.descriptions() | self._roster.descriptions()
        pending = self._overview.pending(source)
        tallies: dict[Attachment, list[Tally]] = defaultdict(list)
        for tally in self._overview.tallies(source, scorer):
            tallies[tally.stream.target, tally.stream.scorer].append(tally)
        summaries: dict[tuple[str, float, bool], Summary] = {}
        newest: dict[tuple[str, float, bool], list[Tally]] = defaultdict(list)
        for attachment in sorted({*tallies, *pending, *self._roster.scorers}):
            if target in (None, attachment[0]) and scorer in (None, attachment[1]):
                current = self._newest(tallies[attachment])
                traits = current or self._roster.scorers.get(attachment)
                key = (attachment[1], traits.scale, traits.higher_is_better) if traits else (attachment[1], 1, True)
                summary = summaries.setdefault(key, Summary(*key))
                summary.description = summary.description or descriptions.get(attachment, "")
                summary.targets.append(attachment[0])
                summary.pending += pending[attachment]
                _count(summary, tallies[attachment])
                newest[key] += [current] if current else []
        self._add_figures([(summary, newest[key]) for key, summary in summaries.items()], detailed=scorer is not None)
        return [summaries[key] for key in sorted(summaries)]

    def _newest(self, tallies: Sequence[Tally]) -> Tally | None:
        version = tallies and self._overview.newest_version(tallies)
        return next((tally for tally in tallies if tally.stream.version == version), None)

    def _add_figures(self, summaries: Sequence[tuple[Summary, list[Tally]]], detailed: bool) -> None:
        recent = self._recent.of([tally for _, tallies in summaries for tally in tallies])
        marks = self._marks.latest()
        for summary, tallies in summaries:
            whole = _added([Sums(tally.scored, tally.total, tally.squares) for tally in tallies])
            summary.outdated = summary.scored - whole.scored
            summary.interval = interval_from_sums(*whole, summary.scale) if whole.scored else None
            known = [recent[tally.stream] for tally in tallies if tally.stream in recent]
            summary.drift = [each.alarm for each in known if each.alarm] if len(known) == len(tallies) else None
            groups = self._days(tallies, 365 if detailed else 30)
            summary.trend_is_daily = len(groups) >= _FEWEST_DAYS
            if not summary.trend_is_daily:
                groups = _grouped(sorted(value for each in known for value in each.values)[-WINDOW:])
            summary.trend = [_point(time, sums, summary.scale) for time, sums in groups]
            if detailed:
                tenths = [self._overview.by_tenth(tally.stream) for tally in tallies]
                summary.histogram = [sum(each[n].scored for each in tenths if n in each) for n in range(10)]
            versions = {tally.stream.version for tally in tallies}
            versions |= {scorer.version for scorer in self._roster.scorers.values() if scorer.name == summary.name}
            if own := [mark for mark in marks if mark.scorer == summary.name and mark.version in versions]:
                summary.marked_wrong = [mark.score_id for mark in own if not mark.agrees]
                summary.marked_right = right = len(own) - len(summary.marked_wrong)
                summary.agreement = interval_from_sums(len(own), right, right)

    def _days(self, tallies: Sequence[Tally], count: int) -> list[tuple[float, Sums]]:
        first_day = max((tally.last_day for tally in tallies), default=0) - count + 1
        days: dict[int, list[Sums]] = defaultdict(list)
        for tally in tallies:
            for day, sums in self._overview.by_day(tally.stream, first_day).items():
                days[day].append(sums)
        return [(day * DAY, _added(days[day])) for day in sorted(days)]


def _count(summary: Summary, tallies: Sequence[Tally]) -> None:
    for tally in tallies:
        summary.scored += tally.scored
        summary.skipped += tally.skipped
        summary.errors += tally.errors
        summary.tokens += tally.tokens
        summary.cost = None if summary.cost is None or tally.unpriced else summary.cost + tally.cost


def _added(parts: Sequence[Sums]) -> Sums:
    return Sums(*map(sum, zip(Sums(0, 0, 0), *parts, strict=True)))


def _grouped(values: Sequence[tuple[float, float]]) -> list[tuple[float, Sums]]:
    count = min(len(values), _GROUPS)
    groups = [
        values[math.ceil(n * len(values) / count) : math.ceil((n + 1) * len(values) / count)] for n in range(count)
    ]
    return [(group[-1][0], _added([Sums(1, value, value**2) for _, value in group])) for group in groups]


def _point(time: float, sums: Sums, scale: float) -> Point:
    interval = interval_from_sums(*sums, scale)
    return Point(time, sums.scored, interval.mean, interval.low, interval.high)
