from typing import Unpack

from scorekit.core.run import Run
from scorekit.judges.judge import Material
from scorekit.pipeline.verdicts import Verdicts, VerdictScorer, conversation
from scorekit.scorers.options import JudgedOptions, judged

INSTRUCTIONS = (
    "Grade a search. Decide whether each retrieved chunk helps to answer the question. An answer, if given, shows "
    "what was needed."
)
LABELS = {"useful": "holds something that the answer needs", "useless": "off the subject, or mere background"}


def context_precision(**options: Unpack[JudgedOptions]) -> VerdictScorer:
    """Whether the useful chunks come first: the mean, over their ranks, of the precision down to that rank."""
    return judged(
        "context_precision",
        options,
        description="Whether the useful chunks of the context are ranked first",
        needs=("input", "context"),
        instructions=INSTRUCTIONS,
        labels=LABELS,
        faults=("useless",),
        noun="chunk",
        items=lambda run: run.context,
        material=_with_the_best_answer,
        formula=_average_precision,
    )


def _with_the_best_answer(run: Run) -> Material:
    answer: Material = {"golden_answer": run.expected_texts} if run.expected_texts else {"answer": run.output_text}
    return {**conversation(run), **answer}


def _average_precision(verdicts: Verdicts) -> float:
    ranks = [rank for rank, item in enumerate(verdicts, 1) if item.verdict == "useful"]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(ranks) if ranks else 0
