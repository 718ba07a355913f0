from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from scorekit.core.run import Run
from scorekit.core.usage import FREE, Usage

Status = Literal["scored", "skipped", "error"]
Obstacle = Literal["failed", "budget", "unread"]


class Place(NamedTuple):
    """Where a run is in its experiment. Each number starts at 0."""

    case: int
    repeat: int = 0
    turn: int = 0


@dataclass(frozen=True, slots=True)
class Evidence:
    """One verdict. `start` and `end` place the text in the answer, and are None for text from elsewhere."""

    text: str
    start: int | None
    end: int | None
    verdict: str
    explanation: str = ""
    passage: str | None = None
    """The part of the context that supports or contradicts the text."""
    confidence: float | None = None
    """The chance that the text passes or fails as judged. LLMs give none."""
    judge: str | None = None
    """Who decided. None where code did."""


@dataclass(slots=True)
class StepRecord:
    """What one step of a scorer did."""

    name: str
    result: Any = None
    prompt: str | None = None
    duration: float = field(default=0.0, compare=False)
    error: str | None = None


@dataclass(slots=True)
class Score:
    scorer: str
    status: Status
    run: Run = field(repr=False)
    value: float | None = None
    """None unless the status is "scored"."""
    reason: str | None = None
    error: str | None = None
    evidence: list[Evidence] = field(default_factory=list, repr=False)
    steps: list[StepRecord] = field(default_factory=list, repr=False)
    usage: Usage = field(default=FREE, repr=False)
    version: str = field(default="", repr=False)
    scale: float = field(default=1, repr=False)
    higher_is_better: bool = field(default=True, repr=False)
    id: int | None = field(default=None, repr=False, compare=False)
    """Set on a score that was read from the store."""
    run_key: str | None = field(default=None, repr=False, compare=False)
    """The stored run's key: its id, except in experiments, where many runs share a case's id."""
    place: Place = field(default=Place(0), repr=False, compare=False)
    """Set on a score that was read from an experiment."""
    unchecked: Obstacle | None = field(default=None, repr=False, compare=False)
    """Why a run that had something to score was not checked."""
    cause: BaseException | None = field(default=None, repr=False, compare=False)
    """The exception behind an error. It is not stored."""
