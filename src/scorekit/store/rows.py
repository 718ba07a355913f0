"""Runs and scores as rows, and back."""

import hashlib
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from scorekit.core.errors import describe
from scorekit.core.run import Run
from scorekit.core.score import Evidence, Score, StepRecord
from scorekit.core.usage import Usage
from scorekit.core.values import encodable, snapshot


class RunRow(NamedTuple):
    id: str
    source: str
    target: str
    thread_id: str | None
    parent_id: str | None
    created_at: float
    data: str


class ScoreRow(NamedTuple):
    run_id: str
    source: str
    target: str
    scorer: str
    version: str
    scale: float
    higher_is_better: bool
    created_at: float
    status: str
    value: float | None
    reason: str | None
    error: str | None
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    details: str


def run_row(run: Run, key: str | None = None) -> RunRow:
    data = to_json(run.to_dict()).decode()
    thread = run.thread_id and thread_key(run.thread_id)
    return RunRow(key or run.id, run.source, run.target or "", thread, run.parent_id, run.created_at, data)


def read_run(data: str) -> Run:
    return Run(**from_json(data))


def score_row(score: Score, run_key: str | None = None) -> ScoreRow:
    run, usage = score.run, score.usage
    return ScoreRow(
        run_key or run.id,
        run.source,
        run.target or "",
        score.scorer,
        score.version,
        score.scale,
        score.higher_is_better,
        run.created_at,
        score.status,
        score.value,
        score.reason and column_text(score.reason),
        score.error and column_text(score.error),
        usage.calls,
        usage.input_tokens,
        usage.output_tokens,
        usage.cost,
        _details(score),
    )


def read_score(row: Any) -> Score:
    """From a row of the scores table, with its run's `data` beside it."""
    details = from_json(row.details)
    return Score(
        row.scorer,
        row.status,
        read_run(row.data),
        value=row.value,
        reason=row.reason,
        error=row.error,
        evidence=[Evidence(**item) for item in details["evidence"]],
        steps=[StepRecord(**step) for step in details["steps"]],
        usage=Usage(row.calls, row.input_tokens, row.output_tokens, row.cost),
        version=row.version,
        scale=row.scale,
        higher_is_better=row.higher_is_better,
        id=row.id,
        run_key=row.run_id,
    )


def column_text(text: str) -> str:
    """Postgres takes no NUL in a text column. JSON columns keep it, escaped."""
    return encodable(text).replace("\0", "\ufffd")


def thread_key(thread_id: str) -> str:
    """The id, or a hash of one that an index cannot hold."""
    is_plain = len(thread_id) <= 255 and thread_id.isprintable()
    return thread_id if is_plain else hashlib.sha256(encodable(thread_id).encode()).hexdigest()


def _details(score: Score) -> str:
    steps = [
        {
            "name": step.name,
            "result": _result(step.result),
            "prompt": step.prompt,
            "duration": step.duration,
            "error": step.error,
        }
        for step in score.steps
    ]
    details = {"evidence": score.evidence, "steps": steps}
    try:
        return to_json(details, inf_nan_mode="null").decode()
    except ValueError:
        return to_json({"evidence": list(map(_result, score.evidence)), "steps": list(map(_result, steps))}).decode()


def _result(value: Any) -> Any:
    if type(value) is float or (
        isinstance(value, list) and value and type(value[0]).__module__.startswith("scorekit.")
    ):
        return value
    try:
        return snapshot(value)
    except Exception as error:
        return f"[not stored: {describe(error)}]"
