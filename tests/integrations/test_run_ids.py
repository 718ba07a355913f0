"""The app's own id for a run, through each framework."""

from importlib import import_module

import pytest
from agents import Agent, RunConfig, Runner
from agents.testing import ModelStep, ScriptedModel, function_call

from scorekit import annotate
from tests.support.frameworks import langgraph, openai_agents, pydantic_ai
from tests.support.live import brief


@pytest.fixture(params=["pydantic_ai", "openai_agents", "langgraph"])
def framework(request):
    return import_module(f"tests.support.frameworks.{request.param}")


async def stock(item: str) -> dict:
    """How many are left."""
    annotate(id=81)
    return {item: 4}


async def ask_as(framework, agent, id):
    metadata = {"scorekit_id": id}
    if framework is pydantic_ai:
        await agent.run("Hi", metadata=metadata)
    elif framework is langgraph:
        await agent.ainvoke(langgraph.asking("Hi"), {"metadata": metadata})
    else:
        await Runner.run(agent, "Hi", run_config=RunConfig(trace_metadata=metadata))


async def stored(kit):
    assert await kit.aflush()
    return kit.runs()


async def test_a_tool_names_a_run_that_was_not_sampled(kit, framework):
    await framework.ask(kit.agent(framework.agent(stock), scorers=[brief.sampled(0)]), "Stock of kites")
    (run,) = await stored(kit)
    assert (run.id, run.input_text, run.output_text) == ("81", "Stock of kites", "Four kites left.")
    assert [call.name for call in run.tool_calls] == ["stock"]


async def test_a_run_that_a_tool_names_is_pruned_with_its_conversation(kit):
    result = await kit.agent(pydantic_ai.agent(stock)).run("Stock of kites")
    assert await kit.aflush()
    assert kit.prune(thread_id=result.conversation_id) == 1


async def test_the_caller_names_the_run(kit, framework):
    await ask_as(framework, kit.agent(framework.agent(), scorers=[brief.sampled(0)]), "msg-81")
    assert [(run.id, run.output_text, run.metadata) for run in await stored(kit)] == [("msg-81", "Re: Hi", {})]


async def test_a_function_that_is_named_last_has_its_inner_agents_tool_calls(kit, framework):
    shop = kit.agent(framework.agent())

    @kit.agent
    async def reply(question):
        answer = await framework.ask(shop, question)
        annotate(id="late")
        return answer

    await reply("Stock of kites")
    assert [(run.id, [call.name for call in run.tool_calls]) for run in await stored(kit)] == [("late", ["stock"])]


async def test_keep_outlasts_watching_twice(kit, framework):
    await framework.ask(kit.agent(kit.agent(framework.agent(), keep=1), scorers=[brief.sampled(0)]), "Hi")
    assert [run.output_text for run in await stored(kit)] == ["Re: Hi"]


@pytest.mark.parametrize("is_front_watched", [True, False])
async def test_a_hand_off_has_one_run_with_the_id(kit, is_front_watched):

    model = ScriptedModel([ModelStep(output=[function_call("transfer_to_shop", {}, call_id="go")])])
    front = Agent(name="front", model=model, handoffs=[kit.agent(openai_agents.agent())])
    await ask_as(openai_agents, kit.agent(front) if is_front_watched else front, "msg")
    expected = ("msg", "front" if is_front_watched else "shop", "Re: Hi")
    assert [(run.id, run.target, run.output_text) for run in await stored(kit)] == [expected]
