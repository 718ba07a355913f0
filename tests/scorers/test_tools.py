from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scorekit import ToolCall
from scorekit.scorers import (
    called_tool,
    did_not_call,
    max_tool_calls,
    no_tool_errors,
    tool_call_accuracy,
    trajectory_accuracy,
)

FAILED = ToolCall("a", error="Timed out")


def value(scorer, expected, made, **fields):
    return scorer.score(expected_tools=expected and list(expected), tool_calls=list(made), **fields).value


@pytest.mark.parametrize("builtin", [tool_call_accuracy, trajectory_accuracy])
@pytest.mark.parametrize(
    ("expected", "made", "share"),
    [
        (["look", "look"], ["look", "look"], 1),
        (["look", "look"], ["look"], 0.5),
        (["a", "b"], ["a", "x", "b"], 1),
        ([ToolCall("a", {})], [ToolCall("a", {})], 1),
        ([ToolCall("a", {})], ["a"], 1),
        ([ToolCall("a", {})], [ToolCall("a", {"x": 1})], 0),
        ([ToolCall("a", {"x": 1, "y": 2})], [ToolCall("a", '{"y": 2, "x": 1}')], 1),
        ([ToolCall("a", {"x": 1})], [ToolCall("a", {"x": True})], 0),
        (["a"], [ToolCall("a", {"x": 1})], 1),
        (["a"], [FAILED], 0),
        (["a"], [FAILED, "a"], 1),
        (["a"], [], 0),
        ([], [], 1),
        ([], ["a"], 0),
        (None, ["a"], None),
    ],
)
def test_expected_calls(builtin, expected, made, share):
    assert value(builtin(), expected, made) == share


def test_tool_call_accuracy_options():
    swapped = tool_call_accuracy().score(expected_tools=["a", "b"], tool_calls=["b", "a"])
    assert swapped.value == 0
    assert "order is wrong" in swapped.reason
    assert value(tool_call_accuracy(ordered=False), "ab", "ba") == 1
    assert [value(tool_call_accuracy(strict_mode=True), "ab", made) for made in ("ab", "axb", "a")] == [1, 0, 0]
    expected, made = [ToolCall("a", {"x": 1}), ToolCall("b", {"x": 1})], [ToolCall("a", {"x": 1, "y": 2}), "b"]
    shares = [value(tool_call_accuracy(arguments=mode), expected, made) for mode in ("exact", "subset", "ignore")]
    assert shares == [0, 0.5, 1]


@pytest.mark.parametrize(
    ("options", "expected", "made", "share"),
    [
        ({}, "abcd", "bcda", 3 / 4),
        ({"ordering": "unordered"}, "abcd", "bcda", 1),
        ({"ordering": "strict"}, "ab", "abx", 1 - 0.5 / 2),
        ({"allow_repeated_steps": False}, "ab", "abb", 0.9),
        ({"allow_repeated_steps": False}, "abb", "abb", 1),
        ({"max_steps": 2}, None, "abc", (0.5 + 1) / 2),
        ({"max_steps": 2}, "abc", "abc", (0.4 + 0.3 * 0.75) / 0.7),
        ({"max_steps": 9}, "ab", "a", 0.5),
        ({"no_redundant_calls": True}, None, "aab", 0.8),
        ({"blacklisted_tools": ["x"]}, "a", "ax", 0),
        ({"blacklisted_tools": ["x"]}, "ab", "a", 0.5),
        ({"blacklisted_sequences": [["a", "b"]]}, None, "xab", 0),
        ({"blacklisted_sequences": [["a", "b"]]}, None, "axb", 1),
        ({}, "b", [FAILED, "b"], 0.8),
        ({}, "ab", [FAILED, "a"], 0.5),
        ({"max_retries_per_tool": 1}, "a", [FAILED, FAILED, "a"], 0.8),
    ],
)
def test_trajectory_accuracy(options, expected, made, share):
    assert value(trajectory_accuracy(**options), expected, made) == pytest.approx(share)


def test_budgets_of_tokens_and_time_need_measurements():
    scorer = trajectory_accuracy(max_total_tokens=100, max_total_duration_ms=1000, no_redundant_calls=False)
    assert value(scorer, None, "a", usage={"input_tokens": 150}, duration=0.5) == 0.75
    assert "max_total_tokens" in scorer.score(tool_calls=["a"]).reason


CALLS = st.builds(ToolCall, st.sampled_from("ab"), st.sampled_from([None, {"x": 1}, {"x": 2}]))


@given(st.lists(CALLS, min_size=1, max_size=4), st.lists(CALLS, max_size=5))
def test_the_pairing_is_the_best_possible(expected, made):
    def best(arrangements):
        return max(
            size
            for size in range(len(expected) + 1)
            for wanted in combinations(expected, size)
            for calls in arrangements(made, size)
            if all(w.name == c.name and w.arguments in (None, c.arguments) for w, c in zip(wanted, calls, strict=True))
        )

    assert value(trajectory_accuracy(), expected, made) == best(combinations) / len(expected)
    assert value(trajectory_accuracy(ordering="unordered"), expected, made) == best(permutations) / len(expected)


def test_checks():
    checks = [called_tool("a"), called_tool("a", times=2), did_not_call("a"), did_not_call("x")]
    checks += [max_tool_calls(2), max_tool_calls(1), no_tool_errors()]
    assert [value(check, None, "ab") for check in checks] == [1, 0, 0, 1, 1, 0, 1]


@pytest.mark.parametrize("call", [FAILED, ToolCall("a", result={"error": "Timed out"})])
def test_a_failed_call_is_named(call):
    score = no_tool_errors().score(tool_calls=["b", call])
    assert score.value == 0
    assert "a: Timed out" in score.reason


def test_a_turn_that_only_calls_a_tool_is_scored():
    turn = {"role": "assistant", "content": None, "tool_calls": [{"function": {"name": "a", "arguments": "{}"}}]}
    assert called_tool("a").score(output=turn).value == 1
