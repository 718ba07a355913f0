"""The path that an agent took: against the expected one, within budgets, and clear of forbidden tools."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import Unpack

from scorekit.core.errors import Skip, UsageError
from scorekit.core.messages import ToolCall
from scorekit.core.run import Run
from scorekit.pipeline.step import Grade
from scorekit.scorers.options import CodeScorer, Options, coded, require_choice, require_numbers, require_texts
from scorekit.scorers.text.differences import same
from scorekit.scorers.tools.calls import ARGUMENTS, ORDERINGS, Arguments, Ordering, Pairing, expected_calls, failure

ACCURACY_WEIGHT = 0.4
EFFICIENCY_WEIGHT = 0.3
COST_OF_EXTRAS = 0.5
COST_OF_A_REPEAT = 0.1
COST_OF_A_WASTED_CALL = 0.2


def trajectory_accuracy(
    *,
    ordering: Ordering = "relaxed",
    arguments: Arguments = "exact",
    allow_repeated_steps: bool = True,
    max_steps: int | None = None,
    max_total_tokens: int | None = None,
    max_total_duration_ms: float | None = None,
    no_redundant_calls: bool | None = None,
    max_retries_per_tool: int = 2,
    blacklisted_tools: Sequence[str] = (),
    blacklisted_sequences: Sequence[Sequence[str]] = (),
    **options: Unpack[Options],
) -> CodeScorer:
    """How closely the tool calls follow the expected ones. Budgets, failures and forbidden tools only lower it.

    Args:
        ordering: "relaxed" allows other calls in between, "strict" none, and "unordered" any order.
        arguments: How to compare them, where an expected call gives any.
        no_redundant_calls: Whether the same call twice in a row costs points. By default it does under a budget.
        blacklisted_tools: Calling one scores 0.
        blacklisted_sequences: Calling these tools one straight after another scores 0.
    """
    require_choice("ordering", ordering, ORDERINGS)
    require_choice("arguments", arguments, ARGUMENTS)
    limits = {
        "max_steps": max_steps,
        "max_total_tokens": max_total_tokens,
        "max_total_duration_ms": max_total_duration_ms,
    }
    budgets = {name: limit for name, limit in limits.items() if limit is not None}
    require_numbers(max_retries_per_tool=max_retries_per_tool, **budgets)
    forbidden = _forbidden(blacklisted_tools, blacklisted_sequences)
    counts_redundancy = bool(budgets) if no_redundant_calls is None else no_redundant_calls

    def grade(run: Run) -> Grade:
        names = [call.name for call in run.tool_calls]
        for sequence in forbidden:
            if any(names[at : at + len(sequence)] == sequence for at in range(len(names))):
                return Grade(0, f"Calling {' then '.join(sequence)} is forbidden.")
        accuracy = None if run.expected_tools is None else _accuracy(run, ordering, arguments, allow_repeated_steps)
        thrift = [*_budgets(run, budgets), *([_redundancy(run.tool_calls)] if counts_redundancy else [])]
        failures = _failures(run.tool_calls, max_retries_per_tool)
        value = sum(part.value for part in thrift) / len(thrift) if thrift else 1
        if accuracy:
            blend = (ACCURACY_WEIGHT * accuracy.value + EFFICIENCY_WEIGHT * value) / (
                ACCURACY_WEIGHT + EFFICIENCY_WEIGHT
            )
            value = min(accuracy.value, blend) if value < 1 else accuracy.value
        reason = " ".join(part.reason for part in (accuracy, *thrift, failures) if part and part.reason)
        return Grade(
            value * failures.value, reason or "The calls keep to every limit.", accuracy.evidence if accuracy else ()
        )

    return coded(
        "trajectory_accuracy",
        options,
        grade,
        description="How closely the tool calls follow the expected path, within budgets",
        needs=() if budgets or forbidden or counts_redundancy else ("expected_tools",),
        options={
            "matching": (ordering, arguments, allow_repeated_steps),
            "limits": (budgets, counts_redundancy, max_retries_per_tool, forbidden),
        },
    )


def _forbidden(tools: Sequence[str], sequences: Sequence[Sequence[str]]) -> list[list[str]]:
    for sequence in sequences:
        if isinstance(sequence, str):
            raise UsageError(
                f"blacklisted_sequences is a list of lists, like [['read', 'send']], not {sequences!r:.80}."
            )
        require_texts("A blacklisted sequence", sequence)
    singles = require_texts("blacklisted_tools", tools) if tools else []
    return [[name] for name in singles] + [list(sequence) for sequence in sequences]


def _accuracy(run: Run, ordering: Ordering, arguments: Arguments, allow_repeats: bool) -> Grade:
    pairing = Pairing(expected_calls(run), run.tool_calls, ordering, arguments)
    value, reason = pairing.share, pairing.reason
    if ordering == "strict" and pairing.expected:
        value -= COST_OF_EXTRAS * pairing.extras / len(pairing.expected)
    made, expected = (Counter(call.name for call in calls) for calls in (pairing.made, pairing.expected))
    if not allow_repeats and (repeated := [name for name in made if made[name] > max(1, expected[name])]):
        value -= COST_OF_A_REPEAT * len(repeated)
        reason += f" Repeated: {', '.join(repeated)}."
    return Grade(max(0, value), reason, pairing.evidence)


def _budgets(run: Run, budgets: Mapping[str, float]) -> Iterator[Grade]:
    measured = {
        "max_steps": len(run.tool_calls),
        "max_total_tokens": run.usage.tokens if run.usage else None,
        "max_total_duration_ms": run.duration and run.duration * 1000,
    }
    for name, limit in budgets.items():
        used = measured[name]
        if used is None:
            raise Skip(f"{name} needs a measurement that the run lacks: pass usage= or duration=.")
        if used <= limit:
            yield Grade(1)
        else:
            yield Grade(max(0, 2 - used / limit) if limit else 0, f"{used:,.0f} is over {name}={limit}.")


def _redundancy(calls: Sequence[ToolCall]) -> Grade:
    return _wasted(
        "Called twice in a row alike",
        [
            call.name
            for before, call in pairwise(calls)
            if call.name == before.name and same(before.arguments, call.arguments) and not failure(before)
        ],
    )


def _failures(calls: Sequence[ToolCall], max_retries: int) -> Grade:
    wasted = []
    for name, streak in groupby(calls, key=lambda call: call.name):
        *earlier, last = streak
        retries = sum(bool(failure(call)) for call in earlier)
        wasted += [name] * (max(0, retries - int(max_retries)) + bool(failure(last)))
    return _wasted("Left failing, or retried too often", wasted)


def _wasted(fault: str, names: Sequence[str]) -> Grade:
    reason = f"{fault}: {', '.join(dict.fromkeys(names))}." if names else None
    return Grade(max(0, 1 - COST_OF_A_WASTED_CALL * len(names)), reason)
