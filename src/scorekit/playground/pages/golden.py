"""Saving a run as a golden case."""

import json
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response

from scorekit.core.errors import UsageError
from scorekit.core.run import Run
from scorekit.experiments.datasets import append_case
from scorekit.playground.rendering import page
from scorekit.playground.site import TheSite
from scorekit.playground.traces import conversation

router = APIRouter()


@router.post("/golden")
def save(
    request: Request,
    site: TheSite,
    key: Annotated[str, Form()],
    file: Annotated[str, Form()] = "",
    expected: Annotated[str, Form()] = "",
    with_answer: Annotated[bool, Form()] = False,
) -> Response:
    run = site.run(key)
    history = conversation(site, run).history
    case = {"input": run.input, "history": history, "expected": _golden_answer(expected, run)}
    if with_answer:
        case |= {"output": run.output_text if isinstance(case["expected"], str) else run.output, "context": run.context}
    append_case(_inside(site.project, file.strip()), case)
    return page(request, "parts/saved.html", file=file.strip())


def golden_files(project: Path) -> list[str]:
    """Likely files to suggest."""
    patterns = ("golden*.*", "*.csv", "*.jsonl", "evals/*.*", "golden/*.*")
    files = (file for pattern in patterns for file in islice(project.glob(pattern), 20))
    suffixes = (".csv", ".tsv", ".jsonl", ".json", ".yaml", ".yml")
    return list(dict.fromkeys(file.relative_to(project).as_posix() for file in files if file.suffix in suffixes))


def _golden_answer(text: str, run: Run) -> Any:
    text = text.replace("\r\n", "\n").strip()  # Browsers send every line break as CRLF.
    if not text:
        raise UsageError("The golden answer is blank. Write what the answer should have been.")
    if isinstance(run.output, dict):
        with suppress(ValueError):
            return json.loads(text)
    return text


def _inside(project: Path, name: str) -> Path:
    file = (project / name).resolve() if name.isprintable() and len(name) < 200 else project.parent
    if project not in file.parents or any(part.startswith(".") for part in file.relative_to(project).parts):
        raise UsageError("Name a file inside the project's folder, and not a hidden one, such as golden.csv.")
    return file
