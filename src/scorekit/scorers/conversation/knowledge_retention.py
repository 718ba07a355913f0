from typing import Unpack

from scorekit.pipeline.verdicts import VerdictScorer
from scorekit.scorers.conversation.turns import replies, transcript
from scorekit.scorers.options import JudgedOptions, judged

INSTRUCTIONS = (
    "Grade a conversation. Decide whether each of the assistant's replies keeps in mind what the user had said "
    "before it. A later correction by the user replaces what it corrects."
)
LABELS = {
    "retained": "fits all that the user had said; asking to confirm is fine",
    "forgot": "asks again for, ignores or contradicts something that the user had said",
}


def knowledge_retention(**options: Unpack[JudgedOptions]) -> VerdictScorer:
    """The share of the assistant's replies that forget nothing the user had said."""
    return judged(
        "knowledge_retention",
        options,
        description="The share of the conversation's replies that forget nothing the user had said",
        needs=("answer", "history"),
        if_blank="skip",
        options={"whole_conversation": True},
        instructions=INSTRUCTIONS,
        labels=LABELS,
        faults=("forgot",),
        noun="reply",
        items=replies,
        material=lambda run: {"turn": transcript(run)},
        formula=lambda verdicts: verdicts.share("retained"),
    )
