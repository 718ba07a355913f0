"""The API's reference, drawn from its OpenAPI schema."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from scorekit.playground.rendering import page

router = APIRouter()


class Failure(BaseModel):
    error: str


ERRORS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Failure, "description": "What is wrong, and the fix"}}


@router.get("/docs")
def reference(request: Request) -> Response:
    return page(request, "reference.html", schema=request.app.openapi())
