from typing import Unpack

from scorekit.core.errors import Skip
from scorekit.core.run import Run
from scorekit.judges.judge import Material
from scorekit.pipeline.verdicts import Verdicts, VerdictScorer, conversation
from scorekit.scorers.options import JudgedOptions, judged

INSTRUCTIONS = (
    "Grade an assistant's last answer. Check each sentence against the context alone, not your knowledge. "
    "Rewording and rounding are fine."
)
LABELS = {
    "supported": "the context backs all that it claims",
    "contradicted": "the context says otherwise",
    "unsupported": "some of it is not in the context",
    "no_claim": "a greeting, question, offer or refusal",
}


def with_context(run: Run) -> Material:
    return {"context": run.context, **conversation(run)}


# Scorers that share this ask the same question, so together they cost one call.
SUPPORT = {
    "instructions": INSTRUCTIONS,
    "labels": LABELS,
    "faults": ("contradicted", "unsupported"),
    "material": with_context,
    "task": "support",
}


def faithfulness(**options: Unpack[JudgedOptions]) -> VerdictScorer:
    """The share of the answer's claims that the context supports. An answer without claims is skipped."""
    return judged(
        "faithfulness",
        options,
        description="The share of the answer's claims that the context supports",
        needs=("answer", "context"),
        if_blank="skip",
        formula=supported_claims,
        **SUPPORT,
    )


def supported_claims(verdicts: Verdicts) -> float:
    claims = len(verdicts) - verdicts.tally("no_claim")
    if not claims:
        raise Skip("The text makes no claims to check.")
    return verdicts.tally("supported") / claims
