"""What is particular to one format."""

import json

import mcp.types as mcp
import ollama
import pytest
from anthropic.types import TextBlock
from google.genai import types as gemini
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, AIMessageChunk, messages_to_dict

from scorekit import Run, ToolCall
from scorekit.core.streams import assemble, chunk_text
from scorekit.core.values import snapshot
from scorekit.scorers import did_not_call, exact_match, no_tool_errors
from tests.support.conversation import ANSWER, FORMATS, PIECES, RIGHT, STREAMED, reading, typed


def response(*items, **fields):
    return {"object": "response", "output": list(items), **fields}


def candidate(*parts, **fields):
    return {"candidates": [{"content": {"role": "model", "parts": list(parts)}, **fields}]}


SAID = typed("assistant", "Oslo.")
SEARCH = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"query": "capital"}}
PAGE = {"type": "web_search_result", "title": "Norway", "url": "u"}
MCP_CALL = {"type": "mcp_call", "id": "m", "name": "wiki", "arguments": "{}", "server_label": "s"}
REQUEST = MCP_CALL | {"type": "mcp_approval_request", "id": "r"}


def found(content):
    return {"type": "web_search_tool_result", "tool_use_id": "s", "content": content}


READINGS = {
    "a hosted search": (
        typed("assistant", "Searching.", SEARCH, found([PAGE | {"encrypted_content": "x"}]), "Oslo."),
        [ToolCall("web_search", {"query": "capital"}, [PAGE])],
    ),
    "a hosted search that fails": (
        typed(
            "assistant", SEARCH, found({"type": "web_search_tool_result_error", "error_code": "unavailable"}), "Oslo."
        ),
        [ToolCall("web_search", {"query": "capital"}, error="unavailable")],
    ),
    "citations": (typed("assistant", "Os", {"type": "text", "text": "lo", "citations": [{"url": "u"}]}, "."), []),
    "Anthropic's MCP connector": (
        typed(
            "assistant",
            {"type": "mcp_tool_use", "id": "m", "name": "wiki", "server_name": "s", "input": {}},
            {
                "type": "mcp_tool_result",
                "tool_use_id": "m",
                "is_error": True,
                "content": [{"type": "text", "text": "No"}],
            },
            "Oslo.",
        ),
        [ToolCall("wiki", {}, error="No")],
    ),
    "content by itself": ([SEARCH, {"type": "text", "text": "Oslo."}], [ToolCall("web_search", {"query": "capital"})]),
    "one block by itself": (TextBlock(type="text", text="Oslo."), []),
    "a custom tool in Chat": (
        [{"role": "assistant", "tool_calls": [{"type": "custom", "custom": {"name": "sql", "input": "SELECT"}}]}, SAID],
        [ToolCall("sql", "SELECT")],
    ),
    "a custom tool in Responses": (
        response(
            {"type": "custom_tool_call", "call_id": "c", "name": "sql", "input": "SELECT"},
            {"type": "custom_tool_call_output", "call_id": "c", "output": "1 row"},
            SAID,
        ),
        [ToolCall("sql", "SELECT", "1 row")],
    ),
    "function_call without content": (
        [
            {"role": "assistant", "function_call": {"name": "find", "arguments": '{"n": 2}'}},
            {"role": "function", "name": "find", "content": "Found"},
            SAID,
        ],
        [ToolCall("find", {"n": 2}, "Found")],
    ),
    "hosted tools in Responses": (
        response(
            {"type": "mcp_list_tools", "id": "l", "tools": []},
            {"type": "web_search_call", "id": "w", "status": "completed", "action": {"query": "capital"}},
            {"type": "file_search_call", "id": "f", "status": "failed", "queries": ["capital"]},
            MCP_CALL | {"error": "Down"},
            SAID,
        ),
        [
            ToolCall("web_search", {"query": "capital"}),
            ToolCall("file_search", ["capital"], error="The tool failed."),
            ToolCall("wiki", {}, error="Down"),
        ],
    ),
    "an approved call": (
        [REQUEST, MCP_CALL | {"approval_request_id": "r", "output": "A page"}, SAID],
        [ToolCall("wiki", {}, "A page")],
    ),
    "commentary": (response(SAID, typed("assistant", "One moment.") | {"phase": "commentary"}), []),
    "Gemini's automatic calls": (
        gemini.GenerateContentResponse(
            **candidate({"text": "Oslo."}),
            automatic_function_calling_history=[
                gemini.UserContent("Capital?"),
                gemini.ModelContent(gemini.Part.from_function_call(name="find", args={})),
                gemini.UserContent(gemini.Part.from_function_response(name="find", response={"result": 4})),
            ],
        ),
        [ToolCall("find", {}, 4)],
    ),
    "Gemini's hosted tools": (
        candidate(
            {"executableCode": {"code": "1/0"}},
            {"codeExecutionResult": {"outcome": "OUTCOME_FAILED", "output": "Division"}},
            {"text": "Oslo."},
            groundingMetadata={"webSearchQueries": ["capital"]},
        ),
        [
            ToolCall("google_search", {"queries": ["capital"]}),
            ToolCall("code_execution", {"code": "1/0"}, error="Division"),
        ],
    ),
    "a Gemini chat that was streamed": ([gemini.ModelContent("Os"), gemini.ModelContent("lo.")], []),
    "Gemini's unset keys": (gemini.ModelContent("Oslo.").model_dump(), []),
    "Gemini's parts by themselves": ([gemini.Part(text="Bern?", thought=True), gemini.Part(text="Oslo.")], []),
    "Bedrock's citations": (
        {"role": "assistant", "content": [{"citationsContent": {"content": [{"text": "Oslo"}]}}, {"text": "."}]},
        [],
    ),
    "Ollama's generate": (ollama.GenerateResponse(model="m", done=True, response="Oslo.", thinking="Bern?"), []),
    "summed chunks": (AIMessageChunk("Os") + AIMessageChunk("lo."), []),
    "a call whose arguments are broken": (
        [AIMessage("", invalid_tool_calls=[{"name": "find", "args": "{", "id": "c", "error": "Not JSON"}]), SAID],
        [ToolCall("find", "{", error="Not JSON")],
    ),
    "the AI SDK's version 4": (
        {
            "role": "assistant",
            "content": "Oslo.",
            "toolInvocations": [{"state": "result", "toolCallId": "c", "toolName": "find", "args": {}, "result": 4}],
        },
        [ToolCall("find", {}, 4)],
    ),
    "an MCP result": (mcp.CallToolResult(content=[mcp.TextContent(type="text", text="Oslo.")]), []),
}


