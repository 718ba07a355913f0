"""A scorer at a glance."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from scorekit.judges.budget import DAY
from scorekit.kit import Scorekit
from scorekit.monitoring.alarms import Alarm, distinct, read_backlogs
from scorekit.playground.recent import RecentValues
from scorekit.stats import Interval, interval_from_sums
from scorekit.store.labels import Marks
from scorekit.store.overview import Overview, Stream, Sums
from scorekit.store.queue import Attachment
from scorekit.store.summary import Summary

_FEWEST_DAYS = 3
"""With fewer days of scores than this, a trend shows the latest scores in groups instead."""
_GROUPS = 30
_GROUPED = 2000

Streams = dict[Stream, Summary]


@dataclass(frozen=True)
class Point:
    time: float
    count: int
    mean: float
    low: float
    high: float


@dataclass
class ScorerFigures:
    """Counts and costs cover every version of the scorer. The other figures cover each target's current one."""

    name: str
    scale: float
    higher_is_better: bool
    description: str = ""
    targets: list[str] = field(default_factory=list)
    versions: list[str] = field(default_factory=list)
    """The current ones."""
    scored: int = 0
    skipped: int = 0
    errors: int = 0
    pending: int = 0
    tokens: int = 0
    cost: float | None = 0.0
    """In US dollars. None when a price is unknown."""
    interval: Interval | None = None
    coverage: float = 0.0
    """The share of the current versions' runs that have a value."""
    outdated: int = 0
    """Scores from other versions, which the mean leaves out."""
    trend: list[Point] = field(default_factory=list)
    trend_is_daily: bool = False
    histogram: list[int] | None = None
    drift: list[Alarm] | None = None
    """The alarms that last. None while they are being checked."""
    recovered: list[Alarm] = field(default_factory=list)
    """For each other cause, the episode that ended last."""
    marked_right: int = 0
    marked_wrong: list[int] = field(default_factory=list)
    """The ids of those scores."""
    agreement: Interval | None = None


class Summaries:
    def __init__(self, kit: Scorekit) -> None:
        self._roster, self._store = kit.live.roster, kit.store
        self._overview = Overview(kit.store.database)
        self._marks = Marks(kit.store.database)
        self._recent = RecentValues(self._overview)

    def read(self, source: str, scorer: str | None = None, target: str | None = None) -> list[ScorerFigures]:
        """Every scorer's, or in more detail one's. A name that is used with two scales has two sets of figures."""
        own = self._roster.scorers
        descriptions = self._overview.descriptions() | {
            attachment: each.description for attachment, each in own.items()
        }
        versions = {attachment: each.version for attachment, each in own.items()} | self._overview.current_versions()
        pending = self._overview.pending(self._store.queue, source)
        stored: dict[Attachment, Streams] = defaultdict(dict)
        for stream, summary in self._overview.summaries(source, scorer).items():
            stored[stream.attachment][stream] = summary
        found: dict[tuple[str, float, bool], tuple[ScorerFigures, Streams]] = {}
        for attachment in sorted({*stored, *pending, *own}):
            if target in (None, attachment[0]) and scorer in (None, attachment[1]):
                version, streams = versions.get(attachment), stored[attachment]
                current = {stream: summary for stream, summary in streams.items() if stream.version == version}
                traits = next(filter(None, [*current.values(), own.get(attachment), *streams.values()]), None)
                key = (attachment[1], traits.scale, traits.higher_is_better) if traits else (attachment[1], 1, True)
                figures, covered = found.setdefault(key, (ScorerFigures(*key), {}))
                figures.description = figures.description or descriptions.get(attachment, "")
                figures.targets.append(attachment[0])
                figures.versions += [version] if version and version not in figures.versions else []
                figures.pending += pending[attachment]
                _count(figures, streams)
                covered |= current
        backlogs = read_backlogs(self._store) if source == "live" and pending else {}
        self._add_figures(list(found.values()), scorer is not None, backlogs)
        return [found[key][0] for key in sorted(found)]

    def _add_figures(
        self, found: Sequence[tuple[ScorerFigures, Streams]], detailed: bool, backlogs: dict[Attachment, Alarm | None]
    ) -> None:
        recent = self._recent.of({stream: summary for _, streams in found for stream, summary in streams.items()})
        marks, retired = self._marks.latest(), self._overview.retired()
        for figures, streams in found:
            whole = sum(streams.values(), Summary(figures.name, "", figures.scale, figures.higher_is_better))
            figures.outdated = figures.scored - whole.scored
            figures.interval = whole.interval if whole.scored else None
            known = [recent[stream] for stream in streams if stream in recent]
            figures.coverage = whole.coverage
            waiting = filter(None, (backlogs.get((target, figures.name)) for target in figures.targets))
            watched = (recent[each] for each in streams if each in recent and each.attachment not in retired)
            alarms = distinct([*(alarm for reading in watched for alarm in reading.alarms), *waiting])
            figures.drift = (
                [alarm for alarm in alarms if alarm.ended_at is None] if len(known) == len(streams) else None
            )
            figures.recovered = [alarm for alarm in alarms if alarm.ended_at is not None]
            groups = self._days(streams, 365 if detailed else 30)
            figures.trend_is_daily = len(groups) >= _FEWEST_DAYS
            if not figures.trend_is_daily:
                latest = (
                    zip(each.times[-_GROUPED:].tolist(), each.values[-_GROUPED:].tolist(), strict=True)
                    for each in known
                )
                groups = _grouped(sorted(value for values in latest for value in values)[-_GROUPED:])
            figures.trend = [_point(time, sums, figures.scale) for time, sums in groups]
            if detailed:
                tenths = [self._overview.by_tenth(stream) for stream in streams]
                figures.histogram = [sum(each[n].scored for each in tenths if n in each) for n in range(10)]
            if own := [mark for mark in marks if mark.scorer == figures.name and mark.version in figures.versions]:
                figures.marked_wrong = [mark.score_id for mark in own if not mark.agrees]
                figures.marked_right = right = len(own) - len(figures.marked_wrong)
                figures.agreement = interval_from_sums(len(own), right, right)

    def _days(self, streams: Streams, count: int) -> list[tuple[float, Sums]]:
        days: dict[int, list[Sums]] = defaultdict(list)
        for stream in streams:
            for day, sums in self._overview.by_day(stream).items():
                days[day].append(sums)
        first_day = max(days, default=0) - count + 1
        return [(day * DAY, _added(days[day])) for day in sorted(days) if day >= first_day]


def _count(figures: ScorerFigures, streams: Streams) -> None:
    for summary in streams.values():
        figures.scored += summary.scored
        figures.skipped += summary.skipped
        figures.errors += summary.errors
        figures.tokens += summary.usage.tokens
        figures.cost = None if figures.cost is None or summary.usage.cost is None else figures.cost + summary.usage.cost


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
