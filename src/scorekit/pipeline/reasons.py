"""Verdicts as a few sentences: how many there are of each, then the items that cost points."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from scorekit.core.score import Evidence
from scorekit.core.values import shorten

_FAULTS_QUOTED = 5
_PLURALS = {"criterion": "criteria", "reply": "replies"}


@dataclass(frozen=True)
class Wording:
    noun: str
    counted: str | None = None
    """The label to count, if it reads as an adjective: 1 of 2 claims is supported."""
    besides: Collection[str] = ()
    """Labels that count for nothing."""
    faults: Mapping[str, str] = field(default_factory=dict)
    """What to call a fault, if not by its label."""
    in_english: bool = True
    """If the judge explains in another language, the reason has no words of ours but the labels."""

    def reason(self, verdicts: Sequence[Evidence], faults: Collection[str]) -> str:
        costly = [item for item in verdicts if item.verdict in faults]
        counts = Counter(item.verdict for item in verdicts if item.verdict not in self.besides)
        tally = ", ".join(f"{count} {label}" for label, count in counts.items())
        sentences = [self._counts(counts) if self.in_english else f"{tally or 0}."]
        for item in costly[:_FAULTS_QUOTED]:
            fault = self.faults.get(item.verdict) or _spoken(item.verdict).capitalize()
            if self.noun != "answer":
                sentences.append(f"{fault if self.in_english else item.verdict}: “{shorten(item.text, 120)}”")
            sentences += [item.explanation] if item.explanation else []
        if (more := len(costly) - _FAULTS_QUOTED) > 0:
            sentences.append(f"The evidence has {more} more." if self.in_english else f"(+{more})")
        return " ".join(sentences)

    def _counts(self, counts: Counter[str]) -> str:
        total, nouns = counts.total(), _PLURALS.get(self.noun, f"{self.noun}s")
        if not total:
            return f"There is no {self.noun}."
        if self.counted:
            count = counts[self.counted]
            if total == 1:
                return f"The {self.noun} is {'' if count else 'not '}{self.counted}."
            return f"{count} of {total} {nouns} {'is' if count == 1 else 'are'} {self.counted}."
        if total == 1:
            return f"The {self.noun} is rated “{_spoken(next(iter(counts)))}”."
        (label, count), *rest = counts.items()
        first = f"{count} of {total} {nouns} {'is' if count == 1 else 'are'} rated “{_spoken(label)}”"
        *others, last = [first, *(f"{count} “{_spoken(label)}”" for label, count in rest)]
        return f"{', '.join(others)} and {last}." if others else f"{last}."


def _spoken(label: str) -> str:
    return label.replace("_", " ")
