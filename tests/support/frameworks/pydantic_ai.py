import asyncio
import json

from pydantic_ai import Agent, BinaryContent, ModelResponse, RequestUsage, TextPart, ToolCallPart
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from tests.support.frameworks.shop import INSTRUCTIONS, SECRET, move, stock


def _move(messages):
    prompt = [part.content for message in messages for part in message.parts if part.part_kind == "user-prompt"][-1]
    return move(prompt if isinstance(prompt, str) else prompt[0], messages[-1].parts[-1].part_kind == "tool-return")


async def _respond(messages, info):
    next = _move(messages)
    calls = [ToolCallPart("stock", {"item": next.item})] if next.item else []
    return ModelResponse([TextPart(next.text), *calls], usage=RequestUsage(input_tokens=10, output_tokens=2))


async def _stream(messages, info):
    next = _move(messages)
    for chunk in next.chunks:
        yield chunk
        await asyncio.sleep(0.01)
    if next.item:
        yield {1: DeltaToolCall("stock", json.dumps({"item": next.item}))}


def agent(tool=stock, name="shop", **options):
    model = FunctionModel(_respond, stream_function=_stream)
    return Agent(model, name=name, instructions=INSTRUCTIONS, tools=[tool], **options)


def with_picture(texts, picture):
    return [*texts, BinaryContent(picture, media_type="image/png")]


async def ask(agent, question):
    return (await agent.run(question, deps={"key": SECRET})).output


def ask_sync(agent, question):
    return agent.run_sync(question).output


async def converse(agent, questions, thread_id):
    history = []
    for question in questions:
        history = (await agent.run(question, message_history=history, conversation_id=thread_id)).all_messages()


async def stream(agent, question):
    async with agent.run_stream_events(question) as events:
        async for event in events:
            if event.event_kind == "part_start" and event.part.part_kind == "text":
                yield event.part.content
            elif event.event_kind == "part_delta" and event.delta.part_delta_kind == "text":
                yield event.delta.content_delta
