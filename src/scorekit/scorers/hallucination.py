from typing import Unpack

from scorekit.pipeline.verdicts import VerdictScorer
from scorekit.scorers.faithfulness import SUPPORT, supported_claims
from scorekit.scorers.options import JudgedOptions, judged


def hallucination(**options: Unpack[JudgedOptions]) -> VerdictScorer:
    """The share of the answer's claims that the context contradicts or lacks. It shares faithfulness's call."""
    return judged(
        "hallucination",
        options,
        description="The share of the answer's claims that the context contradicts or lacks",
        higher_is_better=False,
        needs=("answer", "context"),
        if_blank="skip",
        formula=lambda verdicts: 1 - supported_claims(verdicts),
        **SUPPORT,
    )
