"""Adding cases to a golden file, and leaving the rest of it as it was."""

import csv
import io
import json
import os
import re
import shutil
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scorekit.core.run import Run
from scorekit.core.values import snapshot
from scorekit.experiments.datasets.cells import read_cell, write_cell
from scorekit.experiments.datasets.columns import Columns
from scorekit.experiments.datasets.documents import cases_in
from scorekit.experiments.datasets.other_tools import format_of_row
from scorekit.experiments.datasets.records import Fault, Fields, located, past_limits
from scorekit.experiments.datasets.sources import format_of, open_source
from scorekit.experiments.datasets.tables import HEADER_SEARCH, Dialect
from scorekit.experiments.datasets.text import encoding_of, open_text


def append_case(path: str | os.PathLike[str], fields: Mapping[str, Any]) -> None:
    """Saves a case at the end of a CSV, TSV, JSON, JSON Lines or YAML file, which may be new.

    The file is replaced in one step, and only by one that reads as having one case more.
    """
    _save(path, [fields], may_be_there=False, exact=["input"])


def add_new_cases(path: str | os.PathLike[str], cases: Iterable[Mapping[str, Any]]) -> int:
    """Like `append_case`, for each whose id is not in the file yet. Returns how many those were."""
    return _save(path, cases, may_be_there=True, exact=["input", "expected", "output"])


def _save(
    path: str | os.PathLike[str], given: Iterable[Mapping[str, Any]], may_be_there: bool, exact: list[str]
) -> int:
    """The `exact` fields are refused where data in them would read back as text."""
    from filelock import SoftFileLock

    file = Path(path).expanduser().resolve()
    with located(os.fspath(path)), past_limits():
        if format_of(file) in ("workbook", "parquet"):
            raise Fault("Cases cannot be saved to a workbook or Parquet. Choose a CSV, JSON Lines, JSON or YAML file.")
        cases = [_tidied(snapshot(fields)) for fields in given]
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with SoftFileLock(file.with_name(f".{file.name}.lock"), timeout=30):
                return _append(file, cases, may_be_there, exact)
        except OSError as error:
            raise Fault(f"The file cannot be written: {error.strerror or error}.") from None


def _tidied(given: Fields) -> Fields:
    """The fields that are set, under their own names. Any others are metadata, as they are in reading."""
    names = list(given)
    fields = {names[at]: field for field, at in Columns().assign(names).items()}
    case = {fields[name]: value for name, value in given.items() if name in fields}
    others = {name: value for name, value in given.items() if name not in fields}
    case["metadata"] = others | Run(metadata=case.get("metadata")).metadata
    case = {
        field: value
        for field, value in case.items()
        if value not in (None, [], {}) or (field, value) == ("expected_tools", [])
    }
    if not case.keys() & {"input", "output", "turns"}:
        raise Fault("The case has no input. Give it one.")
    return case


def _append(file: Path, offered: list[Fields], may_be_there: bool, exact: list[str]) -> int:
    # Beside a golden answer, a column named `answer` holds golden answers too.
    columns = Columns(has_target=any("expected" in case for case in offered))
    count, header, taken = _survey(file, columns) if file.exists() else (0, (), {})
    cases = []
    for case in offered:
        if "id" not in case or (name := str(case["id"]).strip()) not in taken:
            cases.append(case)
            taken |= {name: None} if "id" in case else {}
        elif not may_be_there:
            raise Fault(f"The id {case['id']!r} is taken. Give the new case its own.", taken[name])
    if not cases:
        return 0
    text, encoding = "", "utf-8"
    if file.exists():
        with open_text(file, newline="") as old:
            text, encoding = old.read(), encoding_of(file)
    newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
    if format_of(file) == "csv":
        _require_cells(cases, exact)
        text = _add_rows(text, cases, columns, "\t" if file.suffix.lower() == ".tsv" else ",", newline)
    else:
        names = {field: header[at] for field, at in columns.assign(header).items()}
        cases = [{names.get(field, field): value for field, value in case.items()} for case in cases]
        add = _add_yaml if format_of(file) == "yaml" else _add_json
        if file.suffix.lower() == ".json" and not text.strip():
            text = "[]\n"
        text = add(text.replace(newline, "\n"), cases, columns, file).replace("\n", newline)
    with TemporaryDirectory(dir=file.parent, prefix=".") as folder:
        draft = Path(folder, file.name)
        _write(draft, text, encoding)
        if _survey(draft, columns)[0] != count + len(cases):
            raise Fault("A case cannot be added to a file laid out like this. Make it a plain list of cases.")
        if file.exists():
            shutil.copymode(file, draft)
        draft.replace(file)
    return len(cases)


def _survey(file: Path, columns: Columns) -> tuple[int, Sequence[Any], dict[str, Any]]:
    """How many cases the file has, the last one's columns, and the position of each id."""
    count, header, ids = 0, (), {}
    for position, header, values in open_source(file, columns).records:
        count += 1
        places = columns.assign(header)
        is_flat = "input" in places and isinstance(values[places["input"]], str)
        if not is_flat and (tool := format_of_row(dict(zip(header, values, strict=True)))):
            raise Fault(f"This is {tool.name}, which a case of ours would spoil. Save to another file.", position)
        if "id" in places:
            ids[str(values[places["id"]]).strip()] = position
    return count, header, ids


