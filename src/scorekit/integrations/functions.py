"""The adapter for plain functions, methods and other callables."""

import inspect
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from scorekit.core.errors import UsageError
from scorekit.core.turn import Responder, Turn
from scorekit.integrations.adapters import Watch
from scorekit.live import wrappers
from scorekit.pipeline.definition import is_async


def name_of(function: Any) -> str:
    function = getattr(function, "func", function)
    return str(getattr(function, "__qualname__", type(function).__name__)).rpartition("<locals>.")[2]


def watch(function: Any, request: Watch) -> Any:
    if isinstance(function, staticmethod | classmethod):
        return type(function)(watch(function.__func__, request))
    if request.nodes:
        raise UsageError("nodes= is for LangGraph graphs. Put @kit.step(scorers=[...]) on a function's steps.")
    target = request.target(name_of(function))
    target.watched = wrappers.watch(function, target, request.input)
    target.watched.scorekit_input = request.input
    return target.watched


def responder(function: Callable[..., Any]) -> Responder:
    """Passes the input as a call would, and fills other parameters by name: history, thread_id, or extras."""
    parameters = [
        parameter
        for parameter in inspect.signature(function).parameters.values()
        if parameter.kind is not parameter.VAR_KEYWORD
    ]
    chosen = getattr(function, "scorekit_input", None)
    main = next((p for p in parameters if p.name == chosen), parameters[0] if parameters else None)
    if main is None or parameters[0].name in ("self", "cls"):
        fix = "Give it a parameter for the input." if main is None else "Pass the method of an instance."
        raise UsageError(f"{name_of(function)} cannot be called with an input. {fix}")
    others = [p for p in parameters if p is not main and p.kind is not p.VAR_POSITIONAL]
    by_position = main is parameters[0] and main.kind is not main.KEYWORD_ONLY

    def respond(turn: Turn) -> Any:
        value = turn.input
        history = [asdict(message) for message in turn.history]
        if main.name == "messages" and isinstance(value, str):
            value = [*history, {"role": "user", "content": value}]
        if not others and by_position:
            return function(value)
        if isinstance(value, dict) and main.name in value and any(p.name in value for p in others):
            return function(**value)
        known = {**turn.extras, "history": history, "thread_id": turn.thread_id}
        arguments = {p.name: known[p.name] for p in others if p.name in known}
        return function(value, **arguments) if by_position else function(**arguments, **{main.name: value})

    async def arespond(turn: Turn) -> Any:
        reply = respond(turn)
        return await reply if inspect.isawaitable(reply) else reply

    return arespond if is_async(function) or inspect.isasyncgenfunction(function) else respond


def remembers(function: Callable[..., Any]) -> set[str]:
    """The ways in which it can be told of earlier turns."""
    names = list(inspect.signature(function).parameters)
    main = getattr(function, "scorekit_input", None)
    takes_messages = (main if isinstance(main, str) else names[0]) == "messages"
    return {"history", "thread_id"}.intersection(names) | ({"history"} if takes_messages else set())
