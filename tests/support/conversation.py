"""One conversation in every format, in the SDKs' own types where they have any.

The assistant reasons, says a word, and calls two tools at once. One of them fails. It reasons again, and answers.
"""

import json
from dataclasses import dataclass

import anthropic.types as claude
import mcp.types as mcp
import ollama
import pydantic_ai.messages as pai
from google.genai import types as gemini
from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage, SystemMessage, ToolMessage
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

SYSTEM, QUESTION, THOUGHT, PREAMBLE = "Be brief.", "Is it kite weather, and have you any?", "Maybe Bergen.", "Checking."
PIECES = ["Oslo is win", "dy. I cannot ", "see the stock."]
ANSWER = "".join(PIECES)
FAILURE = {"error": "The stock room is locked."}
CALLS = [("c1", "weather", {"city": "Oslo"}, "Windy"), ("c2", "stock", {"item": "kite"}, json.dumps(FAILURE))]


@dataclass
class Format:
    asked: list
    calling: list
    """The assistant's first reply, as messages."""
    results: list
    answer: object
    """Its second reply, as the provider returns it."""
    calling_stream: list | None = None
    answer_stream: list | None = None

    @property
    def before_answer(self):
        return [*self.asked, *self.calling, *self.results]


def halves(arguments):
    text = json.dumps(arguments)
    return text[:5], text[5:]


def plainly_asked():
    return [{"role": "system", "content": SYSTEM}, {"role": "user", "content": QUESTION}]


def openai_chat(results=None):
    about = {"id": "r", "created": 1, "model": "m"}

    def whole(**message):
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **message}}
        return ChatCompletion.model_validate({**about, "object": "chat.completion", "choices": [choice]})

    def stream(*deltas):
        choices = [[{"index": 0, "delta": delta}] for delta in ({"role": "assistant"}, {"reasoning": THOUGHT}, *deltas)]
        choices += [[{"index": 0, "delta": {}, "finish_reason": "stop"}], []]
        return [ChatCompletionChunk(**about, object="chat.completion.chunk", choices=each) for each in choices]

    def call(id, name, arguments):
        return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}

    calls = [call(id, name, json.dumps(arguments)) for id, name, arguments, _ in CALLS]
    begun = [{"index": n, **call(id, name, halves(arguments)[0])} for n, (id, name, arguments, _) in enumerate(CALLS)]
    ended = [{"index": n, "function": {"arguments": halves(each[2])[1]}} for n, each in enumerate(CALLS)]
    return Format(
        plainly_asked(),
        [whole(content=PREAMBLE, reasoning=THOUGHT, tool_calls=calls).choices[0].message],
        results or [{"role": "tool", "tool_call_id": id, "content": result} for id, _, _, result in reversed(CALLS)],
        whole(content=f"<think>{THOUGHT}</think>\n{ANSWER}"),
        stream({"content": PREAMBLE}, *({"tool_calls": [piece]} for piece in begun + ended)),
        stream(*({"content": text} for text in ("<thi", f"nk>{THOUGHT}</think>\n", *PIECES))),
    )


def mcp_results():
    def result(id, text):
        return mcp.CallToolResult(content=[mcp.TextContent(type="text", text=text)], is_error=id == "c2")

    return openai_chat([{"role": "tool", "tool_call_id": id, "content": result(id, text)} for id, _, _, text in CALLS])


