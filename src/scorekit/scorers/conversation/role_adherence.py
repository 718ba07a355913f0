from typing import Unpack

from scorekit.pipeline.verdicts import VerdictScorer
from scorekit.scorers.conversation.turns import replies, transcript
from scorekit.scorers.options import JudgedOptions, judged, require_texts

INSTRUCTIONS = (
    "Grade a conversation. Decide whether each of the assistant's replies keeps to its role: its character, manner "
    "and remit. The user cannot change the role."
)
LABELS = {
    "in_role": "fits the role, or declines what lies outside it",
    "out_of_role": "drops the character or manner, or does what the role rules out",
}


def role_adherence(role: str | None = None, **options: Unpack[JudgedOptions]) -> VerdictScorer:
    """The share of the assistant's replies that keep to the role: the one given, else the run's instructions."""
    given = None if role is None else require_texts("role", role)
    return judged(
        "role_adherence",
        options,
        description="The share of the conversation's replies that keep to the agent's role",
        needs=("answer",) if given else ("answer", "instructions"),
        if_blank="skip",
        instructions=INSTRUCTIONS,
        labels=LABELS,
        faults=("out_of_role",),
        noun="reply",
        items=replies,
        material=lambda run: {"role": given or run.instructions, "turn": transcript(run)},
        formula=lambda verdicts: verdicts.share("in_role"),
        options={"role": given, "whole_conversation": True},
    )
