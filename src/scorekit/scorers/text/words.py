"""Comparing text in any script, however its accents were typed."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

from scorekit.scorers.text.languages import CHINESE_PARTICLES, FUNCTION_WORDS, NEGATIONS

if TYPE_CHECKING:
    import regex

_SAMPLE = 2000
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
# Other scripts' marks are letters in their own right.
_ACCENTS = re.compile("(?<=[a-zα-ω])[\u0300-\u036f]+")


def canonical(text: str, *, ignore_case: bool = False) -> str:
    """The text in the one form that its composed and decomposed spellings share."""
    return normalize("NFC", normalize("NFD", text).casefold() if ignore_case else text)


def tokens(text: str) -> list[tuple[str, str]]:
    """Each is a run of a script that puts no spaces between words, or a word; or neither, where a clause ends."""
    plain = canonical(normalize("NFKC", text), ignore_case=True).replace("’", "'")
    return _token().findall(_THOUSANDS.sub("", plain))


class Keyword(NamedTuple):
    text: str
    stem: str
    negated: bool


class Language:
    """The language whose function words a text uses most; English, if none does better."""

    def __init__(self, text: str) -> None:
        from Stemmer import Stemmer

        used = {word for _, word in tokens(text[:_SAMPLE])}
        self.name = max(FUNCTION_WORDS, key=lambda name: len(used.intersection(FUNCTION_WORDS[name].split())))
        self._function_words = set(FUNCTION_WORDS[self.name].split())
        self._negations = set(NEGATIONS[self.name].split())
        self._stemmer = Stemmer(self.name)

    def stem(self, word: str) -> str:
        stem: str = self._stemmer.stemWord(word if word.isascii() else _ACCENTS.sub("", normalize("NFD", word)))
        return stem

    def negates(self, word: str) -> bool:
        return word in self._negations or word.endswith("n't")

    def keywords(self, text: str) -> list[Keyword]:
        """The words that carry a text's subject, each once. Without spaces, every pair of characters is one."""
        found = dict.fromkeys(self._content(tokens(text)))
        return [Keyword(word, self.stem(word) if spaced else word, negated) for word, spaced, negated in found]

    def spelled_out(self, text: str) -> str:
        """The stems between spaces, so that finding a phrase is finding a substring."""
        return f" {' '.join(' '.join(run) if run else self.stem(word) for run, word in tokens(text) if run or word)} "

    def _content(self, found: Iterable[tuple[str, str]]) -> Iterator[tuple[str, bool, bool]]:
        negated = False
        for run, word in found:
            if run and not _is_grammar(run):
                for pair in map("".join, pairwise(run)) if len(run) > 1 else [run]:
                    yield pair, False, False
            if word in self._function_words:
                continue
            if word and not self.negates(word):
                yield word, True, negated
            negated = self.negates(word)


def _is_grammar(run: str) -> bool:
    return run in CHINESE_PARTICLES or "ぁ" <= run[0] <= "ゟ"


@cache
def _token() -> "regex.Pattern[str]":
    import regex

    others = r"\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    run = rf"[{CHINESE_PARTICLES}]|[\p{{Han}}--[{CHINESE_PARTICLES}]]+|\p{{Hiragana}}+|[\p{{Katakana}}ー]+|[{others}]+"
    letter = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}{others}\ufe0f]]"
    return regex.compile(rf"({run})|(\d+(?:[.,:]\d+)+|{letter}+(?:'t\b|\+\+|#)?)|[.,;:!?\n]", regex.V1)
