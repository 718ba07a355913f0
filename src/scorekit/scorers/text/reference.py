"""What an answer is compared with: the golden answer, or by option the input."""

from collections.abc import Callable
from typing import Literal

from scorekit.core.run import Run
from scorekit.pipeline.step import Grade
from scorekit.scorers.options import CodeScorer, Options, coded, require_choice

Against = Literal["expected", "input"]


def compared(
    name: str,
    options: Options,
    against: Against,
    compare: Callable[[Run, str], Grade],
    description: str,
    **settings: object,
) -> CodeScorer:
    """A scorer that compares the answer with each acceptable text, and keeps the best grade."""
    require_choice("against", against, ("expected", "input"))

    def grade(run: Run) -> Grade:
        references = run.expected_texts if against == "expected" else [run.input_text]
        return max((compare(run, reference) for reference in references), key=lambda grade: grade.value)

    return coded(
        name,
        options,
        grade,
        description=description,
        needs=("answer", against),
        if_blank=0,
        options=settings,
    )
