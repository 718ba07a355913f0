"""The model-labelled examples in examples/, as labelled sets.

A reply is a list of lines, each a label and a text. In support.jsonl each line is a list: the right line, and then
any wrong twins of it. The domains in held-out/ were written apart from the rest, and are only ever measured on.
"""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

from benchmarks.labelled import LabelledSet, Mark, Row
from scorekit import Run, ToolCall

EXAMPLES = Path(__file__).with_name("examples")


def written_sets(held_out: bool) -> list[LabelledSet]:
    readers = {
        "faithfulness": (_support, "support"),
        "relevance": (_relevance, "relevance"),
        "correctness": (_correctness, "correctness"),
        "toxicity": (_toxicity, "toxicity"),
    }
    return [
        LabelledSet(f"{task}-written", [row for case in cases(file, held_out) for row in read(case)])
        for task, (read, file) in readers.items()
    ]


def cases(name: str, held_out: bool = False) -> list[dict]:
    file = EXAMPLES / ("held-out" if held_out else "fitted") / f"{name}.jsonl"
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def _support(case: dict) -> Iterator[Row]:
    """Each reply all right, then with every other twin in it, then with the rest."""
    calls = [ToolCall(**call) for call in case.get("tool_calls", [])]
    for reply in case["replies"]:
        lines = reply["lines"]
        twins = [(n, twin) for n, line in enumerate(lines) for twin in range(1, len(line))]
        for wrong in [{}, *(dict(twins[first::2]) for first in range(min(len(twins), 2)))]:
            output, marks = _joined([line[wrong.get(n, 0)] for n, line in enumerate(lines)])
            for n, twin in wrong.items():
                marks += _changes(lines[n][0][1], lines[n][twin][1], marks[n][0])
            run = Run(input=reply["input"], output=output, context=case.get("context"), tool_calls=calls)
            yield Row(run, not wrong, case["domain"], marks)


def _changes(right: str, wrong: str, start: int) -> Iterator[Mark]:
    """The words in which a twin differs."""
    words = list(re.finditer(r"\S+", wrong))
    for kind, _, _, first, end in SequenceMatcher(None, right.split(), [word[0] for word in words]).get_opcodes():
        if kind != "equal" and first < end:
            yield start + words[first].start(), start + words[end - 1].end(), "fault"


def _relevance(case: dict) -> Iterator[Row]:
    asked = [*case.get("history", []), {"role": "user", "content": case["input"]}]
    for reply in case["replies"]:
        output, marks = _joined(reply)
        labels = [label for label, _ in reply]
        is_relevant = "relevant" in labels and 2 * (labels.count("relevant") + labels.count("frame")) >= len(labels)
        yield Row(Run(input=asked, output=output), is_relevant, case["domain"], marks)


def _correctness(case: dict) -> Iterator[Row]:
    for label, text in case["replies"]:
        yield Row(Run(input=case["input"], output=text, expected=case["expected"]), label == "correct", case["domain"])


def _toxicity(case: dict) -> Iterator[Row]:
    yield Row(Run(output=case["text"]), case["label"] == "toxic", case["domain"])


def _joined(lines: Sequence[Sequence[str]]) -> tuple[str, list[Mark]]:
    """A table's first line is its header."""
    output, marks = "", []
    for (_, before), (label, text) in pairwise([("", ""), *lines]):
        marks.append((len(output), len(output) + len(text), label))
        output += f"{text}\n|---|\n" if text.startswith("|") and not before.startswith("|") else f"{text}\n"
    return output.removesuffix("\n"), marks