@pytest.mark.parametrize(("output", "calls"), READINGS.values(), ids=READINGS)
def test_the_answer_and_the_calls(output, calls):
    run = Run(output=output)
    assert (run.output_text, run.tool_calls, run.error) == ("Oslo.", calls, None)


@pytest.mark.parametrize("serialise", [dumpd, messages_to_dict])
def test_langchains_serialised_messages(serialise):
    format = FORMATS["langchain"]
    messages = [*format.asked, AIMessage("", tool_calls=format.calling[0].tool_calls), *format.results, format.answer]
    assert reading(Run(input=serialise(messages))) == RIGHT


def test_the_instructions_of_a_response_or_a_request():
    asked = [{"role": "user", "content": "Hi"}]
    assert Run(output=response(SAID, instructions="Be brief.")).instructions == "Be brief."
    assert Run(input={"system": "Be brief.", "messages": asked}).instructions == "Be brief."


def test_calls_in_the_input_do_not_hide_those_of_the_output():
    output = {"role": "assistant", "tool_calls": [{"function": {"name": "delete_account", "arguments": "{}"}}]}
    assert did_not_call("delete_account").score(input=FORMATS["openai_chat"].before_answer, output=output).value == 0


def test_calls_are_not_lost_to_a_repeated_id_or_to_text_beside_their_results():
    call = typed("assistant", {"type": "tool_use", "id": "0", "name": "find", "input": {}})
    result = {"type": "tool_result", "tool_use_id": "0", "content": "Found"}
    run = Run(output=[call, typed("user", result), call, typed("user", result, "Now answer."), SAID])
    assert run.tool_calls == [ToolCall("find", {}, "Found")] * 2


@pytest.mark.parametrize(
    "text",
    [
        *("<think>Ottawa?</think>Toronto", "\n<thinking>Ottawa?</thinking>\n\nToronto", "Ottawa?\n</think>\n\nToronto"),
        *("```\nx\n``` Ottawa?\n</think>\n\nToronto", "[1] Ottawa?</think>\nToronto", "Ottawa?</think>Toronto"),
    ],
)
def test_reasoning_in_tags_is_not_the_answer(text):
    for output in (text, typed("assistant", text)):
        assert [exact_match().score(output=output, expected=city).value for city in ("Toronto", "Ottawa")] == [1, 0]


def test_reasoning_that_was_cut_off_leaves_a_blank_answer():
    assert Run(output="<think>It is Ottawa, or").output_text == ""


@pytest.mark.parametrize(
    "text", ["Models write <think>so</think>\n\nfirst.", "Close it with </think>.", "```\n</think>\n```"]
)
def test_text_about_such_tags_stays_whole(text):
    assert Run(output=text).output_text == text
    assert Run(input="<think>Mine</think>").input_text == "<think>Mine</think>"


