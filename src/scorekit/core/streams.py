"""A streamed reply, put together again."""

from collections.abc import Sequence
from typing import Any

from scorekit.core.messages import text_of


def assemble(chunks: Sequence[Any]) -> Any:
    """The text of the chunks, if they are text, bytes or a provider's deltas; else the chunks themselves."""
    if chunks and all(isinstance(chunk, bytes) for chunk in chunks):
        return b"".join(chunks)
    texts = [chunk_text(chunk) for chunk in chunks]
    if chunks and all(text is None for text in texts):
        return chunks[0] if len(chunks) == 1 else list(chunks)
    return "".join(filter(None, texts))


def chunk_text(chunk: Any) -> str | None:
    """The text that a chunk's snapshot adds to the reply, or None if it is some other event."""
    match chunk:
        case str(text) | {"choices": [{"delta": {"content": str(text)}}, *_]}:
            return text
        case {"type": "content_block_delta", "delta": {"text": str(text)}}:
            return text
        case {"type": "response.output_text.delta", "delta": str(text)}:
            return text
        case {"type": "AIMessageChunk", "content": content}:
            return text_of(content)
    return None
