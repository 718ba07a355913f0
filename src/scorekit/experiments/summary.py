from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from scorekit.core.usage import Usage

if TYPE_CHECKING:
    from scorekit.stats import Interval


@dataclass(frozen=True, repr=False)
class Summary:
    """One scorer's results. The counts are of scores; in the mean, a case's turns and repeats count once."""

    scorer: str
    version: str
    scale: float
    higher_is_better: bool
    scored: int
    skipped: int
    errors: int
    cases: int
    """Those that have a value."""
    total: float
    squares: float
    usage: Usage
    unstable: int = 0
    """The cases whose repeats differ."""

    @property
    def count(self) -> int:
        return self.scored + self.skipped + self.errors

    @property
    def best(self) -> float:
        return self.scale if self.higher_is_better else 0

    @property
    def mean(self) -> float | None:
        """None when nothing was scored."""
        return self.total / self.cases if self.cases else None

    @property
    def low(self) -> float | None:
        """The low end of the mean's 95% interval."""
        return self._interval.low if self.cases else None

    @property
    def high(self) -> float | None:
        return self._interval.high if self.cases else None

    @cached_property
    def _interval(self) -> "Interval":
        from scorekit.stats import interval_from_sums

        return interval_from_sums(self.cases, self.total, self.squares, self.scale)

    def __repr__(self) -> str:
        names = ("mean", "low", "high", "scored", "skipped", "errors")
        return f"Summary({', '.join(f'{name}={getattr(self, name)}' for name in names)})"
