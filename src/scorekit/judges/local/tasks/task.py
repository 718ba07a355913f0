from abc import ABC, abstractmethod
from dataclasses import dataclass

from scorekit.judges.judge import Question
from scorekit.judges.local.reading.language import require_english
from scorekit.judges.local.reading.prose import is_code, plain
from scorekit.judges.local.rules import Rule
from scorekit.judges.local.runtime.encoders import Encoders

_LONGEST_QUESTION = 600


@dataclass(frozen=True, slots=True)
class Verdict:
    verdict: str
    explanation: str
    confidence: float | None = None
    """None when no model was asked."""
    passage: str | None = None


class Task(ABC):
    """One question, being answered. Building it raises Skip if the judge cannot answer."""

    def __init__(self, question: Question, encoders: Encoders, rule: Rule) -> None:
        self.material, self.encoders, self.rule = question.material, encoders, rule
        self.texts = [item.text for item in question.items]
        self.asked = brief(" ".join(self.given("question")))
        require_english([text for text in self.texts if not is_code(text)], "text")
        self.prepare()

    def prepare(self) -> None:  # noqa: B027
        """Whatever the items have in common."""

    @abstractmethod
    def examine(self, n: int) -> Verdict:
        """The verdict on one item. Items are examined on several threads at once."""

    def conclude(self, verdicts: list[Verdict]) -> list[Verdict]:
        """The verdicts, revised in the light of each other."""
        return verdicts

    def given(self, name: str) -> list[str]:
        value = self.material.get(name) or []
        return [value] if isinstance(value, str) else list(value)


def brief(message: str) -> str:
    """A long message asks its question at the start or at the end."""
    text, half = plain(message), _LONGEST_QUESTION // 2
    return text if len(text) <= _LONGEST_QUESTION else f"{text[:half]} … {text[-half:]}"
