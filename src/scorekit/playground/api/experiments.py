from datetime import datetime
from typing import Any, Self

from fastapi import APIRouter
from pydantic import ConfigDict

from scorekit.core.usage import Usage
from scorekit.playground.api.models import Model, Score
from scorekit.playground.pages.experiments import Limit, Offset
from scorekit.playground.site import TheSite
from scorekit.stats import Verdict

router = APIRouter()


class View(Model):
    model_config = ConfigDict(from_attributes=True)

    @classmethod
    def of(cls, source: Any) -> Self:
        return cls.model_validate(source)


class ExperimentSummary(View):
    mean: float | None
    low: float | None
    high: float | None
    coverage: float
    scale: float
    higher_is_better: bool
    scored: int
    skipped: int
    errors: int
    usage: Usage


class Experiment(View):
    id: str
    name: str
    status: str
    target: str | None
    created_at: datetime
    size: int
    summary: dict[str, ExperimentSummary]


class ExperimentPage(Model):
    experiments: list[Experiment]
    total: int


class Case(Model):
    id: str
    scores: list[Score]


class CasePage(Model):
    cases: list[Case]
    total: int


class Change(View):
    verdict: Verdict
    is_worse: bool
    before: float | None
    after: float | None
    difference: float
    low: float
    high: float
    p_value: float
    pairs: int
    improved: int
    worsened: int
    not_comparable: int
    notes: list[str]


class Comparison(Model):
    is_complete: bool
    """Without this there is no verdict."""
    changes: dict[str, Change]
    notes: list[str]


@router.get("/experiments")
def list_experiments(site: TheSite, offset: Offset = 0, limit: Limit = 20) -> ExperimentPage:
    """Experiments, newest first."""
    found = site.kit.experiments(limit=limit, offset=offset)
    return ExperimentPage(experiments=[Experiment.of(each) for each in found], total=site.kit.offline.count())


@router.get("/experiments/{id}")
def read_experiment(site: TheSite, id: str) -> Experiment:
    """An experiment, by its id or its name."""
    return Experiment.of(site.comparisons.experiment(id))


@router.get("/experiments/{id}/cases")
def list_cases(site: TheSite, id: str, offset: Offset = 0, limit: Limit = 25) -> CasePage:
    """An experiment's cases with their scores, in the dataset's order."""
    found = site.comparisons.experiment(id)
    cases = [Case(id=case.id, scores=[Score.of(score) for score in case.scores]) for case in found.cases(limit, offset)]
    return CasePage(cases=cases, total=found.size)


@router.get("/compare")
def compare_experiments(site: TheSite, before: str, after: str) -> Comparison:
    """Whether each scorer got better or worse, by a paired test."""
    found = site.comparisons.between(before, after)
    return Comparison(
        is_complete=found.is_complete,
        changes={name: Change.of(change) for name, change in found.items()},
        notes=found.notes,
    )
