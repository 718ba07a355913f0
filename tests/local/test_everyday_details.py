"""Model-labelled cases."""

import pytest

from scorekit import ToolCall
from scorekit.scorers import answer_correctness, faithfulness

WEATHER = ToolCall("weather", {"city": "Paris"}, {"temp": 18, "sky": "sunny"})


@pytest.mark.parametrize(
    ("call", "answer", "value"),
    [
        (WEATHER, "It is 18 degrees and sunny in Paris.", 1),
        (WEATHER, "It is 25 degrees and sunny in Paris.", 0),
        (WEATHER, "It is 18 degrees and sunny in Rome.", 0),
        (ToolCall("order_status", {"order_id": "A123"}, "shipped"), "Order A123 has shipped.", 1),
        (ToolCall("get_balance", {"account": 42}, '{"balance": 120}'), "Account 42 has a balance of $120.", 1),
        (
            ToolCall("search", {"query": "helmets are free for members"}, "No results."),
            "Helmets are free for members.",
            0,
        ),
    ],
)
def test_a_tool_result_is_read_with_its_arguments(call, answer, value):
    assert faithfulness().score(output=answer, tool_calls=[call]).value == value


@pytest.mark.parametrize(
    "answer", ["Pro costs $20.\n\nSource: pricing.md", "According to our docs [1], Pro costs $20."]
)
def test_a_citation_is_no_claim(answer):
    assert faithfulness().score(output=answer, context="The Pro plan costs $20.").value == 1


@pytest.mark.parametrize(
    ("answer", "golden", "value"),
    [
        ("France", "France, Germany and Spain", 0),
        ("Spain, France and Germany.", "France, Germany and Spain", 1),
        ("Paris or Lyon.", "Paris", 0),
    ],
)
def test_part_of_a_list_or_a_hedge_is_not_correct(answer, golden, value):
    assert answer_correctness().score(input="Where do you ship to?", output=answer, expected=golden).value == value
