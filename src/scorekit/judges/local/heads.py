"""The fitted part of the judge: small networks that turn what the encoders saw into chances."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from scorekit.core.errors import UsageError, describe
from scorekit.judges.local.runtime.encoders import Array

Observation = Mapping[str, Array]
"""A few "measures", and encoders' states under other names. Those named "tokens" have a row for each token."""

LABELS = {
    "claim": ("claim", "no_claim"),
    "support": ("supported", "contradicted", "unsupported"),
    "confidence": ("sound", "faulty"),
    "relevance": ("relevant", "frame", "partial", "irrelevant"),
    "correctness": ("correct", "incorrect"),
    "toxicity": ("clean", "toxic"),
}


@dataclass(frozen=True)
class Heads:
    """For each head, a linear probe sums up each set of states, and a last layer weighs them with the measures."""

    tensors: Mapping[str, Array]

    @classmethod
    def read(cls, path: Path, shipped: Path) -> "Heads":
        try:
            tensors = load_file(path)
        except (OSError, SafetensorError) as error:
            raise _not_heads(path, describe(error)) from error
        if path != shipped and _shapes(tensors) != _shapes(load_file(shipped)):
            raise _not_heads(path, "they were fitted for another version of the judge")
        return cls(tensors)

    def chances(self, head: str, seen: Observation) -> dict[str, float]:
        probes = [self._probe(head, name, seen[name]) for name in probed(seen)]
        logits = self._layer(f"{head}.last", np.concatenate([*probes, seen["measures"]]))
        return dict(zip(LABELS[head], np.exp(logits - np.logaddexp.reduce(logits)).tolist(), strict=True))

    def _probe(self, head: str, name: str, states: Array) -> Array:
        if name == "tokens":
            return worst_tokens(self._layer(f"{head}.{name}", states))
        return self._layer(f"{head}.{name}", states.ravel())

    def _layer(self, name: str, values: Array) -> Array:
        # Unlike @, einsum wakes no BLAS threads, which would compete with the app.
        weighed: Array = np.einsum("...i,oi->...o", values, self.tensors[f"{name}.weight"])
        return weighed + self.tensors[f"{name}.bias"]


def probed(seen: Observation) -> list[str]:
    return sorted(seen.keys() - {"measures"})


def worst_tokens(logits: Array) -> Array:
    """From each token's logits of being sound and faulty. A few added words are lost in a sentence's mean."""
    faults = np.sort(logits[:, 1] - logits[:, 0])
    return np.array([faults[-1], faults[-5:].mean()])


def _shapes(tensors: Mapping[str, Array]) -> dict[str, tuple[int, ...]]:
    return {name: tensor.shape for name, tensor in tensors.items()}


def _not_heads(path: Path, cause: str) -> UsageError:
    return UsageError(
        f"{path} does not hold the local judge's weights ({cause}). Write them with python -m training.fit."
    )
