"""One version of a scorer's results, live or in an experiment."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from scorekit.core.usage import FREE, Usage

if TYPE_CHECKING:
    from scorekit.stats import Interval

MIN_COVERAGE = 0.8
"""The share of the cases that a verdict needs behind it."""


@dataclass(frozen=True, repr=False)
class Summary:
    """One scorer's results. The counts are of scores; in the mean, a case's turns and repeats count once."""

    scorer: str
    version: str
    scale: float
    higher_is_better: bool
    scored: int = 0
    skipped: int = 0
    errors: int = 0
    cases: int = 0
    """Those that have a value."""
    total: float = 0.0
    squares: float = 0.0
    usage: Usage = FREE
    unstable: int = 0
    """The cases whose repeats differ."""
    size: int | None = None
    """In an experiment, the number of its cases."""

    @classmethod
    def of(cls, sums: Mapping[str, Any]) -> "Summary":
        """From its fields, with the usage as sums of the scores' columns."""
        fields = dict(sums)
        cost, unpriced = fields.pop("cost"), fields.pop("unpriced")
        calls, sent, received = (int(fields.pop(name)) for name in ("calls", "input_tokens", "output_tokens"))
        return cls(**fields, usage=Usage(calls, sent, received, None if unpriced else cost))

    def __add__(self, other: "Summary") -> "Summary":
        names = ("scored", "skipped", "errors", "cases", "total", "squares", "usage", "unstable")
        return replace(self, **{name: getattr(self, name) + getattr(other, name) for name in names})

    @property
    def count(self) -> int:
        return self.scored + self.skipped + self.errors

    @property
    def coverage(self) -> float:
        """The share of the cases, or of the live runs, that the mean is of."""
        return self.cases / (self.size or self.count or 1)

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
        return self.interval.low if self.cases else None

    @property
    def high(self) -> float | None:
        return self.interval.high if self.cases else None

    @cached_property
    def interval(self) -> "Interval":
        from scorekit.stats import interval_from_sums

        return interval_from_sums(self.cases, self.total, self.squares, self.scale)

    def __repr__(self) -> str:
        names = ("mean", "low", "high", "coverage", "scored", "skipped", "errors")
        return f"Summary({', '.join(f'{name}={getattr(self, name)}' for name in names)})"
