"""Whether an experiment passes. Nothing passes on errors, or on nothing."""

import math
import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

from scorekit.core.errors import UsageError, did_you_mean
from scorekit.experiments.experiment import Experiment

if TYPE_CHECKING:
    from scorekit.experiments.compare import Change, Comparison

_SIGNS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_GATE = re.compile(r"\s*(.+?)\s*([<>]=?)\s*(\d+\.?\d*|\.\d+)\s*")


class Exit(IntEnum):
    PASSED = 0
    FAILED = 1
    USAGE = 2
    ERRORS = 3


@dataclass(frozen=True)
class Check:
    name: str
    exit: Exit
    message: str


@dataclass(frozen=True)
class Gate:
    """A limit on a scorer's mean."""

    scorer: str
    sign: str
    limit: float

    @classmethod
    def read(cls, text: str, scales: Mapping[str, float]) -> "Gate":
        if not (match := _GATE.fullmatch(text)):
            raise UsageError(f'Cannot read the gate {text!r:.80}. Write it in quotes, like "toxicity<=0.05".')
        gate = cls(match[1], match[2], float(match[3]))
        if gate.scorer not in scales:
            raise UsageError(f"The gate {text!r} names no scorer in use. {did_you_mean(gate.scorer, scales)}")
        if gate.limit > scales[gate.scorer]:
            raise UsageError(f"The gate {text!r} is off the scorer's scale. Use 0 to {scales[gate.scorer]:g}.")
        return gate

    def check(self, experiment: Experiment) -> Check:
        summary, name = experiment.summary[self.scorer], f"{self.scorer}{self.sign}{self.limit:g}"
        if summary.mean is None:
            return Check(name, Exit.ERRORS, "Nothing was scored.")
        message = f"The mean is {summary.mean:.4g} on {summary.scored:,} of {summary.count:,}."
        if summary.errors or experiment.stopped:
            return Check(name, Exit.ERRORS, f"{message} A gate does not pass while scores are missing.")
        mean = self.limit if math.isclose(summary.mean, self.limit, rel_tol=1e-9) else summary.mean
        return Check(name, Exit.PASSED if _SIGNS[self.sign](mean, self.limit) else Exit.FAILED, message)


def check_all(
    experiment: Experiment, gates: Sequence[Gate] = (), comparison: "Comparison | None" = None
) -> list[Check]:
    checks = [_check_scoring(experiment), *(gate.check(experiment) for gate in gates)]
    if comparison is None:
        return checks
    against = f"against {comparison.before.name}"
    if not any(change.pairs for change in comparison.values()):
        return [*checks, Check(against, Exit.ERRORS, "No case has a value from the same scorer in both.")]
    return checks + [_check_change(f"{name} {against}", change, comparison) for name, change in comparison.items()]


def exit_code(checks: Sequence[Check]) -> int:
    return int(max(check.exit for check in checks))


def _check_scoring(experiment: Experiment) -> Check:
    summaries = experiment.summary.values()
    scored, errors = sum(each.scored for each in summaries), sum(each.errors for each in summaries)
    if experiment.stopped:
        return Check("scoring", Exit.ERRORS, f"Incomplete. {experiment.stopped} To go on, run it again with --resume.")
    if errors:
        return Check("scoring", Exit.ERRORS, f"Errors in {errors:,} of {len(experiment.scores):,} scores.")
    if not scored:
        return Check("scoring", Exit.ERRORS, "Nothing was scored.")
    return Check("scoring", Exit.PASSED, f"No errors in {len(experiment.scores):,} scores.")


def _check_change(name: str, change: "Change", comparison: "Comparison") -> Check:
    if not change.pairs and comparison.before.summary[change.scorer].scored:
        return Check(name, Exit.ERRORS, "No case has a comparable value in both.")
    if change.coverage == "worse":
        return Check(
            name, Exit.FAILED, f"Worse: {change.not_comparable:,} cases cannot be compared, and most lost their value."
        )
    message = f"{change.verdict.capitalize()}: of {change.pairs:,}, {change.worsened:,} worsened"
    result = Exit.FAILED if change.verdict == "worse" else Exit.PASSED
    return Check(name, result, f"{message} and {change.improved:,} improved.")
