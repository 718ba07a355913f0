from datetime import date

import pytest
from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from scorekit.scorers import numeric_match


def value(expected, output, **options):
    score = numeric_match(**options).score(expected=expected, output=output)
    assert score.status != "error", score.error
    for evidence in score.evidence:
        assert output[evidence.start : evidence.end] == evidence.text
    return score.value


@pytest.mark.parametrize(
    ("number", "spellings"),
    [
        ("12750", [r"\boxed{12{,}750}", r"$12\,750$", r"12,\!750", r"\$12{,}750.00", "12'750", "12\u2009750"]),
        ("12750", [r"1.275 \times 10^{4}", r"1.275\cdot10^4", "1.275 × 10⁴", "1.275 x 10^4", r"x\approx12750"]),
        ("3.5", ["3½", "3 ½", "3 1/2", "3-1/2", "3 and 1/2", "3 1⁄2", "3¹⁄₂", r"3\frac{1}{2}", r"3\,\tfrac12", "7/2"]),
        ("3.5", ["3{,}5", "3{.}5", r"\dfrac{7}{2}", r"\frac {7} {2}", r"\frac{1.75}{0.5}", r"\frac{\frac{7}{4}}{.5}"]),
        ("0.4", [r"\frac{2}{5}", r"\frac25", "⅖", "2/5", "2 / 5", r"4 \times 10^{-1}", "4×10⁻¹", r"\frac{-2}{-5}"]),
        ("10/3", ["3⅓", "3 1/3", r"\frac{20}{6}", r"{10 \over 3}", r"3.\overline{3}", r"3.3\bar{3}"]),
        ("12750", ["12.750,00 €", "100 200 12750"]),
        ("-7", ["–7 °C", "−7", "‑7", "‒7", "—7", "－7", "(–7)", "**–7**", "–$7", r"-\$7", r"x = - 7", r"\text{-}7"]),
        ("-3.5", ["-3½", "–3 1/2", r"-\frac{7}{2}", r"\frac{-7}{2}", r"\boxed{- 3\frac{1}{2}}"]),
        ("7", ["5–7", "5 – 7", "5%–7%", "5°-7°", "the sum—7—is odd", "5--7", "- 7", "_7_", "7 m²", "7th", "CO2: 7"]),
        ("7", [r"7\text{ cm}^2", r"7\,\mathrm{m}\,s^{-1}", r"7^\circ", r"7^{\circ}", r"7^{\text{th}}", "7 = x_{1}"]),
        ("7", ["7 as of 2026-03-04", "7 by March 4", "7 at 10:30", "7 may be right", "7 o'clock", "May 7", "7:00"]),
        ("1024", ["2^{10}", "2^10", "2¹⁰", r"\sqrt{1048576}"]),
        (r"\frac{\sqrt{2}}{2}", [r"\frac{1}{\sqrt2}", "√2/2", r"\frac{1}{2}\sqrt{2}"]),
        (r"2\pi", ["2π", r"\frac{4\pi}{2}"]),
        ("1969", ["Apollo 11 landed on July 20, 1969", "1969-07-20", "20.07.1969", "July 1969"]),
    ],
)
def test_every_spelling_of_a_number_is_that_number_and_no_other(number, spellings):
    for spelling in spellings:
        assert value(number, f"So: {spelling}.") == 1, spelling
        for other in {"1", "2", "3", "4", "5", "7", "750", "0.5", "10", "30"} - {number}:
            assert value(other, f"So: {spelling}.") == 0, (spelling, other)


MARCH_4 = [
    *("2026-03-04", "2026/3/4", "2026.03.04", "04.03.2026", "4. 3. 2026", "04.03.26", "2026-03-04T00:00:00Z"),
    *("March 4, 2026", "March 4th 2026", "Mar. 4, 2026", "4 March 2026", "the 4th of March, 2026", "march 4, 2026"),
    *("Wednesday, March the fourth, 2026", "04-Mar-2026", "4-Mar-26", "04MAR2026", "2026 Mar 4", "Mar 4 '26"),
    "**March 4**, 2026",
    *("4. März 2026", "4 mars 2026", "4 de marzo de 2026", "4 марта 2026 г.", "2026年3月4日", "2026년 3월 4일"),
]


