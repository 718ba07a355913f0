"""Reading tool calls, and pairing them with the expected ones."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Literal

from scorekit.core.errors import LimitError, Unchecked
from scorekit.core.messages import ToolCall
from scorekit.core.run import Run
from scorekit.core.score import Evidence
from scorekit.core.values import as_text, shorten
from scorekit.scorers.text.differences import same

Ordering = Literal["relaxed", "strict", "unordered"]
Arguments = Literal["exact", "subset", "ignore"]
Candidates = Sequence[Sequence[int]]
"""For each expected call, the positions of the calls that fit it."""

ARGUMENTS = ("exact", "subset", "ignore")
MAX_CALLS = 500


def failure(call: ToolCall) -> str | None:
    """Why a call failed. Many tools report that in their result."""
    error = call.error or (isinstance(call.result, dict) and call.result.get("error"))
    return as_text(error) if error else None


def written(call: ToolCall) -> str:
    return call.name if call.arguments is None else f"{call.name}({as_text(call.arguments)})"


def listed(calls: Sequence[ToolCall]) -> str:
    return shorten(", ".join(shorten(written(call)) for call in calls), 400) or "none"


class Pairing:
    """The best one-to-one match of the expected calls with those that succeeded."""

    def __init__(
        self, expected: Sequence[ToolCall], made: Sequence[ToolCall], ordering: Ordering, arguments: Arguments
    ) -> None:
        self.expected = [call for call in expected if not failure(call)]
        self.made = [call for call in made if not failure(call)]
        self._failed = [call for call in made if failure(call)]
        if len(self.expected) * len(self.made) > MAX_CALLS**2:
            raise LimitError(f"At most {MAX_CALLS} expected calls can be compared with {MAX_CALLS} made.")
        self._candidates = [
            [at for at, call in enumerate(self.made) if call.name == wanted.name and _fits(wanted, call, arguments)]
            for wanted in self.expected
        ]
        self.matched = ORDERINGS[ordering](self._candidates)

    @property
    def share(self) -> float:
        return len(self.matched) / len(self.expected) if self.expected else float(not self.made + self._failed)

    @property
    def extras(self) -> int:
        return max(0, len(self.made) - len(self.expected))

    @property
    def out_of_order(self) -> bool:
        return len(_in_any_order(self._candidates)) > len(self.matched)

    @property
    def evidence(self) -> list[Evidence]:
        return [
            Evidence(written(call), None, None, "matched" if index in self.matched else "unmatched")
            for index, call in enumerate(self.expected)
        ]

    @property
    def reason(self) -> str:
        unmatched = [call for index, call in enumerate(self.expected) if index not in self.matched]
        parts = [
            f"{len(self.matched)} of {len(self.expected)} expected calls match."
            if self.expected
            else "No call was expected.",
            unmatched and f"Unmatched: {listed(unmatched)}.",
            self.out_of_order and "The order is wrong.",
            f"Called: {listed(self.made)}.",
            self._failed and f"Failed: {listed(self._failed)}.",
        ]
        return " ".join(part for part in parts if isinstance(part, str))


def _fits(wanted: ToolCall, call: ToolCall, arguments: Arguments) -> bool:
    if wanted.result is not None and not same(wanted.result, call.result):
        return False
    if wanted.arguments is None or arguments == "ignore":
        return True
    given = {} if call.arguments is None else call.arguments
    return same(wanted.arguments, given, ignore_extra_keys=arguments == "subset")


def _in_place(candidates: Candidates) -> set[int]:
    return {index for index, positions in enumerate(candidates) if index in positions}


def _in_order(candidates: Candidates) -> set[int]:
    """The longest common subsequence, by Hunt and Szymanski's method."""
    ends: list[int] = []
    chains: list[tuple[int, ...]] = [()]
    for index, positions in enumerate(candidates):
        for position in reversed(positions):
            length = bisect_left(ends, position)
            if length == len(ends) or position < ends[length]:
                ends[length : length + 1] = [position]
                chains[length + 1 : length + 2] = [(*chains[length], index)]
    return set(chains[-1])


def _in_any_order(candidates: Candidates) -> set[int]:
    """A maximum matching: an expected call gives up its match to another if it can find a new one."""
    owners: dict[int, int] = {}

    def claim(index: int, tried: set[int]) -> bool:
        for position in sorted(candidates[index], key=owners.__contains__):
            if position not in tried:
                tried.add(position)
                if position not in owners or claim(owners[position], tried):
                    owners[position] = index
                    return True
        return False

    return {index for index in range(len(candidates)) if claim(index, set())}


ORDERINGS: dict[str, Callable[[Candidates], set[int]]] = {
    "relaxed": _in_order,
    "strict": _in_place,
    "unordered": _in_any_order,
}


def expected_calls(run: Run) -> list[ToolCall]:
    if run.expected_tools_is_redacted:
        raise Unchecked("Redaction changed the expected calls, so a wrong call could look like one of them.")
    return run.expected_tools or []
