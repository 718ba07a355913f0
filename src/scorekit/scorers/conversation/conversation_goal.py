from typing import Any, Unpack

from scorekit.core.run import Run
from scorekit.core.values import as_text
from scorekit.judges.judge import Material
from scorekit.pipeline.step import Step
from scorekit.pipeline.verdicts import Verdicts, VerdictScorer
from scorekit.scorers.conversation.turns import replies, transcript
from scorekit.scorers.options import JudgedOptions, judged, require_texts

INSTRUCTIONS = (
    "Grade a conversation. For each of the assistant's replies, in order, decide where the goal stands once that "
    "reply is given, counting all before it. If no goal is stated, it is all that the user has asked for."
)
LABELS = {
    "met": "reached by now, in this reply or an earlier one",
    "partly_met": "some of it is reached",
    "unmet": "not reached, only promised, or undone",
}
VALUES = {"met": 1, "partly_met": 0.5, "unmet": 0}


def conversation_goal(goal: str | None = None, **options: Unpack[JudgedOptions]) -> VerdictScorer:
    """Where the goal stands after the last reply: 1 if met, 0.5 if partly, else 0.

    The goal is the one given, else the run's `metadata["goal"]`, else what the user asked for.
    """
    given = None if goal is None else require_texts("goal", goal)

    def material(run: Run) -> Material:
        return {"goal": given or as_text(run.metadata.get("goal")), "turn": transcript(run)}

    return judged(
        "conversation_goal",
        options,
        description="Whether the conversation has reached its goal",
        needs=("answer", "input"),
        if_blank=0,
        instructions=INSTRUCTIONS,
        labels=LABELS,
        noun="reply",
        items=replies,
        material=material,
        formula=lambda verdicts: VALUES[verdicts[-1].verdict],
        options={"goal": given, "whole_conversation": True},
    ).generate_reason(_where_it_ends)


def _where_it_ends(step: Step[Any, Verdicts]) -> str:
    last = step.analyzed[-1]
    return f"After reply {len(step.analyzed)}, the goal is {last.verdict.replace('_', ' ')}. {last.explanation}".strip()
