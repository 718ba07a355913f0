"""A streamed reply, put together again."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from scorekit.core.formats import (
    agent_results,
    anthropic,
    bedrock,
    gemini,
    langchain,
    ollama,
    openai_chat,
    openai_responses,
    pydantic_ai,
    vercel,
)
from scorekit.core.formats.draft import Draft, assistant, failed
from scorekit.core.formats.reader import kind_of
from scorekit.core.objects import is_opaque

OPENING_CHUNKS = 3
"""A stream shows its format within so many."""

_FORMATS = (
    agent_results,
    openai_chat,
    openai_responses,
    anthropic,
    bedrock,
    ollama,
    vercel,
    pydantic_ai,
    langchain,
    gemini,
)
_SAYS_NOTHING = ("ping", "keepalive", "start", "finish", "raw", "reasoning", "source")


class Streamed(NamedTuple):
    messages: list[Any]
    is_complete: bool
    """Whether the provider said that the reply was over."""
    is_piece: bool
    """Whether it ends in text that came in pieces, and not in a whole message that may repeat them."""


def read_stream(chunks: Sequence[Any]) -> Streamed | None:
    """None if no chunk is text or a provider's. An app's own events among those are no part of the reply."""
    draft, is_known = Draft(), False
    is_typed = any(_add(chunk, probe := Draft()) and probe.is_typed for chunk in chunks[:OPENING_CHUNKS])
    for chunk in chunks:
        draft.is_typed |= is_typed
        if _add(chunk, draft):
            is_known = True
        elif is_opaque(chunk):
            draft.unknown(kind_of(chunk))
        elif isinstance(chunk, dict) and _is_error(chunk) and (draft.is_typed or is_known):
            draft.add(failed(chunk.get("error") or chunk.get("errorText") or chunk))
        elif draft.is_typed and not (isinstance(chunk, dict) and chunk.get("type") in _SAYS_NOTHING):
            draft.unknown(kind_of(chunk))
    messages = draft.messages()
    if not any(isinstance(each, dict) and "role" in each for each in messages):  # Items alone might pass for data.
        messages.insert(0, assistant([]))
    return Streamed(messages, draft.is_complete, draft.is_writing) if is_known else None


def _add(chunk: Any, draft: Draft) -> bool:
    if isinstance(chunk, str):
        if not is_opaque(chunk):
            draft.text(chunk)
        return not is_opaque(chunk)
    try:
        return any(format.chunk(chunk, draft) for format in _FORMATS)
    except (AttributeError, TypeError):  # It begins as a provider's chunk does, and then holds something else.
        draft.unknown(kind_of(chunk))
        return True


def _is_error(chunk: dict[str, Any]) -> bool:
    return chunk.get("type") == "error" or (chunk.keys() == {"error"} and bool(chunk["error"]))
