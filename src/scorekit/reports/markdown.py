"""A report for a pull request."""

import re
from collections.abc import Iterable
from typing import TextIO

from scorekit.reports.sections import Section
from scorekit.reports.text import visible

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_MARKUP = re.compile(r"[\\`*\[\]|~$<>&]|(?<![^\W_])_|_(?![^\W_])")
# GitHub links addresses, mentions and references even when they are escaped.
_LINK = re.compile(r"(?<=[@#])(?=\w)|(?<=:)(?=//)|(?<=www)(?=\.)")


def write_markdown(report: Iterable[Section], file: TextIO) -> None:
    for section in report:
        print(f"### {_text(section.title)}\n", file=file)
        if section.rows:
            for row in (section.columns, ["---"] * len(section.columns), *section.rows):
                print(f"| {' | '.join(map(_text, row))} |", file=file)
            print(file=file)
        for note in section.notes:
            print(f"{_text(note)}\n", file=file)


def _text(text: str) -> str:
    escaped = _MARKUP.sub(lambda match: _ENTITIES.get(match[0], f"\\{match[0]}"), visible(" ".join(text.split())))
    return _LINK.sub("&#8288;", escaped)
