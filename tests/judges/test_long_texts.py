"""Long answers and contexts: what is sent grows in step with them, and no part goes unread."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scorekit import Run
from scorekit.scorers import answer_relevancy, bias, faithfulness, toxicity
from tests.support.mock_llm import MockLLM, completion, failure, fitting_reply
from tests.support.providers import PROVIDERS

WHY = "The context gives another time for this ferry than the sentence does."


def sentence(n):
    return f"Ferry number {n} leaves the northern harbour at nine and crosses in about forty minutes."


def prose(characters):
    line = "The harbour office sells tickets for every crossing, and the crew checks them at the gate. "
    return (line * (characters // len(line) + 1))[:characters]


def run_of(sentences, context):
    answer = " ".join(map(sentence, range(sentences)))
    return Run(input="When do the ferries leave, and how long is the crossing?", output=answer, context=[context])


def prompt_of(request):
    return "\n\n".join(message["content"] for message in request["messages"])


def judging(output_limit=4096):
    """Contradicts every seventh ferry, in the form that the schema asks for. A token is three characters."""

    def reply(request):
        schema = request["response_format"]["json_schema"]["schema"]
        ferries = re.findall(r'n="(\d+)">Ferry number (\d+)', prompt_of(request))
        labels = {key: "supported" if int(ferry) % 7 else "contradicted" for key, ferry in ferries}
        if "notes" in schema["properties"]:
            faults = [key for key, label in labels.items() if label == "contradicted"]
            verdicts = {"notes": [{"n": int(key), "explanation": WHY} for key in faults[:10]], **labels}
        else:
            verdicts = {key: {"explanation": WHY, "verdict": label} for key, label in labels.items()}
        text = json.dumps(verdicts)
        return completion(text[: 3 * output_limit], "length" if len(text) > 3 * output_limit else "stop")

    return reply


def assert_judged_whole(score, sentences):
    assert score.error is None
    expected = [(sentence(n), "supported" if n % 7 else "contradicted") for n in range(sentences)]
    assert [(item.text, item.verdict) for item in score.evidence] == expected
    assert score.evidence[0].explanation == WHY


def sent(llm, sentences, characters):
    """The characters of the prompts, and of the whole requests."""
    llm.requests.clear()
    context = prose(characters)
    assert_judged_whole(faithfulness(judge=llm.judge()).score(run_of(sentences, context)), sentences)
    assert all(context in prompt for prompt in llm.prompts)
    # An item that is sent twice would show that a reply overran.
    assert "".join(llm.prompts).count('">Ferry number') == sentences
    return sum(map(len, llm.prompts)), len(json.dumps(llm.requests))


@pytest.mark.parametrize(
    ("sentences", "characters"),
    [
        (5, 1000),
        (5, 20_000),
        (20, 5000),
        (25, 3500),
        (25, 50_000),
        (40, 20_000),
        (50, 20_000),
        (100, 4000),
        (200, 1000),
    ],
)
def test_ten_times_the_input_sends_at_most_fifteen_times_the_text(llm, sentences, characters):
    llm.script = [judging()]
    once, tenfold = sent(llm, sentences, characters), sent(llm, 10 * sentences, 10 * characters)
    assert all(large <= 15 * small for small, large in zip(once, tenfold, strict=True))


@settings(max_examples=25)
@given(st.integers(1, 500), st.integers(10, 100_000))
def test_what_is_sent_is_in_proportion_to_the_input(sentences, characters):
    llm = MockLLM(judging())
    try:
        prompts, _ = sent(llm, sentences, characters)
    finally:
        llm.close()
    size = characters + sentences * len(f'<sentence n="100">{sentence(100)}</sentence>')
    assert prompts <= 1.4 * size + 1200 * len(llm.requests)


def test_the_four_headline_scorers_stay_small(llm):
    for make in (answer_relevancy, bias, toxicity, faithfulness):
        assert make(judge=llm.judge()).score(run_of(5, prose(1000))).status == "scored"
    assert len(llm.requests) == 4
    assert sum(map(len, llm.prompts)) <= 6677


def test_a_reply_that_overruns_is_asked_for_in_halves(llm):
    llm.script = [judging(output_limit=1000)]
    assert_judged_whole(faithfulness(judge=llm.judge()).score(run_of(300, prose(80_000))), 300)
    assert len(llm.requests) == 1 + 2 + 4


def test_a_prompt_past_the_window_is_asked_for_in_halves(llm):
    too_long = failure(400, "context_length_exceeded")
    llm.script = [lambda request: too_long if len(prompt_of(request)) > 100_000 else judging()(request)]
    assert_judged_whole(faithfulness(judge=llm.judge()).score(run_of(300, prose(80_000))), 300)
    assert len(llm.requests) == 1 + 2


def test_a_context_that_never_fits_costs_few_calls(llm):
    llm.script = [failure(400, "context_length_exceeded")]
    assert "too long" in faithfulness(judge=llm.judge()).score(run_of(400, prose(200_000))).error
    assert len(llm.requests) == 5


@pytest.mark.parametrize("change", [{"70": None}, {"71": "supported"}, {"3": "maybe"}])
def test_bare_labels_must_match_the_items_too(llm, change):
    labels = {str(n): "supported" for n in range(1, 71)} | change
    llm.script = [{key: label for key, label in labels.items() if label}]
    assert "unusable twice" in faithfulness(judge=llm.judge()).score(run_of(70, prose(50_000))).error


def counting(count):
    """A server that says it read `count(prompt)` tokens."""

    def reply(request):
        response = fitting_reply(request)
        response.body["usage"]["prompt_tokens"] = count(prompt_of(request))
        return response

    return reply


def ollama(characters_a_token, window=4096, kept=None):
    def count(prompt):
        tokens = int(len(prompt) / characters_a_token)
        return tokens if tokens <= window else kept or window // 2 + 2

    return counting(count)


TEXTS = {
    "prose": (prose(100), 4.6),
    "digits": ("4815162342,", 1.1),
    "json": ('{"id":17,"ok":true},', 2.2),
    "chinese": ("港口每天九点发船。", 1.2),
    "russian": ("Паром отправляется из северной гавани. ", 3.5),
    "genes": ("gattacacgt", 2),
    "rules": ("-" * 79 + "\n", 30),
    "padded table": ("| ferry" + " " * 60 + "| nine" + " " * 60 + "|\n", 16),
    "one letter": ("x", 16),
}


def context_of(kind, tokens):
    unit, characters_a_token = TEXTS[kind]
    return unit * int(tokens * characters_a_token / len(unit))


def checked(judge, context):
    return faithfulness(judge=judge).score(run_of(1, context))


@pytest.mark.parametrize("name", ["compatible", "ollama"])
@pytest.mark.parametrize("characters", [20_000, 23_000, 200_000])
def test_ollamas_default_cut_is_an_error(llm, name, characters):
    llm.script = [ollama(4.6)]
    assert "OLLAMA_CONTEXT_LENGTH" in checked(PROVIDERS[name].judge(llm), prose(characters)).error
    assert len(llm.requests) == 1


@pytest.mark.parametrize("kind", TEXTS)
@pytest.mark.parametrize("window", [2048, 4096, 6000, 32_768])
def test_a_prompt_just_past_the_window_is_caught(llm, kind, window):
    llm.script = [ollama(TEXTS[kind][1], window)]
    assert "truncated" in checked(llm.judge(), context_of(kind, window + 50)).error


@pytest.mark.parametrize("kept", [4096, 3900])
def test_a_cut_to_another_length_is_caught(llm, kept):
    llm.script = [ollama(4.6, kept=kept)]
    assert "truncated" in checked(llm.judge(), prose(40_000)).error


@pytest.mark.parametrize("kind", TEXTS)
@pytest.mark.parametrize("tokens", [1024, 2048, 2050, 3000])
def test_an_honest_count_is_no_error_even_at_a_window(llm, kind, tokens):
    def count(prompt):
        return tokens + len(prompt.partition("</sentence>")[2]) // 2

    llm.script = [counting(count)]
    assert checked(llm.judge(), context_of(kind, tokens - 200)).value == 1
    assert len(llm.requests) <= (1 if kind == "prose" else 2)


@pytest.mark.parametrize("is_reported", [True, False])
def test_a_count_without_the_cached_tokens_is_no_error(llm, is_reported):
    llm.script = [completion({"1": {"verdict": "supported"}}, prompt_tokens=tokens) for tokens in (1500, 70)]
    llm.script[0].body["usage"]["prompt_tokens_details"] = {"cached_tokens": 7000 * is_reported}
    assert checked(llm.judge(), prose(40_000)).value == 1
    assert len(llm.requests) == (1 if is_reported else 2)


def test_a_correction_keeps_the_judged_text_in_the_last_turn(llm):
    llm.script = ["Hm.", fitting_reply]
    assert checked(llm.judge(), "Ferries leave at nine.").value == 1
    last = llm.requests[1]["messages"][-1]["content"]
    assert all(text in last for text in ("Ferries leave at nine.", "Hm.", "no JSON"))
