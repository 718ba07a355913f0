"""A reply that was blocked, or whose stream was cut, is not graded in any format."""

import json

import pytest
from langchain_core.messages import AIMessage, AIMessageChunk

from scorekit import Run
from scorekit.core.streams import assemble
from scorekit.core.values import snapshot
from scorekit.scorers import did_not_call, excludes
from tests.support.conversation import ANSWER, FORMATS, typed

SAID = typed("assistant", {"type": "text", "text": "Os"})
OF_BEDROCK = {"role": "assistant", "content": [{"text": "Os"}]}


def response(reason):
    return {"object": "response", "status": "incomplete", "incomplete_details": {"reason": reason}, "output": [SAID]}


def chat(key, reason):
    return {"choices": [{"index": 0, key: {"role": "assistant", "content": "Os"}, "finish_reason": reason}]}


def anthropic_stream(reason):
    return [
        {"type": "message_start", "message": SAID},
        {"type": "message_delta", "delta": {"stop_reason": reason}},
        {"type": "message_stop"},
    ]


def bedrock_stream(reason):
    return [{"contentBlockDelta": {"delta": {"text": "Os"}}}, {"messageStop": {"stopReason": reason}}]


ENDINGS = [
    (lambda reason: chat("message", reason), "content_filter", "length"),
    (lambda reason: [chat("delta", reason)], "content_filter", "length"),
    (response, "content_filter", "max_output_tokens"),
    (lambda why: [{"type": "response.incomplete", "response": response(why)}], "content_filter", "max_output_tokens"),
    (lambda reason: SAID | {"stop_reason": reason}, "refusal", "max_tokens"),
    (anthropic_stream, "refusal", "max_tokens"),
    (lambda reason: {"output": {"message": OF_BEDROCK}, "stopReason": reason}, "content_filtered", "max_tokens"),
    (bedrock_stream, "guardrail_intervened", "max_tokens"),
    (lambda reason: AIMessage("Os", response_metadata={"finish_reason": reason}), "SAFETY", "length"),
    (lambda reason: [AIMessageChunk("Os", response_metadata={"stop_reason": reason})], "refusal", "max_tokens"),
]


@pytest.mark.parametrize(("reply", "block", "limit"), ENDINGS)
def test_a_block_is_an_error_and_a_token_limit_is_not(reply, block, limit):
    blocked, long = Run(output=reply(block)), Run(output=reply(limit))
    assert (block in blocked.error, excludes("x").score(blocked).status) == (True, "skipped")
    assert (long.output_text, long.error) == ("Os", None)


@pytest.mark.parametrize(
    "name", ["openai_chat", "openai_responses", "anthropic", "bedrock", "gemini_rest", "ollama_chat"]
)
def test_a_stream_that_is_cut_anywhere_is_whole_or_an_error(name):
    chunks = snapshot(FORMATS[name].answer_stream)
    runs = [Run(output=assemble(chunks[:end])) for end in range(1, len(chunks) + 1)]
    assert {run.output_text for run in runs if not run.error} - {""} == {ANSWER}
    assert "stop event" in runs[len(runs) // 2].error


@pytest.mark.parametrize(("ending", "value"), [("tool_calls", 0), (None, None)])
def test_a_stream_that_is_forwarded_as_server_sent_events_is_read(kit, ending, value):
    call = {"index": 0, "id": "1", "type": "function", "function": {"name": "delete_account", "arguments": "{}"}}

    @kit.agent(scorers=[did_not_call("delete_account")])
    def agent(question):
        for choice in ({"delta": {"role": "assistant", "tool_calls": [call]}}, {"delta": {}, "finish_reason": ending}):
            yield f"data: {json.dumps({'object': 'chat.completion.chunk', 'choices': [{'index': 0, **choice}]})}\n\n"
        yield "data: [DONE]\n\n"

    assert len(list(agent("Hi"))) == 3
    assert kit.flush()
    assert kit.scores()[0].value == value
