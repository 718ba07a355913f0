from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from scorekit.pipeline.definition import STEPS
from scorekit.playground.evidence import findings, marked
from scorekit.playground.pages.golden import golden_files
from scorekit.playground.rendering import page
from scorekit.playground.site import Site, TheSite
from scorekit.playground.traces import conversation, trace_of

router = APIRouter()


@router.get("/scores/{score_id:int}")
def score(request: Request, site: TheSite, score_id: int) -> Response:
    score = site.score(score_id)
    found = findings(score)
    return page(
        request,
        "score.html",
        score=score,
        findings=found,
        pieces=list(marked(score.run.output_text, found)),
        steps=dict.fromkeys(STEPS) | {step.name: step for step in score.steps},
        mark=site.marks.get(score),
        **_about_run(site, score.run_key or ""),
    )


@router.post("/scores/{score_id:int}/mark")
def mark(site: TheSite, score_id: int, mark: Annotated[Literal["right", "wrong", "none"], Form()]) -> Response:
    site.marks.set(site.score(score_id), None if mark == "none" else mark == "right")
    return RedirectResponse(f"/scores/{score_id}", 303)


@router.get("/runs/{key:path}")
def run(request: Request, site: TheSite, key: str) -> Response:
    return page(request, "run.html", **_about_run(site, key))


def _about_run(site: Site, key: str) -> dict[str, Any]:
    trace = trace_of(site, key)
    return {"trace": trace, "conversation": conversation(site, trace.run), "files": golden_files(site.project)}
