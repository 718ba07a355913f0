"""Anthropic's Messages. Its plain blocks are in `common`."""

from typing import Any

from scorekit.core.formats.draft import Draft
from scorekit.core.parts import Parts, Result, Text, media
from scorekit.core.values import as_text, listed

_HOSTED = ("web_search", "web_fetch", "advisor", "tool_search", "code_execution")
_HOSTED_RESULTS = tuple(
    f"{name}_tool_result" for name in (*_HOSTED, "bash_code_execution", "text_editor_code_execution")
)
_HELPER_EVENTS = ("text", "input_json", "citation", "thinking", "signature", "compaction")
"""`.stream()` repeats each delta as an event of one of these types."""


def part(value: dict[str, Any]) -> Parts | None:
    match value:
        case {"type": kind} if kind in _HOSTED_RESULTS:
            return [_hosted_result(value.get("content"), value.get("tool_use_id"))]
        case {"type": "search_result", "content": list(blocks)}:
            return [Text(as_text(block.get("text") if isinstance(block, dict) else block)) for block in blocks]
        case {"type": "tool_reference", "tool_name": str(name)}:
            return [Text(name)]
        case {"type": "container_upload"}:
            return media("file")
        case {"type": "fallback" | "mcp_tool_listing"}:
            return []
    return None


def _hosted_result(content: Any, id: Any) -> Result:
    match content:
        case {"type": str(kind)} if kind.endswith("_error"):
            return Result(content.get("error_message") or content.get("error_code"), id, None, True)
        case {"return_code": int(code)} if code:
            return Result(content.get("stderr") or f"It exited with {code}.", id, None, True)
        case list():
            content = [_legible(each) for each in content]
    return Result(content, id)


def _legible(value: Any) -> Any:
    return {key: each for key, each in value.items() if key != "encrypted_content"} if type(value) is dict else value


def messages(value: dict[str, Any]) -> list[Any] | None:
    """A request, which Bedrock spells alike."""
    match value:
        case {"system": str() | list() as system, "messages": [{"role": _}, *_] as said}:
            return [{"role": "system", "content": system}, *said]
    return None


def chunk(value: Any, draft: Draft) -> bool:
    match value:
        case {"type": "message_start", "message": dict(message)}:
            draft.end_message()
            draft.is_complete, draft.is_open, draft.notes["anthropic"] = False, True, True
            for index, block in enumerate(listed(message.get("content"))):
                _begin(index, block, draft)
        case {"type": "content_block_start", "content_block": block}:
            _begin(value.get("index"), block, draft)
        case {"type": "content_block_delta", "delta": dict(delta)}:
            _extend(value.get("index"), delta, draft)
        case {"type": "message_stop"} | {"type": "message_delta", "delta": {"stop_reason": str()}}:
            draft.stop(value.get("delta"))
        case {"type": "content_block_stop" | "message_delta"}:
            pass
        case {"type": kind} if kind in _HELPER_EVENTS and "anthropic" in draft.notes:
            pass
        case _:
            return False
    draft.is_typed = True
    return True


def _begin(index: Any, block: Any, draft: Draft) -> None:
    match block:
        case {"type": "tool_use" | "server_tool_use" | "mcp_tool_use"}:
            draft.call(index, block.get("id"), block.get("name"), block.get("input"))
        case _:
            draft.content([block])


def _extend(index: Any, delta: dict[str, Any], draft: Draft) -> None:
    match delta.get("type", "text_delta"):
        case "text_delta":
            draft.text(delta.get("text"))
        case "input_json_delta":
            draft.call(index, arguments=delta.get("partial_json"))
        case "thinking_delta" | "signature_delta" | "citations_delta" | "compaction_delta":
            pass
        case kind:
            draft.unknown(kind)
