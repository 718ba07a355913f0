"""What an app tells its framework about a run, as the run's metadata."""

import re
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from scorekit.core.recording import Recording

_PLAIN = str | int | float | Decimal | date | UUID | Enum | None
_CREDENTIAL = re.compile(
    r"(^|[\W_]|api|(?-i:(?=[A-Z])))"
    r"(keys?|token|secrets?|passw(or)?d|credentials?|auth|authorization|headers?|cookies?|dsn|jwt)$",
    re.IGNORECASE,
)


def add_metadata(recording: Recording, given: Mapping[str, Any] | None) -> None:
    """What the app has annotated, or a case says, stands."""
    if recording.kept and (added := _labels(given or {})):
        recording.note(metadata=added | recording.fields.get("metadata", {}))


def _labels(given: Mapping[str, Any]) -> dict[str, Any]:
    """It was not written for us, and apps also use it to carry keys and clients to their tools."""
    return {
        name: _labels(value) if isinstance(value, Mapping) else value
        for name, value in given.items()
        if not (str(name).startswith("_") or _CREDENTIAL.search(str(name)))
        if isinstance(value, Mapping) or _is_plain(value)
    }


def _is_plain(value: Any) -> bool:
    members = value if isinstance(value, list | tuple | set) else [value]
    return all(isinstance(member, _PLAIN) for member in members)
