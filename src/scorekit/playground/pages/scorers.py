from collections.abc import Iterable
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse

from scorekit.core.run import Source
from scorekit.playground.filters import Filters, Search, cursor_of
from scorekit.playground.rendering import address, page
from scorekit.playground.site import Site, TheSite

router = APIRouter()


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
def scorer(request: Request, site: TheSite, name: str, search: Annotated[Search, Query()]) -> Response:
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
    return page(
        request,
        "scorer.html",
        name=name,
        summaries=[] if search.source == "experiment" else summaries,
        targets=sorted(targets | {search.target} if search.target else targets),
        search=search,
        found=found,
        cursor=cursor_of(found.next),
        is_filtered=bool(search.model_dump(exclude={"scorer", "source", "limit", "cursor"}, exclude_none=True)),
    )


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
