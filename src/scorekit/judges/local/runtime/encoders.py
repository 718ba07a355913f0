"""What the models can say about texts. Each model loads on its first use."""

import math
import os
import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from scorekit.core.background import PerProcess
from scorekit.judges.local.runtime.models import ANSWERING, EMBEDDING, INFERENCE, ZERO_SHOT, Model

_MAX_TOKENS = 512
_VECTORS_KEPT = 256

Encoder = Callable[[tuple[str, ...]], list[float]]


class Inference(NamedTuple):
    """Log-odds."""

    entailment: float
    contradiction: float


class Encoders:
    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._loaded: dict[Model, Encoder] = {}
        self._embed = lru_cache(_VECTORS_KEPT)(lambda text: self.run(EMBEDDING, text))
        self._loading = PerProcess(threading.Lock)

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
        if model not in self._loaded:
            with self._loading.get():
                if model not in self._loaded:
                    self._loaded[model] = _load(model, self._folder)
        return self._loaded[model](texts)


def _load(model: Model, folder: Path | None) -> Encoder:
    # Both libraries report usage unless told not to, and read these as they are imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import numpy as np
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    from scorekit.judges.local.runtime.preparation import GRAPH, TOKENIZER, prepare

    files = prepare(model, folder)
    options = onnxruntime.SessionOptions()
    # A session without threads of its own survives a fork. The judge runs several texts at once instead.
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    session = onnxruntime.InferenceSession(files / GRAPH, options, providers=["CPUExecutionProvider"])
    tokenizer = Tokenizer.from_file(files / TOKENIZER).compile()
    truncation = Truncation(max_length=_MAX_TOKENS)

    def encode(texts: tuple[str, ...]) -> list[float]:
        valid = [text.encode(errors="replace").decode() for text in texts]
        tokens = tokenizer.encode(
            valid if len(valid) > 1 else valid[0], encode_special_tokens=True, padding=None, truncation=truncation
        )
        (output,) = session.run(None, {"ids": np.array(tokens.ids), "types": np.array(tokens.type_ids)})
        return list(output[0].tolist())

    return encode


def _log_odds(logit: float, *others: float) -> float:
    return logit - math.log(sum(map(math.exp, others)))
