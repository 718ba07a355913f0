"""Where an app's own data and a provider's reply meet."""

import json
from dataclasses import dataclass

import openai
import pytest
from google.genai import types as gemini
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from mcp import StdioServerParameters
from openai.types.chat import ChatCompletion
from pydantic import BaseModel, RootModel
from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel

from scorekit import Run
from scorekit.core.streams import assemble
from scorekit.core.values import snapshot
from scorekit.scorers import did_not_call, excludes, includes
from tests.support.conversation import ANSWER, FORMATS
from tests.support.live import brief, the_run

CALL = {"id": "1", "type": "function", "function": {"name": "pay", "arguments": "{}"}}
CHOICE = {"index": 0, "finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": [CALL]}}
COMPLETION = ChatCompletion(id="1", object="chat.completion", created=1, model="m", choices=[CHOICE])
PART = gemini.Part.from_function_call(name="pay", args={})
RESPONSE = gemini.GenerateContentResponse(candidates=[gemini.Candidate(content=gemini.ModelContent(PART))])
MESSAGE = AIMessage("", tool_calls=[{"name": "pay", "args": {}, "id": "1"}])
ASKED = {"role": "user", "content": "Capital?"}
PIECES = [
    *(COMPLETION.choices[0], COMPLETION.choices, [COMPLETION], (COMPLETION.choices[0].message, 0.2)),
    *(RESPONSE.candidates[0], PART, RESPONSE.function_calls, PART.function_call, {"reply": MESSAGE}),
    {"message": {"role": "assistant", "content": [{"toolUse": {"name": "pay", "input": {}, "toolUseId": "1"}}]}},
]


@dataclass
class Box:
    held: object


class Model(BaseModel):
    held: object


@pytest.mark.parametrize("piece", PIECES)
def test_a_piece_of_a_reply_is_read_and_a_buried_one_is_an_error(piece):
    assert did_not_call("pay").score(output=piece).value == 0
    for output in ({"note": "Hi", "raw": piece}, Box([[piece], "Hi"]), Model(held={"a": piece, "b": "Hi"})):
        assert "inside other data" in did_not_call("pay").score(output=output).error


def test_a_buried_reply_hides_the_answer_and_a_buried_call_does_not():
    assert includes("Hi").score(output={"note": "Hi", "raw": AIMessage("No")}).status == "error"
    assert includes("Hi").score(output={"note": "Hi", "plan": [CALL]}).value == 1


@pytest.mark.parametrize(
    "settings",
    [
        gemini.GenerateContentConfig(http_options=gemini.HttpOptions(headers={"x-key": "plain-words"})),
        StdioServerParameters(command="serve", env={"A": "plain-words"}),
    ],
)
def test_an_sdks_settings_are_never_kept(settings):
    for output in (settings, {"a": 1, "b": settings}, Box(settings), Model(held=[Model(held={"b": settings})])):
        run = Run(output=output)
        assert "plain-words" not in str(run.to_dict())
        assert type(settings).__name__ in excludes("x").score(run).error


@pytest.mark.parametrize("output", [{"answer": object(), "n": 1}, (iter("ab"), ["source"]), Box([1, object()])])
def test_an_unknown_object_beside_plain_values_is_an_error(output):
    assert excludes("x").score(output=output).status == "error"


class JobAd(openai.BaseModel):
    role: str = "Developer"
    content: str = "We hire"


@dataclass
class Source:
    type: str = "document"
    source: str = "a.pdf"


@pytest.mark.parametrize(
    "output", [JobAd(), [JobAd()], [Source()], RootModel[list[JobAd]]([JobAd()]), [("human", 0.9), ("ai", 0.1)]]
)
def test_the_users_own_classes_are_data_also_once_stored(kit, output):
    kit.agent(lambda question: output, scorers=[brief])("?")
    experiment = kit.evaluate([{"input": "?"}], target=lambda question: output, scorers=[brief])
    live = kit.scores(target="<lambda>", source="live")
    for run in (Run(output=output), live[0].run, experiment.scores[0].run):
        assert json.loads(run.output_text) == run.output == snapshot(output)
        assert run.replace(input="!").output_text == run.output_text
        assert run.replace(output={"role": "assistant", "content": "Hi"}).output_text == "Hi"


