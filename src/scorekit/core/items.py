"""Splitting an answer into the items that a judge gives verdicts on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sentencex import get_sentence_boundaries

_FENCE = re.compile(r"\s*(`{3,}|~{3,})[^`]*$")
_MARKER = re.compile(r"\s*(?:>\s*)*(?:[-*+•‣◦]|\d{1,3}[.)]|#{1,6})\s+(?=\S)")
_DECORATION = re.compile(r"[\s\-=*_|:>#.]*")


@dataclass(frozen=True, slots=True)
class Item:
    """Something to judge. The offsets are set when it is a part of the answer."""

    text: str
    start: int | None = None
    end: int | None = None


def sentences(text: str) -> list[Item]:
    """The sentences of a text, with their offsets. A table row or a code block counts as one."""
    spans = [span for block in _blocks(text) for span in _split(text, *block)]
    items = [_trimmed(text, start, end) for start, end in spans]
    meaningful = [item for item in items if not _DECORATION.fullmatch(item.text)]
    return meaningful or ([_trimmed(text, 0, len(text))] if text.strip() else [])


def _blocks(text: str) -> list[tuple[int, int, bool]]:
    """Start, end, and whether it is prose. sentencex alone runs list items together."""
    blocks: list[tuple[int, int, bool]] = []
    fence = None
    wrapped = False
    end = 0
    for line in text.splitlines(keepends=True):
        start, end = end, end + len(line)
        content = line.strip()
        marker = _MARKER.match(line)
        if fence or (wrapped and content[:1].islower() and not marker):
            blocks[-1] = (blocks[-1][0], end, not fence)
            if fence and content.startswith(fence):
                fence = None
        elif opening := _FENCE.match(line):
            fence = opening[1]
            blocks.append((start, end, False))
        elif content:
            blocks.append((start + (marker.end() if marker else 0), end, not content.startswith("|")))
        wrapped = bool(content) and blocks[-1][2] and not content.startswith("#") and content[-1] != ":"
    return blocks


def _split(text: str, start: int, end: int, prose: bool) -> Iterator[tuple[int, int]]:
    if not prose:
        yield start, end
        return
    unwrapped = text[start:end].replace("\r", " ").replace("\n", " ")
    for sentence in get_sentence_boundaries("en", unwrapped):
        yield start + sentence["start_index"], start + sentence["end_index"]


def _trimmed(text: str, start: int, end: int) -> Item:
    part = text[start:end]
    start += len(part) - len(part.lstrip())
    part = part.strip()
    return Item(part, start, start + len(part))
