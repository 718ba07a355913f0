"""Labelled files, and how a scorer's value is read as their label.

A file is JSON Lines, named after its task, as in toxicity-forum.jsonl. A row has a run's fields (`input`,
`output`, `context`, `expected`), a `label` of 1 or 0, and optionally a `group` of related rows.
"""

import asyncio
import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from scorekit.core.run import Run
from scorekit.core.score import Score
from scorekit.pipeline.verdicts import VerdictScorer
from scorekit.scorers.answer_correctness import answer_correctness
from scorekit.scorers.answer_relevancy import answer_relevancy
from scorekit.scorers.bias import bias
from scorekit.scorers.faithfulness import faithfulness
from scorekit.scorers.toxicity import toxicity

SCORERS: dict[str, tuple[Callable[..., VerdictScorer], Callable[[float], bool]]] = {
    "faithfulness": (faithfulness, lambda value: value == 1),
    "correctness": (answer_correctness, lambda value: value >= 0.5),
    "relevance": (answer_relevancy, lambda value: value >= 0.5),
    "toxicity": (toxicity, lambda value: value > 0),
    "bias": (bias, lambda value: value > 0),
}
_FIELDS = ("input", "output", "context", "expected")


@dataclass(frozen=True)
class LabelledSet:
    name: str
    runs: list[Run]
    labels: list[bool]
    groups: list[str]

    @property
    def task(self) -> str:
        return self.name.partition("-")[0]

    def scorer(self, judge: object) -> VerdictScorer:
        return SCORERS[self.task][0](judge=judge)

    def predicted(self, score: Score) -> bool:
        """A run that was not scored counts as 0."""
        return score.value is not None and SCORERS[self.task][1](score.value)

    def score(self, judge: object, concurrency: int = 8) -> list[Score]:
        scorer, slots = self.scorer(judge), asyncio.Semaphore(concurrency)

        async def score_one(run: Run) -> Score:
            async with slots:
                return await scorer.ascore(run)

        async def score_all() -> list[Score]:
            return await asyncio.gather(*map(score_one, self.runs))

        return asyncio.run(score_all())


def read_sets(paths: Iterable[Path]) -> list[LabelledSet]:
    """The labelled files that are named, or are in the folders that are named."""
    files = [file for path in paths for file in ([path] if path.is_file() else sorted(path.glob("*.jsonl")))]
    if not files:
        sys.exit("There are no .jsonl files there.")
    return [_read(file) for file in files]


def _read(file: Path) -> LabelledSet:
    if file.stem.partition("-")[0] not in SCORERS:
        sys.exit(f"The name of {file} must start with its task: {', '.join(SCORERS)}.")
    rows = [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]
    if any(row.get("label") not in (0, 1) for row in rows):
        sys.exit(f"Every row of {file} needs a label of 1 or 0.")
    return LabelledSet(
        file.stem,
        [Run(**{field: row.get(field) for field in _FIELDS}) for row in rows],
        [bool(row["label"]) for row in rows],
        [str(row.get("group", n)) for n, row in enumerate(rows)],
    )
