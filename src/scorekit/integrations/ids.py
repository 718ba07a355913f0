"""An id that the caller of an agent passes in its framework's metadata, since `annotate` works only inside the run."""

from collections.abc import Mapping
from typing import Any

from scorekit.core.recording import Recording

_KEY = "scorekit_id"


def take_id(recording: Recording, metadata: Mapping[str, Any] | None) -> None:
    if isinstance(metadata, Mapping):
        recording.identify(metadata.get(_KEY))


def without_id(metadata: Mapping[str, Any] | None) -> dict[str, Any]:
    return {name: value for name, value in (metadata or {}).items() if name != _KEY}
