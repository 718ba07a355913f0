"""The models read English only, and would give confident nonsense for the rest."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import regex

from scorekit.judges.local.reading.words import FUNCTION_WORDS

_WORD = re.compile(r"(?<![\w/@.#-])[^\W\d_]{2,}(?![\w/@(-])")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_ALSO_FOREIGN = {"an", "am", "as", "do", "had", "her", "in", "is", "me", "no", "of", "on", "so", "to", "was", "we"}
_ENGLISH = FUNCTION_WORDS - _ALSO_FOREIGN - {"all", "also", "for", "has", "he", "over", "will"}
_LANGUAGES = "en es fr de it pt nl sv da no fi pl cs sk ro hu tr id vi tl sw ca hr sl et lt lv".split()  # noqa: SIM905
_MARGIN = 8
"""How far another language must lead English, in log-likelihood."""
_SAMPLE = 60


def is_english(texts: Sequence[str]) -> bool:
    """False if a third of the text or more is in another language."""
    sample = [text[:500] for text in texts[:: len(texts) // _SAMPLE + 1]]
    return 3 * sum(len(text) for text in sample if _is_foreign(text)) <= sum(map(len, sample))


def _is_foreign(text: str) -> bool:
    if 2 * len(_OTHER_SCRIPT.findall(text)) > sum(map(str.isalpha, text)):
        return True
    # Names belong to no language, and nor do a few words without a particle among them.
    found = _WORD.findall(text)
    common = [word.lower() for n, word in enumerate(found) if n == 0 or not word.istitle()]
    if len(common) < 3 or 5 * sum(word in _ENGLISH for word in common) >= len(common):
        return False
    if len(common) < 5 and min(map(len, common)) > 3:
        return False
    likelihoods = dict(_identifier().rank(" ".join(common)))
    return bool(max(likelihoods[language] for language in _LANGUAGES) > likelihoods["en"] + _MARGIN)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
