import re
from unicodedata import normalize

import pytest
from pydantic import BaseModel

from scorekit.scorers import (
    completeness,
    content_similarity,
    exact_match,
    excludes,
    includes,
    json_match,
    keyword_coverage,
    matches,
    numeric_match,
    text_similarity,
    tone,
    valid_json,
)

OVERLAPS = [completeness, keyword_coverage, content_similarity, text_similarity, exact_match]


def overlap(builtin, source, answer):
    return builtin().score(input=source, expected=source, output=answer)


@pytest.mark.parametrize("builtin", OVERLAPS)
@pytest.mark.parametrize(
    ("text", "unrelated"),
    [
        ("今日は晴れです", "猫が走る"),
        ("北京是中国的首都", "香蕉很甜"),
        ("오늘 날씨가 좋다", "고양이"),
        ("วันนี้อากาศดี", "แมว"),
        ("आज मौसम अच्छा है", "बिल्ली"),
        ("Поезд уходит утром", "Мяч"),
    ],
)
def test_any_script_overlaps_itself_and_not_unrelated_text(builtin, text, unrelated):
    assert overlap(builtin, text, text).value == 1
    assert overlap(builtin, text, unrelated).value < 0.15


@pytest.mark.parametrize("builtin", OVERLAPS)
@pytest.mark.parametrize("text", ["café", "Việt Nam", "한국어", "ガラス"])
def test_composed_and_decomposed_text_are_equal(builtin, text):
    assert overlap(builtin, normalize("NFC", text), normalize("NFD", text)).value == 1
    assert overlap(builtin, normalize("NFD", text), normalize("NFC", text)).value == 1


@pytest.mark.parametrize("builtin", OVERLAPS)
def test_two_empty_texts_never_match(builtin):
    assert overlap(builtin, "", "").status == "skipped"
    assert overlap(builtin, "Где вокзал?", "").value == 0


@pytest.mark.parametrize("builtin", [completeness, keyword_coverage])
@pytest.mark.parametrize(
    ("source", "answer", "value"),
    [
        ("How do I cancel my orders?", "To cancel an order, open it.", 1),
        ("Explain why kites fly.", "A kite is flying when the wind lifts it.", 1),
        ("Crème brûlée", "creme brulee", 1),
        ("Les chevaux de la ferme", "Un cheval, une ferme", 1),
        ("Room 12 costs 1,200 euros.", "Room 14 costs 1200 euros.", 4 / 5),
        ("The bridge is open.", "The bridge isn't open.", 1 / 2),
        ("The bridge is not open.", "The bridge is open.", 1 / 2),
        ("Is the bridge open?", "The bridge is not open.", 1),
        ("大阪の天気は？", "大阪は明日、天気が崩れます。", 1),
        ("What is that?", "Green.", None),
        ("?!", "?!  Well.", None),
    ],
)
def test_coverage_of_the_input(builtin, source, answer, value):
    assert builtin().score(input=source, output=answer).value == value


def test_coverage_names_what_is_missing():
    score = keyword_coverage().score(input="kite, string and tail", output="A kite.")
    assert "Missing: string, tail." in score.reason
    assert {item.text: item.verdict for item in score.evidence}["kite"] == "covered"


@pytest.mark.parametrize("question", ["Where is the pier?", "List three piers.", "桟橋はどこですか？"])
def test_repeating_the_question_is_not_complete(question):
    assert completeness().score(input=question, output=question).value == 0
    assert completeness().score(input=question, output=f"{question}\nBananas.").value == 0


@pytest.mark.parametrize(
    ("keyword", "answer", "value"),
    [
        ("free shipping", "Shipping is free.", 0),
        ("free shipping", "You get FREE\nshipping.", 1),
        ("refund", "It was refunded.", 1),
        ("cat", "Concatenate them.", 0),
        ("C++", "Use C.", 0),
        ("C++", "Use C++.", 1),
        ("返金", "全額返金します", 1),
        ("€", "5 €", 1),
    ],
)
def test_own_keywords_need_no_input(keyword, answer, value):
    assert keyword_coverage([keyword]).score(output=answer).value == value


@pytest.mark.parametrize(
    ("expected", "output", "value"),
    [
        ("Oslo", " oslo\n", 1),
        ("Oslo", "Oslo!", 0),
        (["Kristiania", "Oslo"], "Oslo", 1),
        (0, "0", 1),
        (False, "false", 1),
        ("007", "7", 0),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}, 1),
        ({"a": 1}, {"a": True}, 0),
        (["x", "y"], ["x", "y"], 1),
    ],
)
def test_exact_match(expected, output, value):
    assert exact_match().score(expected=expected, output=output).value == value


def test_comparing_by_case_or_with_the_input():
    assert exact_match(ignore_case=False).score(expected="Oslo", output="oslo").value == 0
    assert exact_match(against="input").score(input="Oslo", output="Oslo", expected="Bergen").value == 1


def test_content_similarity_is_dice_and_each_option_works_alone():
    assert content_similarity().score(expected="night", output="nacht").value == 2 * 1 / 8
    texts = {"expected": "Red kite", "output": "red  kite"}
    assert content_similarity(ignore_whitespace=True).score(**texts).value == 1
    assert content_similarity(ignore_whitespace=False).score(**texts).value == 2 * 7 / 15
    assert content_similarity(ignore_case=False).score(**texts).value == 2 * 5 / 12
    assert content_similarity(threshold=0.25).score(expected="night", output="nacht").value == 1
    assert content_similarity(threshold=0.26).score(expected="night", output="nacht").value == 0


