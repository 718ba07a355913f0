"""Texts as sets of terms, in which "twelve" is "12" and "refunds" is "refund"."""

import re
import unicodedata
from collections.abc import Set
from decimal import Decimal

import Stemmer
from text_to_num import alpha2digit

FUNCTION_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being both but by can could d did
    do does each for from had has have he her here him his how i if in into is it its just ll m may me might more
    most my no not of on only or other our out over please re s she should so some such t than that the their
    them then there these they this those to too up us ve very was we well were what when where which while who
    whom whose why will with would yeah yes you your""".split()  # noqa: SIM905
)
_SCALES = {"thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9, "bn": 10**9, "trillion": 10**12}
_NUMBER = r"(?:(?<![\w)%])(?<!\d )-)?\d{1,30}(?:,\d{3}(?!\d)){0,9}(?:\.\d{1,30})?"
_SCALED = re.compile(rf"({_NUMBER}) ?({'|'.join(_SCALES)})\b")
_TOKEN = re.compile(rf"({_NUMBER})(?:(?:st|nd|rd|th|s)\b)?|([^\W\d_]+)")
_MULTIPLES = {"twice": "2", "dozen": "12"}
_ACCENTS = re.compile("[\u0300-\u036f]")
_CAPITALISED = re.compile(r"\b[A-Z]\w+(?: [A-Z0-9]\w*){0,3}")
_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+")


def words(text: str) -> list[str]:
    """In lower case, without accents, and with numbers in one spelling."""
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.encode(errors="replace").decode())).casefold()
    text = _SCALED.sub(lambda match: _digits(match[1], _SCALES[match[2]]), text)
    tokens = _TOKEN.findall(alpha2digit(text, "en", threshold=0))
    return [_digits(number) if number else _MULTIPLES.get(word, word) for number, word in tokens]


def terms(text: str) -> frozenset[str]:
    """The stems of the words that carry meaning."""
    stemmer = Stemmer.Stemmer("english")  # One stemmer cannot serve two threads.
    return frozenset(stemmer.stemWords([word for word in words(text) if word not in FUNCTION_WORDS]))


def numbers(among: Set[str]) -> set[str]:
    """Not 1: "one" and "first" seldom count anything."""
    return {term for term in among if term[-1].isdigit()} - {"1"}


def names(text: str) -> frozenset[str]:
    """The terms that have a capital in the middle of a sentence."""
    return terms(" ".join(_NAME.findall(text)))


def capitalised(text: str) -> list[str]:
    """Each run of capitalised words, without the likes of "The"."""
    runs = (
        " ".join(word for word in run.split() if word.lower() not in FUNCTION_WORDS)
        for run in _CAPITALISED.findall(text)
    )
    return list(filter(None, runs))


def share(part: Set[str], whole: Set[str]) -> float:
    """How much of `part` is in `whole`."""
    return len(part & whole) / len(part) if part else 0.0


def pieces(text: str, length: int) -> list[str]:
    """The text in parts that a model can read whole, cut at spaces where there are any."""
    return re.findall(rf"(?s)\S.{{0,{length}}}(?!\S)|\S{{1,{length}}}", text) or [text]


def _digits(number: str, scale: int = 1) -> str:
    return f"{(Decimal(number.replace(',', '')) * scale).normalize():f}"
