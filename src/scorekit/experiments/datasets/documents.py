"""Where the cases are in a JSON or YAML document."""

from collections.abc import Mapping
from typing import Any

from scorekit.experiments.datasets.columns import Columns


def cases_in(document: Any, columns: Columns) -> list[Any]:
    """The cases of a list, of {"cases": [...]} under any key, of a list per column, or of one bare case."""
    if not isinstance(document, Mapping):
        return document if isinstance(document, list) else [document]
    lists = [value for value in document.values() if isinstance(value, list) and value]
    if columns.likeness(document) < 2:
        tables = [value for value in lists if isinstance(value[0], Mapping)]
        return max(tables, key=lambda cases: columns.likeness(cases[0]), default=[document])
    if len(lists) == len(document) and len(set(map(len, lists))) == 1 and not _has_messages(lists):
        return [dict(zip(document, values, strict=True)) for values in zip(*lists, strict=True)]
    return [document]


def _has_messages(lists: list[list[Any]]) -> bool:
    return len(lists) == 1 or any(isinstance(values[0], Mapping) and "role" in values[0] for values in lists)
