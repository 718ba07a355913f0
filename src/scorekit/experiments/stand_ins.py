"""Where an experiment keeps what a framework would have written to the app's own state."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, cast

from scorekit.core.recording import current

T = TypeVar("T")

StandIns = dict[Hashable, Any]

shields: list[Callable[[], None]] = []
"""Called when an experiment starts, to make the frameworks look for stand-ins."""

_stand_ins: ContextVar[StandIns | None] = ContextVar("scorekit_stand_ins", default=None)


def stand_ins() -> StandIns | None:
    """Those of the case that is being played. A live call has none."""
    recording = current.get()
    return _stand_ins.get() if recording and recording.source == "experiment" else None


def stand_in(key: Hashable, make: Callable[[], T]) -> T:
    """The same one for all turns of a case. Outside an experiment, a new one."""
    if (made := stand_ins()) is None:
        return make()
    return cast(T, made[key] if key in made else made.setdefault(key, make()))


@contextmanager
def using_stand_ins(made: StandIns | None) -> Iterator[None]:
    token = _stand_ins.set(made)
    try:
        yield
    finally:
        _stand_ins.reset(token)
