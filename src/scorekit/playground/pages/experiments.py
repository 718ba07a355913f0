from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from scorekit.playground.comparisons import word_diff
from scorekit.playground.rendering import page
from scorekit.playground.site import TheSite

router = APIRouter()

Offset = Annotated[int, Query(ge=0, le=10**9)]
Limit = Annotated[int, Query(ge=1, le=200)]


@router.get("/experiments")
def experiments(request: Request, site: TheSite, offset: Offset = 0, limit: Limit = 20) -> Response:
    return page(
        request,
        "experiments.html",
        experiments=site.kit.experiments(limit=limit, offset=offset),
        paging=(offset, limit, site.kit.offline.count()),
    )


@router.get("/experiments/{name:path}")
def experiment(request: Request, site: TheSite, name: str, offset: Offset = 0, limit: Limit = 25) -> Response:
    found = site.comparisons.experiment(name)
    return page(
        request,
        "experiment.html",
        experiment=found,
        cases=found.cases(limit, offset),
        paging=(offset, limit, found.size),
        others=[other for other in site.kit.experiments(limit=50) if other.id != found.id],
    )


@router.get("/compare")
def compare(
    request: Request, site: TheSite, before: str, after: str, scorer: str = "", offset: Offset = 0, limit: Limit = 10
) -> Response:
    comparison = site.comparisons.between(before, after)
    by_urgency = sorted(comparison.values(), key=lambda each: (each.verdict != "worse", -each.worsened - each.improved))
    change = comparison.get(scorer) or next(iter(by_urgency), None)
    cases, changed = [], change.improved + change.worsened if change else 0
    if change:
        cases = change.changed_cases(limit, offset)
        cases += change.not_comparable_cases(limit - len(cases), max(offset - changed, 0))
    return page(
        request,
        "compare.html",
        comparison=comparison,
        change=change,
        cases=[(case, word_diff(case.before.run.output_text, case.after.run.output_text)) for case in cases],
        paging=(offset, limit, changed + change.not_comparable if change else 0),
    )
