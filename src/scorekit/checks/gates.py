"""Whether an experiment passes. A pass means that enough was checked."""

import math
import operator
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

from scorekit.core.errors import UsageError, did_you_mean
from scorekit.core.score import Score
from scorekit.core.values import shorten
from scorekit.experiments.experiment import Experiment
from scorekit.store.summary import MIN_COVERAGE

if TYPE_CHECKING:
    from scorekit.checks.baselines import Baseline, File
    from scorekit.checks.compare import Change, Comparison

_SIGNS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_GATE = re.compile(r"\s*(.+?)\s*([<>]=?)\s*(\d+\.?\d*|\.\d+)\s*")
_NAMED = 10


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
class Checks:
    """True if every check passed. As a text, it gives each one's result."""

    each: list[Check]
    comparison: "Comparison | None" = None

    @property
    def exit_code(self) -> int:
        return int(max(check.exit for check in self.each))

    def __bool__(self) -> bool:
        return not self.exit_code

    def __repr__(self) -> str:
        return "\n".join(f"{check.name}: {check.exit.name.lower()}. {check.message}" for check in self.each)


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

    def admits(self, value: float) -> bool:
        return bool(_SIGNS[self.sign](self.limit if math.isclose(value, self.limit) else value, self.limit))

    def check(self, experiment: Experiment, min_coverage: float) -> Check:
        summary, name = experiment.summary[self.scorer], f"{self.scorer}{self.sign}{self.limit:g}"
        if summary.mean is None:
            return Check(name, Exit.ERRORS, "Nothing was scored.")
        message = f"The mean is {summary.mean:.4g} on {summary.cases:,} of {experiment.size:,} cases."
        if (">" in self.sign) != summary.higher_is_better:
            message += f" Mind the gate's sign: {'higher' if summary.higher_is_better else 'lower'} is better."
        if summary.errors or experiment.stopped:
            return Check(name, Exit.ERRORS, f"{message} A gate does not pass while scores are missing.")
        if summary.coverage < min_coverage:
            return Check(name, Exit.ERRORS, f"{message} {_needs('A gate needs values', min_coverage)}")
        if not self.admits(summary.mean):
            return Check(name, Exit.FAILED, message)
        if summary.skipped:
            unchecked, mean = experiment.results.mean_with_unchecked_as(self.scorer, summary.scale * ("<" in self.sign))
            if not self.admits(mean):
                at_worst = f"With the scores that could not be made ({unchecked:,}) at their worst, it is {mean:.4g}."
                return Check(name, Exit.ERRORS, f"{message} {at_worst}")
        return Check(name, Exit.PASSED, message)


def check(
    experiment: Experiment,
    gates: str | Iterable[str] = (),
    *,
    baseline: "Baseline | File | None" = None,
    min_coverage: float = MIN_COVERAGE,
    max_regressions: int | None = None,
) -> Checks:
    """The checks of `scorekit eval`. Write `assert check(...)`.

    Args:
        gates: Limits on means, such as "toxicity<=0.05".
        baseline: An earlier experiment, or the path of a saved baseline.
        min_coverage: The share of the cases that a gate needs values for, and a baseline pairs.
        max_regressions: How many cases may be worse than in the baseline.
    """
    if not isinstance(experiment, Experiment):
        raise UsageError(f"check takes what kit.evaluate or kit.experiment(name) returns, not {experiment!r:.80}.")
    require_sound(baseline is not None, min_coverage, max_regressions)
    scales = {name: summary.scale for name, summary in experiment.summary.items()}
    limits = [Gate.read(gate, scales) for gate in ([gates] if isinstance(gates, str) else gates)]
    each = [_check_scoring(experiment), *(gate.check(experiment, min_coverage) for gate in limits)]
    each += _check_must_pass(experiment, limits)
    if baseline is None:
        return Checks(each)
    from scorekit.checks.baselines import SavedBaseline
    from scorekit.checks.compare import compare

    comparison = compare(SavedBaseline(baseline) if isinstance(baseline, str | os.PathLike) else baseline, experiment)
    return Checks([*each, *_check_changes(comparison, min_coverage, max_regressions)], comparison)


def require_sound(has_baseline: bool, min_coverage: float, max_regressions: int | None) -> None:
    if not (isinstance(min_coverage, int | float) and 0 <= min_coverage <= 1):
        raise UsageError(f"The least coverage is a share from 0 to 1, such as 0.8, not {min_coverage!r:.80}.")
    if max_regressions is not None and not (has_baseline and isinstance(max_regressions, int) and max_regressions >= 0):
        raise UsageError("A limit on regressions is a number of cases, from 0 up, and needs a baseline.")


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


