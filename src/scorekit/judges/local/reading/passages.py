"""Searching a context of any length for what bears on a claim."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from scorekit.judges.local.reading.prose import statements
from scorekit.judges.local.reading.words import pieces, terms

_LONGEST_PASSAGE = 600
_CLOSEST = 4
_WIDE = 1800
"""Characters that fit in a model's window beside a claim."""
_REFERS_BACK = re.compile(r"(?i)(?:\w+,? ){0,3}?(?:it|its|he|his|she|her|they|their|this|these|that)\b")


@dataclass(frozen=True, slots=True)
class Passage:
    quote: str
    text: str
    terms: frozenset[str]
    follows_on: bool
    """Whether it needs the passage before it to be understood."""


@dataclass(frozen=True, slots=True)
class Found:
    quote: str
    """The one passage that is closest to the claim."""
    near: str
    """The few that cover it."""
    wide: str
    """As much around those as a model can read at once."""


class Context:
    def __init__(self, chunks: Iterable[str]) -> None:
        self.passages = [passage for chunk in chunks for passage in _passages(chunk)]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for n, passage in enumerate(self.passages):
            for term in passage.terms:
                self._holders[term].append(n)

    def search(self, wanted: Set[str], topic: Set[str]) -> Found:
        closest = self._closest(wanted, topic)
        antecedents = [n - 1 for n in closest if self.passages[n].follows_on]
        return Found(
            quote=self.passages[closest[0]].quote,
            near=self._text({*closest, *antecedents}),
            wide=self._text(self._around(closest, wanted, topic)),
        )

    def _closest(self, wanted: Set[str], topic: Set[str]) -> list[int]:
        """The few passages that together hold the most of the wanted terms, the best first."""
        found: list[int] = []
        while len(found) < _CLOSEST and any(term in self._holders for term in wanted):
            found += self._ranked(wanted, topic, 1)
            wanted -= self.passages[found[-1]].terms
        return found or self._ranked(topic, topic, 1) or [0]

    def _around(self, closest: Sequence[int], wanted: Set[str], topic: Set[str]) -> list[int]:
        """The closest passages, then others alike, then their neighbours, while there is room."""
        alike = [*closest, *self._ranked(wanted | topic, topic, 20)]
        nearby = [n + step for step in (0, -1, 1, -2, 2) for n in alike]
        chosen, room = [], _WIDE
        for n in dict.fromkeys([*alike[:8], *nearby, *range(40)]):
            if 0 <= n < len(self.passages) and len(self.passages[n].text) < room:
                chosen.append(n)
                room -= len(self.passages[n].text) + 1
        return chosen

    def _text(self, chosen: Iterable[int]) -> str:
        return " ".join(self.passages[n].text for n in sorted(chosen))

    def _ranked(self, wanted: Set[str], topic: Set[str], count: int) -> list[int]:
        """Rare terms count for more. The topic's only break ties."""
        scores: Counter[int] = Counter()
        for term in sorted(wanted):
            for n in self._holders.get(term, ()):
                scores[n] += round(100 * math.log(1 + len(self.passages) / len(self._holders[term])))
        return heapq.nlargest(count, scores, key=lambda n: (scores[n], len(topic & self.passages[n].terms), -n))


def _passages(chunk: str) -> Iterable[Passage]:
    for n, (quote, text) in enumerate(statements(chunk)):
        parts = pieces(text, _LONGEST_PASSAGE) if text else []
        for part in parts:
            yield Passage(
                quote if len(parts) == 1 else part, part, terms(part), n > 0 and bool(_REFERS_BACK.match(part))
            )
