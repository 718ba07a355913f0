"""The adapter for compiled LangGraph graphs."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing, contextmanager
from copy import copy
from dataclasses import asdict
from typing import Any, cast

from langchain_core.messages import AIMessage
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.constants import START
from langgraph.pregel import Pregel

from scorekit.core.errors import UsageError, did_you_mean
from scorekit.core.recording import current
from scorekit.core.run import new_id
from scorekit.core.turn import Responder, Turn
from scorekit.integrations.adapters import Watch
from scorekit.integrations.langgraph.observer import Commits, Observer
from scorekit.integrations.langgraph.state import question_field
from scorekit.integrations.replies import Reply, conversation, responding
from scorekit.live.wrappers import InputChoice

Graph = Pregel[Any, Any, Any, Any]


def name_of(graph: Graph) -> str:
    return _checked(graph).get_name()


def watch(graph: Graph, request: Watch) -> Graph:
    name, earlier = name_of(graph), _observer_of(graph)
    _check_names(graph, request)
    target = request.target(name, earlier.target)
    wanted = {**{node: step.scorers for node, step in earlier.nodes.items()}, **request.nodes}
    steps = {node: request.attach(f"{target.name}.{node}", "step", scorers) for node, scorers in wanted.items()}
    observer = Observer(target, steps, request.input or earlier.input)
    config = dict(graph.config or {})
    if earlier.target:
        config["callbacks"] = [handler for handler in _handlers(graph) if not isinstance(handler, Observer | Commits)]
    nodes = {name: Contained.around(node) for name, node in graph.nodes.items()}
    watched = graph.copy({"config": config, "nodes": nodes}).with_config(callbacks=[observer, observer.commits])
    target.watched = watched
    return watched


def responder(graph: Graph) -> Responder:
    """Each conversation gets a memory of its own, so that none reads or writes the app's real threads."""
    choice = _observer_of(_checked(graph)).input
    memories: dict[tuple[str | None, ...], InMemorySaver] = {}

    async def ask(turn: Turn) -> AsyncGenerator[str | Reply]:
        history, question = conversation(turn)
        so_far = (turn.thread_id, *(message.content for message in history if message.role == "user"))
        memory = memories.pop(so_far, None)
        input = _input(graph, turn, choice, with_history=memory is None)
        asked, thread_id = graph, turn.thread_id
        if isinstance(graph.checkpointer, BaseCheckpointSaver):
            memory = memory or InMemorySaver(serde=graph.checkpointer.serde)
            asked, thread_id = graph.copy({"checkpointer": memory}), thread_id or new_id()
        observer = Observer(input=choice)
        config: Any = {"callbacks": [observer], "configurable": {"thread_id": thread_id}}
        if turn.streamed:
            stream = asked.astream(input, config, stream_mode="messages")
            async with aclosing(cast(AsyncGenerator[Any], stream)) as messages:
                async for message, _ in messages:
                    if isinstance(message, AIMessage):
                        yield str(message.text)
        else:
            await asked.ainvoke(input, config)
        if memory and turn.thread_id:
            memories[(*so_far, question)] = memory
        yield observer.reply()

    return responding(ask)


class Contained:
    """A node's runnable. LangGraph may run it in the caller's own context, where its run must not stay current."""

    def __init__(self, runnable: Any) -> None:
        self._runnable = runnable

    @classmethod
    def around(cls, node: Any) -> Any:
        contained = copy(node)
        if node.node and not isinstance(node.node, cls):
            contained.node = cls(node.node)
        return contained

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_runnable"), name)

    def invoke(self, *args: Any, **kwargs: Any) -> Any:
        with _restoring_current():
            return self._runnable.invoke(*args, **kwargs)

    async def ainvoke(self, *args: Any, **kwargs: Any) -> Any:
        with _restoring_current():
            return await self._runnable.ainvoke(*args, **kwargs)

    async def astream(self, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        with _restoring_current():
            async for chunk in self._runnable.astream(*args, **kwargs):
                yield chunk


@contextmanager
def _restoring_current() -> Iterator[None]:
    before = current.get()
    try:
        yield
    finally:
        current.set(before)


def _checked(graph: Any) -> Graph:
    if not isinstance(graph, Pregel):
        fix = "Pass graph.compile()." if hasattr(graph, "compile") else "Watch a function that calls it instead."
        raise UsageError(f"A {type(graph).__name__} is not a compiled graph. {fix}")
    return graph


def _check_names(graph: Graph, request: Watch) -> None:
    nodes, fields = graph.nodes.keys() - {START}, _input_fields(graph)
    if not hasattr(request.nodes, "items"):
        raise UsageError("nodes= gives each node its scorers, like {'draft': [faithfulness()]}.")
    for node in request.nodes.keys() - nodes:
        raise UsageError(f"The graph has no node {node!r}. {did_you_mean(str(node), nodes)}")
    if isinstance(request.input, str) and fields and request.input not in fields:
        raise UsageError(f"The graph's input has no field {request.input!r}. {did_you_mean(request.input, fields)}")


def _handlers(graph: Graph) -> list[Any]:
    callbacks: Any = (graph.config or {}).get("callbacks") or []
    return list(getattr(callbacks, "handlers", callbacks))


def _observer_of(graph: Graph) -> Observer:
    return next((handler for handler in _handlers(graph) if isinstance(handler, Observer)), Observer())


def _input_fields(graph: Graph) -> list[str]:
    builder = getattr(graph, "builder", None)
    return [name for name in builder.schemas[builder.input_schema] if name != "__root__"] if builder else []


def _input(graph: Graph, turn: Turn, choice: InputChoice, with_history: bool) -> Any:
    """A dict of the graph's fields is its input. Anything else goes into the messages, or the question's field."""
    fields = _input_fields(graph)
    if not fields or (isinstance(turn.input, dict) and turn.input.keys() & fields):
        return turn.input
    field = choice if isinstance(choice, str) else "messages" if "messages" in fields else question_field(fields)
    if field != "messages":
        return {field: turn.input}
    history, question = conversation(turn)
    return {"messages": [*map(asdict, history if with_history else ()), {"role": "user", "content": question}]}