def openai_responses():
    def said(text):
        content = [{"type": "output_text", "text": text, "annotations": []}]
        return {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": content}

    def whole(output, status="completed"):
        about = {"id": "r", "created_at": 1, "model": "m", "parallel_tool_calls": True, "tool_choice": "auto"}
        return Response(**about, object="response", tools=[], instructions=SYSTEM, status=status, output=output)

    def stream(pieces, items):
        place = {"item_id": "m", "output_index": 1, "content_index": 0}
        events = [
            {"type": "response.created", "response": whole([], "in_progress")},
            {"type": "response.output_item.added", "output_index": 0, "item": thought},
            {"type": "response.reasoning_text.delta", "delta": THOUGHT, **place},
            {"type": "response.output_item.done", "output_index": 0, "item": thought},
            {"type": "response.output_item.added", "output_index": 1, "item": said("") | {"content": []}},
            {"type": "response.content_part.added", "part": said("")["content"][0], **place},
            *({"type": "response.output_text.delta", "delta": text, "logprobs": [], **place} for text in pieces),
            *({"type": "response.output_item.done", "output_index": n, "item": it} for n, it in enumerate(items, 1)),
            {"type": "response.completed", "response": whole([thought, *items])},
        ]
        return [event_of.validate_python({**event, "sequence_number": n}) for n, event in enumerate(events)]

    event_of = TypeAdapter(ResponseStreamEvent)
    thought = {"type": "reasoning", "id": "t", "summary": [{"type": "summary_text", "text": THOUGHT}]}
    calls = [{"type": "function_call", "call_id": id, "name": n, "arguments": json.dumps(a)} for id, n, a, _ in CALLS]
    return Format(
        plainly_asked(),
        whole([thought, said(PREAMBLE), *calls]).output,
        [{"type": "function_call_output", "call_id": id, "output": result} for id, _, _, result in CALLS],
        whole([thought, said(ANSWER)]),
        stream([PREAMBLE], [said(PREAMBLE), *calls]),
        stream(PIECES, [said(ANSWER)]),
    )


def anthropic():
    def whole(content):
        usage = {"input_tokens": 1, "output_tokens": 1}
        return claude.Message(id="r", type="message", role="assistant", model="m", content=content, usage=usage)

    def stream(pieces, calls=()):
        blocks = [
            (thought | {"thinking": ""}, [{"type": "thinking_delta", "thinking": THOUGHT}]),
            ({"type": "text", "text": ""}, [{"type": "text_delta", "text": text} for text in pieces]),
        ]
        for call in calls:
            deltas = [{"type": "input_json_delta", "partial_json": half} for half in ("", *halves(call["input"]))]
            blocks.append((call | {"input": {}}, deltas))
        events = [{"type": "message_start", "message": whole([])}]
        for index, (block, deltas) in enumerate(blocks):
            events.append({"type": "content_block_start", "index": index, "content_block": block})
            events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            events.append({"type": "content_block_stop", "index": index})
        events.append({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 1}})
        return list(map(TypeAdapter(claude.RawMessageStreamEvent).validate_python, [*events, {"type": "message_stop"}]))

    thought = {"type": "thinking", "thinking": THOUGHT, "signature": "s"}
    calls = [{"type": "tool_use", "id": id, "name": name, "input": arguments} for id, name, arguments, _ in CALLS]
    results = [
        {"type": "tool_result", "tool_use_id": id, "content": [{"type": "text", "text": text}], "is_error": id == "c2"}
        for id, _, _, text in CALLS
    ]
    return Format(
        plainly_asked(),
        [whole([thought, {"type": "text", "text": PREAMBLE}, *calls])],
        [{"role": "user", "content": results}],
        whole([thought, {"type": "text", "text": ANSWER}]),
        stream([PREAMBLE], calls),
        stream(PIECES),
    )


def gemini_sdk():
    def whole(*parts, finish_reason="STOP"):
        candidate = gemini.Candidate(content=gemini.ModelContent(list(parts)), finish_reason=finish_reason)
        return gemini.GenerateContentResponse(candidates=[candidate])

    def stream(*parts):
        return [*(whole(part, finish_reason=None) for part in (thought, *parts[:-1])), whole(parts[-1])]

    thought = gemini.Part(text=THOUGHT, thought=True, thought_signature=b"\xff")
    calls = [gemini.Part.from_function_call(name=name, args=arguments) for _, name, arguments, _ in CALLS]
    results = [("stock", FAILURE), ("weather", {"result": "Windy"})]
    return Format(
        [gemini.Content(role="system", parts=[gemini.Part(text=SYSTEM)]), gemini.UserContent(QUESTION)],
        [whole(thought, PREAMBLE, *calls).candidates[0].content],
        [gemini.UserContent([gemini.Part.from_function_response(name=name, response=it) for name, it in results])],
        whole(thought, *PIECES),
        stream(PREAMBLE, *calls),
        stream(*PIECES),
    )


def gemini_rest():
    def sent(value):
        if isinstance(value, list):
            return list(map(sent, value))
        return value.model_dump(mode="json", by_alias=True, exclude_none=True)

    return Format(*map(sent, vars(gemini_sdk()).values()))


