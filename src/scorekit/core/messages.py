"""Reading chat messages, in the shapes of OpenAI, Anthropic, LangChain and OpenTelemetry."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from scorekit.core.errors import UsageError
from scorekit.core.values import as_text, snapshot

_ROLES = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
    "system": "system",
    "developer": "system",
    "tool": "tool",
    "function": "tool",
}
_TEXT_PARTS = {"text", "input_text", "output_text", "refusal"}
_CALL_PARTS = {"tool_use", "server_tool_use", "tool_call", "function_call"}
_RESULT_PARTS = {"tool_result", "tool_call_response", "function_call_output"}
_THOUGHT_PARTS = {"thinking", "redacted_thinking", "reasoning"}
_MEDIA_PARTS = {"image", "image_url", "input_image", "input_audio", "input_file", "document", "blob"}
_MEDIA_KEYS = {"source", "image_url", "input_audio", "file_id", "file_data", "base64", "mime_type"}


@dataclass(slots=True)
class ToolCall:
    name: str
    arguments: Any = None
    result: Any = None
    error: str | None = None

    @classmethod
    def read(cls, value: Any) -> "ToolCall":
        """A tool call from a snapshot: a name, our own fields, or a provider's."""
        if isinstance(value, str):
            return cls(value)
        call = value.get("function", value) if isinstance(value, dict) else None
        if not isinstance(call, dict) or not isinstance(call.get("name"), str):
            raise UsageError(f"A tool call is a name, a ToolCall or a dict with a 'name', not {value!r:.80}.")
        arguments = _first(call, "arguments", "args", "input", "input_parameters")
        error = call.get("error")
        return cls(
            call["name"],
            _parsed(arguments),
            _first(call, "result", "output"),
            as_text(error) if error else None,
        )


@dataclass(slots=True)
class Message:
    role: str
    content: str


@dataclass(slots=True)
class Transcript:
    """Messages, split at the latest one from the user."""

    instructions: list[str] = field(default_factory=list)
    history: list[Message] = field(default_factory=list)
    question: str | None = None
    answer: str | None = None
    tool_calls: list[ToolCall] = field(default_factory=list)
    _calls_by_id: dict[str, ToolCall] = field(default_factory=dict)

    @property
    def turns(self) -> list[Message]:
        latest = [("user", self.question), ("assistant", self.answer)]
        return self.history + [Message(role, text) for role, text in latest if text is not None]

    def add(self, message: dict[str, Any]) -> None:
        role = _role(message)
        content = _first(message, "content", "parts", "refusal")
        if role is None:
            self._add_part(message)
        elif role == "tool" and not any(_kind(part) in _RESULT_PARTS for part in _parts(content)):
            self._add_result(message)
        else:
            self._say(role, text_of(content))
            for part in _parts(content):
                self._add_part(part)
            for call in _parts(message.get("tool_calls") or message.get("function_call")):
                self._add_call(call)

    def _say(self, role: str, text: str | None) -> None:
        if text is None:
            return
        if role == "system":
            self.instructions.append(text)
        elif role == "user":
            self.history, self.question, self.answer, self.tool_calls = self.turns, text, None, []
        elif role == "assistant":
            self.answer = text

    def _add_part(self, part: Any) -> None:
        if _kind(part) in _CALL_PARTS:
            self._add_call(part)
        elif _kind(part) in _RESULT_PARTS:
            self._add_result(part)

    def _add_call(self, part: Any) -> None:
        call = ToolCall.read(part)
        call_id = as_text(_first(part, "call_id", "id")) if isinstance(part, dict) else ""
        # LangChain lists a call both as a part and under `tool_calls`.
        if not call_id or not any(self._calls_by_id.get(call_id) is known for known in self.tool_calls):
            self.tool_calls.append(call)
            self._calls_by_id[call_id] = call
        # What was said before a tool call ("Checking.") is not the answer.
        self.answer = None

    def _add_result(self, part: dict[str, Any]) -> None:
        call = self._calls_by_id.get(as_text(_first(part, "tool_call_id", "tool_use_id", "call_id", "id")))
        if call is None:
            call = next((known for known in self.tool_calls if known.result is known.error is None), None)
        if call is None:
            call = ToolCall(as_text(part.get("name")) or "tool")
            self.tool_calls.append(call)
        content = _first(part, "content", "output", "response", "result")
        result = text_of(content) if _is_parts(content) else content
        if part.get("is_error") or part.get("status") == "error":
            call.error = as_text(result) or "The tool failed."
        else:
            call.result = result


