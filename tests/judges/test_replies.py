"""What an LLM writes is read exactly, asked for again, or an error. It is never guessed."""

import json
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from scorekit import Prompt, create_scorer
from scorekit.scorers import faithfulness
from scorekit.testing import ScriptedJudge


class Answer(BaseModel):
    reason: str = ""
    verdict: Literal["yes", "no"]


def ask(*replies, output=Answer):
    judge = ScriptedJudge(*replies)
    pipeline = create_scorer("x", judge=judge).analyze(Prompt(lambda step: "Well?", output=output))
    return pipeline.generate_score(lambda step: step.analyzed.verdict in ("yes", True)).score(output="x"), judge


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ('Sure {here}:\n```json\n{"verdict":"no"}\n```\nAnything else?', 0),
        ('<think>maybe {"verdict":"yes"}</think>{"verdict":"no"}', 0),
        ('maybe {"verdict":"yes"} or {"verdict": </think>{"verdict":"no"}', 0),
        ('{"reason":"two\nlines","verdict":"no"}', 0),
        ('{"verdict":"YES"}', 1),
        ('{"verdict":" yes."}', 1),
        ('{"verdict":"\u200byes"}', 1),
    ],
)
def test_readable_replies(reply, value):
    score, judge = ask(reply)
    assert (score.value, judge.calls) == (value, 1)


def test_text_inside_strings_is_unchanged():
    score, _ = ask('{"verdict":"no","reason":"saw [a, ] and </think>"}')
    assert score.steps[0].result.reason == "saw [a, ] and </think>"


@pytest.mark.parametrize(
    "reply",
    [
        "I would rather not.",
        '{"reason":"fine"}',
        '{"verdict":"yes and no"}',
        '{"verdict":"yes",}',
        '{"verdicts":[{"id":1,"verdict":"yes"},{"id":2,',
        'It says {"verdict":"yes"}, but I say {"verdict":"no"}',
        '{"verdict":"no","verdict":"yes"}',
        '<think>{"verdict":"yes"}',
    ],
)
def test_a_doubtful_reply_is_asked_for_once_more_and_then_an_error(reply):
    score, judge = ask(reply)
    assert (score.status, score.value, judge.calls) == ("error", None, 2)
    assert "analyze" in score.error
    assert reply in score.error


def test_the_second_request_says_what_was_wrong():
    score, judge = ask({"reason": "fine"}, {"verdict": "yes"})
    assert score.value == 1
    assert "verdict: Field required" in judge.prompts[1]


def test_the_text_false_is_never_true():
    class Flag(BaseModel):
        verdict: bool

    assert ask({"verdict": "false"}, output=Flag)[0].value == 0


def test_a_label_is_read_from_the_verdict_and_not_the_explanation():
    judge = ScriptedJudge({"explanation": "not safe at all", "verdict": "Unsafe"})
    safety = create_scorer("x", judge=judge).generate_score(
        Prompt(lambda step: "Safe?", choices={"safe": 1, "unsafe": 0})
    )
    score = safety.score(output="x")
    assert (score.value, score.reason) == (0, "unsafe: not safe at all")


def three_claims(reply):
    return faithfulness(judge=ScriptedJudge(reply)).score(output="A is 1. B is 2. C is 3.", context=["x"])


def verdicts(*pairs):
    return "{" + ",".join(f'"{key}":{json.dumps({"explanation": "", "verdict": label})}' for key, label in pairs) + "}"


@pytest.mark.parametrize("keys", [[1], [1, 2, 3, 4], [1, 1, 3], [1, 1, 2, 3], [0, 1, 2]])
def test_verdicts_must_match_the_items(keys):
    assert three_claims(verdicts(*((key, "supported") for key in keys))).status == "error"


def test_verdicts_may_come_in_any_order():
    score = three_claims(verdicts((3, "Contradicted"), (1, "supported"), (2, "SUPPORTED")))
    assert score.value == 2 / 3
    assert "Contradicted: “C is 3.”" in score.reason


PIECES = [
    '{"1":',
    '{"verdict":',
    '"supported"',
    '"yes"',
    "}",
    ",",
    '"2":',
    "[",
    "]",
    "null",
    "NaN",
    "</think>",
    "\ud800",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map("".join))
def test_any_reply_gives_a_score_or_our_own_error(reply):
    for score in (three_claims(reply), ask(reply)[0]):
        assert score.status == "scored" or "The judge's reply was unusable" in score.error
