"""The models, each pinned to the weights that the heads were fitted on."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Model:
    repository: str
    revision: str
    checksum: str
    """The start of the SHA-256 of its weights."""
    layers: tuple[int, ...]
    """Those whose states the heads read, counted from 1."""

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


BASE = Model(
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0",
    "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
    "6e8f2af78c828dcb",
    (8, 10, 12),
)
"""Its logits are that the hypothesis is, or is not, true of the premise."""

LARGE = Model(
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    "c03cd208bf920b4f",
    (20, 24),
)
"""Its logits are that the premise entails, leaves open or contradicts the hypothesis."""

SEARCH = Model(
    "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", "821d1aa69520101d", (6,)
)
"""Its logit is that the hypothesis answers the premise."""

MODELS = (BASE, LARGE, SEARCH)