def bedrock():
    def stream(pieces, calls=()):
        def delta(index, **piece):
            return {"contentBlockDelta": {"contentBlockIndex": index, "delta": piece}}

        events = [{"messageStart": {"role": "assistant"}}, delta(0, reasoningContent={"text": THOUGHT})]
        events += [*(delta(1, text=text) for text in pieces), {"contentBlockStop": {"contentBlockIndex": 1}}]
        for index, (id, name, arguments, _) in enumerate(calls, 2):
            start = {"toolUse": {"toolUseId": id, "name": name}}
            events.append({"contentBlockStart": {"contentBlockIndex": index, "start": start}})
            events += [delta(index, toolUse={"input": half}) for half in halves(arguments)]
        return [*events, {"messageStop": {"stopReason": "end_turn"}}, {"metadata": {"metrics": {"latencyMs": 1}}}]

    thought = {"reasoningContent": {"reasoningText": {"text": THOUGHT}}}
    calls = [{"toolUse": {"toolUseId": id, "name": name, "input": arguments}} for id, name, arguments, _ in CALLS]
    results = [
        {"toolResult": {"toolUseId": "c1", "content": [{"text": "Windy"}]}},
        {"toolResult": {"toolUseId": "c2", "content": [{"json": FAILURE}], "status": "error"}},
    ]
    return Format(
        [{"role": "system", "content": [{"text": SYSTEM}]}, {"role": "user", "content": [{"text": QUESTION}]}],
        [{"role": "assistant", "content": [thought, {"text": PREAMBLE}, *calls]}],
        [{"role": "user", "content": results}],
        {
            "output": {"message": {"role": "assistant", "content": [thought, {"text": ANSWER}]}},
            "stopReason": "end_turn",
        },
        stream([PREAMBLE], CALLS),
        stream(PIECES),
    )


def ollama_chat():
    def reply(done=False, **message):
        return ollama.ChatResponse(model="m", done=done, message=ollama.Message(role="assistant", **message))

    calls = [{"function": {"name": name, "arguments": arguments}} for _, name, arguments, _ in CALLS]
    return Format(
        plainly_asked(),
        [reply(thinking=THOUGHT, content=PREAMBLE, tool_calls=calls).message],
        [ollama.Message(role="tool", tool_name=name, content=result) for _, name, _, result in reversed(CALLS)],
        reply(True, thinking=THOUGHT, content=ANSWER),
        [reply(thinking=THOUGHT), reply(content=PREAMBLE), *(reply(tool_calls=[it]) for it in calls), reply(True)],
        [reply(thinking=THOUGHT), *(reply(content=text) for text in PIECES), reply(True, content="")],
    )


def langchain():
    def piece(*blocks, **fields):
        return AIMessageChunk(list(blocks), id="r", **fields)

    thought = {"type": "reasoning", "reasoning": THOUGHT, "index": 0}
    calling = [piece(thought), piece({"type": "text", "text": PREAMBLE, "index": 1})]
    for index, (id, name, arguments, _) in enumerate(CALLS, 2):
        begun, ended = halves(arguments)
        block = {"type": "tool_use", "id": id, "name": name, "input": {}, "index": index}
        calling.append(piece(block, tool_call_chunks=[{"id": id, "name": name, "args": begun, "index": index}]))
        calling.append(piece(tool_call_chunks=[{"args": ended, "index": index}]))
    return Format(
        [SystemMessage(SYSTEM), HumanMessage(QUESTION)],
        [sum(calling[1:], calling[0])],
        [ToolMessage(text, tool_call_id=id, status="error" if id == "c2" else "success") for id, _, _, text in CALLS],
        AIMessage([thought, {"type": "text", "text": ANSWER}]),
        calling,
        [piece(thought), *(piece({"type": "text", "text": text, "index": 1}) for text in PIECES)],
    )


def pydantic_ai():
    def stream(pieces, calls=()):
        events = [pai.PartStartEvent(index=0, part=thought), pai.PartStartEvent(index=1, part=pai.TextPart(pieces[0]))]
        events += [pai.PartDeltaEvent(index=1, delta=pai.TextPartDelta(text)) for text in pieces[1:]]
        for index, (id, name, arguments, _) in enumerate(calls, 2):
            begun, ended = halves(arguments)
            events.append(pai.PartStartEvent(index=index, part=pai.ToolCallPart(name, begun, id)))
            events.append(pai.PartDeltaEvent(index=index, delta=pai.ToolCallPartDelta(args_delta=ended)))
        return events

    thought = pai.ThinkingPart(THOUGHT)
    calls = [pai.ToolCallPart(name, arguments, id) for id, name, arguments, _ in CALLS]
    return Format(
        [pai.ModelRequest([pai.UserPromptPart(QUESTION)], instructions=SYSTEM)],
        [pai.ModelResponse([thought, pai.TextPart(PREAMBLE), *calls])],
        [pai.ModelRequest([pai.ToolReturnPart(name, text, id) for id, name, _, text in CALLS], instructions=SYSTEM)],
        pai.ModelResponse([thought, pai.TextPart(ANSWER)]),
        stream([PREAMBLE], CALLS),
        stream(PIECES),
    )


def typed(role, *parts, key="content"):
    return {"role": role, key: [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]}