@pytest.mark.parametrize("spelling", MARCH_4)
def test_every_spelling_of_a_date_is_that_date_and_no_other(spelling):
    assert value("2026-03-04", f"It is due {spelling}, in 3 parts.") == value(spelling, "4 March 2026") == 1
    for other in ("2025-11-04", "2025-03-04", "2026-04-03", "5 March 2026", "4 May 2026"):
        assert value(other, spelling) == value(spelling, other) == 0
    assert value("4", spelling) == 0


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    day=st.dates(date(1900, 1, 1), date(2099, 12, 31)),
    other=st.dates(date(1900, 1, 1), date(2099, 12, 31)),
    locale=st.sampled_from(["en_US", "en_GB", "de", "fr", "es", "pt", "it", "nl", "pl", "ru", "tr", "hu", "ja", "ko"]),
    style=st.sampled_from(["medium", "long", "full"]),
)
def test_a_date_as_any_country_prints_it_is_right_or_left_open(day, other, locale, style):
    written = format_date(day, style, locale)
    assert value(day, written) == 1 or (value(day, written) is None and "/" in written)
    assert value(other, written) != 1 or other == day


@pytest.mark.parametrize(
    ("expected", "output", "right"),
    [
        ("2026-03-25", "03/25/2026", 1),
        ("2026-03-25", "25/3/26", 1),
        ("2026-03-25", "20260325", 1),
        ("2026-03-03", "03/03/2026", 1),
        ("03/04/2026", "3/4/2026", 1),
        ("2026-05-04", "03/04/2026", 0),
        ("March 25", "On 3/25", 1),
        ("May 4", "it is on may 4", 1),
        ("2026-03-04 10:00", "Wed Mar  4 10:00:00 2026", 1),
        ("Wed, 04 Mar 2026 10:00:00 GMT", "2026-03-04T10:00Z", 1),
        ("March 4", "4 March 2026", 1),
        ("March 2026", "2026-03-04", 1),
        ("2026-03", "March 2026", 1),
        ("March 2026", "April 2026", 0),
        ("2026-03-04", "March 2026", 0),
        ("March 4–6, 2026", "March 5–9, 2026", 0),
        ("2026-03-04", "4", 0),
        (["03/04/2026", "2026-03-04"], "March 4, 2026", 1),
        ("10:30", "4:30", 0),
        ("10:30", "30", 0),
        ("30", "10:30", 0),
        ("10:30", "At 10:30 AM, gate 4", 1),
        ("10:30", "10:30:00", 1),
        ("10:30", "10:30:45", 0),
        ("4:30", "4:30 pm", 1),
        ("16:30", "4:30\u202fp.m.", 1),
        ("16:30", "4.30pm", 1),
        ("16:30", "16h30", 1),
        ("16:30", "half past 4 in the afternoon", 1),
        ("11:45", "a quarter to 12 pm", 1),
        ("16:45", "4:45 pm", 1),
        ("2026-03-21", "the twenty first of March 2026", 1),
        ("0800-12-25", "0900-12-25", 0),
        ("16:30", "16.30 Uhr", 1),
        ("16:30", "午後4時30分", 1),
        ("16:30", "04:30", 0),
        ("16:30", "15:00-16:30", 1),
        ("4:30 am", "4:30 pm", 0),
        ("4 PM", "16:00", 1),
        ("12:00", "at noon", 1),
        ("00:15", "12:15 am", 1),
        ("16:9", "4:9", 0),
        ("1:45:30", "2:45:30", 0),
        ("2026-03-04T16:30:00+02:00", "4:30 pm on March 4, 2026", 1),
        ("2026-03-04 16:30", "March 5, 2026 at 4:30 pm", 0),
        ("4:30 pm on Wednesday, March 4", "March 4 at 5:30 pm", 0),
        (r"\frac{3}{5}", r"\boxed{\frac{2}{5}}", 0),
        (r"\frac{x}{2}", r"\dfrac{x}{2}", 1),
        ("4", "3 out of 4", 1),
    ],
)
def test_dates_times_and_formulas_are_compared_whole(expected, output, right):
    assert value(expected, output) == right


