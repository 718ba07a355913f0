"""Scores as JSON Lines and CSV."""

import csv
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TextIO

from scorekit.core.score import Score
from scorekit.core.values import as_text
from scorekit.experiments.reports.text import visible

if TYPE_CHECKING:
    from scorekit.experiments.experiment import Experiment

Record = dict[str, Any]

_OF_SCORE = ("id", "scorer", "status", "value", "reason", "error", "version", "scale", "higher_is_better")
_OF_RUN = ("target", "source", "thread_id", "input", "output", "expected", "context", "metadata")
_COLUMNS = (*_OF_SCORE, "run_id", "created_at", *_OF_RUN, "calls", "input_tokens", "output_tokens", "cost", "evidence")


def outcome_records(experiment: "Experiment") -> Iterator[Record]:
    for place, case_id, scorer, status, value, reason, error in experiment.outcomes():
        record = {"case_id": case_id, "scorer": scorer, "status": status, "value": value, "reason": reason or error}
        if error:
            record["error"] = error
        if experiment.repeats > 1:
            record["repeat"] = place.repeat + 1
        if experiment.has_turns:
            record["turn"] = place.turn + 1
        yield record


def score_record(score: Score) -> Record:
    run = score.run
    return {
        **{name: getattr(score, name) for name in _OF_SCORE},
        "run_id": run.id,
        "created_at": datetime.fromtimestamp(run.created_at, UTC).isoformat(),
        **{name: getattr(run, name) for name in _OF_RUN},
        **asdict(score.usage),
        "evidence": [asdict(item) for item in score.evidence],
    }


def write_jsonl(records: Iterable[Record], file: TextIO) -> None:
    file.writelines(f"{json.dumps(record)}\n" for record in records)


def write_csv(scores: Iterable[Score], file: TextIO) -> None:
    from scorekit.experiments.datasets import escape_cell

    shown = visible if file.isatty() else str
    writer = csv.DictWriter(file, _COLUMNS)
    writer.writeheader()
    for record in map(score_record, scores):
        writer.writerow({name: shown(escape_cell(as_text(value))) for name, value in record.items()})
