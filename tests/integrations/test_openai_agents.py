import asyncio

import pytest
from agents import (
    Agent,
    AgentHooks,
    GuardrailFunctionOutput,
    InputGuardrailTripwireTriggered,
    OutputGuardrailTripwireTriggered,
    RunConfig,
    RunHooks,
    Runner,
    RunState,
    SQLiteSession,
    ToolGuardrailFunctionOutput,
    function_tool,
    input_guardrail,
    output_guardrail,
    tool_input_guardrail,
    tool_output_guardrail,
)
from agents.mcp import MCPServer
from agents.testing import ScriptedModel, assistant_message, function_call
from mcp.types import CallToolResult, TextContent, Tool
from pydantic import BaseModel

from scorekit.scorers import no_tool_errors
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


def with_tool(function=shop.stock, **options):
    return shop.agent().clone(tools=[function_tool(function, **options)])


async def slow(item: str) -> int:
    await asyncio.Event().wait()


def broken(item: str) -> int:
    raise KeyError(item)


def refuse(data):
    return ToolGuardrailFunctionOutput.reject_content("Not today.")


def reword(*_):
    return "Not today."


async def areword(*_):
    return "Not today."


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    ("tool", "config", "said"),
    [
        ({"function": slow, "timeout": 0.01}, {}, "timed out"),
        ({"function": slow, "timeout": 0.01, "timeout_error_function": areword}, {}, "Not today."),
        ({"function": broken}, {}, "An error occurred"),
        ({"function": broken, "failure_error_function": reword}, {}, "Not today."),
        ({"function": broken}, {"tool_error_formatter": reword}, ""),
        ({"tool_input_guardrails": [tool_input_guardrail(refuse)]}, {}, "Not today."),
        ({"tool_output_guardrails": [tool_output_guardrail(refuse)]}, {}, "Not today."),
        ({"name_override": "other"}, {"tool_not_found_behavior": "return_error_to_model"}, "not found"),
    ],
)
async def test_a_failure_that_the_model_is_told_of_is_a_failed_call(kit, tool, config, said, streamed):
    agent = kit.agent(with_tool(**{"name_override": "stock"} | tool), scorers=[no_tool_errors()])
    if streamed:
        result = Runner.run_streamed(agent, "Stock of kites", run_config=RunConfig(**config))
        assert [event async for event in result.stream_events()]
    else:
        result = await Runner.run(agent, "Stock of kites", run_config=RunConfig(**config))
    (score,) = scores_of(kit)
    (call,) = score.run.tool_calls
    (told,) = (item.output for item in result.new_items if item.type == "tool_call_output_item")
    assert (score.value, call.error, call.result, score.run.context) == (0, told, None, [])
    assert said in told


def test_a_timeout_in_an_experiment_is_a_failed_call(kit):
    agent = with_tool(slow, name_override="stock", timeout=0.01, timeout_error_function=reword)
    (score,) = kit.evaluate([{"input": "Stock of kites"}], target=agent, scorers=[no_tool_errors()]).scores
    assert score.value == 0


async def test_a_tool_that_could_have_failed_and_did_not(kit):
    agent = with_tool(timeout=60, timeout_error_function=reword, failure_error_function=reword)
    agent = kit.agent(agent, scorers=[no_tool_errors()])
    for question in ("Stock of ghosts", "Stock of kites"):
        await Runner.run(agent, question, run_config=RunConfig(tool_error_formatter=reword))
    assert [score.value for score in scores_of(kit)] == [1, 0]


class StockRoom(MCPServer):
    name = "stock room"
    connect = cleanup = list_prompts = get_prompt = None

    async def list_tools(self, *_):
        return [Tool(name="stock", input_schema={"type": "object"})]

    async def call_tool(self, tool_name, arguments, meta=None):
        is_error = arguments["item"] == "ghosts"
        return CallToolResult(content=[TextContent(text="No such shelf." if is_error else "Four.")], is_error=is_error)


@pytest.mark.parametrize("data", [None, {"shelf": 2}])
async def test_an_mcp_result_that_is_flagged_is_a_failed_call(kit, data):
    server = StockRoom(custom_data_extractor=data and (lambda result: data))
    agent = kit.agent(shop.agent().clone(tools=[], mcp_servers=[server]), scorers=[no_tool_errors()])
    for question in ("Stock of ghosts", "Stock of kites"):
        result = await Runner.run(agent, question)
    fine, failed = scores_of(kit)
    assert (fine.value, fine.run.context) == (1, ["Four."])
    assert (failed.value, failed.run.tool_calls[0].error) == (0, "No such shelf.")
    assert [item.custom_data for item in result.new_items if item.type == "tool_call_output_item"] == [data]


