"""What a step is given, and what it may return."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from scorekit.core.run import Run
from scorekit.core.score import Evidence

P = TypeVar("P", covariant=True)
A = TypeVar("A", covariant=True)


@dataclass(slots=True)
class Step(Generic[P, A]):
    """The run, and the results of the steps so far."""

    run: Run
    preprocessed: P
    analyzed: A
    score: float
    """Set for the reason step."""


@dataclass(frozen=True, slots=True)
class Grade:
    """A score step may return this in place of a bare number, to explain itself."""

    value: float
    reason: str | None = None
    evidence: Sequence[Evidence] = ()
