"""The result of an MCP tool. The SDK spells keys in snake_case, and the protocol in camelCase."""

from typing import Any

from scorekit.core.formats.draft import assistant
from scorekit.core.parts import Blocks, Parts, Result, Text, media
from scorekit.core.values import first

_FLAGS = {"isError", "is_error", "structuredContent", "structured_content"}
_KEYS = {"content", "meta", "_meta", "resultType", "result_type", *_FLAGS}


def part(value: dict[str, Any]) -> Parts | None:
    match value:
        case {"type": "resource", "resource": {"text": str(text)}} | {"type": "resource_link", "uri": str(text)}:
            return [Text(text)]
        case {"type": "resource", "resource": {"blob": _}}:
            return media("resource")
    return None


def result(value: Any) -> Result | None:
    match value:
        case {"content": list(blocks)} if value.keys() <= _KEYS and (value.keys() & _FLAGS or _begins_as_text(blocks)):
            content = Blocks(blocks) or first(value, "structuredContent", "structured_content")
            return Result(content, failed=first(value, "isError", "is_error") is True)
    return None


def _begins_as_text(blocks: list[Any]) -> bool:
    return bool(blocks) and isinstance(blocks[0], dict) and blocks[0].get("type") == "text" and "text" in blocks[0]


def messages(value: dict[str, Any]) -> list[Any] | None:
    """As the output of a tool that is itself watched."""
    if (outcome := result(value)) is None:
        return None
    return [{"type": "tool_result", "content": value}] if outcome.failed else [assistant(outcome.content)]
