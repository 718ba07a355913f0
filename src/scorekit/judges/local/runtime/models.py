"""The models, each pinned to the weights that the rules were fitted on."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Model:
    repository: str
    revision: str
    checksum: str
    """The start of the SHA-256 of its weights."""

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


INFERENCE = Model(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "6f5cf0a2b59cabb106aca4c287eed12e357e90eb", "06d6fd89edd4f978"
)
"""Logits that the first text entails, leaves open or contradicts the second."""

ZERO_SHOT = Model(
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0", "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8", "6e8f2af78c828dcb"
)
"""Logits that the second text is, or is not, true of the first."""

ANSWERING = Model("cross-encoder/qnli-electra-base", "c7dea87c98b2269a935686c31336e97e837cbbeb", "40ad4b33060068cc")
"""The logit that the second text answers the first."""

EMBEDDING = Model(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "53aa51172d142c89"
)
"""A vector for one text."""

MODELS = (INFERENCE, ZERO_SHOT, ANSWERING, EMBEDDING)