def _write(draft: Path, text: str, encoding: str) -> None:
    # A code page lacks most characters. With a byte order mark, Excel reads UTF-8 just as well.
    is_faithful = encoding.startswith("utf") or text.encode(encoding, "replace").decode(encoding) == text
    with draft.open("w", encoding=encoding if is_faithful else "utf-8-sig", newline="") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


def _require_cells(cases: list[Fields], fields: list[str]) -> None:
    for case in cases:
        for field in filter(case.__contains__, fields):
            if read_cell(field, write_cell(field, case[field])) != case[field]:
                which = f"the case {case['id']!r:.80}" if "id" in case else "this case"
                raise Fault(
                    f"The {field} of {which} is not text, and CSV or TSV would turn it into text. "
                    "Nothing was saved. Save to a JSON Lines file (.jsonl) instead."
                )


def _add_rows(text: str, cases: list[Fields], columns: Columns, usual_delimiter: str, newline: str) -> str:
    lines = io.StringIO(text, newline="").readlines() if text.strip() else []
    dialect = Dialect.of(lines[:HEADER_SEARCH], columns)
    header, *rows = [cells for _, cells in dialect.rows(lines)] or [[]]
    delimiter = usual_delimiter if dialect.is_one_column or not lines else dialect.delimiter
    widened, table = header, []
    for case in cases:
        widened, row = _fit(widened, case, columns)
        table.append(row)
    if widened != header:
        lines = lines[: dialect.title_lines]
        table = [cells + [""] * (len(widened) - len(cells)) for cells in (widened, *rows, *table)]
    if lines and not lines[-1].endswith(("\n", "\r")):
        lines.append(newline)
    return "".join(lines) + "".join(_line(cells, delimiter) + newline for cells in table)


def _fit(header: list[str], case: Fields, columns: Columns) -> tuple[list[str], list[str]]:
    """The header with any columns that the case needs added, and the case's cells under it."""
    header, places = list(header), columns.assign(header)
    cells = dict.fromkeys(range(len(header)), "")
    metadata = dict(case.get("metadata", {}))
    for at, name in enumerate(header):
        # Only the metadata column holds a list or a mapping.
        if at not in places.values() and not isinstance(metadata.get(name.strip(), []), list | dict):
            cells[at] = write_cell("", metadata.pop(name.strip()))
    for field, value in (case | {"metadata": metadata}).items():
        if value != {}:
            if field not in places:
                places[field] = len(header)
                header.append(write_cell("", field))
            cells[places[field]] = write_cell(field, value)
    return header, list(cells.values())


def _line(cells: list[str], delimiter: str) -> str:
    # A spreadsheet may split at another delimiter than ours, so all but plain words are quoted.
    is_plain = all(re.fullmatch(r"(\w[\w ]*)?", cell) for cell in cells)
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter, quoting=csv.QUOTE_MINIMAL if is_plain else csv.QUOTE_ALL).writerow(cells)
    return line.getvalue().removesuffix("\r\n")


def _add_json(text: str, new: list[Fields], columns: Columns, file: Path) -> str:
    text, lines = text.rstrip(), [json.dumps(case, ensure_ascii=False) for case in new]
    if text.endswith("]"):
        members = text[:-1].rstrip().removesuffix(",")
        return members + ("" if members.endswith("[") else ",") + ",".join(f"\n  {line}" for line in lines) + "\n]\n"
    if file.suffix.lower() == ".json" and (document := _one_document(text)) is not None:
        cases = cases_in(document, columns)
        document = cases if cases == [document] else document
        cases += new
        return json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    return "\n".join([text, *lines, ""]).lstrip()


def _one_document(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None


def _add_yaml(text: str, new: list[Fields], columns: Columns, _: Path) -> str:
    import yaml

    from scorekit.experiments.datasets.yaml_files import Loader

    text = text if text.endswith("\n") or not text else text + "\n"
    loader = Loader(text)
    documents = loader.documents()
    cases = loader.nodes.get(id(cases_in(documents[-1], columns))) if documents else None
    if isinstance(cases, yaml.SequenceNode) and cases.flow_style:
        end = cases.end_mark.index - 1
        members = text[:end].rstrip().removesuffix(",")
        return f"{members}{', ' if cases.value else ''}{json.dumps(new, ensure_ascii=False)[1:-1]}{text[end:]}"
    item = yaml.dump(new, Dumper=yaml.CSafeDumper, allow_unicode=True, sort_keys=False, width=-1)
    if cases is None:
        return text + ("---\n" if documents else "") + item
    end = cases.end_mark.index - cases.end_mark.column
    return text[:end] + textwrap.indent(item, " " * cases.start_mark.column) + text[end:]
