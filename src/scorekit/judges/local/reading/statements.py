"""Prose, tables and JSON as short statements, each of which keeps what it is about."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from scorekit.core.items import Item, sentences
from scorekit.core.tool_calls import reported_failure
from scorekit.core.values import shorten
from scorekit.judges.local.reading.plain import plain
from scorekit.judges.local.reading.words import pieces

LONGEST = 400
_LONGEST_SUBJECT = 100
_LONGEST_VALUE = 120
_WORD_BREAK = re.compile(r"_|(?<=[a-z]{2})(?=[A-Z])")
_CELL_BREAK = re.compile(r"(?<!\\)\|")
_IDENTIFYING = ("name", "title")
_HUNDREDTHS = {"cents", "pence", "minor"}
_HAS = {"yes": "has", "no": "does not have"}
_BLANK_CELLS = {"", "-", "–", "—"}


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    subject: str = ""
    """The heading or lead-in that it stands under, its table's row, or its record."""
    field: str = ""
    """Its table's column, or its key."""
    quote: str = ""
    """How it is shown to people."""

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}" if self.subject else self.text

    @property
    def in_full(self) -> str:
        """As a sentence, which is longer than a cell but leaves a model in no doubt, above all about a tick."""
        field, value = self.field, self.text.removeprefix(f"{self.field}: ")
        if not field:
            return as_prose([self])
        if has := _HAS.get(value.lower()):
            return f"{self.subject or 'It'} {has} {field}."
        return f"The {field} of {self.subject} is {value}." if self.subject else f"The {field} is {value}."


def statements(chunk: str) -> Iterator[Statement]:
    """Those of a chunk of context."""
    try:
        data = json.loads(chunk)
    except (ValueError, RecursionError):
        data = None
    if isinstance(data, dict) and data.keys() == {"tool", "arguments", "result"}:
        return _of_call(**data)
    if isinstance(data, dict | list):
        return _of_json(data, "failed attempt" if reported_failure(data) else "", "")
    return _of_text(chunk)


def of_items(items: Iterable[Item]) -> Iterator[list[Statement]]:
    """Each item's statements. A table's header has none, and each of its rows has one for each cell."""
    heading = lead_in = ""
    header: list[str] = []
    for item in items:
        text = plain(item.text)
        if item.form == "table row":
            cells = [plain(cell) for cell in _CELL_BREAK.split(item.text.strip().removeprefix("|").removesuffix("|"))]
            yield _of_row(item.text, header, cells, heading) if header else []
            header = header or cells
            continue
        header = []
        if item.form != "list item":
            lead_in = ""
        subject = "" if item.form == "heading" else _joined(heading, lead_in)
        parts = pieces(text, LONGEST) if text else []
        yield [Statement(part, subject, quote=item.text if len(parts) == 1 else part) for part in parts]
        if item.form == "heading":
            heading = text
        elif text.endswith(":"):
            lead_in = text[:-1]


def as_prose(chosen: Iterable[Statement]) -> str:
    """A subject is said once for all that follows under it."""
    parts = []
    for (subject, are_fields), group in groupby(chosen, lambda each: (each.subject, bool(each.field))):
        texts = [each.text for each in group]
        if are_fields:
            parts.append(f"{subject} ({'; '.join(texts)})." if subject else f"{'; '.join(texts)}.")
        else:
            said = " ".join(text if text[-1] in ".!?:" else f"{text}." for text in texts)
            parts.append(f"{subject}: {said}" if subject else said)
    return " ".join(parts)


def _of_text(text: str) -> Iterator[Statement]:
    items = sentences(text)
    found = list(of_items(items))
    for n, (item, own) in enumerate(zip(items, found, strict=True)):
        is_a_subject = item.form == "heading" and any(found[n + 1 : n + 2]) and items[n + 1].form != "heading"
        if not is_a_subject:
            yield from own


