from typing import Unpack

from scorekit.core.errors import Skip
from scorekit.pipeline.verdicts import Verdicts, VerdictScorer
from scorekit.scorers.faithfulness import SUPPORT, supported_claims
from scorekit.scorers.items import golden_sentences, per_golden_answer
from scorekit.scorers.options import JudgedOptions, judged

INSTRUCTIONS = (
    "Grade a search. Check each sentence of the golden answer against the retrieved context alone, not your "
    "knowledge. A bare name or number claims to answer the question. Rewording and rounding are fine."
)


def context_recall(**options: Unpack[JudgedOptions]) -> VerdictScorer:
    """The share of the golden answer's claims that the context supports. Of several, the best supported counts."""
    return judged(
        "context_recall",
        options,
        description="The share of the golden answer's claims that the context supports",
        needs=("expected", "context"),
        items=lambda run: [text for group in golden_sentences(run) for text in group],
        formula=_best_supported,
        **{**SUPPORT, "instructions": INSTRUCTIONS},
    )


def _best_supported(verdicts: Verdicts) -> float:
    checkable = [golden for golden in per_golden_answer(verdicts) if golden.share("no_claim") < 1]
    if not checkable:
        raise Skip("The golden answer makes no claims to look for.")
    return max(map(supported_claims, checkable))