@pytest.mark.parametrize(
    ("expected", "output"),
    [
        ("2026-03-04", "03/04/2026"),
        ("2026-04-03", "03/04/2026"),
        ("03/04/2026", "March 4, 2026"),
        ("03/04/2026", "04/03/2026"),
        ("2026-03-04", "March 4"),
        ("16:30", "4:30"),
        ("10:30", "10:30 pm"),
        ("10:30 UTC", "10:30 EST"),
        ("2", r"\frac{x}{2}"),
        ("2", r"\frac{2}{0}"),
        ("2", r"\binom{5}{2}"),
        ("9", "9^{9^{9^9}}"),
    ],
)
def test_what_could_be_read_either_way_is_not_guessed(expected, output):
    score = numeric_match().score(expected=expected, output=output)
    assert score.status == "skipped" and "It is unclear whether" in score.reason


@pytest.mark.parametrize(
    ("expected", "output", "right"),
    [
        ("12750", "12 750", 1),
        ("12750", "12 750,00 €", 1),
        ("12750", "12 750.0", 1),
        ("250500", "250 500 €", 1),
        ("250500", "In 2024 250 500 came", 1),
        ("750 500 €", "250 500 €", 0),
        ("0", "100 000", 0),
        ("100", "25 50 75 100", 1),
        ("150", "On day 3 150 people came", None),
        ("On day 3 150 people came", "150", None),
        ("150000", "On day 3 150 000 came", None),
        ("160", "On day 3 150 people came", 0),
        ("1234567", "1.234.567 €", 1),
        ("9.999.567 €", "1.234.567 €", 0),
        ("1.2.3", "1.2.3", 1),
        ("9.9.3", "1.2.3", None),
        ("3.14159", "3,14159", 1),
        ("1234.567", "1234,567", 1),
        ("2,14159", "3,14159", 0),
        ("2020", "2019,2020", None),
        ("42", "The answer —42", None),
        ("-42", "The answer —42", None),
        ("43", "The answer —42", 0),
        (r"3+2\sqrt{2}", r"3-2\sqrt{2}", 0),
        (r"3+2\sqrt{2}", r"5 + 2\sqrt{2}", 0),
        (r"3+2\sqrt{2}", r"\sqrt{8} + 3", 1),
        ("3 - 2√2", "3 −2√2", 1),
        (r"\pi+1", r"2\pi+1", 0),
        ("5/6", r"\frac{1}{2}+\frac{1}{3}", 1),
        ("(1+√5)/2", "(1-√5)/2", None),
        ("2(1+√5)", "3(1+√5)", None),
        (r"1\pm\sqrt{2}", r"3\pm\sqrt{2}", None),
        ("3+2i", "3-2i", None),
        ("3+2i", "3 + 2i", 1),
        ("1.414", "√2 (1.414)", 1),
    ],
)
def test_a_number_is_not_judged_by_its_last_piece(expected, output, right):
    assert value(expected, output) == right


def test_which_picks_among_the_numbers_that_a_group_could_be():
    verdicts = [[value(part, "3 150 200", which=which) for part in (3, 150, 200)] for which in ("first", "any", "last")]
    assert verdicts == [[None, 0, 0], [None, None, None], [0, 0, None]]


def test_which_picks_among_dates_and_a_tolerance_is_for_numbers():
    answer = "Sent on 1 March 2026, due on 4 March 2026."
    assert [value("2026-03-01", answer, which=which) for which in ("last", "first", "any")] == [0, 1, 1]
    assert value("2026-03-05", answer, tolerance=5) == 0


PIECES = r"\frac \sqrt \pi { } ^ _ - – / : . , 0 1 12 2026 ½ ² ٣ e May first pm T 月 \times10^ ( ) İ"
TEXTS = st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=12).map("".join)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(text=TEXTS, other=TEXTS)
def test_any_text_matches_itself_and_none_is_an_error(text, other):
    assert value(text, text) in (1, None)
    assert value(text, other, which="any") in (0, 1, None)
