from abc import ABC, abstractmethod
from dataclasses import dataclass

from scorekit.core.errors import Unchecked
from scorekit.judges.judge import Question
from scorekit.judges.local.reading.language import is_english
from scorekit.judges.local.reading.prose import is_code, plain
from scorekit.judges.local.rules import Rule
from scorekit.judges.local.runtime.encoders import Encoders

ASK_AN_LLM = 'Pass an LLM judge, such as judge="openai:gpt-4o".'
_LONGEST_QUESTION = 600
_LONGEST_PLEASANTRY = 70
_ALIKE = 0.55
_PLEASANTRIES = (
    "Hello, nice to meet you.",
    "It was a pleasure talking to you.",
    "I am happy to help you with that.",
    "I am sorry, I know that is frustrating.",
    "One moment while I look into it.",
    "I could not find an answer to that.",
    "Thank you for your patience.",
    "We are here if you need anything else.",
    "Reach out if anything comes up.",
    "Best wishes, and talk to you soon.",
)


@dataclass(frozen=True, slots=True)
class Verdict:
    verdict: str
    explanation: str
    confidence: float | None = None
    """None when no model was asked."""
    passage: str | None = None


class Task(ABC):
    """One question, being answered. Building it raises Unchecked if the judge cannot answer."""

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

    def is_pleasantry(self, text: str) -> bool:
        """Catches the courtesies that no pattern knows, by their likeness to common ones."""
        if len(text) > _LONGEST_PLEASANTRY or any(map(str.isdigit, text)):
            return False
        return any(self.encoders.similarity(text, common) >= _ALIKE for common in _PLEASANTRIES)

    def given(self, name: str) -> list[str]:
        value = self.material.get(name) or []
        return [value] if isinstance(value, str) else list(value)


def require_english(texts: list[str], what: str) -> None:
    if not is_english(texts):
        raise Unchecked(f"The {what} is not in English, which is all that the local judge reads. {ASK_AN_LLM}")


def brief(message: str) -> str:
    """A long message asks its question at the start or at the end."""
    text, half = plain(message), _LONGEST_QUESTION // 2
    return text if len(text) <= _LONGEST_QUESTION else f"{text[:half]} … {text[-half:]}"
