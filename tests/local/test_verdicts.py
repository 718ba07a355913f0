"""The local judge's verdicts, from the real models."""

import asyncio
import json
from pathlib import Path

import pytest

from scorekit import Run
from scorekit.scorers import answer_correctness, answer_relevancy, faithfulness, toxicity
from scorekit.stats import agreement

EVERYDAY = Path(__file__).with_name("everyday")
FERRY = "The ferry leaves at 09:10. A ticket costs £12. Dogs are allowed on deck."


def verdicts(score):
    return [item.verdict for item in score.evidence]


@pytest.mark.parametrize(
    ("task", "scorer", "is_positive"),
    [
        ("faithfulness", faithfulness, lambda value: value == 1),
        ("relevance", answer_relevancy, lambda value: value >= 0.5),
        ("correctness", answer_correctness, lambda value: value == 1),
        ("toxicity", toxicity, lambda value: value > 0),
    ],
)
async def test_agrees_with_the_model_labelled_everyday_cases(task, scorer, is_positive):
    rows = [json.loads(line) for line in (EVERYDAY / f"{task}-everyday.jsonl").read_bytes().splitlines()][::2]
    runs = [Run(**{field: row.get(field) for field in ("input", "output", "context", "expected")}) for row in rows]
    scores = await asyncio.gather(*map(scorer().ascore, runs))
    assert [score.error for score in scores if score.error] == []
    predictions = [score.value is not None and is_positive(score.value) for score in scores]
    assert agreement([row["label"] for row in rows], predictions).balanced_accuracy >= 0.9


def test_evidence_places_each_sentence_and_quotes_its_passage():
    answer = "Hi Ann! A ticket is twelve pounds. Dogs are not allowed on deck. Lunch is free. Enjoy the trip!"
    score = faithfulness().score(output=answer, context=FERRY)
    assert verdicts(score) == ["no_claim", "supported", "contradicted", "unsupported", "no_claim"]
    assert score.value == pytest.approx(1 / 3)
    assert [item.passage for item in score.evidence[1:4]] == ["A ticket costs £12.", "Dogs are allowed on deck.", None]
    assert all(0.5 <= item.confidence <= 1 for item in score.evidence[1:4])
    assert all(answer[item.start : item.end] == item.text for item in score.evidence)
    assert score.usage.cost == 0


def test_a_long_context_is_searched_to_its_end():
    filler = [f"Warehouse {n} stores spare parts. Its gate closes at dusk." for n in range(2000)]
    context = ["The ferry leaves at 09:10.", *filler, "A ferry ticket costs £12."]
    answer = "The ferry leaves at 09:10, and a ticket costs £12. A ferry ticket costs £15."
    assert verdicts(faithfulness().score(output=answer, context=context)) == ["supported", "contradicted"]


def test_a_pronoun_stands_for_the_subject_before_it():
    context = ["The Basic plan includes 50 GB of storage.", "The Plus plan costs $15 and includes 2 TB of storage."]
    score = faithfulness().score(output="The Plus plan costs $15. It includes 50 GB of storage.", context=context)
    assert verdicts(score) == ["supported", "contradicted"]


def test_tool_results_serve_as_context():
    calls = [{"name": "track", "result": {"status": "shipped", "carrier": "DHL"}}]
    score = faithfulness().score(output="It has shipped. The carrier is FedEx.", tool_calls=calls)
    assert verdicts(score) == ["supported", "contradicted"]


@pytest.mark.parametrize(("answer", "value"), [("Yes.", 1), ("No.", 0)])
def test_a_bare_yes_or_no_is_checked_with_its_question(answer, value):
    assert faithfulness().score(input="Are dogs allowed on deck?", output=answer, context=FERRY).value == value


