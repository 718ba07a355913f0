from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, TypedDict

from scorekit.core.errors import UsageError, did_you_mean
from scorekit.store.metadata import Where

MAX_REPEATS = 1000


class EvaluateOptions(TypedDict, total=False):
    name: str | None
    """By default the file's. Several experiments may share a name, which then means the latest."""
    columns: Mapping[str, str] | None
    """The columns that hold fields, as in {"input": "Frage"}."""
    where: Where | None
    """Only the cases that have this metadata, as in {"plan": "pro"}."""
    repeats: int
    concurrency: int | None
    """Cases under way at once. By default 8 in the target, and as many as the judges take."""
    timeout: float | None
    """Seconds that the target gets for a case."""
    max_cost: float | None
    """US dollars that this call may spend on judges."""
    max_calls: int | None
    cache: bool
    """False asks the judge again, even what it has answered before."""
    resume: bool
    """True goes on with this name's unfinished experiment, and so vouches that the target has not changed."""
    progress: bool
    """The bar shows only on a terminal."""


@dataclass(frozen=True)
class Options:
    name: str | None = None
    columns: Mapping[str, str] | None = None
    where: Where | None = None
    repeats: int = 1
    concurrency: int | None = None
    timeout: float | None = 600
    max_cost: float | None = None
    max_calls: int | None = None
    cache: bool = True
    resume: bool = False
    progress: bool = True

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> "Options":
        known = [field.name for field in fields(cls)]
        for name in given.keys() - known:
            raise UsageError(f"An evaluation has no option {name!r}. {did_you_mean(name, known)}")
        return cls(**given)

    def __post_init__(self) -> None:
        name = self.name
        if name is not None and not (isinstance(name, str) and name.strip() and name.isprintable()):
            raise UsageError(f"An experiment's name is a short text such as 'v2', not {name!r:.80}.")
        if not isinstance(self.repeats, int) or not 1 <= self.repeats <= MAX_REPEATS:
            raise UsageError(f"repeats is a whole number from 1 to {MAX_REPEATS:,}, not {self.repeats!r}.")
        for option, least in (("concurrency", 1), ("timeout", 0.001), ("max_cost", 0), ("max_calls", 0)):
            value = getattr(self, option)
            if value is not None and not (isinstance(value, int | float) and value >= least):
                raise UsageError(f"{option} is a number of at least {least}, not {value!r:.80}.")