def read_transcript(value: Any) -> Transcript | None:
    """The transcript in a snapshot, or None if it is not made of messages."""
    messages = _messages(value)
    if not messages:
        return None
    transcript = Transcript()
    for message in messages:
        transcript.add(message)
    return transcript


def read_text(value: Any) -> str:
    """A snapshot that is not made of messages, as text."""
    return (text_of(value) or "") if _is_parts(value) else as_text(value)


def text_of(content: Any) -> str | None:
    """What a message says, or None if it only thinks or uses tools."""
    if content is None or isinstance(content, str):
        return content
    if not isinstance(content, list) or not all(isinstance(part, str | dict) for part in content):
        return as_text(content)
    texts = list(_texts(_parts(content)))
    return "\n".join(texts) if texts else None


def _texts(parts: list[Any]) -> Iterator[str]:
    for part in parts:
        kind = _kind(part)
        if kind is None:
            yield as_text(part["text"] if isinstance(part, dict) and part.keys() == {"text"} else part)
        elif kind in _TEXT_PARTS:
            yield as_text(_first(part, "text", "content", "refusal"))
        elif kind not in _CALL_PARTS | _RESULT_PARTS | _THOUGHT_PARTS:
            yield f"[{kind}]"


def _messages(value: Any) -> list[dict[str, Any]]:
    if isinstance(value, dict):
        if _role(value):
            return [value]
        if isinstance(choices := value.get("choices"), list) and choices and isinstance(choices[0], dict):
            return _messages(choices[0].get("message"))
        value = value.get("output") if value.get("object") == "response" else value.get("messages")
    if not isinstance(value, list):
        return []
    members = [_from_pair(member) for member in value]
    items = _CALL_PARTS | _RESULT_PARTS | _THOUGHT_PARTS
    if any(map(_role, members)):
        return members if all(_role(member) or _kind(member) for member in members) else []
    return members if all(_kind(member) in items for member in members) else []


def _from_pair(member: Any) -> Any:
    is_pair = isinstance(member, list) and len(member) == 2 and as_text(member[0]) in _ROLES
    return {"role": member[0], "content": member[1]} if is_pair else member


def _role(message: Any) -> str | None:
    if not isinstance(message, dict) or not message.keys() & {"content", "parts", "tool_calls", "refusal"}:
        return None
    langchain_role = message.get("type") if _kind(message) in ("human", "ai", "system", "tool") else None
    return _ROLES.get(as_text(message.get("role", langchain_role)).lower())


def _kind(part: Any) -> str | None:
    if not isinstance(part, dict):
        return None
    kind = part.get("type")
    return kind if isinstance(kind, str) else None


def _parts(content: Any) -> list[Any]:
    return content if isinstance(content, list) else [content] if isinstance(content, dict) else []


def _is_parts(value: Any) -> bool:
    return isinstance(value, list) and any(
        (_kind(part) in _MEDIA_PARTS and part.keys() & _MEDIA_KEYS) or (_kind(part) in _TEXT_PARTS and "text" in part)
        for part in value
    )


def _first(mapping: dict[str, Any], *keys: str) -> Any:
    return next((mapping[key] for key in keys if mapping.get(key) is not None), None)


def _parsed(arguments: Any) -> Any:
    try:
        return snapshot(json.loads(arguments)) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        return arguments
