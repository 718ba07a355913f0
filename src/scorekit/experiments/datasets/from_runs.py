"""Stored runs as golden cases."""

import os
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from scorekit.core.errors import UsageError, did_you_mean
from scorekit.core.run import Run
from scorekit.core.values import as_text
from scorekit.experiments.datasets.records import Fields
from scorekit.experiments.datasets.saving import add_new_cases

Answers = Literal["omit", "expected", "output"]


class Saved(NamedTuple):
    added: int
    already_there: int
    """Runs whose ids the file had. Those cases are left as they are."""
    unusable: list[str]
    """The ids of the runs that have no input, or no whole answer although one was asked for."""


def case_of(run: Run, answers: Answers = "omit") -> Fields:
    """What it takes to ask the same again, and if wanted, the answer: as the golden one, or as a saved output."""
    fields = run.to_dict()
    names = ["id", "input", "history", "expected", "expected_tools", "metadata"]
    names += ["context", "tool_calls", "instructions"] if answers == "output" else []
    case = {name: fields[name] for name in names if name in fields}
    if answers != "omit":
        is_data = isinstance(run.output, dict | list) and run.output_text == as_text(run.output)
        case[answers] = run.output if is_data else run.output_text
    return case


def save_runs(path: str | os.PathLike[str], runs: Iterable[Run], answers: Answers) -> Saved:
    if answers not in get_args(Answers):
        raise UsageError(f"answers= cannot be {answers!r:.80}. {did_you_mean(str(answers), get_args(Answers))}")
    cases, unusable = [], []
    for run in runs:
        if run.input in (None, "", [], {}) or run.unreadable or (answers != "omit" and not run.turns):
            unusable.append(run.id)
        else:
            cases.append(case_of(run, answers))
    added = add_new_cases(path, cases) if cases else 0
    return Saved(added, len(cases) - added, unusable)
