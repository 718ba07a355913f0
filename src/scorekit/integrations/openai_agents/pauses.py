"""What a resumed run needs from the run that paused. The SDK's state keeps neither the session nor the failures."""

from collections import OrderedDict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import Any
from weakref import finalize

from agents import RunResult, RunResultStreaming, RunState, ToolApprovalItem

_MOST_WAITING = 10_000


@dataclass(frozen=True)
class Pause:
    thread_id: str | None = None
    failed_calls: frozenset[str] = frozenset()


_by_state: dict[int, Pause] = {}
_by_calls: OrderedDict[Hashable, set[Pause]] = OrderedDict()
"""For a state that was saved and loaded, which is known only by the calls that it waits for."""
_lock = Lock()


def remember(result: RunResult | RunResultStreaming, pause: Pause) -> None:
    vars(result)["to_state"] = partial(_state_of, result, pause)
    if calls := _calls(result.interruptions):
        with _lock:
            _by_calls.setdefault(calls, set()).add(pause)
            if len(_by_calls) > _MOST_WAITING:
                _by_calls.popitem(last=False)


def recall(state: RunState[Any]) -> Pause:
    """Some models repeat their ids for calls. If several runs wait for the same, a loaded state is none of them."""
    with _lock:
        waiting = _by_calls.get(_calls(state.get_interruptions()), set())
        pause = _by_state.get(id(state)) or (next(iter(waiting)) if len(waiting) == 1 else None)
        waiting.discard(pause)
    return pause or Pause()


def _state_of(result: RunResult | RunResultStreaming, pause: Pause) -> RunState[Any]:
    state = type(result).to_state(result)  # type: ignore[arg-type]
    _by_state[id(state)] = pause
    finalize(state, _by_state.pop, id(state))
    return state


def _calls(interruptions: Iterable[ToolApprovalItem]) -> frozenset[Hashable]:
    return frozenset((item.call_id, item.name, item.arguments) for item in interruptions)
