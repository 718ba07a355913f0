"""Splitting an answer into the items that a judge gives verdicts on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from sentencex import get_sentence_boundaries

_FENCE = re.compile(r"\s*(`{3,}|~{3,})[^`]*$")
_MARKER = re.compile(r"\s*(?:>\s*)*(?:[-*+•‣◦]|\d{1,3}[.)]|#{1,6})\s+(?=\S)")
_DECORATION = re.compile(r"[\s\-=*_|:>#.]*")

Form = Literal["prose", "heading", "list item", "table row", "code"]


@dataclass(frozen=True, slots=True)
class Item:
    """Something to judge. The offsets are set when it is a part of the answer."""

    text: str
    start: int | None = None
    end: int | None = None
    form: Form = field(default="prose", compare=False)
    """What its Markdown makes it."""


def sentences(text: str) -> list[Item]:
    """The sentences of a text, with their offsets. A table row or a code block counts as one."""
    items = [
        _trimmed(text, *span, form) for start, end, form in _blocks(text) for span in _split(text, start, end, form)
    ]
    meaningful = [item for item in items if not _DECORATION.fullmatch(item.text)]
    return meaningful or ([_trimmed(text, 0, len(text), "prose")] if text.strip() else [])


def _blocks(text: str) -> list[tuple[int, int, Form]]:
    """Start, end and form. sentencex alone runs list items together."""
    blocks: list[tuple[int, int, Form]] = []
    fence = None
    wrapped = False
    end = 0
    for line in text.splitlines(keepends=True):
        start, end = end, end + len(line)
        content = line.strip()
        marker = _MARKER.match(line)
        if fence or (wrapped and content[:1].islower() and not marker):
            blocks[-1] = (blocks[-1][0], end, blocks[-1][2])
            if fence and content.startswith(fence):
                fence = None
        elif opening := _FENCE.match(line):
            fence = opening[1]
            blocks.append((start, end, "code"))
        elif marker:
            blocks.append((start + marker.end(), end, "heading" if "#" in marker[0] else "list item"))
        elif content:
            blocks.append((start, end, "table row" if content.startswith("|") else "prose"))
        wrapped = bool(content) and blocks[-1][2] in ("prose", "list item") and content[-1] != ":"
    return blocks


def _split(text: str, start: int, end: int, form: Form) -> Iterator[tuple[int, int]]:
    if form in ("table row", "code"):
        yield start, end
        return
    unwrapped = text[start:end].replace("\r", " ").replace("\n", " ")
    for sentence in get_sentence_boundaries("en", unwrapped):
        yield start + sentence["start_index"], start + sentence["end_index"]


def _trimmed(text: str, start: int, end: int, form: Form) -> Item:
    part = text[start:end]
    start += len(part) - len(part.lstrip())
    part = part.strip()
    return Item(part, start, start + len(part), form)