def test_a_state_may_keep_its_answer_in_a_field():
    def score(*said, **fields):
        result = includes("Paris").score(output={"messages": [ASKED, *map(AIMessage, said)], **fields})
        return result.value or result.status

    assert score(answer="Paris") == score("Paris", answer="Paris") == score("Paris", topic="France") == 1
    assert score("Let me look.", answer="Paris") == score(city="Paris") == "error"


@pytest.mark.parametrize("mode", ["values", "updates"])
@pytest.mark.parametrize(
    "last", [[{"role": "assistant", "content": "Paid."}], [("ai", "Paid.")], ("ai", "Paid."), AIMessage("Paid.")]
)
def test_a_node_may_spell_its_messages_in_any_way(kit, mode, last):
    graph = StateGraph(MessagesState).add_edge(START, "a")
    call = {"role": "assistant", "content": "", "tool_calls": [CALL]}
    graph.add_sequence([("a", lambda state: {"messages": [call]}), ("b", lambda state: {"messages": last})])
    ask = kit.agent(lambda question: graph.compile().stream({"messages": [ASKED]}, stream_mode=mode), scorers=[brief])
    list(ask("Capital?"))
    run = the_run(kit)
    assert (run.output_text, [call.name for call in run.tool_calls]) == ("Paid.", ["pay"])


@pytest.mark.parametrize("pieces", [["Os", "lo", "."], ["Os", "Oslo", "Oslo."], ["Os", "lo.", "Oslo."]])
def test_an_app_may_send_its_pieces_as_messages(pieces):
    chunks = [{"role": "assistant", "content": piece} for piece in pieces]
    assert assemble([{"status": "searching"}, *chunks]) == "Oslo."
    run = Run(output=assemble([CHOICE["message"], {"role": "tool", "content": "Done"}, *chunks]))
    assert (run.output_text, run.tool_calls[0].result) == ("Oslo.", "Done")


@pytest.mark.parametrize("event", [{"answer": "Oslo."}, {"type": "final", "city": "Oslo."}, {"node": {"result": 4}}])
def test_an_event_after_the_text_may_be_the_answer(event):
    assert includes("Oslo").score(output=assemble(["Searching...", event])).status == "error"
    assert assemble(["Os", "lo.", {"answer": "Oslo."}]) == "Oslo."


def test_a_call_in_an_apps_own_event_is_not_missed():
    run = Run(output=assemble([{"type": "step", "call": CALL}, "Paid."]))
    assert (run.output_text, did_not_call("pay").score(run).status) == ("Paid.", "error")


@pytest.mark.parametrize("name", ["anthropic", "openai_responses", "openai_chat", "bedrock"])
def test_an_apps_events_around_a_providers_are_left_out(name):
    chunks = [{"status": "searching"}, *snapshot(FORMATS[name].answer_stream), {"sources": ["u"]}, {"type": "done"}]
    assert Run(output=assemble(chunks)).output_text == ANSWER


@pytest.mark.parametrize("name", ["final_results_publish", "final_result_publish"])
def test_only_pydantic_ais_own_output_tools_are_no_calls(name):
    def city(name: str) -> str:
        return name

    agent = Agent(TestModel(), output_type=[city, Source])
    agent.tool_plain(name=name)(lambda: "Published")
    result = agent.run_sync("?")
    for output in (result, result.all_messages()):
        assert [call.name for call in Run(output=output).tool_calls] == [name]


@pytest.mark.parametrize("pick", [lambda choice: choice, lambda choice: choice.delta])
def test_a_stream_of_choices_or_deltas_is_read(pick):
    chunks = [pick(chunk.choices[0]) for chunk in FORMATS["openai_chat"].answer_stream if chunk.choices]
    assert assemble(snapshot(chunks)) == ANSWER
