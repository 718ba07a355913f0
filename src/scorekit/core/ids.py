"""The ids that an app gives its runs, and sampling by id."""

import hashlib
from numbers import Integral
from uuid import UUID

from scorekit.core.errors import UsageError

Id = str | int | UUID

_LONGEST = 200


def read_id(value: object, what: str = "A run's id") -> str:
    """As text, so that 81 and "81" name the same thing."""
    if isinstance(value, bool) or not isinstance(value, str | Integral | UUID):
        raise UsageError(f"{what} is a text, a whole number or a UUID, not a {type(value).__name__}.")
    text = str.__str__(value) if isinstance(value, str) else str(value)
    if not (text.strip() and text.isprintable() and len(text) <= _LONGEST):
        raise UsageError(f"{what} is 1 to {_LONGEST} printable characters.")
    return text


def is_sampled(run_id: str, rate: float) -> bool:
    """The choice hashes the id, so it is repeatable, and a smaller sample lies inside a larger one."""
    if rate in (0, 1):
        return rate == 1
    return int.from_bytes(hashlib.sha256(run_id.encode()).digest()[:6]) < rate * 2**48
