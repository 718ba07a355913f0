"""A plain function that returns what a framework gave it."""

import asyncio

import pytest
from agents import Runner, function_tool
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel

from scorekit import ToolCall, annotate
from scorekit.scorers import no_tool_errors
from tests.support.frameworks import langgraph, openai_agents, pydantic_ai
from tests.support.frameworks.shop import INSTRUCTIONS
from tests.support.live import brief, everything_stored, scores_of, the_run

PRIVATE = {"tenant": "plain-words"}
QUESTION = "Stock of kites"


async def agents_events(question):
    async for event in Runner.run_streamed(openai_agents.agent(), question, context=PRIVATE).stream_events():
        yield event


async def pydantic_ai_events(question):
    async with pydantic_ai.agent().run_stream_events(question, deps=PRIVATE) as events:
        async for event in events:
            yield event


def graph(question, method, **options):
    state = {"messages": [("user", question)], "api_key": "plain-words"}
    return getattr(langgraph.agent(), method)(state, {"metadata": PRIVATE}, **options)


REPLIES = {
    "RunResult": lambda question: Runner.run(openai_agents.agent(), question, context=PRIVATE),
    "RunResultStreaming": lambda question: Runner.run_streamed(openai_agents.agent(), question, context=PRIVATE),
    "Agents SDK events": agents_events,
    "AgentRunResult": lambda question: pydantic_ai.agent().run(question, deps=PRIVATE, metadata=PRIVATE),
    "pydantic-ai events": pydantic_ai_events,
    "state": lambda question: graph(question, "ainvoke"),
    "GraphOutput": lambda question: graph(question, "ainvoke", version="v2"),
    "messages": lambda question: graph(question, "astream", stream_mode="messages"),
    "values": lambda question: graph(question, "astream", stream_mode="values"),
    "updates": lambda question: graph(question, "astream", stream_mode="updates"),
    "two modes": lambda question: graph(question, "astream", stream_mode=["messages", "updates"], subgraphs=True),
    "typed parts": lambda question: graph(question, "astream", stream_mode="messages", version="v2"),
    "LangChain events": lambda question: graph(question, "astream_events", version="v2"),
}


def check(kit, run):
    assert (run.input_text, run.output_text, run.context) == (QUESTION, "Four kites left.", ['{"kites": 4}'])
    assert [(call.name, call.arguments) for call in run.tool_calls] == [("stock", {"item": "kites"})]
    assert "plain-words" not in everything_stored(kit)


@pytest.mark.parametrize("name", REPLIES)
async def test_the_answer_and_the_calls_are_read_and_the_context_is_not_stored(kit, name):
    reply = kit.agent(REPLIES[name], scorers=[brief])(QUESTION)
    if events := getattr(reply, "stream_events", None):
        assert [event async for event in events()]
        assert reply.final_output == "Four kites left."
    elif hasattr(reply, "__aiter__"):
        assert [chunk async for chunk in reply]
    else:
        await reply
    check(kit, the_run(kit))


@pytest.mark.parametrize("name", ["RunResult", "RunResultStreaming", "AgentRunResult", "messages"])
def test_so_they_are_in_an_experiment(kit, name):
    async def target(question):
        reply = REPLIES[name](question)
        return await reply if asyncio.iscoroutine(reply) else reply

    check(kit, kit.evaluate([{"input": QUESTION}], target=target, scorers=[brief]).scores[0].run)


async def test_a_frameworks_objects_are_safe_in_any_field(kit):
    results = [await REPLIES[name](QUESTION) for name in ("RunResult", "AgentRunResult")]
    objects = [*results, results[0].context_wrapper, results[0].last_agent]

    @kit.agent(scorers=[brief])
    def reply(question):
        annotate(metadata={"objects": objects}, tool_calls=[ToolCall("ask", objects, objects)])
        raise ValueError(results[0].context_wrapper)

    with pytest.raises(ValueError, match="plain-words"):
        reply(objects)
    assert the_run(kit).error == "ValueError: [unreadable RunContextWrapper]"
    assert "plain-words" not in everything_stored(kit)


class City(BaseModel):
    name: str


async def test_a_structured_answer_is_no_tool_call(kit):
    agent = Agent(TestModel(custom_output_args={"name": "Oslo"}), output_type=City, instructions=INSTRUCTIONS)
    await kit.agent(lambda question: agent.run(question), scorers=[brief])("Where?")
    run = the_run(kit)
    assert (run.output_text, run.tool_calls, run.instructions) == ('{"name": "Oslo"}', [], INSTRUCTIONS)


def agent_with(**options):
    async def wait() -> str:
        await asyncio.Event().wait()

    steps = [ModelStep(output=[function_call("wait", {}, call_id="w")]), ModelStep(output=[assistant_message("No.")])]
    return openai_agents.Agent(name="a", model=ScriptedModel(steps), tools=[function_tool(wait, **options)])


@pytest.mark.parametrize("is_watched", [False, True])
async def test_a_tool_that_times_out_has_failed(kit, is_watched):
    agent = agent_with(timeout=0.01)
    if is_watched:
        await Runner.run(kit.agent(agent, scorers=[no_tool_errors()]), "?")
    else:
        await kit.agent(lambda question: Runner.run(agent, question), scorers=[no_tool_errors()])("?")
    (score,) = scores_of(kit)
    assert (score.value, "timed out" in score.reason) == (0, True)


async def test_a_run_that_waits_is_not_graded_and_a_rejected_call_has_failed(kit):
    agent = agent_with(needs_approval=True)
    run = kit.agent(lambda question, state=None: Runner.run(agent, state or question), scorers=[no_tool_errors()])
    paused = await run("?")
    (state := paused.to_state()).reject(paused.interruptions[0])
    await run("?", state)
    assert [(score.status, score.value) for score in scores_of(kit)] == [("scored", 0), ("skipped", None)]
