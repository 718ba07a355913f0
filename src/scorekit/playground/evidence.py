"""A score's verdicts, laid over the answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rapidfuzz import fuzz, process, utils

from scorekit.core.items import sentences
from scorekit.core.score import Evidence, Score

Tone = Literal["good", "mixed", "bad", "plain"]

_LABELS: dict[Tone, str] = {
    "good": "supported relevant clean fair correct right met followed retained in_role useful high matched covered",
    "mixed": "partial partly_met minor minimal moderate medium high_unused out_of_order",
    "bad": "contradicted unsupported irrelevant toxic biased incorrect wrong missing failed unmatched unmet error",
}
_ABOUT_CONTEXT = ("supported", "contradicted", "unsupported")
_SEARCHED_CONTEXT = 100_000
_MOST_SEARCHES = 40
_LEAST_LIKENESS = 50


@dataclass(frozen=True)
class Finding:
    number: int
    evidence: Evidence
    tone: Tone
    closest: str | None
    """The context's most similar sentence, where the judge named no passage."""


def findings(score: Score) -> list[Finding]:
    unquoted = [item for item in score.evidence if item.verdict in _ABOUT_CONTEXT and not item.passage]
    passages = sentences("\n\n".join(score.run.context)[:_SEARCHED_CONTEXT]) if unquoted else []
    texts = [passage.text for passage in passages]
    closest = {item: _closest(item.text, texts) for item in unquoted[:_MOST_SEARCHES]}
    return [Finding(n, item, _tone(item, score), closest.get(item)) for n, item in enumerate(score.evidence, 1)]


def marked(answer: str, found: Sequence[Finding]) -> Iterator[tuple[str, Finding | None]]:
    """The whole answer in pieces, each with the finding about it, if there is one."""
    at = 0
    for finding in sorted(found, key=lambda finding: finding.evidence.start or 0):
        start, end = finding.evidence.start, finding.evidence.end
        if start is not None and end is not None and at <= start < end <= len(answer):
            yield answer[at:start], None
            yield answer[start:end], finding
            at = end
    yield answer[at:], None


def _tone(item: Evidence, score: Score) -> Tone:
    """A scorer's own labels are unknown here, but its reason quotes those that cost points."""
    known: Tone = next((tone for tone, labels in _LABELS.items() if item.verdict in labels.split()), "plain")
    return "bad" if known != "mixed" and f" {item.verdict}: “" in (score.reason or "") else known


def _closest(text: str, passages: Sequence[str]) -> str | None:
    best = process.extractOne(
        text, passages, scorer=fuzz.token_set_ratio, processor=utils.default_process, score_cutoff=_LEAST_LIKENESS
    )
    return best[0] if best else None
