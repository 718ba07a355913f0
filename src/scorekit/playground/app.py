"""The web app: its routes, its guard, and how it reports errors."""

import importlib
import os
import re
import traceback
from importlib.resources import files
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from scorekit.core.errors import ScorekitError, StoreError, describe
from scorekit.core.run import new_id
from scorekit.core.secrets import masked
from scorekit.core.values import encodable
from scorekit.kit import Scorekit
from scorekit.playground import rendering
from scorekit.playground.api import experiments as experiments_api
from scorekit.playground.api import labels as labels_api
from scorekit.playground.api import runs as runs_api
from scorekit.playground.api import scores as scores_api
from scorekit.playground.guard import MAX_REQUEST_BYTES, TOO_LARGE, Guard
from scorekit.playground.pages import agents, experiments, golden, reference, review, scorers, scores, workflows
from scorekit.playground.site import Site


def create_app(
    kit: Scorekit, *, token: str | None = None, project: str | os.PathLike[str] = ".", reloads: bool = False
) -> FastAPI:
    """The playground as an ASGI app, to be served at the root of its address.

    Args:
        token: Needed of every request. Without one, only loopback is served.
        project: The folder that golden files may be saved in.
        reloads: Whether open pages should refresh when the server is restarted.
    """
    app = _shell(token, reloads)
    app.state.site = Site(kit, Path(project).resolve())
    for pages in (agents, workflows, scorers, scores, review, golden, experiments, reference):
        app.include_router(pages.router, include_in_schema=False)
    for calls in (scores_api, runs_api, labels_api, experiments_api):
        app.include_router(calls.router, prefix="/api", responses=reference.ERRORS)
    # Compiled now, so that no request waits for it.
    for template in app.state.templates.list_templates():
        app.state.templates.get_template(template)
    return app


def create_broken_app(reference: str, error: BaseException, *, token: str | None = None) -> FastAPI:
    """Stands in for an app that cannot be imported, until its code changes."""
    app = _shell(token, reloads=True)
    summary = describe(error)
    details = None if isinstance(error, ScorekitError) else own_traceback(error)

    @app.api_route("/{path:path}", methods=["GET", "POST", "PUT"])
    def broken(request: Request) -> Response:
        if not _wants_page(request):
            return JSONResponse({"error": encodable(f"{reference} cannot be imported. {summary}")}, 503)
        return rendering.page(request, "broken.html", 503, reference=reference, summary=summary, details=details)

    return app


def own_traceback(error: BaseException) -> str:
    """The traceback from the app's first line on, without the machinery that imported it."""
    report = traceback.TracebackException.from_exception(error)
    machinery = (str(Path(__file__).parents[1]), str(Path(importlib.__file__).parent), "<frozen")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(machinery)]
    return masked("".join(report.format()))


def _shell(token: str | None, reloads: bool) -> FastAPI:
    app = FastAPI(
        title="Scorekit",
        docs_url=None,
        redoc_url=None,
        form_limits={"max_part_size": MAX_REQUEST_BYTES},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers=dict.fromkeys((HTTPException, RequestValidationError, ScorekitError), _report),
    )
    app.state.templates = rendering.environment()
    app.state.site = None
    app.state.boot = new_id() if reloads else None
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_REQUEST_BYTES)  # For bodies of no stated length.
    app.add_middleware(Guard, token=token)

    @app.get("/boot", include_in_schema=False)
    async def boot() -> Response:
        return PlainTextResponse(app.state.boot)

    @app.get("/static/plotly.js", include_in_schema=False)
    def plotly() -> Response:
        return Response(_plotly(), media_type="text/javascript", headers={"Cache-Control": "private, max-age=86400"})

    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    return app


def _plotly() -> bytes:
    """The plotly package's own script. It adds inline styles for maps, unless an element already has their id."""
    script = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    ids = re.findall(rb'getElementById\("([0-9a-f]{64})"\)', script)
    taken = b'document.head.appendChild(document.createElement("meta")).id = "%s";\n'
    return b"".join(taken % each for each in ids) + script


def _wants_page(request: Request) -> bool:
    return not request.url.path.startswith("/api/") and "json" not in request.headers.get("content-type", "")


async def _report(request: Request, error: Exception) -> Response:
    status, message = 503 if isinstance(error, StoreError) else 422, str(error)
    if isinstance(error, RequestValidationError):
        message = " ".join(map(_sentence, error.errors()[:10]))
    elif isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
        if status == 413:
            message = TOO_LARGE
    if _wants_page(request):
        return rendering.page(request, "error.html", status, status=status, message=message)
    return JSONResponse({"error": encodable(message)}, status)


def _sentence(fault: dict[str, Any]) -> str:
    if fault["type"] == "json_invalid":
        return f"The body is not JSON, from character {fault['loc'][-1]} on."
    where = ".".join(map(str, fault["loc"][1:])) or fault["loc"][0]
    return f"{where}: {fault['msg'].removeprefix('Value error, ')}."
