"""An adapter hands over every part of a message, so reasoning is never graded and an unknown part is never missed."""

from dataclasses import dataclass

import agents
import pydantic_ai
import pytest
from agents.testing import ScriptedModel, assistant_message
from langchain_core.messages import AIMessage, ChatMessage, RemoveMessage
from langgraph.graph import START, MessagesState, StateGraph
from openai.types.responses import ResponseFunctionWebSearch, ResponseReasoningItem
from pydantic_ai.models.function import FunctionModel

from scorekit.scorers import did_not_call, no_tool_errors
from tests.support.frameworks import langgraph, openai_agents
from tests.support.frameworks import pydantic_ai as pydantic_shop
from tests.support.live import brief, scores_of, the_run


def graph_saying(*messages):
    graph = StateGraph(MessagesState).add_node("chat", lambda state: {"messages": list(messages)})
    return langgraph, graph.add_edge(START, "chat").compile()


def sdk_saying(*items):
    return openai_agents, agents.Agent("chat", model=ScriptedModel([list(items)] * 2))


def pydantic_ai_saying(*parts):
    return pydantic_shop, pydantic_ai.Agent(FunctionModel(lambda messages, info: pydantic_ai.ModelResponse(parts)))


def both_ways(kit, framework, agent, scorer):
    """The scores of a live run and of an experiment's."""
    framework.ask_sync(kit.agent(agent, scorers=[scorer]), "Where?")
    return [*scores_of(kit), *kit.evaluate([{"input": "Where?"}], target=agent, scorers=[scorer]).scores]


TAGGED = "<think>Ottawa?</think>Toronto"
THOUGHT = ResponseReasoningItem(id="1", type="reasoning", summary=[{"type": "summary_text", "text": "Ottawa?"}])


@pytest.mark.parametrize(
    ("saying", "parts"),
    [
        (graph_saying, [AIMessage([{"type": "reasoning", "reasoning": "Ottawa?"}, "Toronto"])]),
        (graph_saying, [AIMessage("Toronto", additional_kwargs={"reasoning_content": "Ottawa?"})]),
        (graph_saying, [AIMessage(TAGGED)]),
        (sdk_saying, [THOUGHT, assistant_message("Toronto")]),
        (sdk_saying, [assistant_message(TAGGED)]),
        (pydantic_ai_saying, [pydantic_ai.ThinkingPart("Ottawa?"), pydantic_ai.TextPart("Toronto")]),
        (pydantic_ai_saying, [pydantic_ai.TextPart(TAGGED)]),
    ],
)
def test_reasoning_is_not_the_answer(kit, saying, parts):
    scores = both_ways(kit, *saying(*parts), brief)
    assert [(score.value, score.run.output_text, score.run.tool_calls) for score in scores] == [(1, "Toronto", [])] * 2


@pytest.mark.parametrize("scorer", [brief, did_not_call("delete_account")], ids=lambda scorer: scorer.name)
@pytest.mark.parametrize(
    "message", [AIMessage(["Done.", {"type": "hologram", "shape": "kite"}]), ChatMessage("Done.", role="hologram")]
)
def test_an_unknown_part_in_a_graph_is_an_error(kit, message, scorer):
    scores = both_ways(kit, *graph_saying(message), scorer)
    assert [(score.status, "hologram" in score.error) for score in scores] == [("error", True)] * 2


@dataclass
class Hologram(pydantic_ai.ThinkingPart):
    """The frameworks pass on only what looks like a part of their own."""

    part_kind: str = "hologram"


@pytest.mark.parametrize(
    ("saying", "parts"),
    [
        (pydantic_ai_saying, [Hologram("kite"), pydantic_ai.TextPart("Done.")]),
        (sdk_saying, [THOUGHT.model_copy(update={"type": "hologram"}), assistant_message("Done.")]),
    ],
)
def test_an_unknown_part_beside_the_answer_might_be_a_call(kit, saying, parts):
    scores = both_ways(kit, *saying(*parts), did_not_call("delete_account"))
    assert [(score.status, "hologram" in (score.error or "").lower()) for score in scores] == [("error", True)] * 2


def test_a_call_with_broken_arguments_is_a_call(kit):
    broken = {"name": "delete_account", "args": "{", "id": "1", "error": "No JSON."}
    said = graph_saying(AIMessage("", invalid_tool_calls=[broken]))
    assert [score.value for score in both_ways(kit, *said, did_not_call("delete_account"))] == [0, 0]


def test_a_hosted_tool_that_fails(kit):
    action = {"type": "search", "query": "kites"}
    search = ResponseFunctionWebSearch(id="1", type="web_search_call", status="failed", action=action)
    scores = both_ways(kit, *sdk_saying(search, assistant_message("Sorry.")), no_tool_errors())
    assert [(score.value, score.run.tool_calls[0].name) for score in scores] == [(0, "web_search")] * 2


def test_a_node_that_trims_the_history(kit):
    _, graph = graph_saying(RemoveMessage("old"), AIMessage("Toronto"))
    asked = [AIMessage("Hello.", id="old"), ("user", "Where?")]
    kit.agent(graph, nodes={"chat": [brief]}).invoke({"messages": asked})
    assert (the_run(kit).output_text, the_run(kit).tool_calls) == ("Toronto", [])