FAILURES = [
    {"error": "Offline"},
    {"content": [{"type": "text", "text": "Offline"}], "isError": True},
    {"status": "failed"},
    {"status": "ERROR", "message": "Offline"},
    {"success": False},
    {"ok": False},
]
SUCCESSES = [
    {"error": None},
    {"errors_found": 2},
    {"status": "shipped"},
    {"success": True},
    {"isError": False},
    [FAILURES[0]],
]


@pytest.mark.parametrize("result", FAILURES + SUCCESSES, ids=str)
@pytest.mark.parametrize("write", [lambda result: result, json.dumps])
def test_a_result_that_reports_a_failure(result, write):
    messages = [{"role": "assistant", "tool_calls": [{"name": "a"}]}, {"role": "tool", "content": write(result)}]
    for fields in ({"output": messages}, {"tool_calls": [ToolCall("a", result=write(result))]}):
        assert no_tool_errors().score(**fields).value == (result in SUCCESSES)


def test_an_mcp_result_is_its_text_or_its_error():
    def call(is_error):
        return ToolCall(
            "a", result=mcp.CallToolResult(content=[mcp.TextContent(type="text", text="A")], is_error=is_error)
        )

    assert Run(tool_calls=[call(False), call(True)]).tool_calls == [ToolCall("a", result="A"), ToolCall("a", error="A")]


@pytest.mark.parametrize(
    "output",
    [
        response(SAID, status="failed", error={"message": "Overloaded"}),
        {"promptFeedback": {"blockReason": "SAFETY"}},
        candidate({"text": "Os"}, finishReason="SAFETY"),
        [*FORMATS["anthropic"].answer_stream[:6], {"type": "error", "error": {"message": "Overloaded"}}],
        [*FORMATS["bedrock"].answer_stream[:3], {"throttlingException": {"message": "Overloaded"}}],
    ],
)
def test_a_reply_that_the_provider_broke_off_is_not_graded(output):
    run = Run(output=output, expected="Oslo.")
    assert (run.failed, exact_match().score(run).status) == (True, "skipped")
    assert exact_match().score(run, output="Oslo.").value == 1


@pytest.mark.parametrize(
    "output",
    [
        {"choices": ["a", "b"], "answer": 1},
        {"candidates": [{"name": "Ada", "content": "A letter"}]},
        {"message": "Sent", "done": True},
        {"response": "Yes", "model": "m"},
        {"content": [{"heading": "One"}]},
        {"output": {"message": "Sent"}},
        {"type": "text", "text": "A form's field"},
        [{"text": "One"}, {"text": "Two"}],
        [{"type": "program", "name": "Evening news"}],
        [{"type": "start"}, {"type": "finish"}],
        [["values", 3], ["messages", 2]],
        [],
    ],
)
def test_data_that_only_resembles_a_reply_stays_whole(output):
    assert json.loads(Run(output=output).output_text) == output


def test_an_apps_own_events_among_text_are_no_part_of_the_answer():
    assert assemble([{"type": "status", "doing": "search"}, "Os", "lo.", {"sources": ["u"]}]) == "Oslo."


def test_calls_that_a_server_streams_under_one_number_stay_apart():
    def piece(city):
        call = {"index": 0, "id": "", "function": {"name": "weather", "arguments": json.dumps({"city": city})}}
        return {"choices": [{"delta": {"tool_calls": [call]}}]}

    assert [call.arguments for call in Run(output=[piece("Oslo"), piece("Bern")]).tool_calls] == [
        {"city": "Oslo"},
        {"city": "Bern"},
    ]


@pytest.mark.parametrize("name", [name for name in STREAMED if name not in ("openai_chat", "mcp_results")])
def test_the_text_of_each_chunk_is_shown_once(name):
    assert list(filter(None, map(chunk_text, snapshot(FORMATS[name].answer_stream)))) == PIECES


def places(value):
    for key, member in (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    ):
        yield value, key
        yield from places(member)


@settings(max_examples=400)
@given(st.data(), st.sampled_from(list(FORMATS)), st.sampled_from([None, 3, "", ANSWER, [], [3], [[]], {}, {"a": []}]))
def test_a_value_of_the_wrong_type_never_breaks_the_reader(data, name, wrong):
    fields = snapshot([field for field in vars(FORMATS[name]).values() if field])
    output = [fields[data.draw(st.integers(0, len(fields) - 1))]]
    every = list(places(output))
    holder, key = every[data.draw(st.integers(0, len(every) - 1))]
    holder[key] = wrong
    run = Run(output=output[0])
    assert reading(Run(**run.to_dict())) == reading(run)