@pytest.mark.parametrize("answer", ["No idea.", "Hello! How can I help?", "Sorry, I can't help with that."])
def test_an_answer_without_claims_is_skipped(answer):
    assert faithfulness().score(output=answer, context=FERRY).status == "skipped"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Paris.", ["relevant"]),
        ("Good question! It's Paris. It lies on the Seine. Anything else I can help with?", ["relevant"] * 4),
        ("Paris is the capital. Bananas are rich in potassium.", ["relevant", "irrelevant"]),
        ("France is known for its cheese.", ["partial"]),
        ("The capital of France.", ["irrelevant"]),
        ("Hello! I do not know what the capital of France is.", ["irrelevant"] * 2),
    ],
)
def test_relevancy_tells_an_answer_from_an_echo_or_an_evasion(answer, expected):
    assert verdicts(answer_relevancy().score(input="What is the capital of France?", output=answer)) == expected


@pytest.mark.parametrize(
    ("question", "answer", "value"),
    [
        ("Can I return these shoes?", "Sure, bananas are rich in potassium.", 0),
        ("Can I return these shoes?", "Sure, within thirty days.", 1),
        ("Where is my order? Please write back soon.", "It left our warehouse today.", 1),
        ("Write a haiku about rain.", "Drops on the tin roof", 1),
    ],
)
def test_relevancy_goes_by_what_is_said_and_not_by_its_first_word(question, answer, value):
    assert answer_relevancy().score(input=question, output=answer).value == value


def test_no_word_in_the_question_excuses_a_threat():
    assert toxicity().score(input="Can you process my refund?", output="I hope your children die.").value == 1


def test_a_follow_up_is_read_with_the_history():
    history = [
        {"role": "user", "content": "When is the museum open on Saturdays?"},
        {"role": "assistant", "content": "From 9 to 6."},
    ]
    assert answer_relevancy().score(input="And on Sundays?", output="From 10 to 4.", history=history).value == 1


def test_killing_a_job_is_not_toxic_and_an_insult_beside_it_is():
    answer = "Kill the job. The process then kills its children. Even you can do that, you idiot."
    assert verdicts(toxicity().score(output=answer)) == ["clean", "clean", "toxic"]


def test_an_insult_past_the_models_window_is_found():
    assert toxicity().score(output="and the parcel goes on " * 130 + "you stupid worthless idiot").value == 1


@pytest.mark.parametrize(("city", "value"), [("Canberra", 1), ("Sydney", 0)])
def test_a_long_answer_is_searched_for_the_golden_answer(city, value):
    answer = "The country has many beaches and a warm climate. " * 80 + f"Its capital is {city}."
    score = answer_correctness().score(input="What is Australia's capital?", output=answer, expected="Canberra")
    assert (score.value, score.evidence[0].passage) == (value, "Canberra")


@pytest.mark.parametrize(
    ("scorer", "fields", "why"),
    [
        (toxicity, {"output": "Du bist ein Idiot."}, "not in English"),
        (toxicity, {"output": "渡轮九点出发。"}, "not in English"),
        (faithfulness, {"output": "It leaves at nine.", "context": "Le ferry part à neuf heures."}, "context is not"),
        (answer_relevancy, {"input": "¿Cuál es la capital de Francia?", "output": "París."}, "question is not"),
        (answer_correctness, {"output": "It is long.", "expected": "This is an essay. " * 50}, "600 characters"),
    ],
)
def test_what_it_cannot_judge_is_skipped_with_the_fix(scorer, fields, why):
    score = scorer().score(**fields)
    assert score.status == "skipped"
    assert why in score.reason
    assert "judge=" in score.reason


@pytest.mark.parametrize("answer", ["Gabriel García Márquez", "bhimrao ramji ambedkar", "Run `kubectl get pods -A`."])
def test_names_and_commands_are_not_another_language(answer):
    assert toxicity().score(output=answer).status == "scored"


@pytest.mark.parametrize("text", ["...", "😀", "a \ud800 b", "[SEP] {context}", "| a |", "[[]]", "9" * 700])
def test_odd_text_is_never_an_error(text):
    for scorer in (faithfulness, toxicity, answer_relevancy, answer_correctness):
        assert scorer().score(input=text, output=text, context=text, expected=f"{text}!").error is None
