"""What a scorer may need from a run. Without it the run is skipped, before any step or judge call."""

from collections.abc import Callable
from typing import Literal

from scorekit.core.run import Run

Need = Literal["answer", "input", "context", "expected", "expected_tools", "instructions", "history"]

NEEDS: dict[str, tuple[Callable[[Run], object], str]] = {
    "answer": (lambda run: run.answered, "The run has no answer to score."),
    "input": (lambda run: run.input_text.strip(), "The input is missing: pass input=."),
    "context": (
        lambda run: run.context,
        "The context is missing: pass context=, or call annotate(context=...).",
    ),
    "expected": (lambda run: run.expected_texts, "The golden answer is missing: pass expected=."),
    "expected_tools": (
        lambda run: run.expected_tools is not None,
        "The expected tools are missing: pass expected_tools=.",
    ),
    "instructions": (
        lambda run: run.instructions,
        "The agent's instructions are missing: pass instructions=.",
    ),
    "history": (lambda run: run.history, "The conversation has no earlier turns."),
}