def vercel_model_messages():
    def stream(pieces, calls=()):
        events = [{"type": "start"}, {"type": "start-step"}, {"type": "reasoning-delta", "id": "t", "delta": THOUGHT}]
        events += [{"type": "text-delta", "id": "m", "delta": text} for text in pieces]
        events += [call | {"type": "tool-input-available"} for call in calls]
        return [*events, {"type": "finish-step"}, {"type": "finish"}]

    thought = {"type": "reasoning", "text": THOUGHT}
    calls = [{"type": "tool-call", "toolCallId": id, "toolName": name, "input": it} for id, name, it, _ in CALLS]
    outputs = [{"type": "text", "value": "Windy"}, {"type": "error-json", "value": FAILURE}]
    results = [{"type": "tool-result", "toolCallId": f"c{n}", "output": it} for n, it in enumerate(outputs, 1)]
    return Format(
        plainly_asked(),
        [typed("assistant", thought, PREAMBLE, *calls)],
        [typed("tool", *results)],
        typed("assistant", thought, ANSWER),
        stream([PREAMBLE], calls),
        stream(PIECES),
    )


def in_steps(calls):
    step, thought = {"type": "step-start"}, {"type": "reasoning", "text": THOUGHT}
    return typed("assistant", step, thought, PREAMBLE, *calls, step, thought, ANSWER, key="parts")


def vercel_ui_messages():
    outcomes = [{"state": "output-available", "output": "Windy"}, {"state": "output-error", "errorText": CALLS[1][3]}]
    calls = [
        {"type": f"tool-{name}", "toolCallId": id, "input": arguments, **outcome}
        for (id, name, arguments, _), outcome in zip(CALLS, outcomes, strict=True)
    ]
    return Format([typed("system", SYSTEM, key="parts"), typed("user", QUESTION, key="parts")], [], [], in_steps(calls))


def mastra():
    def nested(message):
        return {"id": "m", "role": message["role"], "content": {"format": 2, "parts": message["parts"]}}

    calls = [{"state": "result", "toolCallId": id, "toolName": n, "args": a, "result": it} for id, n, a, it in CALLS]
    reply = in_steps([{"type": "tool-invocation", "toolInvocation": call} for call in calls])
    return Format(list(map(nested, vercel_ui_messages().asked)), [], [], nested(reply))


def opentelemetry():
    def said(role, *parts):
        return {"role": role, "parts": [{"type": "text", "content": it} if type(it) is str else it for it in parts]}

    thought = {"type": "reasoning", "content": THOUGHT}
    calls = [{"type": "tool_call", "id": id, "name": name, "arguments": arguments} for id, name, arguments, _ in CALLS]
    return Format(
        [said("system", SYSTEM), said("user", QUESTION)],
        [said("assistant", thought, PREAMBLE, *calls)],
        [
            said("tool", {"type": "tool_call_response", "id": "c1", "response": "Windy"}),
            said("user", {"type": "tool_call_response", "id": "c2", "result": FAILURE}),
        ],
        [said("assistant", thought, ANSWER) | {"finish_reason": "stop"}],
    )


def azure():
    calls = [{"type": "tool_call", "tool_call_id": id, "name": name, "arguments": it} for id, name, it, _ in CALLS]
    return Format(
        plainly_asked(),
        [typed("assistant", PREAMBLE, *calls)],
        [typed("tool", {"type": "tool_result", "tool_result": it}) | {"tool_call_id": id} for id, _, _, it in CALLS],
        [typed("assistant", ANSWER)],
    )


FORMATS = {
    make.__name__: make()
    for make in (
        *(openai_chat, openai_responses, anthropic, gemini_sdk, gemini_rest, bedrock, ollama_chat, langchain),
        *(pydantic_ai, mcp_results, vercel_model_messages, vercel_ui_messages, mastra, opentelemetry, azure),
    )
}
STREAMED = [name for name, format in FORMATS.items() if format.answer_stream]


def reading(run):
    """All that is read from the messages. Some formats carry a result as JSON, and others as JSON text."""
    calls = [
        (call.name, call.arguments, as_text(call.result), call.error, call.with_previous) for call in run.tool_calls
    ]
    return run.instructions, run.history, run.input_text, run.output_text, calls, run.context, run.error


def as_text(value):
    return value if isinstance(value, str | None) else json.dumps(value)


RIGHT = (
    *(SYSTEM, [], QUESTION, ANSWER),
    [
        ("weather", {"city": "Oslo"}, "Windy", None, False),
        ("stock", {"item": "kite"}, CALLS[1][3], FAILURE["error"], True),
    ],
    ["Windy", CALLS[1][3]],
    None,
)