def test_text_similarity_is_the_common_subsequence_and_names_the_changed_words():
    score = text_similarity().score(expected="It is open", output="It is not open")
    assert score.value == pytest.approx(2 * 10 / 24)
    assert "adds “not”" in score.reason


def test_text_similarity_refuses_texts_past_its_limit():
    assert "200,000" in text_similarity().score(expected="a" * 300_000, output="b" * 300_000).error


@pytest.mark.parametrize(
    ("expected", "output", "value"),
    [
        (8, "18", 0),
        (8, "-8", 0),
        (8, "(8).", 1),
        (8, "8.0", 1),
        (8, "0.8", 0),
        (8, ".8", 0),
        (8, "3 + 5 = **8**", 1),
        (8, "From 5-8", 1),
        (8, "8 m2 of CO2", 1),
        (8, "答えは８です", 1),
        (8, "٨", 1),
        (8, "eight", 0),
        (0, "0", 1),
        (-8, "−8 °C", 1),
        (-8, "-$8", 1),
        (1234.5, "$1,234.50", 1),
        (1234.5, "1.234,5 €", 1),
        (100000, "1,00,000", 1),
        (8.5, "8,5", 1),
        (0.125, "0,125", 1),
        (3, "1,2,3", 1),
        (0.5, "1/2", 1),
        (1e-7, "0.0000001", 1),
        ("9007199254740993", "9007199254740992", 0),
        (["eight", "It is 8."], "8", 1),
        ("eight", "8", None),
    ],
)
def test_numeric_match(expected, output, value):
    assert numeric_match().score(expected=expected, output=output).value == value


def test_numeric_match_options():
    assert numeric_match(tolerance=0.1).score(expected=1, output="1.1").value == 1
    assert numeric_match(relative_tolerance=0.01).score(expected=-200, output="-202").value == 1
    assert numeric_match(relative_tolerance=0.01).score(expected=200, output="203").value == 0
    values = [numeric_match(which=which).score(expected=2, output="1, 2 or 3").value for which in ("first", "any")]
    assert values == [0, 1]


@pytest.mark.parametrize(
    ("expected", "output", "value"),
    [
        ({"a": 1, "b": [2]}, '{"b": [2.0], "a": 1}', 1),
        ('{"a": "caf\\u00e9"}', {"a": "cafe\u0301"}, 1),
        ({}, "```json\n{}\n```", 1),
        ({"a": 1}, {"a": True}, 0),
        ({"a": None}, {}, 0),
        ([1, 2], "[1, 2]", 1),
        ([1, 2], "1", 0),
        ({"a": 1}, "Sure!", 0),
        ("Not JSON", "{}", None),
    ],
)
def test_json_match(expected, output, value):
    assert json_match().score(expected=expected, output=output).value == value


def test_json_match_says_where_and_can_allow_extra_keys():
    fields = {"expected": {"items": [{"n": 1}]}, "output": {"items": [{"n": 1, "note": ""}]}}
    assert "$.items[0].note is not expected" in json_match().score(**fields).reason
    assert json_match(ignore_extra_keys=True).score(**fields).value == 1


@pytest.mark.parametrize("output", ["{'a': 1}", "NaN", "```json\n{}\n```", "{} Done.", "[" * 100_000, ""], ids=len)
def test_invalid_json(output):
    assert valid_json().score(output=output).value == 0


def test_valid_json_with_a_model():
    class Order(BaseModel):
        count: int

    check = valid_json(Order)
    assert check.name == "valid_json(Order)"
    assert check.score(output=Order(count=2)).value == 1
    failed = check.score(output='{"count": "many"}')
    assert failed.value == 0
    assert "$.count" in failed.reason


def test_includes_and_excludes():
    assert includes("Hi").score(output="Oh, hi.").evidence[0].start == 4
    assert includes("Hi", ignore_case=False).score(output="Oh, hi.").value == 0
    assert includes("café").score(output="Un cafe\u0301").value == 1
    assert includes("a.c").score(output="abc").value == 0
    assert [excludes("sorry").score(output=text).value for text in ("Sorry.", "Done.", "")] == [0, 1, 1]


def test_matches():
    assert matches("yes|no").score(output="yesterday").value == 1
    assert matches("yes|no", exact=True).score(output="yesterday").value == 0
    assert matches("yes|no", exact=True).score(output=" no\n").evidence[0].start == 1
    assert matches(re.compile("^yes", re.I | re.M)).score(output="Well\nYES").value == 1


def test_a_pattern_that_never_ends_is_an_error():
    assert "took over" in matches("^(a|aa)+$").score(output="a" * 200 + "!").error


def test_tone_falls_with_swings_and_with_steady_abuse():
    calm = tone().score(output="The ferry leaves at nine. It returns at five.")
    swinging = tone().score(output="What a wonderful question! You are a stupid fool")
    abusive = tone().score(output="You are a fool. You are a fool.")
    assert calm.value == 1
    assert swinging.value < 0.5
    assert [item.verdict for item in swinging.evidence] == ["positive", "negative"]
    assert abusive.value < 0.6


@pytest.mark.parametrize("output", ["", "最高です。ひどい。", "Das ist ein schrecklicher Tag.", "Dzień dobry"])
def test_tone_skips_what_it_cannot_read(output):
    assert tone().score(output=output).status == "skipped"


def test_tone_against_a_sample():
    friendly = tone("We are glad to help you.")
    assert friendly.score(output="I am happy to help you.").value > 0.8
    assert friendly.score(output="I am not happy with you.").value < 0.2
