"""Each stream's latest values, and whether they drifted. Reading them can be slow, so no page waits long for it."""

import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from scorekit.stats import drift
from scorekit.store.overview import Overview, Stream
from scorekit.store.summary import Summary

WINDOW = 2000
_PATIENCE = 0.05
_SECONDS_FRESH = 10
"""For a stream that fills the window. A shorter one is read again whenever it changes."""


@dataclass(frozen=True)
class Alarm:
    target: str
    changed_at: float
    before: float
    """The mean before the change."""
    since: float
    """The mean from the change to the latest score."""


@dataclass(frozen=True)
class Recent:
    values: list[tuple[float, float]]
    alarm: Alarm | None
    scored: int
    read_at: float


class RecentValues:
    def __init__(self, overview: Overview) -> None:
        self._overview = overview
        self._reader = ThreadPoolExecutor(1, "scorekit drift")
        self._reading: dict[Stream, Future[None]] = {}
        self._known: dict[Stream, Recent] = {}

    def of(self, streams: Mapping[Stream, Summary]) -> dict[Stream, Recent]:
        """The latest that is known. A stream is missing until its first reading is done."""
        due = (each for each in streams.items() if self._is_due(*each))
        started = {stream: self._reader.submit(self._read, stream, summary) for stream, summary in due}
        self._reading |= started
        wait(started.values(), _PATIENCE)
        return self._known.copy()

    def _is_due(self, stream: Stream, summary: Summary) -> bool:
        reading, known = self._reading.get(stream), self._known.get(stream)
        if reading and not reading.done():
            return False
        if known is None:
            return True
        is_fresh = known.scored > WINDOW and time.monotonic() - known.read_at < _SECONDS_FRESH
        return known.scored != summary.scored and not is_fresh

    def _read(self, stream: Stream, summary: Summary) -> None:
        values = self._overview.latest_values(stream, min(summary.scored, WINDOW))
        self._known[stream] = Recent(
            values, _lasting_alarm(values, stream.target, summary), summary.scored, time.monotonic()
        )


def _lasting_alarm(values: list[tuple[float, float]], target: str, summary: Summary) -> Alarm | None:
    """A dip that has passed is not flagged, and must not hide a later change."""
    while values and (found := drift([value for _, value in values], summary.higher_is_better, summary.scale)).alarm:
        before, after, since = found.before or 0, found.after or 0, found.since or 0
        if abs(since - after) <= abs(since - before):
            return Alarm(target, values[found.changed_at or 0][0], before, since)
        values = values[found.alarm_at :]
    return None
