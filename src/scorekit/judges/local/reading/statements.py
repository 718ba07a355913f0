"""Prose, tables and JSON as short statements, each of which keeps what it is about."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from scorekit.core.items import Item, sentences
from scorekit.core.tool_calls import reported_failure
from scorekit.core.values import as_text, shorten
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
_REFUSED = ("declined", "denied", "rejected")
_WITHOUT_HUNDREDTHS = ("jpy", "krw", "vnd", "clp", "xaf", "xof")
_LONGEST_TITLE = 60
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
        failed = "failed attempt" if _did_not_happen(data) else ""
        return _of_json(data, failed, "", failed)
    return _of_text(chunk)


def of_items(items: Iterable[Item]) -> Iterator[list[Statement]]:
    """Each item's statements. A table's header has none, and each of its rows has one for each cell."""
    heading = lead_in = ""
    header: list[str] = []
    parents: dict[int, str] = {}
    for item in items:
        text = plain(item.text)
        if item.form == "table header":
            header = _cells(item.text)
            yield []
            continue
        if item.form == "table row":
            yield _of_row(item.text, header, heading)
            continue
        header = []
        parents = {indent: parent for indent, parent in parents.items() if indent < item.indent}
        if item.form != "list item":
            lead_in = ""
        subject = "" if item.form == "heading" else _joined(heading, *parents.values() or [lead_in])
        parts = pieces(text, LONGEST) if text else []
        yield [Statement(part, subject, quote=item.text if len(parts) == 1 else part) for part in parts]
        is_title = item.text.startswith("**") and item.text.endswith("**") and len(text) <= _LONGEST_TITLE
        if item.form == "heading":
            heading = text
        elif text.endswith(":") or (is_title and item.form == "prose"):
            lead_in = text.removesuffix(":")
        if item.form == "list item":
            parents[item.indent] = text.removesuffix(":")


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


def _cells(row: str) -> list[str]:
    return [plain(cell) for cell in _CELL_BREAK.split(row.strip().removeprefix("|").removesuffix("|"))]


def _of_row(row: str, header: list[str], heading: str) -> list[Statement]:
    cells = _cells(row)
    if not header:  # A chunk may begin in the middle of a table.
        return [Statement(part, heading, quote=row) for part in pieces(": ".join(cells), LONGEST) if part]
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
    failed = f"failed attempt to {_words(tool)}" if _did_not_happen(result) else ""
    subject = failed or _words(tool)
    yield from _of_json(short, subject, "") if short and not _found_nothing(result) else ()
    yield from _of_json(result, subject, "" if isinstance(result, dict | list) else "result", failed)


def _did_not_happen(result: Any) -> bool:
    """Wider than a tool's failure: a card that was declined was not charged either."""
    match result:
        case str(text) if text.lower().startswith("error"):
            return True
        case {"errors": [_, *_]}:
            return True
        case {"status": str(status)} if status.lower() in _REFUSED:
            return True
    return reported_failure(result) is not None


def _found_nothing(result: Any) -> bool:
    """What was searched for is then no fact."""
    values = list(result.values()) if isinstance(result, dict) else [result]
    return [] in values and not any(values)


def _of_json(data: Any, subject: str, key: str, owner: str = "", currency: Any = None) -> Iterator[Statement]:
    """`owner` is what a record of a list belongs to: the record that holds the list, or a failed attempt."""
    if _is_value(data):
        text = _spoken(data) + _in_units(key, data, currency)
        as_given = ": ".join(filter(None, [subject, key, as_text(data) or "null"]))
        yield Statement(f"{key}: {text}" if key else text, subject, key, as_given)
    elif isinstance(data, dict):
        about = _joined(subject, key)
        for name, value in data.items():
            yield from _of_json(value, about, _words(name), owner, data.get("currency"))
    elif isinstance(data, list):
        for member in data:
            identity = _identity(member) if isinstance(member, dict) else []
            if rest := identity and {name: value for name, value in member.items() if name not in identity}:
                about = _joined(owner, key, ", ".join(_named(name, member[name]) for name in identity))
                yield from _of_json(rest, about, "", about)
            else:
                yield from _of_json(member, subject, key, owner)
    else:
        for each in statements(str(data)):
            yield Statement(each.text, _joined(subject or key, each.subject), each.field, each.quote)


def _identity(record: dict[str, Any]) -> list[str]:
    """The keys that tell a record from the others of its list: the first, and any that names it."""
    short = [key for key, value in record.items() if _is_value(value) and len(_spoken(value)) <= _LONGEST_SUBJECT // 2]
    return [key for key in short if key == short[0] or key.lower() in _IDENTIFYING]


def _in_units(key: str, value: Any, currency: Any) -> str:
    """Payment systems count in hundredths, and replies do not."""
    if type(value) is not int or not 0 < abs(value) < 10**15:
        return ""
    amount = plain(f"{value / 100:.2f}")
    if _HUNDREDTHS & set(key.split()):
        return f" (that is {amount})"
    may_be_hundredths = currency and str(currency).lower() not in _WITHOUT_HUNDREDTHS and "amount" in key
    return f" (or {amount})" if may_be_hundredths else ""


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
