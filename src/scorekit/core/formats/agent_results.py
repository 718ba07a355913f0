"""What `core.results` keeps of a framework's result or event."""

from typing import Any

from scorekit.core.formats.draft import Draft, assistant, unfinished
from scorekit.core.parts import ABANDONED, PAUSED
from scorekit.core.values import as_text, listed


def messages(value: dict[str, Any]) -> list[Any] | None:
    match value:
        case {"object": "agent.result", "state": "complete", "messages": list(said), "output": output}:
            return [*said, assistant(as_text(output))]
        case {"object": "agent.result", "state": state, "messages": list(said)}:
            return [*said, unfinished(PAUSED if state == "paused" else ABANDONED)]
    return None


def chunk(value: Any, draft: Draft) -> bool:
    match value:
        case {"object": "agent.result"}:
            draft.replace(0, messages(value) or [])
            draft.is_complete = True
        case {"object": "agent.event"}:
            if results := listed(value.get("messages")):
                draft.add(*results)
        case _:
            return False
    return True
