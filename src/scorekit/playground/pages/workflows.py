import asyncio
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from scorekit.core.errors import UsageError
from scorekit.core.turn import Turn
from scorekit.integrations.adapters import adapter_for
from scorekit.live.target import Target
from scorekit.playground.forms import Field, fields_of, read_form
from scorekit.playground.rendering import address, page
from scorekit.playground.site import TheSite
from scorekit.playground.traces import trace_of
from scorekit.playground.trials import fields_for, try_out

router = APIRouter()


@router.get("/workflows")
def workflows(request: Request, site: TheSite) -> Response:
    if first := next(iter(site.targets("workflow", "step")), None):
        return RedirectResponse(address(f"/workflows/{first}"))
    return page(request, "no_targets.html", kind="workflow")


@router.get("/workflows/{name:path}")
def workflow(request: Request, site: TheSite, name: str, run: str | None = None) -> Response:
    target = site.target(name, "workflow", "step")
    fields, problem = [], None
    try:
        fields = _fields(target)
    except UsageError as error:
        problem = str(error)
    targets = {key: each for key, each in site.targets("workflow", "step").items() if each.watched is not None}
    trace = trace_of(site, run) if run else None
    return page(request, "workflow.html", target=target, targets=targets, fields=fields, problem=problem, trace=trace)


@router.post("/workflows/{name:path}")
async def start(request: Request, site: TheSite, name: str) -> Response:
    target = site.target(name, "workflow", "step")
    values = read_form(await asyncio.to_thread(_fields, target), await request.form())
    trial = await try_out(site.kit.live, target, _call(target, values))
    if trial.run is None:
        raise UsageError(trial.error or f"{name} ended without a run.")
    return RedirectResponse(address(f"/workflows/{name}", run=trial.run.id), 303)


def _fields(target: Target) -> list[Field]:
    if target.watched is None:
        raise UsageError("This step runs only as a part of its graph. Run the graph instead.")
    fields = fields_for(target)
    return fields_of(lambda input: None) if fields is None else fields


def _call(target: Target, values: Mapping[str, Any]) -> Callable[[], Any]:
    if (fields := fields_for(target)) is None:
        responder, given = adapter_for(target.watched).responder(target.watched), values["input"]
        if given.lstrip().startswith("{"):
            with suppress(ValueError):
                given = json.loads(given)
        return partial(responder, Turn(given))
    named = dict(values)
    in_order = [field.parameter for field in fields if field.parameter.kind is field.parameter.POSITIONAL_ONLY]
    positional = [named.pop(parameter.name, parameter.default) for parameter in in_order]
    return partial(target.watched, *positional, **named)
