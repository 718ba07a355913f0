import asyncio

import pytest
from agents import (
    Agent,
    AgentHooks,
    GuardrailFunctionOutput,
    InputGuardrailTripwireTriggered,
    OutputGuardrailTripwireTriggered,
    RunHooks,
    Runner,
    function_tool,
    input_guardrail,
    output_guardrail,
)
from agents.testing import ScriptedModel, assistant_message, function_call
from pydantic import BaseModel

from tests.support.frameworks import openai_agents as shop
from tests.support.frameworks.shop import INSTRUCTIONS
from tests.support.live import brief, eventually, scores_of, the_run


def block(context, agent, value):
    return GuardrailFunctionOutput(None, tripwire_triggered=True)


def triage(specialist):
    model = ScriptedModel([[function_call("transfer_to_shop", {}, call_id="1")]])
    return Agent("triage", instructions="Route it.", model=model, handoffs=[specialist])


async def whole(agent, question, streamed):
    if streamed:
        return "".join([chunk async for chunk in shop.stream(agent, question)])
    return await shop.ask(agent, question)


async def test_the_apps_hooks_still_fire(kit):
    events = []

    class OnAgent(AgentHooks):
        async def on_end(self, context, agent, output):
            events.append(output)

    class OnRun(RunHooks):
        async def on_agent_start(self, context, agent):
            events.append(agent.name)

        async def on_llm_start(self, context, agent, system_prompt, input_items):
            events.append("model")

        async def on_tool_end(self, context, agent, tool, result):
            events.append(result)

    await Runner.run(kit.agent(shop.agent(hooks=OnAgent()), scorers=[brief]), "Stock of kites", hooks=OnRun())
    assert events == ["shop", "model", {"kites": 4}, "model", "Four kites left."]
    assert the_run(kit).output_text == "Four kites left."


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"output_guardrails": [output_guardrail(block)]}, OutputGuardrailTripwireTriggered),
        ({"input_guardrails": [input_guardrail(block)]}, InputGuardrailTripwireTriggered),
    ],
)
async def test_a_reply_that_a_guardrail_blocks_is_not_graded(kit, options, error, streamed):
    with pytest.raises(error):
        await whole(kit.agent(shop.agent(**options), scorers=[brief]), "Hi", streamed)
    (score,) = scores_of(kit)
    assert (score.status, error.__name__ in score.run.error) == ("skipped", True)


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("watched", [{"triage"}, {"shop"}, {"triage", "shop"}])
async def test_after_a_hand_off_the_final_answer_is_graded(kit, watched, streamed):
    def watch(agent):
        return kit.agent(agent, scorers=[brief]) if agent.name in watched else agent

    await whole(watch(triage(watch(shop.agent()))), "Stock of kites", streamed)
    runs = [score.run for score in scores_of(kit)]
    assert sorted(run.target for run in runs) == sorted(watched)
    for run in runs:
        assert (run.input_text, run.output_text, run.instructions) == (
            "Stock of kites",
            "Four kites left.",
            INSTRUCTIONS,
        )
        assert [call.name for call in run.tool_calls] == ["stock"]


def test_a_hand_off_in_an_experiment(kit):
    target = kit.agent(triage(kit.agent(shop.agent(), scorers=[brief])), scorers=[brief])
    (score,) = kit.evaluate([{"input": "Stock of kites"}], target=target, scorers=[brief]).scores
    assert (score.run.output_text, len(score.run.tool_calls)) == ("Four kites left.", 1)
    assert scores_of(kit) == []


async def test_an_agent_as_a_tool(kit):
    tool = kit.agent(shop.agent(), scorers=[brief]).as_tool("ask_shop", "Ask the shop.")
    model = ScriptedModel([[function_call("ask_shop", {"input": "Hi"}, call_id="1")], [assistant_message("Done.")]])
    await Runner.run(kit.agent(Agent("desk", model=model, tools=[tool]), scorers=[brief]), "Ask them.")
    outer, inner = the_run(kit, target="desk"), the_run(kit, target="shop")
    assert (outer.output_text, outer.context) == ("Done.", ["Re: Hi"])
    assert (inner.output_text, inner.parent_id) == ("Re: Hi", outer.id)


async def test_a_clone_is_watched_too_unless_it_is_renamed(kit):
    agent = kit.agent(shop.agent(), scorers=[brief])
    await Runner.run(agent.clone(instructions="Be brief."), "Hi")
    await Runner.run(agent.clone(name="pirate"), "Hi")
    assert the_run(kit).instructions == "Be brief."


async def test_a_structured_answer_is_json(kit):
    class City(BaseModel):
        city: str

    agent = Agent("atlas", model=ScriptedModel([[assistant_message('{"city": "Oslo"}')]]), output_type=City)
    await Runner.run(kit.agent(agent, scorers=[brief]), "Where?")
    assert the_run(kit).output == {"city": "Oslo"}


async def test_a_failed_tool_call_is_no_context(kit):
    def stock(item: str) -> int:
        raise KeyError(item)

    await Runner.run(kit.agent(shop.agent(stock), scorers=[brief]), "Stock of kites")
    run = the_run(kit)
    assert (bool(run.tool_calls[0].error), run.context) == (True, [])


async def test_waiting_for_approval_is_no_answer(kit):
    agent = kit.agent(shop.agent().clone(tools=[function_tool(shop.stock, needs_approval=True)]), scorers=[brief])
    paused = await Runner.run(agent, "Stock of kites")
    state = paused.to_state()
    state.approve(paused.interruptions[0])
    await Runner.run(agent, state)
    resumed, waiting = scores_of(kit)
    assert (waiting.status, resumed.status) == ("skipped", "scored")
    assert (resumed.run.input_text, resumed.run.output_text) == ("Stock of kites", "Four kites left.")
    assert [call.result for call in resumed.run.tool_calls] == [{"kites": 4}]


async def test_a_stream_that_nobody_reads_still_ends(kit):
    result = Runner.run_streamed(kit.agent(shop.agent(), scorers=[brief]), "Hi")
    (score,) = await asyncio.to_thread(eventually, lambda: scores_of(kit))
    assert score.run.output_text == result.final_output == "Re: Hi"


async def test_breaking_out_of_a_stream_is_not_graded(kit):
    result = Runner.run_streamed(kit.agent(shop.agent(), scorers=[brief]), "Hi")
    async for _ in result.stream_events():
        break
    (score,) = await asyncio.to_thread(eventually, lambda: scores_of(kit), 10)
    assert score.status == "skipped"
