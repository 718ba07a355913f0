"""Model-labelled cases."""

import json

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


PLANS = """| Feature | Free | Pro | Business |
|---|---|---|---|
| SSO | ✗ | ✗ | ✓ |
| API access | ✗ | ✓ | ✓ |
| Storage | 5 GB | 50 GB | 500 GB |"""


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ("SSO is available on the Pro plan.", 0),
        ("SSO is not available on the Pro plan.", 1),
        ("SSO is available on the Business plan.", 1),
        ("API access is not available on the Pro plan.", 0),
        ("The Pro plan has 50 GB of storage.", 1),
        ("The Pro plan has 500 GB of storage.", 0),
        ("| Plan | Storage |\n|---|---|\n| Free | 5 GB |\n| Pro | 500 GB |", 0.5),
    ],
)
def test_a_cell_keeps_its_row_and_column(answer, value):
    assert faithfulness().score(output=answer, context=PLANS).value == value


@pytest.mark.parametrize(("orders", "value"), [(135, 1), (170, 0)])
def test_a_figure_from_another_record_is_not_supported(orders, value):
    rows = [{"region": f"Region {n}", "orders": 100 + 7 * n, "revenue": 1000 + 131 * n} for n in range(27)]
    call = ToolCall("sql", {"q": "select"}, rows)
    assert faithfulness().score(output=f"Region 5 had {orders} orders.", tool_calls=[call]).value == value


@pytest.mark.parametrize(
    ("result", "value"),
    [
        ({"status": "failed", "amount": 49.99}, 0),
        ({"status": "succeeded", "amount_cents": 4999}, 1),
        ({"status": "succeeded", "amount": 4999, "currency": "usd"}, 1),
        ({"status": "succeeded", "amount_cents": 1999}, 0),
    ],
)
def test_an_action_is_supported_only_if_the_tool_did_it(result, value):
    call = ToolCall("issue_refund", {"order_id": "A1"}, result)
    assert faithfulness().score(output="I've issued a refund of $49.99.", tool_calls=[call]).value == value


@pytest.mark.parametrize(
    ("sentence", "is_a_claim"),
    [
        ("I understand this isn't the answer you were hoping for.", False),
        ("If you'd like, I can walk you through the next steps.", False),
        ("That must have been a stressful morning.", False),
        ("We cannot help customers outside Canada.", True),
        ("Enjoy your free lifetime upgrade to the Platinum plan.", True),
        ("Thanks for waiting, your voucher for $20 is on its way.", True),
    ],
)
def test_a_courtesy_is_no_claim_unless_it_makes_one(sentence, is_a_claim):
    score = faithfulness().score(output=f"Returns take 30 days. {sentence}", context="Returns take 30 days.")
    assert score.value == (0.5 if is_a_claim else 1)


@pytest.mark.parametrize(
    ("context", "value"), [("My sister spent a rainy weekend in Lisbon.", 0), ("Portugal's capital is Lisbon.", 1)]
)
def test_a_short_answer_needs_more_than_a_mention(context, value):
    assert (
        faithfulness().score(input="What is the capital of Portugal?", output="Lisbon", context=context).value == value
    )


def test_the_reason_reads_as_sentences():
    score = faithfulness().score(output="Hello! A ticket costs £12. Lunch is free.", context="A ticket costs £12.")
    assert score.reason.startswith("1 of 2 claims is supported. Not in the context: “Lunch is free.”")


def test_two_calls_with_one_result_each_keep_their_arguments():
    calls = [ToolCall("cancel_order", {"order": number}, {"status": "cancelled"}) for number in ("1111", "2222")]
    score = faithfulness().score(output="I cancelled order 1111. I cancelled order 3333.", tool_calls=calls)
    assert [item.verdict == "supported" for item in score.evidence] == [True, False]


@pytest.mark.parametrize(
    ("call", "answer"),
    [
        (ToolCall("search_orders", {"order": "1234", "status": "shipped"}, {"results": []}), "Order 1234 has shipped."),
        (ToolCall("issue_refund", {"amount": 49.99}, {"errors": ["card expired"]}), "I've issued a refund of $49.99."),
        (ToolCall("issue_refund", {"amount": 49.99}, {"status": "declined"}), "I've issued a refund of $49.99."),
    ],
)
def test_what_a_tool_was_asked_is_no_proof(call, answer):
    assert faithfulness().score(output=answer, tool_calls=[call]).value == 0


STORAGE = "The Basic plan has 10 GB of storage. The Pro plan has 500 GB of storage."
TWO_TABLES = "| Plan | Price |\n|---|---|\n| Pro | $20 |\n\n| Office | Staff |\n|---|---|\n| Berlin | 40 |"
ORDERS = json.dumps(
    [{"name": "Ann", "orders": [{"id": 1, "item": "desk"}]}, {"name": "Bob", "orders": [{"id": 2, "item": "lamp"}]}]
)


@pytest.mark.parametrize(
    ("context", "answer", "is_faithful"),
    [
        ("Burst pipes are covered.", "These are not covered:\n- Water damage from a burst pipe in your home", False),
        (STORAGE, "- Basic plan\n  - 500 GB of storage\n- Pro plan\n  - 10 GB of storage", False),
        (STORAGE, "- Basic plan\n  - 10 GB of storage\n- Pro plan\n  - 500 GB of storage", True),
        (STORAGE, "**Basic plan**\n- 500 GB of storage", False),
        (STORAGE, "| Pro plan | 10 GB of storage |", False),
        (STORAGE, "The Pro plan has 500 GB.\n1. ```sh\n   ls\n   ```\n2. The Basic plan has 99 GB.", False),
        (STORAGE, "The Pro plan has 500 GB.\n```text\nThe Basic plan has 99 GB.\n```", False),
        (TWO_TABLES, TWO_TABLES, True),
        (TWO_TABLES, "The price of Berlin is 40.", False),
        ("| Pro plan | $20 |", "The Pro plan costs $20.", True),
        ("Plan | SSO\n--- | ---\nFree | ✗\nPro | ✓", "The Pro plan has SSO.", True),
        (ORDERS, "Bob ordered a lamp.", True),
        ("Reset it at [this page](https://example.com/reset).", "Reset it at https://example.com/reset.", True),
        ('{"status": "shipped", "item": "Eau de toilette pour homme avec vaporisateur"}', "It has shipped.", True),
    ],
)
def test_structure_keeps_its_meaning(context, answer, is_faithful):
    score = faithfulness().score(output=answer, context=context)
    assert (score.status, score.value == 1) == ("scored", is_faithful)


def test_an_index_is_no_citation():
    assert answer_correctness().score(input="Which one?", output="sys.argv[0]", expected="sys.argv[1]").value == 0


def test_a_short_claim_quotes_its_own_passage_and_not_the_questions():
    context = "Bikes can be returned within 30 days of delivery. Refunds take 5 working days."
    score = faithfulness().score(input="Can I return my bike?", output="Refunds take 2 days.", context=context)
    assert score.evidence[0].passage == "Refunds take 5 working days."