async def test_a_hand_off_that_is_declined_is_no_tool_call(kit):
    calls = [function_call(f"transfer_to_{name}", {}, call_id=name) for name in ("shop", "other")]
    desk = Agent("desk", model=ScriptedModel([calls]), handoffs=[shop.agent(), shop.agent(name="other")])
    await Runner.run(kit.agent(desk, scorers=[brief]), "Hi")
    assert (the_run(kit).output_text, the_run(kit).tool_calls) == ("Re: Hi", [])


async def reloaded(agent, state):
    return await RunState.from_string(agent, state.to_string())


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize(
    ("rejection", "config"), [({}, {}), ({"rejection_message": "No."}, {}), ({}, {"tool_error_formatter": reword})]
)
async def test_a_call_that_is_rejected_is_a_failed_call(kit, rejection, config, is_saved):
    agent = kit.agent(with_tool(needs_approval=True), scorers=[no_tool_errors()])
    state = (await Runner.run(agent, "Stock of kites")).to_state()
    state = await reloaded(agent, state) if is_saved else state
    state.reject(state.get_interruptions()[0], **rejection)
    await Runner.run(agent, state, run_config=RunConfig(**config))
    resumed, _ = scores_of(kit)
    assert (resumed.value, resumed.run.context, len(resumed.run.tool_calls)) == (0, [], 1)


async def test_calls_from_before_a_pause_keep_their_outcomes(kit):
    tools = [
        function_tool(slow, timeout=0.01, timeout_error_function=reword),
        function_tool(shop.stock),
        function_tool(shop.stock, name_override="order", needs_approval=True),
    ]
    calls = [[function_call(tool.name, {"item": "kites"}, call_id=tool.name)] for tool in tools]
    agent = Agent("shop", model=ScriptedModel([*calls, [assistant_message("Done.")]]), tools=tools)
    agent = kit.agent(agent, scorers=[brief])
    await approved(agent, (await Runner.run(agent, "Order kites.")).to_state())
    assert [call.error for call in scores_of(kit)[0].run.tool_calls] == ["Not today.", None, None]


async def approved(agent, state):
    state.approve(state.get_interruptions()[0])
    return await Runner.run(agent, state)


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("is_saved", [False, True])
async def test_a_run_that_is_resumed_without_its_session_keeps_its_thread(kit, is_saved, streamed):
    agent, states = kit.agent(with_tool(needs_approval=True), scorers=[brief]), []
    for thread_id in ("t-1", "t-2"):
        # The model's calls are alike in everything, unless the states are to be saved.
        question = f"Stock of {thread_id if is_saved else 'kites'}"
        if streamed:
            paused = Runner.run_streamed(agent, question, session=SQLiteSession(thread_id))
            assert [event async for event in paused.stream_events()]
        else:
            paused = await Runner.run(agent, question, session=SQLiteSession(thread_id))
        states.append(await reloaded(agent, paused.to_state()) if is_saved else paused.to_state())
    for state in states:
        await approved(agent, state)
    assert [score.run.thread_id for score in scores_of(kit)] == ["t-2", "t-1", "t-2", "t-1"]


async def test_a_saved_state_that_could_be_anothers_joins_no_thread(kit):
    agent = kit.agent(with_tool(needs_approval=True), scorers=[brief])
    for thread_id in ("t-1", "t-2"):
        paused = await Runner.run(agent, "Stock of twins", session=SQLiteSession(thread_id))
    await approved(agent, await reloaded(agent, paused.to_state()))
    assert scores_of(kit)[0].run.thread_id is None


async def test_a_state_from_elsewhere_gives_its_conversation_as_the_thread(kit):
    model = ScriptedModel([[function_call("stock", {"item": "far"}, call_id="1")], [assistant_message("Done.")]])
    agent = with_tool(needs_approval=True).clone(model=model)
    paused = await Runner.run(agent, "Any left?", conversation_id="conv_1")
    agent = kit.agent(agent, scorers=[brief])
    await approved(agent, await reloaded(agent, paused.to_state()))
    assert (the_run(kit).thread_id, the_run(kit).input_text) == ("conv_1", "Any left?")


async def test_a_session_that_gets_its_id_when_it_is_first_used(kit):
    class Late:
        session_settings, id = None, None

        @property
        def session_id(self):
            if self.id is None:
                raise ValueError("Not yet.")
            return self.id

        async def get_items(self, limit=None):
            self.id = "t-7"
            return []

        async def add_items(self, items): ...

    await Runner.run(kit.agent(shop.agent(), scorers=[brief]), "Hi", session=Late())
    assert the_run(kit).thread_id == "t-7"


async def test_cancelling_a_stream_that_is_ahead_of_its_reader_is_not_graded(kit):
    result = Runner.run_streamed(kit.agent(shop.agent(), scorers=[brief]), "Hi")
    async for _ in result.stream_events():
        await result.run_loop_task
        result.cancel()
    assert [score.status for score in scores_of(kit)] == ["skipped"]
