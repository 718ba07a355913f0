"""Searching a context of any length for what bears on some claims."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain, pairwise, zip_longest
from typing import NamedTuple

from scorekit.judges.local.reading.statements import Statement, as_prose, statements
from scorekit.judges.local.reading.words import terms

_CLOSEST = 4
_CANDIDATES = 60


class Search(NamedTuple):
    """Places in the context, the closest first."""

    decisive: list[int]
    """Those that hold a claim's terms between them. A claim may join one row's name to another row's value, so the
    cells that would show that are among them."""
    ranked: list[int]
    """The same, and then whatever is alike or nearby."""


class Context:
    def __init__(self, chunks: Iterable[str]) -> None:
        self.statements = [statement for chunk in chunks for statement in statements(chunk)]
        self._terms = [terms(f"{statement} {_compounds(statement.field)}") for statement in self.statements]
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._cells: dict[tuple[str, str], int] = {}
        for n, statement in enumerate(self.statements):
            for term in self._terms[n]:
                self._holders[term].append(n)
            if statement.field:
                self._cells[statement.subject, statement.field] = n

    def lacks(self, wanted: Set[str]) -> set[str]:
        return {term for term in wanted if term not in self._holders}

    def search(self, wanted: Set[str], topic: Set[str]) -> Search:
        likeness = self._scores(wanted)
        for n, score in self._scores(topic - wanted).items():
            likeness[n] += score / 3
        closest = list(self._covering(wanted, likeness))
        rows = [self.statements[n] for n in closest]
        crossings = [self._cells.get((one.subject, other.field)) for one in rows for other in rows]
        pull = defaultdict(float, likeness)
        for rank, n in enumerate(closest):
            for step in range(-8, 9):
                if 0 <= n + step < len(self.statements):
                    is_one_record = self.statements[n].field and self.statements[n + step].subject == rows[rank].subject
                    pull[n + step] += likeness[n] / (rank + 2) / (1 if is_one_record else max(step + 1, -step) ** 2)
        alike = heapq.nlargest(_CANDIDATES, pull, key=lambda n: (pull[n], -n))
        decisive = [n for n in dict.fromkeys([*closest, *crossings]) if n is not None]
        ranked = dict.fromkeys([*decisive, *alike, *range(min(len(self.statements), _CANDIDATES))])
        return Search(decisive, list(ranked))

    def premise(self, searches: Sequence[Search], room: int) -> str:
        """The statements that the searches found, each search in turn, up to this many characters, in their order."""
        chosen: set[int] = set()
        subjects = {""}
        for n in chain.from_iterable(zip_longest(*(search.ranked for search in searches))):
            if n is not None and n not in chosen:
                statement = self.statements[n]
                length = len(statement.text if statement.subject in subjects else str(statement)) + 2
                if length <= room or not chosen:
                    chosen.add(n)
                    subjects.add(statement.subject)
                    room -= length
        return as_prose(self.statements[n] for n in sorted(chosen))

    def in_full(self, search: Search) -> str:
        return " ".join(self.statements[n].in_full for n in sorted(search.decisive[:_CLOSEST]))

    def closest(self, search: Search) -> Statement:
        return self.statements[search.ranked[0]]

    def quote(self, search: Search, said: Set[str]) -> str:
        """By a claim's own terms, since its search may also have had the question's."""
        return self.statements[
            max(search.decisive or search.ranked[:1], key=lambda n: len(said & self._terms[n]))
        ].quote

    def closest_terms(self, search: Search) -> frozenset[str]:
        return self._terms[search.ranked[0]]

    def _covering(self, wanted: Set[str], likeness: dict[int, float]) -> Iterator[int]:
        for _ in range(_CLOSEST):
            if not (scores := self._scores(wanted)):
                return
            yield (best := max(scores, key=lambda n: (scores[n] + likeness[n] / 3, -n)))
            wanted = wanted - self._terms[best]

    def _scores(self, wanted: Set[str]) -> dict[int, float]:
        """Rare terms count for more."""
        scores: dict[int, float] = defaultdict(float)
        for term in sorted(wanted):
            for n in (holders := self._holders.get(term, [])):
                scores[n] += math.log(1 + len(self.statements) / len(holders))
        return scores


def _compounds(field: str) -> str:
    """A key such as takeOut is split into words that a reply may join."""
    return " ".join(map("".join, pairwise(field.split())))
