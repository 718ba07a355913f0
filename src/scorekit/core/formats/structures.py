"""An app's own structures, which may hold a provider's reply, a call, or the answer in a field."""

from collections.abc import Iterator
from typing import Any

from scorekit.core.formats.reader import CALL_KEYS, is_whole_reply, read_call
from scorekit.core.parts import Unknown, as_answer
from scorekit.core.values import as_text

_ANSWERS = ("final_answer", "answer", "output", "response", "reply", "result", "generation")
_SIGNS_OF_A_CALL = {"type", "function", "custom", "toolUse", "functionCall", "function_call", "part_kind"}
_SIGNS_OF_A_REPLY = {"choices", "candidates", "object", "finish_reason", "finishReason", "done"}
_PROVIDERS_KEYS = {"refusal", "parts", "stop_reason", "thinking", "reasoning_content", *CALL_KEYS}


def unwrapped(value: Any) -> Any:
    """The reply in `[reply]`, `(reply, cost)` or `{"name": reply}`. Anything else stays as it is."""
    members = list(value.values()) if isinstance(value, dict) and len(value) == 1 else value
    match members:
        case [dict(reply), *rest] if all(isinstance(each, int | float | None) for each in rest):
            is_plain = reply.get("role") == "assistant" and "content" in reply
            return reply if is_plain or _is_reply(reply) else value
    return value


def structured_answer(value: Any) -> str:
    return Unknown("a model's reply inside other data").text if holds_reply(value) else as_answer(value)


def holds_reply(value: Any) -> bool:
    return any(map(_is_reply, _dicts(value)))


def holds_call(value: Any) -> bool:
    return any(map(_is_call, _dicts(value)))


def answer_field(fields: dict[str, Any]) -> str | None:
    return next((name for name in _ANSWERS if fields.get(name) not in (None, "", [], {})), None)


def _dicts(value: Any) -> Iterator[dict[str, Any]]:
    waiting = [value]
    while waiting:
        if isinstance(each := waiting.pop(), dict):
            yield each
            waiting += each.values()
        elif isinstance(each, list):
            waiting += each


def _is_reply(value: dict[str, Any]) -> bool:
    """Whether a provider or a framework made it. A role and a text alone may be anyone's data."""
    match value:
        case {"role": "assistant" | "model"} if value.keys() & _PROVIDERS_KEYS:
            return True
        case {"role": "assistant", "content": [dict(), *_]} | {"kind": "response", "parts": list()}:
            return True
        case {"type": "ai" | "AIMessageChunk", "additional_kwargs": _}:
            return True
        case {"thought_signature": _} | {"thought": True, "text": _} | {"type": "thinking", "signature": _}:
            return True
    return bool(value.keys() & _SIGNS_OF_A_REPLY) and is_whole_reply(value)


def _is_call(value: dict[str, Any]) -> bool:
    is_listed = any(isinstance(value.get(key), list | dict) and value[key] for key in CALL_KEYS)
    is_action = as_text(value.get("type")).startswith("AgentAction")  # A step of LangChain's AgentExecutor.
    return is_listed or is_action or bool(value.keys() & _SIGNS_OF_A_CALL and read_call(value))
