"""Snapshots of arbitrary objects as plain JSON values, within stated limits."""

import dataclasses
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Set, ValuesView
from enum import Enum
from typing import Any

from scorekit.core.errors import LimitError

MAX_CHARACTERS = 10_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 64

_BASE64 = re.compile(r"[\w+/=-]{64,}", re.ASCII)
_DATA_URL = re.compile(r"data:([\w.+/-]+);base64,[A-Za-z0-9+/=]{64,}")


def snapshot(value: object, *, attributes: bool = False) -> Any:
    """A deep copy that JSON can hold. Media becomes a placeholder, and a cycle the text "[cycle]".

    An ordinary object's attributes may be keys and connections, so they are read only on request, and only its own.
    """
    if value is None or (type(value) is str and len(value) < 64 and value.isascii()):
        return value
    if attributes and _contents_are_hidden(value):
        value = {name: member for name, member in vars(value).items() if not name.startswith("_")} or value
    return _Snapshot().take(value)


def as_text(value: Any) -> str:
    """A snapshot as a judge or a person reads it: text as it is, anything else as JSON."""
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def is_opaque(value: Any) -> bool:
    """Whether a snapshot only stands for an object that has no text."""
    return isinstance(value, str) and value.startswith("[unreadable ") and value[12:-1].isidentifier()


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    """A snapshot with `change` applied to every text in it, keys included."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [map_text(member, change) for member in value]
    if isinstance(value, dict):
        return {change(key): map_text(member, change) for key, member in value.items()}
    return value


def encodable(text: str) -> str:
    """The text with lone surrogates, which UTF-8 cannot hold, replaced by U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def shorten(text: str, length: int = 80) -> str:
    """The text on one line, for quoting in a reason or an error."""
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length and len(text) <= length * 4 else line[: length - 1] + "…"


class _Snapshot:
    __slots__ = ("characters", "parents", "values")

    def __init__(self) -> None:
        self.characters = 0
        self.values = 0
        self.parents: set[int] = set()

    def take(self, value: Any) -> Any:
        self.values += 1
        if self.values > MAX_VALUES:
            raise LimitError(f"it holds more than {MAX_VALUES:,} values")
        if type(value) is str:
            return self._text(value)
        if value is None or type(value) in (int, bool):
            return value
        if type(value) is float:
            return value if math.isfinite(value) else str(value)
        if id(value) in self.parents:
            return "[cycle]"
        if len(self.parents) >= MAX_DEPTH:
            raise LimitError(f"it is nested more than {MAX_DEPTH} levels deep")
        self.parents.add(id(value))
        taken = self._compound(value)
        self.parents.remove(id(value))
        return taken

    def _text(self, text: str) -> str:
        if ";base64," in text:
            text = _DATA_URL.sub(r"[\1]", text)
        self.characters += len(text)
        if self.characters > MAX_CHARACTERS:
            raise LimitError(f"it is longer than {MAX_CHARACTERS:,} characters")
        return encodable(text)

    def _compound(self, value: Any) -> Any:
        if isinstance(value, dict | Mapping):
            if "data" in value and _is_media(value):
                value = {**value, "data": "[media]"}
            return {as_text(self.take(key)): self.take(member) for key, member in value.items()}
        if isinstance(value, Enum):
            return self.take(value.value)
        if isinstance(value, str):
            return self._text(str.__str__(value))
        if isinstance(value, bytes | bytearray | memoryview):
            return self._text(_decoded(bytes(value)))
        if isinstance(value, list | Sequence | ValuesView):
            return [self.take(member) for member in value]
        if isinstance(value, Set):
            return sorted((self.take(member) for member in value), key=as_text)
        return self.take(_contents(value))


def _is_media(part: Mapping[str, Any]) -> bool:
    data = part["data"]
    is_encoded = isinstance(data, bytes) or (isinstance(data, str) and _BASE64.fullmatch(data) is not None)
    return is_encoded and any(key in part for key in ("media_type", "mime_type", "format"))


def _decoded(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return f"[{len(data):,} bytes of binary data]"


def _has_no_wording(value: Any) -> bool:
    kind: Any = type(value)
    return kind.__str__ is object.__str__


def _contents_are_hidden(value: Any) -> bool:
    is_known = isinstance(value, Iterable) or dataclasses.is_dataclass(value) or hasattr(value, "model_dump")
    return hasattr(value, "__dict__") and _has_no_wording(value) and not is_known


def _contents(value: Any) -> object:
    if isinstance(value, type):
        return value.__name__
    if hasattr(value, "model_dump"):
        return value.model_dump(warnings=False)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.repr}
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "isoformat"):
        return value.isoformat()
    for name in ("page_content", "text", "content"):  # A retrieved document, or a provider's reply.
        if isinstance(text := getattr(value, name, None), str):
            return text
    return f"[unreadable {type(value).__name__}]" if _has_no_wording(value) else str(value)
