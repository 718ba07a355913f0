"""Ollama's own API. A chunk has the shape of a whole reply."""

from typing import Any

from scorekit.core.formats.draft import Draft, assistant
from scorekit.core.values import listed


def messages(value: dict[str, Any]) -> list[Any] | None:
    match value:
        case {"message": {"role": str()} as message} if value.keys() & {"done", "model"}:
            return [message]
        case {"response": str(text), "model": _, "done": _}:
            return [assistant(text)]
    return None


def chunk(value: Any, draft: Draft) -> bool:
    if not (isinstance(value, dict) and "done" in value and (said := messages(value))):
        return False
    draft.text(said[0].get("content"))
    for call in listed(said[0].get("tool_calls")):
        function = call.get("function") or {}
        draft.whole_call(call.get("id"), function.get("name"), function.get("arguments"))
    draft.stop(value, value["done"])
    return True
