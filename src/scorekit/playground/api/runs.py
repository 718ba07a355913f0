from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import Field

from scorekit.core.errors import UsageError
from scorekit.live.target import Kind
from scorekit.playground.api.models import Model, NewRun, RunDetail, Score
from scorekit.playground.filters import Filters
from scorekit.playground.intake import Receipt
from scorekit.playground.site import TheSite
from scorekit.playground.traces import trace_of

router = APIRouter()


class Target(Model):
    name: str
    kind: Kind
    scorers: dict[str, float]
    """Each scorer's sampling rate."""


class RunSearch(Filters):
    limit: int = Field(25, ge=1, le=500)
    offset: int = Field(0, ge=0, le=1_000_000_000)


class RunPage(Model):
    runs: list[dict[str, Any]]
    next: int | None
    """The offset of the next page, or null at the end."""


@router.get("/runs")
def list_runs(site: TheSite, search: Annotated[RunSearch, Query()]) -> RunPage:
    """Runs, scored or not, newest first."""
    found = site.kit.store.queries.find_runs(search.for_store(), search.limit + 1, search.offset)
    following = search.offset + search.limit if len(found) > search.limit else None
    return RunPage(runs=[run.to_dict() for run in found[: search.limit]], next=following)


@router.post(
    "/runs",
    status_code=201,
    response_description="The run and its jobs are committed",
    responses={
        200: {"model": Receipt, "description": "The run was sent before, or no scorer sampled it"},
        202: {"model": Receipt, "description": "The run waits in memory, because the database is slow"},
    },
)
def submit_run(site: TheSite, sent: NewRun, response: Response) -> Receipt:
    """Have a run scored by a target's scorers, at their sampling rates, as a live run."""
    target, run = site.target(sent.target, "agent", "step", "workflow"), sent.to_run()
    if run.unreadable:
        raise UsageError(run.unreadable)
    if not (run.answered or run.tool_calls or run.error):
        raise UsageError("The run has nothing to score. Send its output, its tool_calls or its error.")
    receipt = site.intake.submit(target, run)
    response.status_code = {"stored": 201, "buffered": 202}.get(receipt.status, 200)
    return receipt


@router.get("/runs/{id:path}")
def read_run(site: TheSite, id: str) -> RunDetail:
    """A run with its scores so far."""
    trace = trace_of(site, id)
    scores, steps = [Score.of(score) for score in trace.scores], [step.key for step in trace.steps]
    labels = site.kit.store.labels.find(id)
    return RunDetail(run=trace.run.to_dict(), scores=scores, pending=trace.pending, steps=steps, labels=labels)


@router.get("/targets")
def list_targets(site: TheSite) -> list[Target]:
    """The app's agents, steps and workflows."""
    return [
        Target(name=name, kind=target.kind, scorers={scorer.name: scorer.rate for scorer in target.scorers})
        for name, target in site.kit.targets.items()
    ]
