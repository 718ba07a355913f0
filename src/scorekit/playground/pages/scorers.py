from collections.abc import Iterable
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import FiniteFloat

from scorekit.core.run import Source
from scorekit.playground.calibration import calibration
from scorekit.playground.filters import Filters, Search, cursor_of
from scorekit.playground.rendering import address, page
from scorekit.playground.site import Site, TheSite

router = APIRouter()

_CALIBRATED_AT_ONCE = 5000
"""A corrected rate reads every score. With more than these, the page comes first and fetches it."""


class ScorerSearch(Search):
    against: str | None = None
    """The label to calibrate against."""
    cutoff: FiniteFloat | None = None


@router.get("/")
def home(site: TheSite) -> Response:
    is_new = site.targets("agent") and not site.overview.has_scores("live")
    return RedirectResponse("/agents" if is_new else "/scorers")


@router.get("/scorers")
def scorers(request: Request, site: TheSite, source: Literal["live", "playground"] | None = None) -> Response:
    chosen = source or _likeliest_source(site, ("live", "playground"))
    summaries = site.summaries.read(chosen)
    has_experiments = site.overview.has_scores("experiment")
    return page(request, "scorers.html", summaries=summaries, source=chosen, has_experiments=has_experiments)


@router.get("/scorers/{name:path}")
def scorer(request: Request, site: TheSite, name: str, search: Annotated[ScorerSearch, Query()]) -> Response:
    search.scorer = name
    if "source" not in request.query_params:
        search.source = _likeliest_source(site, get_args(Source), name)
    summaries = site.summaries.read(search.source, name, search.target)
    attached = {*site.overview.descriptions(), *site.kit.live.roster.scorers}
    targets = {target for target, scorer in attached if scorer == name}
    targets.update(*(summary.targets for summary in summaries))
    found = search.page(site.browser)
    if not (targets or found.scores or request.query_params):
        raise HTTPException(404, f"There is no scorer named {name!r}. The Scorers tab lists them all.")
    summaries = [] if search.source == "experiment" else summaries
    is_quick = summaries and sum(summary.scored for summary in summaries) <= _CALIBRATED_AT_ONCE
    asked = search.model_dump(
        exclude={"scorer", "source", "limit", "cursor", "against", "cutoff"}, exclude_defaults=True
    )
    return page(
        request,
        "scorer.html",
        name=name,
        summaries=summaries,
        calibration=calibration(site, name, search.against, search.for_store(), search.cutoff) if is_quick else None,
        labels=site.kit.store.labels.of_runs(score.run_key or "" for score in found.scores),
        targets=sorted(targets | {search.target} if search.target else targets),
        search=search,
        found=found,
        cursor=cursor_of(found.next),
        is_filtered=bool(asked),
    )


@router.get("/calibration/{name:path}")
def calibration_alone(request: Request, site: TheSite, name: str, search: Annotated[ScorerSearch, Query()]) -> Response:
    found = calibration(site, name, search.against, search.for_store(), search.cutoff)
    return page(request, "parts/calibration.html", name=name, search=search, calibration=found)


@router.post("/retry")
def retry(site: TheSite, filters: Annotated[Filters, Form()]) -> Response:
    site.retry(filters.for_store())
    if filters.run_id:
        return RedirectResponse(address(f"/runs/{filters.run_id}"), 303)
    path = f"/scorers/{filters.scorer}" if filters.scorer else "/scorers"
    return RedirectResponse(address(path, source=filters.source, target=filters.target), 303)


def _likeliest_source(site: Site, sources: Iterable[Source], scorer: str | None = None) -> Source:
    """Someone who has only tried the playground, or only run experiments, expects to find those scores."""
    return next((source for source in sources if site.overview.has_scores(source, scorer)), "live")
