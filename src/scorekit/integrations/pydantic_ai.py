"""The adapter for pydantic-ai: one more capability, around all of the agent's own."""

import re
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic_ai import (
    Agent,
    AgentRunResult,
    AgentRunResultEvent,
    ApprovalRequired,
    CallDeferred,
    DeferredToolRequests,
    RunContext,
)
from pydantic_ai import messages as pai
from pydantic_ai.agent import AbstractAgent, WrapperAgent
from pydantic_ai.capabilities import (
    AbstractCapability,
    CapabilityOrdering,
    CombinedCapability,
    Instrumentation,
    WrapRunHandler,
)

from scorekit.core.errors import UsageError, describe
from scorekit.core.messages import ToolCall
from scorekit.core.run import ABANDONED, PAUSED
from scorekit.core.turn import Responder, Turn
from scorekit.core.usage import FREE, Usage
from scorekit.core.values import snapshot
from scorekit.integrations.adapters import Watch
from scorekit.integrations.replies import Reply, conclude, conversation, responding
from scorekit.live.target import Call, Target

_UUID7 = re.compile(r"\w{8}-\w{4}-7\w{3}-\w{4}-\w{12}")
_raised: ContextVar[list[ToolCall]] = ContextVar("scorekit_raised")


def name_of(agent: AbstractAgent[Any, Any]) -> str:
    return _checked(agent).name or "agent"


def watch(agent: AbstractAgent[Any, Any], request: Watch) -> Any:
    request.refuse_graph_options()
    name = name_of(agent)
    watched = core = copy(agent)
    while isinstance(core, WrapperAgent):
        core.wrapped = copy(core.wrapped)
        core = core.wrapped
    if not isinstance(core, Agent):
        raise UsageError(f"A {type(core).__name__} takes no capabilities. Watch a function that calls it instead.")
    earlier = next((part for part in core.root_capability.capabilities if isinstance(part, Scoring)), None)
    theirs = earlier.others if earlier else core.root_capability
    target = request.target(name, earlier.target if earlier else None)
    # There is no public way to add a capability to an agent that exists.
    core._root_capability = CombinedCapability([Scoring(target, theirs), theirs])
    target.watched = watched
    return watched


def responder(agent: AbstractAgent[Any, Any]) -> Responder:
    _checked(agent)

    async def ask(turn: Turn) -> AsyncGenerator[str | Reply]:
        history, question = conversation(turn)
        earlier: list[pai.ModelMessage] = [
            pai.ModelRequest([pai.UserPromptPart(message.content)])
            if message.role == "user"
            else pai.ModelResponse([pai.TextPart(message.content)])
            for message in history
        ]
        # Given a history, the agent expects to find its system prompt in it.
        if earlier and (system := await agent.system_prompt_parts(prompt=question, message_history=earlier)):
            earlier.insert(0, pai.ModelRequest(system))
        options: dict[str, Any] = {"message_history": earlier, "conversation_id": turn.thread_id, "infer_name": False}
        if not turn.streamed:
            yield _answered(question, await agent.run(question, **options))
            return
        async with agent.run_stream_events(question, **options) as events:
            async for event in events:
                match event:
                    case pai.PartStartEvent(part=pai.TextPart(content=text)):
                        yield text
                    case pai.PartDeltaEvent(delta=pai.TextPartDelta(content_delta=text)):
                        yield text
                    case AgentRunResultEvent(result=result):
                        yield _answered(question, result)

    return responding(ask)


@dataclass
class Scoring(AbstractCapability[Any]):
    target: Target = field(repr=False)
    others: CombinedCapability[Any] = field(repr=False)

    def get_ordering(self) -> CapabilityOrdering:
        """Outermost, to see the answer that the caller gets, but inside the run's own span."""
        return CapabilityOrdering(position="outermost", wrapped_by=[Instrumentation])

    async def wrap_run(self, ctx: RunContext[Any], *, handler: WrapRunHandler) -> AgentRunResult[Any]:
        question = _question(ctx)
        call = self.target.start(question)
        _note_thread(call, ctx.conversation_id)
        raised: list[ToolCall] = []
        token = _raised.set(raised)
        try:
            with call:
                result = await handler()
        except BaseException as error:
            entry = conclude(call, lambda: replace(_reply(question, ctx.messages, ctx.run_id), raised=raised), error)
            if entry and isinstance(error, Exception):
                await entry.await_commit()
            raise
        finally:
            _raised.reset(token)
        if entry := conclude(call, lambda: _answered(question, result)):
            await entry.await_commit()
        return result

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: pai.ToolCallPart, args: Any, handler: Any, **_: Any
    ) -> Any:
        try:
            return await handler(args)
        except (ApprovalRequired, CallDeferred):
            raise
        except Exception as error:
            _raised.get([]).append(ToolCall(call.tool_name, snapshot(call.args_as_dict()), error=describe(error)))
            raise