def _check_must_pass(experiment: Experiment, gates: Sequence[Gate]) -> list[Check]:
    """Such a case needs a value. Each of its values must be within the scorer's gates, or without one, perfect."""

    def passes(score: Score) -> bool:
        if score.value is None:
            return score.status == "skipped" and not score.unchecked
        own = [gate for gate in gates if gate.scorer == score.scorer]
        is_perfect = math.isclose(score.value, experiment.summary[score.scorer].best, abs_tol=1e-9)
        return all(gate.admits(score.value) for gate in own) if own else is_perfect

    total, failed = 0, []
    for number in experiment.results.cases_with("must_pass", "true"):
        for case in experiment.cases(1, number):
            total += 1
            if not (all(map(passes, case.scores)) and any(score.value is not None for score in case.scores)):
                failed.append(case.scores[0])
    if failed:
        message = f"{len(failed):,} of {total:,} did not pass: {_named(failed, len(failed))}."
        return [Check("must_pass", Exit.FAILED, message)]
    return [Check("must_pass", Exit.PASSED, f"{total:,} of {total:,} passed.")] if total else []


def _check_changes(comparison: "Comparison", min_coverage: float, max_regressions: int | None) -> Iterator[Check]:
    against = f"against {comparison.before.name}"
    if not comparison.is_complete:
        yield Check(against, Exit.ERRORS, "There is no verdict on an incomplete experiment.")
        return
    size = max(comparison.before.size, comparison.after.size)  # To drop the cases that fail is no pass.
    for name in comparison.after.summary:
        if name in comparison:
            yield _check_change(f"{name} {against}", comparison[name], size, min_coverage)
        else:
            lacking = "The baseline lacks this scorer. Make a baseline that has it, or pass --min-coverage 0."
            yield Check(f"{name} {against}", Exit.ERRORS if min_coverage else Exit.PASSED, lacking)
    if not any(change.pairs for change in comparison.values()):
        yield Check(against, Exit.ERRORS, "No case has a value from the same scorer in both.")
    if max_regressions is not None:
        fallen = comparison.fallen
        message = f"Cases that got worse: {len(fallen):,}, of {max_regressions:,} allowed."
        if len(fallen) > max_regressions:
            first = (comparison.after.cases(1, number)[0].scores[0] for number in fallen[:_NAMED])
            message += f" They are {_named(first, len(fallen))}."
        yield Check(f"regressions {against}", Exit.FAILED if len(fallen) > max_regressions else Exit.PASSED, message)


def _check_change(name: str, change: "Change", size: int, min_coverage: float) -> Check:
    if change.coverage == "worse":
        return Check(
            name, Exit.FAILED, f"Worse: {change.not_comparable:,} cases cannot be compared, and most lost their value."
        )
    if change.pairs / size < min_coverage:
        paired = f"{change.pairs:,} of {size:,} cases have a value in both."
        return Check(name, Exit.ERRORS, f"{paired} {_needs('A baseline needs pairs', min_coverage)}")
    verdict = "worse" if change.is_worse else change.verdict
    message = (
        f"{verdict.capitalize()}: of {change.pairs:,}, {change.worsened:,} worsened and {change.improved:,} improved."
    )
    if change.slice:
        message += f" {change.where}"
    if change.worsened and verdict != "better":
        message += f" These fell: {_named((case.after for case in change.fallen_cases(_NAMED)), change.worsened)}."
    if change.not_comparable:
        one_sided = (case.after for case in change.not_comparable_cases(_NAMED))
        message += f" These have a value on one side only: {_named(one_sided, change.not_comparable)}."
    if verdict == "unclear" and change.detectable is None:
        message += " These are too few cases to detect any fall."
    elif verdict == "unclear":
        message += f" These cases could have detected a fall of about {change.detectable:.2g}."
    return Check(name, Exit.FAILED if change.is_worse else Exit.PASSED, message)


def _needs(what: str, min_coverage: float) -> str:
    return f"{what} for {min_coverage * 100:g}% of them; --min-coverage changes that."


def _named(scores: Iterable[Score], count: int) -> str:
    """An id that is a hash means nothing to a reader, so the question goes with it."""
    runs = [score.run for score in scores][:_NAMED]
    names = [f"{shorten(run.id, 40)} ({shorten(run.input_text, 30)})".removesuffix(" ()") for run in runs]
    return ", ".join(names) + (f" and {count - len(names):,} more" if count > len(names) else "")
