"""What the models can say about texts."""

import math
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from scorekit.core.concurrency import PerProcess
from scorekit.judges.local.runtime.models import ANSWERING, EMBEDDING, INFERENCE, ZERO_SHOT, Model
from scorekit.judges.local.runtime.sessions import Sessions

_VECTORS_KEPT = 256


class Inference(NamedTuple):
    """Log-odds."""

    entailment: float
    contradiction: float


class Encoders:
    def __init__(self, folder: Path | None = None) -> None:
        self._sessions = PerProcess(lambda: Sessions(folder))
        self._embed = lru_cache(_VECTORS_KEPT)(lambda text: self.run(EMBEDDING, text))

    def infer(self, premise: str, hypothesis: str) -> Inference:
        entailed, neutral, contradicted = self.run(INFERENCE, premise, hypothesis)
        return Inference(_log_odds(entailed, neutral, contradicted), _log_odds(contradicted, neutral, entailed))

    def holds(self, text: str, statement: str) -> float:
        """The log-odds that a statement is true of a text, or follows from it."""
        return _log_odds(*self.run(ZERO_SHOT, text, statement))

    def answers(self, question: str, reply: str) -> float:
        """The log-odds that the reply has what the question asks for."""
        return self.run(ANSWERING, question, reply)[0]

    def similarity(self, one: str, other: str) -> float:
        """Near 0 for unrelated texts, and 1 for the same."""
        return sum(a * b for a, b in zip(self._embed(one), self._embed(other), strict=True))

    def run(self, model: Model, *texts: str) -> list[float]:
        """The model's output for a text or a pair."""
        return self._sessions.get().run(model, texts)


def _log_odds(logit: float, *others: float) -> float:
    return logit - math.log(sum(map(math.exp, others)))
