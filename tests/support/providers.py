"""Each provider's judge, aimed at a MockLLM, and the replies and errors of its protocol."""

import json
import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass

from scorekit import LLMJudge
from tests.support.mock_llm import Response, completion

KEY = "FAKE-SECRET-123"
ENVIRONMENT = {
    "OPENAI_API_VERSION": "2024-10-21",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_ACCESS_KEY_ID": KEY,
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def chat(text, stop="done"):
    reason = {"done": "stop", "truncated": "length", "refused": "content_filter"}.get(stop, stop)
    response = completion(text, reason)
    response.body["provider"] = "Mock"
    response.body["choices"][0]["native_finish_reason"] = reason
    return response


def responses(text, stop="done"):
    reason = {"done": None, "truncated": "max_output_tokens", "refused": "content_filter"}.get(stop, stop)
    content = [{"type": "output_text", "text": text, "annotations": []}]
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    return Response(
        {
            "id": "resp_1",
            "object": "response",
            "created_at": 1,
            "model": "mock",
            "status": "incomplete" if reason else "completed",
            "incomplete_details": reason and {"reason": reason},
            "output": [{"type": "message", "id": "1", "role": "assistant", "status": "completed", "content": content}],
            "usage": usage,
        }
    )


def server_events(*events):
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Response(body, headers={"Content-Type": "text/event-stream"})


def anthropic(text, stop="done", *, then=None, **usage):
    """Whole or streamed, as the request asks. `then` is an event that ends the stream early."""
    reason = {"done": "end_turn", "truncated": "max_tokens", "refused": "refusal"}.get(stop, stop)
    usage = {"input_tokens": 100, "output_tokens": 20, **usage}
    message = {"id": "1", "type": "message", "role": "assistant", "model": "claude-sonnet-4-6", "usage": usage}
    thinking = {"type": "thinking", "thinking": '{"1": "Hm."}', "signature": "s"}
    deltas = [{"type": "text_delta", "text": piece} for piece in (text[:9], text[9:])]
    events = [
        {"type": "message_start", "message": {**message, "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": thinking},
        {"type": "content_block_stop", "index": 0},
        {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": ""}},
        *({"type": "content_block_delta", "index": 1, "delta": delta} for delta in deltas),
    ]
    ending = [
        {"type": "content_block_stop", "index": 1},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 20}},
        {"type": "message_stop"},
    ]
    whole = Response({**message, "content": [thinking, {"type": "text", "text": text}], "stop_reason": reason})
    return lambda request: server_events(*events, *([then] if then else ending)) if request.get("stream") else whole


def gemini(text, stop="done"):
    reason = {"done": "STOP", "truncated": "MAX_TOKENS", "refused": "SAFETY"}.get(stop, stop)
    content = {"role": "model", "parts": [{"text": '{"1": "Hm."}', "thought": True}, {"text": text}]}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 15, "thoughtsTokenCount": 5, "totalTokenCount": 120}
    return Response({"candidates": [{"content": content, "finishReason": reason}], "usageMetadata": usage})


def _aws_frame(name, payload):
    kind = "exception" if name.endswith("Exception") else "event"
    headers = b"".join(
        struct.pack(f"!B{len(key)}sBH{len(value)}s", len(key), key.encode(), 7, len(value), value.encode())
        for key, value in {":message-type": kind, f":{kind}-type": name, ":content-type": "application/json"}.items()
    )
    body = json.dumps(payload).encode()
    frame = struct.pack("!II", 16 + len(headers) + len(body), len(headers))
    frame += struct.pack("!I", zlib.crc32(frame)) + headers + body
    return frame + struct.pack("!I", zlib.crc32(frame))


def aws_events(*events):
    body = b"".join(_aws_frame(*event) for event in events)
    return Response(body, headers={"Content-Type": "application/vnd.amazon.eventstream"})


def _converse(text, stop):
    reason = {"done": "end_turn", "truncated": "max_tokens", "refused": "guardrail_intervened"}.get(stop, stop)
    return {
        "output": {"message": {"role": "assistant", "content": [{"text": text}]}},
        "stopReason": reason,
        "usage": {"inputTokens": 100, "outputTokens": 20, "totalTokens": 120},
    }


def bedrock(text, stop="done"):
    return Response(_converse(text, stop))


def bedrock_stream(text, stop="done"):
    whole = _converse(text, stop)
    return aws_events(
        ("messageStart", {"role": "assistant"}),
        *(("contentBlockDelta", {"contentBlockIndex": 0, "delta": {"text": piece}}) for piece in (text[:9], text[9:])),
        ("contentBlockStop", {"contentBlockIndex": 0}),
        ("messageStop", {"stopReason": whole["stopReason"]}),
        ("metadata", {"usage": whole["usage"]}),
    )


@dataclass
class Provider:
    model: str
    reply: Callable
    path: str = "/v1"
    settings: dict | None = None

    def judge(self, llm, **options):
        key = None if self.model == CLAUDE_ON_AWS else KEY  # boto3 signs with the environment's keys.
        return LLMJudge(self.model, base_url=llm.origin + self.path, api_key=key, settings=self.settings, **options)


CLAUDE_ON_AWS = "bedrock:us.anthropic.claude-sonnet-4-6"
PROVIDERS = {
    "compatible": Provider("openai:gpt-4o", chat),
    "openai": Provider("openai-chat:gpt-4o", chat),
    "responses": Provider("openai-responses:gpt-4o", responses),
    "deployment": Provider("openai:gpt-4o", chat, "/openai/deployments/judge?api-version=2024-10-21"),
    "azure": Provider("azure:judge", chat, ""),
    "openrouter": Provider("openrouter:openai/gpt-4o", chat),
    "litellm": Provider("litellm:gpt-4o", chat),
    "ollama": Provider("ollama:llama3.3", chat),
    "anthropic": Provider("anthropic:claude-sonnet-4-6", anthropic, "", {"max_tokens": 4096}),
    "anthropic-stream": Provider("anthropic:claude-sonnet-4-6", anthropic, ""),
    "gemini": Provider("google:gemini-3.5-flash-lite", gemini, ""),
    "bedrock": Provider(CLAUDE_ON_AWS, bedrock, "", {"max_tokens": 4096}),
    "bedrock-stream": Provider(CLAUDE_ON_AWS, bedrock_stream, ""),
}
