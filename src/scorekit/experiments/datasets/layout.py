"""From the values under one header to a case's checked fields."""

from collections.abc import Sequence
from typing import Any

from scorekit.core.errors import UsageError
from scorekit.core.messages import read_transcript
from scorekit.core.run import Run
from scorekit.core.values import as_text, snapshot
from scorekit.experiments.datasets.cells import read_cell
from scorekit.experiments.datasets.columns import Columns, plain
from scorekit.experiments.datasets.records import Fault, past_limits

Fields = dict[str, Any]

_OF_THE_SAVED_REPLY = frozenset({"output", "tool_calls", "error"})
_STRUCTURED = frozenset({"tool_calls", "expected_tools", "history", "turns"})
_MUST_PASS = dict.fromkeys(("true", "yes", "y", "x", "1", "1.0"), True) | dict.fromkeys(
    ("false", "no", "n", "0", "0.0", ""), False
)
_TEXT = frozenset({"id", "input", "output", "expected", ""})


class Layout:
    def __init__(self, header: Sequence[Any], columns: Columns, of_cells: bool) -> None:
        assigned = columns.assign(header)
        self._others = [(str(name), at) for at, name in enumerate(header) if at not in assigned.values()]
        if "must_pass" in assigned:
            self._others.append(("must_pass", assigned.pop("must_pass")))
        dropped = _OF_THE_SAVED_REPLY if columns.has_target else ()
        self._places = [(field, at) for field, at in assigned.items() if field not in dropped]
        self._needed = "input" if columns.has_target else "output"
        self._header, self._columns, self._of_cells = header, columns, of_cells
        self._is_flat = _STRUCTURED.isdisjoint(assigned)

    def read(self, values: Sequence[Any]) -> Fields:
        """Keywords for `Run`, and `turns` if there are any."""
        read = _read_cells if self._of_cells else _read_values
        fields = read(self._places, values, True)
        if self._others or "metadata" in fields:
            given = fields.pop("metadata", {})
            metadata = read(self._others, values, False)
            if metadata := metadata | (given if isinstance(given, dict) else {"metadata": given}):
                fields["metadata"] = _with_must_pass(metadata)
        is_text = type(fields.get(self._needed)) is str and type(fields.get("input", "")) is str
        if not (is_text and self._is_flat):
            with past_limits():
                self._check(fields)
        return fields

    def _check(self, fields: Fields) -> None:
        if turns := fields.pop("turns", None):
            fields |= _read_turns(snapshot(turns), self._columns.has_target)
        run = Run(**{name: value for name, value in fields.items() if name != "turns"})
        if self._columns.has_target:
            complete = "input" in fields or "turns" in fields
        else:
            has_column = not self._of_cells and "output" in dict(self._places)
            complete = has_column or run.answered or bool(run.tool_calls or run.error or run.unreadable)
        if not complete:
            self._columns.check_all_found(self._header)
            raise Fault(self._what_is_missing())

    def _what_is_missing(self) -> str:
        needed = self._needed
        if (at := dict(self._places).get(needed)) is not None:
            return f"This case has no {needed} under {self._header[at]!r}. Fill it in, or remove the case."
        names = ", ".join(map(repr, self._header))
        other_fix = "" if self._columns.has_target else ", or give a --target to produce it"
        return f"There is no {needed} among the columns {names:.300}. Name it with --map {needed}=COLUMN{other_fix}."


def _with_must_pass(metadata: Fields) -> Fields:
    """Under one name and as a truth value, however it was written."""
    for name in [name for name in metadata if plain(name) == "mustpass"]:
        word = as_text(metadata.pop(name)).strip().casefold()
        if word not in _MUST_PASS:
            raise UsageError(f"{name} is yes, no or blank, not {word!r:.60}.")
        metadata["must_pass"] = _MUST_PASS[word]
    return metadata


def _read_values(places: list[tuple[str, int]], values: Sequence[Any], are_fields: bool) -> Fields:
    fields = {}
    for name, at in places:
        value = values[at]
        # pandas marks a missing value with NaN, and a blank in YAML is empty text.
        if value is None or (isinstance(value, float) and value != value):
            continue
        if not (are_fields and type(value) is str and not value and name not in ("input", "output")):
            fields[name] = value
    return fields


def _read_cells(places: list[tuple[str, int]], cells: Sequence[str | None], are_fields: bool) -> Fields:
    fields = {}
    for name, at in places:
        cell, field = cells[at], name if are_fields else ""
        if cell and not cell.isspace():
            is_text = field in _TEXT and cell[0] not in "'[{ "
            fields[name] = cell if is_text else read_cell(field, cell)
        elif field == "output" and cell is not None:
            fields[name] = cell
    return fields


def _read_turns(turns: Any, has_target: bool) -> Fields:
    # DeepEval calls a saved conversation `turns`. With a target, its user's side is the script.
    if transcript := read_transcript(turns):
        if not has_target:
            return {"input": turns}
        turns = [message.content for message in transcript.turns if message.role == "user"]
    if not isinstance(turns, list) or not turns:
        raise UsageError(f'Turns are a list like ["Hi", "And then?"], not {as_text(turns)!r:.60}.')
    return {"turns": [_read_turn(turn) for turn in turns]}


def _read_turn(turn: Any) -> Fields:
    if not isinstance(turn, dict):
        return {"input": turn}
    columns = Columns(has_target=True)
    if columns.assign(tuple(turn)).keys() & {"input", "turns"} != {"input"}:
        raise UsageError(f'A turn is a text or like {{"input": "Hi", "expected": "Hello"}}, not {turn!r:.60}.')
    return Layout(tuple(turn), columns, of_cells=False).read(tuple(turn.values()))