def _checked(agent: Any) -> AbstractAgent[Any, Any]:
    if not isinstance(agent, AbstractAgent):
        raise UsageError(f"A {type(agent).__name__} is not an agent. Pass a pydantic_ai.Agent.")
    return agent


def _note_thread(call: Call, conversation_id: str | None) -> None:
    """pydantic-ai makes up an id for every run. That neither outranks the app's, nor keeps an unsampled run."""
    if not _UUID7.fullmatch(conversation_id or "") or (call.kept and call.thread_id is None):
        call.note(thread_id=conversation_id)


def _question(ctx: RunContext[Any]) -> str | None:
    if ctx.prompt is not None:
        return _text(ctx.prompt)
    parts = (part for message in reversed(ctx.messages) for part in reversed(message.parts))
    return next((_text(part.content) for part in parts if isinstance(part, pai.UserPromptPart)), None)


def _answered(question: str | None, result: AgentRunResult[Any]) -> Reply:
    messages = result.all_messages()
    reply = _reply(question, messages, result.run_id, getattr(result, "_output_tool_name", None))
    if isinstance(result.output, DeferredToolRequests):
        reply.unfinished = PAUSED
    elif messages and messages[-1].state != "complete":
        reply.unfinished = ABANDONED
    else:
        reply.output = _without_media(result.output)
    return reply


def _reply(
    question: str | None, messages: Sequence[pai.ModelMessage], run_id: str | None, output_tool: str | None = None
) -> Reply:
    # The run's own usage also counts other agents' calls, when it is shared with them.
    usages = [m.usage for m in messages if isinstance(m, pai.ModelResponse) and m.run_id == run_id]
    instructions = [m.instructions for m in messages if isinstance(m, pai.ModelRequest) and m.run_id == run_id]
    return Reply(
        question,
        messages=_plain(messages, output_tool),
        instructions=next(filter(None, reversed(instructions)), None),
        usage=sum(
            (Usage(1, u.input_tokens, u.output_tokens, None if u.cost is None else float(u.cost)) for u in usages), FREE
        ),
    )


def _plain(messages: Sequence[pai.ModelMessage], output_tool: str | None) -> Iterator[dict[str, Any]]:
    for message in messages:
        if isinstance(message, pai.ModelResponse) and message.text:
            yield {"role": "assistant", "content": message.text}
        for part in message.parts:
            tool = getattr(part, "tool_name", None)
            # A structured answer travels as a tool call, but is not one.
            is_answer = bool(tool and (tool == output_tool or tool.startswith("final_result")))
            match part:
                case pai.SystemPromptPart():
                    yield {"role": "system", "content": part.content}
                case pai.UserPromptPart():
                    yield {"role": "user", "content": _text(part.content)}
                case pai.BaseToolCallPart() if is_answer:
                    yield {"role": "assistant", "content": part.args_as_json_str()}
                case pai.BaseToolCallPart():
                    yield {"type": "tool_call", "id": part.tool_call_id, "name": tool, "arguments": part.args}
                case pai.BaseToolReturnPart() | pai.RetryPromptPart() if tool and not is_answer:
                    failed = isinstance(part, pai.RetryPromptPart) or part.outcome != "success"
                    content = _without_media(part.content)
                    yield {"type": "tool_result", "id": part.tool_call_id, "content": content, "is_error": failed}


def _text(content: Any) -> str:
    """Never raises, since a prompt that is not valid is for the agent to refuse."""
    parts = content if isinstance(content, list | tuple) else [content]
    texts = (part.content if isinstance(part, pai.TextContent) else _without_media(part) for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str))


def _without_media(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_media(member) for member in value]
    if isinstance(value, pai.BinaryContent):
        return f"[{value.media_type}]"
    return "[file]" if isinstance(value, pai.FileUrl | pai.UploadedFile) else value
