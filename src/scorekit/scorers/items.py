"""Items that several judged scorers use, besides the answer's sentences."""

from collections.abc import Iterator, Sequence

from scorekit.core.items import sentences
from scorekit.core.run import Run
from scorekit.core.values import shorten
from scorekit.pipeline.verdicts import Verdicts


def golden_sentences(run: Run) -> list[list[str]]:
    """The sentences of each golden answer."""
    return [[sentence.text for sentence in sentences(text)] for text in run.expected_texts]


def per_golden_answer(verdicts: Verdicts) -> Iterator[Verdicts]:
    """Verdicts that begin with the golden sentences, as a group for each golden answer."""
    end = 0
    for group in golden_sentences(verdicts.run):
        start, end = end, end + len(group)
        yield Verdicts(verdicts[start:end], verdicts.run)


def numbered(texts: Sequence[str]) -> list[str]:
    return [f"[{number}] {text}" for number, text in enumerate(texts, 1)]


def pointers(texts: Sequence[str]) -> list[str]:
    """Items that stand for long texts, which the judge reads once, `numbered`, in the material."""
    return [shorten(text, 120) for text in numbered(texts)]
