"""Markdown, tables and JSON as the plain sentences that the models were trained on."""

import calendar
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from scorekit.core.items import sentences

_LINK = re.compile(r"!?\[([^\[\]]{1,300})\]\([^()\s]{1,2000}\)")
_MARKUP = re.compile(r"\*{1,3}(?=\S)(?<!\d\*)|(?<=[^\s\d])\*{1,3}|\*\*|`+| ?\[\^?\d{1,3}\]")
_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)(?:T|\b)")
_NUMBER_STYLE = re.compile(r"(?<=\d),(?=\d{3}\b)|(?:(?<=\d)\.00|(?<=\d\.[1-9])0)\b(?!\.\d)")
_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_RECORD_LENGTH = 300


def is_code(text: str) -> bool:
    return text.startswith(("```", "~~~"))


def plain(text: str) -> str:
    """The text without markup, with its dates in words and its numbers bare."""
    text = _MARKUP.sub("", _LINK.sub(r"\1", text)).replace("’", "'")
    text = _DATE.sub(lambda date: f"{calendar.month_name[int(date[2])]} {int(date[3])}, {date[1]} ", text)
    return " ".join(_NUMBER_STYLE.sub("", text).split())


def readable(texts: Iterable[str]) -> Iterator[str]:
    """Each text made plain. A table's rows name their columns, and its header is left blank."""
    header: list[str] = []
    for text in texts:
        cells = [plain(cell) for cell in text.strip("|").split("|")] if text.startswith("|") else []
        if cells and header:
            yield _record(zip(header, cells, strict=False))
        else:
            header = cells
            yield "" if cells else plain(text)


def statements(chunk: str) -> Iterator[tuple[str, str]]:
    """The sentences or records of a chunk of context: each as it is quoted, and as it is read."""
    try:
        data = json.loads(chunk)
    except (ValueError, RecursionError):
        data = None
    if isinstance(data, dict) and data.keys() == {"tool", "arguments", "result"}:
        yield from _records(_about_its_arguments(**data), _WORD_BREAK.sub(" ", str(data["tool"])))
    elif isinstance(data, dict | list):
        yield from _records(data, "")
    else:
        quotes = [item.text for item in sentences(chunk)]
        yield from zip(quotes, readable(quotes), strict=True)


def _about_its_arguments(tool: Any, arguments: Any, result: Any) -> Any:
    """A tool's result with the names and ids that it was asked about. A longer argument, a query, proves nothing."""
    given = arguments.items() if isinstance(arguments, dict) else ()
    subject = {name: value for name, value in given if _is_short(value) and len(_spoken(value).split()) <= 3}
    if isinstance(result, dict):
        return subject | result
    return subject | {str(tool): result} if _is_short(result) else [subject, result]


def _records(data: Any, path: str) -> Iterator[tuple[str, str]]:
    """An object's short fields make one record; whatever is nested or long follows it."""
    if isinstance(data, dict):
        fields = {key: value for key, value in data.items() if _is_short(value)}
        if fields:
            record = _record((_WORD_BREAK.sub(" ", key), _spoken(value)) for key, value in fields.items())
            yield json.dumps(fields, ensure_ascii=False), plain(f"{path}: {record}" if path else record)
        for key in (key for key in data if key not in fields):
            yield from _records(data[key], _WORD_BREAK.sub(" ", key))
    elif isinstance(data, list):
        for member in data:
            yield from _records(member, path)
    else:
        yield from statements(str(data))


def _is_short(value: Any) -> bool:
    members = value if isinstance(value, list) else [value]
    return not any(isinstance(member, dict | list) for member in members) and len(str(value)) < _RECORD_LENGTH


def _spoken(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_spoken, value)) or "none"
    if isinstance(value, bool):
        return "true" if value else "false"
    return "unknown" if value is None else str(value)


def _record(fields: Iterable[tuple[str, str]]) -> str:
    return ", ".join(f"{name} is {value}" for name, value in fields) + "."
