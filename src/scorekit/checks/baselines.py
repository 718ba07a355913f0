"""What an experiment is held against: an earlier experiment, or a file that was saved from one."""

import json
import logging
import os
from collections.abc import Collection, Iterator, Mapping
from copy import copy
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from scorekit.core.errors import UsageError
from scorekit.core.run import Run
from scorekit.core.score import Place, Score, Status
from scorekit.experiments.experiment import CaseResult, Experiment, described
from scorekit.experiments.service import Experiments
from scorekit.store.experiments import Outcome
from scorekit.store.summary import Summary

File = str | os.PathLike[str]


class _Traits(BaseModel):
    version: str
    scale: float = Field(gt=0, allow_inf_nan=False)
    higher_is_better: bool


class _Contents(BaseModel):
    scorekit_baseline: Literal[1]
    scorers: dict[str, _Traits]
    cases: dict[str, dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)] | None]]


class SavedBaseline:
    """Reads like an experiment, but has only each case's id and values."""

    stopped = None

    def __init__(self, file: File) -> None:
        self.name = os.fspath(file)
        try:
            contents = _Contents.model_validate(json.loads(Path(file).read_bytes()))
        except OSError as error:
            raise UsageError(
                f"The baseline {file} cannot be read: {error.strerror}. Make it with --save-baseline."
            ) from None
        except (ValueError, RecursionError) as error:
            what = (
                "its fields are not a baseline's" if isinstance(error, ValidationError) else f"it is not JSON ({error})"
            )
            raise UsageError(f"{file} is no baseline: {what}. Make one with --save-baseline.") from None
        self._cases = list(contents.cases.items())
        self.size = self.span = len(self._cases)
        self.summary = {name: Summary(name, **dict(traits)) for name, traits in contents.scorers.items()}

    def without(self, ids: Collection[str]) -> "SavedBaseline":
        part = copy(self)
        part._cases = [case for case in self._cases if case[0] not in ids]
        part.size = part.span = len(part._cases)
        return part

    def outcomes(self) -> Iterator[Outcome]:
        for number, (case_id, values) in enumerate(self._cases):
            for scorer, value in values.items():
                yield Outcome(
                    Place(number), case_id, scorer, "skipped" if value is None else "scored", value, None, None
                )

    def cases(self, limit: int, offset: int) -> list[CaseResult]:
        def score(case_id: str, name: str, value: float | None) -> Score:
            status: Status = "skipped" if value is None else "scored"
            return Score(name, status, Run(id=case_id), value, scale=self.summary[name].scale)

        page = enumerate(self._cases[offset : offset + limit], offset)
        return [CaseResult(n, [score(id, name, values.get(name)) for name in self.summary]) for n, (id, values) in page]


Baseline = Experiment | SavedBaseline


def save_baseline(experiment: Experiment, file: File) -> None:
    """Write each case's id and values, and no text. The same results always give the same bytes."""
    require_replaceable(file)
    if flaw := _flaw(experiment):
        raise UsageError(f"{experiment.name!r} cannot be a baseline, since {flaw}.")
    scorers = {
        name: {trait: getattr(each, trait) for trait in _Traits.model_fields}
        for name, each in experiment.summary.items()
    }
    cases = {
        case_id: case_values(list(outcomes), experiment.summary)
        for case_id, outcomes in groupby(experiment.outcomes(), lambda outcome: outcome.case_id)
    }
    parts = (
        f'  "{title}": {{\n'
        + ",\n".join(f"    {json.dumps(key)}: {json.dumps(rows[key], sort_keys=True)}" for key in sorted(rows))
        + "\n  }"
        for title, rows in (("scorers", scorers), ("cases", cases))
    )
    draft = Path(f"{os.fspath(file)}.part")
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(('{\n  "scorekit_baseline": 1,\n' + ",\n".join(parts) + "\n}\n").encode())
        draft.replace(file)
    except OSError as error:
        raise UsageError(f"{file} cannot be written: {error.strerror}. Choose another path.") from None


def case_values(outcomes: list[Outcome], summaries: Mapping[str, Summary]) -> dict[str, float | None]:
    values: dict[str, float | None] = dict.fromkeys(summaries)
    for name in {each.scorer for each in outcomes if each.value is not None}:
        counted = (counted_value(each, summaries[name]) for each in outcomes if each.scorer == name)
        values[name] = round(fmean(value for value in counted if value is not None), 12)
    return values


def counted_value(outcome: Outcome, summary: Summary) -> float | None:
    """In the mean of a case that has a value, a turn or repeat that could not be checked counts at its worst."""
    return summary.scale - summary.best if outcome.value is None and outcome.unchecked else outcome.value


def require_replaceable(file: File) -> None:
    path = Path(file)
    if path.is_dir() or (
        path.exists() and path.stat().st_size and b"scorekit_baseline" not in path.read_bytes().replace(b"\0", b"")
    ):
        raise UsageError(f"{file} exists and is no baseline, so it is left alone. Choose another path.")


def find_baseline(experiments: Experiments, reference: str, where: Mapping[str, str] | None = None) -> Baseline:
    """A file; or an experiment by its id; or of those with a name, the latest that is sound and has the cases."""

    def flaw(each: Experiment) -> str | None:
        is_narrower = not each.chosen_by.items() <= (where or {}).items()
        return f"it has only the cases with {described(each.chosen_by)}" if is_narrower else _flaw(each)

    named = experiments.newest(named=reference)
    if not named and (Path(reference).suffix.lower() == ".json" or Path(reference).is_file()):
        return SavedBaseline(reference)
    latest = named[0] if named else experiments.find(reference)
    if latest.id == reference:
        return latest
    # A name that only rescorings have was given on purpose.
    originals = [each for each in named if not each.header.data["rescores"]] or named
    found = next((each for each in originals if not (flaw(each) or each.header.data.get("rejected"))), None)
    why = flaw(latest) or ("it failed against its own baseline" if latest in originals else "it is a rescoring")
    if found is None:
        raise UsageError(
            f"No {reference!r} can be a baseline; for the latest, {why}. To use it anyway, pass its id, {latest.id}."
        )
    if found is not latest:
        passed_over = f"The latest {reference!r}, {latest.id}, is passed over, since {why}"
        logging.getLogger("scorekit").warning("%s. The baseline is %s.", passed_over, found.id)
    return found


def _flaw(experiment: Experiment) -> str | None:
    summaries = experiment.summary.values()
    if experiment.stopped:
        return "it is not complete"
    if any(summary.errors for summary in summaries):
        return "it has errors"
    return None if any(summary.scored for summary in summaries) else "it has no values"
