from typing import Unpack

from scorekit.core.run import Run
from scorekit.judges.judge import Material
from scorekit.pipeline.verdicts import Verdicts, VerdictScorer, conversation
from scorekit.scorers.items import numbered, pointers
from scorekit.scorers.options import JudgedOptions, judged, require_numbers

WHOLE = "The context as a whole"
INSTRUCTIONS = (
    "Grade a search. An item that begins like '[1]' stands for that chunk of the context: decide how relevant it is "
    f"to the question. For '{WHOLE}', decide what it lacks to answer the question."
)
LABELS = {
    "high": "the chunk answers the question; the whole lacks nothing",
    "high_unused": "the chunk answers the question, but an answer is given that ignores it",
    "medium": "the chunk helps; the whole lacks one fact",
    "low": "the chunk is only background; the whole lacks two facts",
    "none": "the chunk is unrelated; the whole lacks more",
}
WEIGHTS = {"high": 1, "high_unused": 1, "medium": 0.7, "low": 0.3, "none": 0}
FACTS_LACKING = {"high": 0, "high_unused": 0, "medium": 1, "low": 2, "none": 4}


def context_relevance(
    *,
    unused_high_relevance_context: float = 0.1,
    missing_context_per_item: float = 0.15,
    max_missing_context_penalty: float = 0.5,
    **options: Unpack[JudgedOptions],
) -> VerdictScorer:
    """The chunks' mean relevance, less penalties for good chunks that the answer ignores and facts that all lack."""
    require_numbers(
        1,
        unused_high_relevance_context=unused_high_relevance_context,
        missing_context_per_item=missing_context_per_item,
        max_missing_context_penalty=max_missing_context_penalty,
    )

    def formula(verdicts: Verdicts) -> float:
        chunks = Verdicts(verdicts[:-1], verdicts.run)
        unused = unused_high_relevance_context * chunks.tally("high_unused") if verdicts.run.answered else 0
        missing = min(missing_context_per_item * FACTS_LACKING[verdicts[-1].verdict], max_missing_context_penalty)
        return max(0, sum(WEIGHTS[chunk.verdict] for chunk in chunks) / len(chunks) - unused - missing)

    return judged(
        "context_relevance",
        options,
        description="How relevant the context is to the question, and whether it is enough",
        needs=("input", "context"),
        instructions=INSTRUCTIONS,
        labels=LABELS,
        faults=("high_unused", "medium", "low", "none"),
        noun="item",
        items=lambda run: [*pointers(run.context), WHOLE],
        material=_with_numbered_context,
        formula=formula,
    )


def _with_numbered_context(run: Run) -> Material:
    return {"context": numbered(run.context), **conversation(run), "answer": run.output_text}