def _of_row(row: str, header: list[str], cells: list[str], heading: str) -> list[Statement]:
    if len(cells) == 1:
        return [Statement(part, _joined(heading, header[0]), quote=row) for part in pieces(cells[0] or "none", LONGEST)]
    subject = _joined(heading, f"{header[0]} {cells[0]}".strip())
    columns = header + [""] * len(cells)
    return [
        Statement(f"{column}: {part}" if column else part, subject, column, row)
        for column, cell in zip(columns[1:], cells[1:], strict=False)
        for part in pieces("none" if cell in _BLANK_CELLS else cell, LONGEST)
    ]


def _of_call(tool: Any, arguments: Any, result: Any) -> Iterator[Statement]:
    """A result is about the names and ids that the tool was given. A longer argument, a query, proves nothing."""
    given = arguments.items() if isinstance(arguments, dict) else ()
    short = {key: value for key, value in given if _is_value(value) and len(str(value).split()) <= 3}
    subject = f"failed attempt to {_words(tool)}" if reported_failure(result) else _words(tool)
    yield from _of_json(short, subject, "") if short else ()
    yield from _of_json(result, subject, "" if isinstance(result, dict | list) else "result")


def _of_json(data: Any, subject: str, key: str, in_a_currency: bool = False) -> Iterator[Statement]:
    if _is_value(data):
        text = _spoken(data) + _in_units(key, data, in_a_currency)
        said = f"{key}: {text}" if key else text
        yield Statement(said, subject, key, f"{subject}: {said}" if subject else said)
    elif isinstance(data, dict):
        about = _joined(subject, key)
        for name, value in data.items():
            yield from _of_json(value, about, _words(name), "currency" in data)
    elif isinstance(data, list):
        for member in data:
            if isinstance(member, dict) and (identity := _identity(member)):
                rest = {name: value for name, value in member.items() if name not in identity}
                about = ", ".join(_named(name, member[name]) for name in identity)
                yield from _of_json(rest, _joined(key, about), "") if rest else _of_json(member, subject, key)
            else:
                yield from _of_json(member, subject, key)
    else:
        for each in statements(str(data)):
            yield Statement(each.text, _joined(subject or key, each.subject), each.field, each.quote)


def _identity(record: dict[str, Any]) -> list[str]:
    """The keys that tell a record from the others of its list: the first, and any that names it."""
    short = [key for key, value in record.items() if _is_value(value) and len(_spoken(value)) <= _LONGEST_SUBJECT // 2]
    return [key for key in short if key == short[0] or key.lower() in _IDENTIFYING]


def _in_units(key: str, value: Any, in_a_currency: bool) -> str:
    """Payment systems count in hundredths, and replies do not."""
    if type(value) is not int or not 0 < abs(value) < 10**15:
        return ""
    amount = plain(f"{value / 100:.2f}")
    if _HUNDREDTHS & set(key.split()):
        return f" (that is {amount})"
    return f" (or {amount})" if in_a_currency and "amount" in key else ""


def _is_value(data: Any) -> bool:
    if isinstance(data, dict):
        return not data
    members = data if isinstance(data, list) else [data]
    return not any(isinstance(member, dict | list) for member in members) and len(str(data)) < _LONGEST_VALUE


def _spoken(value: Any) -> str:
    if isinstance(value, list | dict):
        return ", ".join(map(_spoken, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "unknown" if value is None else plain(str(value).replace("_", " ")) or "none"


def _named(key: str, value: Any) -> str:
    name, said = _words(key), _spoken(value)
    return said if said.lower().startswith(name) else f"{name} {said}"


def _words(key: Any) -> str:
    return shorten(_WORD_BREAK.sub(" ", str(key)).lower(), _LONGEST_SUBJECT)


def _joined(*parts: str) -> str:
    """From the widest to the narrowest. The widest go if they are too long."""
    given = list(filter(None, parts))
    while len(given) > 1 and sum(map(len, given)) > _LONGEST_SUBJECT:
        del given[0]
    return shorten(", ".join(given), _LONGEST_SUBJECT)
