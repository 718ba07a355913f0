import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse, StreamingResponse
from pydantic import BaseModel, Field
from pydantic_core import to_json

from scorekit.core.errors import UsageError
from scorekit.core.messages import Message
from scorekit.core.run import Run, new_id
from scorekit.core.streams import chunk_text
from scorekit.core.turn import Turn
from scorekit.integrations.adapters import adapter_for
from scorekit.live.target import Target
from scorekit.playground import forms
from scorekit.playground.rendering import address, page
from scorekit.playground.site import TheSite
from scorekit.playground.traces import trace_of, traces
from scorekit.playground.trials import Trial, fields_for, try_out

router = APIRouter()

_SHOWN_TURNS = 50


class Chat(BaseModel):
    message: str = Field(min_length=1)
    thread: str = Field(min_length=1, max_length=200)
    history: list[Message] = []
    settings: dict[str, str] = {}


@router.get("/agents")
def agents(request: Request, site: TheSite) -> Response:
    if first := next(iter(site.targets("agent")), None):
        return RedirectResponse(address(f"/agents/{first}"))
    return page(request, "no_targets.html", kind="agent")


@router.get("/agents/{name:path}")
def agent(request: Request, site: TheSite, name: str, thread: Annotated[str, Query(max_length=200)] = "") -> Response:
    target = site.target(name, "agent")
    place = Run(target=name, source="playground", thread_id=thread, created_at=sys.float_info.max)
    turns = site.browser.turns_around(place, _SHOWN_TURNS)[0]
    settings: list[forms.Field] = []
    problem = None
    try:
        _, settings = _fields(target)
    except UsageError as error:
        problem = str(error)
    return page(
        request,
        "agent.html",
        target=target,
        targets=site.targets("agent"),
        thread=thread or new_id(),
        turns=traces(site, {turn.id: turn for turn in turns}),
        settings=settings,
        problem=problem,
    )


@router.post("/agents/{name:path}")
async def chat(site: TheSite, name: str, chat: Chat) -> Response:
    """Streams lines of JSON: pieces of the reply's text, then how it ended."""
    target = site.target(name, "agent")
    responder = adapter_for(target.watched).responder(target.watched)
    main, settings = _fields(target)
    message = main.read(chat.message) if main and main.name != "messages" else chat.message
    turn = Turn(message, chat.history, chat.thread, forms.read_form(settings, chat.settings), streamed=True)
    trial = partial(try_out, site.kit.live, target, partial(responder, turn), chat.thread)
    return StreamingResponse(_lines(trial), media_type="application/x-ndjson")


@router.get("/turns/{key:path}")
def turn_scores(request: Request, site: TheSite, key: str) -> Response:
    return page(request, "parts/turn_scores.html", trace=trace_of(site, key))


def _fields(target: Target) -> tuple[forms.Field | None, list[forms.Field]]:
    """The parameter that takes the message, and those that the conversation does not fill."""
    fields = fields_for(target) or []
    chosen = getattr(target.watched, "scorekit_input", None)
    main = next((field for field in fields if field.name == chosen), fields[0] if fields else None)
    return main, [field for field in fields if field is not main and field.name not in ("history", "thread_id")]


async def _lines(trial: Callable[[Callable[[Any], None]], Awaitable[Trial]]) -> AsyncIterator[bytes]:
    events: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()

    def show(chunk: Any) -> None:
        if text := chunk_text(chunk):
            events.put_nowait({"text": text})

    async def converse() -> None:
        ended = await trial(show)
        run = ended.run
        events.put_nowait({"run": run and run.id, "answer": run and run.output_text, "error": ended.error})

    # A task of its own, so that the agent is cancelled in its own context when the browser leaves.
    task = asyncio.create_task(converse())
    task.add_done_callback(lambda _: events.put_nowait(None))
    try:
        while event := await events.get():
            yield to_json(event) + b"\n"
    finally:
        task.cancel()
