import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TextIO

from cyclopts import Parameter

from scorekit.cli.arguments import Db, Show, read_time, stored_kit
from scorekit.core.errors import UsageError, did_you_mean
from scorekit.core.run import Source
from scorekit.core.score import Status
from scorekit.kit import Scorekit
from scorekit.reports.records import score_record, write_csv, write_jsonl
from scorekit.reports.sections import Section, scores_section
from scorekit.reports.terminal import print_sections
from scorekit.reports.text import moment
from scorekit.store.overview import Overview


@Parameter(name="*")
@dataclass(kw_only=True)
class Filters:
    """
    Args:
        scorer: Only this scorer's.
        target: Only this agent's or step's.
        status: Only those that ended so.
        source: By default live, or if nothing live is stored, every source.
        thread_id: Only this conversation's.
        min_value: Only values from here up.
        max_value: Only values from here down.
        since: A date such as 2026-03-01, or an age such as 7d.
        until: A date or an age.
    """

    scorer: Annotated[str | None, Parameter(alias="-s")] = None
    target: str | None = None
    status: Status | None = None
    source: Source | None = None
    thread_id: Annotated[str | None, Parameter(alias="--thread")] = None
    min_value: float | None = None
    max_value: float | None = None
    since: str | None = None
    until: str | None = None

    def read(self, kit: Scorekit) -> Any:
        source = self.source or ("live" if kit.scores(limit=1) else None)
        for kind, name in (("scorer", self.scorer), ("target", self.target)):
            named: Any = {kind: name, "source": source}
            if name is not None and not kit.scores(limit=1, **named):
                hint = did_you_mean(name, Overview(kit.store.database).names(kind, source))
                raise UsageError(f"No {source or 'stored'} score has the {kind} {name!r}. {hint}")
        return asdict(self) | {"source": source, "since": read_time(self.since), "until": read_time(self.until)}


def scores(
    *,
    filters: Filters | None = None,
    limit: Show = 20,
    offset: int = 0,
    format: Literal["table", "jsonl"] = "table",
    db: Db = None,
) -> None:
    """Show stored scores, newest first.

    Args:
        limit: How many to show.
        offset: How many to pass over.
        format: What goes to standard output.
    """
    with stored_kit(db) as kit:
        chosen = (filters or Filters()).read(kit)
        page = kit.scores(limit=limit, offset=offset, **chosen)
        if format == "jsonl":
            return write_jsonl(map(score_record, kit.store.queries.with_history(page)), sys.stdout)
        section = scores_section(page, f"{len(page):,} of {kit.store.queries.count(chosen):,} scores")
    rows = [(moment(s.run.created_at), s.run.target or "", *row) for s, row in zip(page, section.rows, strict=True)]
    return print_sections([Section(section.title, ("Time", "Target", *section.columns), rows)])


def export(
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    *,
    experiment: str | None = None,
    filters: Filters | None = None,
    format: Literal["csv", "jsonl"] | None = None,
    db: Db = None,
) -> None:
    """Write stored scores, oldest first. A CSV file is safe to open in a spreadsheet.

    Args:
        output: A .csv or .jsonl file. By default, standard output.
        experiment: The name or id of one, for all of its scores in case order.
        format: By default that of the file's name, else CSV.
    """
    filters = filters or Filters()
    if experiment is not None and filters != Filters():
        raise UsageError("--experiment exports all of an experiment's scores. Leave out the filters.")
    if output and not format and output.suffix.lower() not in (".csv", ".jsonl", ".ndjson"):
        raise UsageError(f"The format of {output} is unclear. End its name in .csv or .jsonl, or pass --format.")
    is_csv = format == "csv" if format else not output or output.suffix.lower() == ".csv"
    with stored_kit(db) as kit:
        if output and output.resolve() == Path(kit.store.database.name).resolve():
            raise UsageError(f"{output} is the database itself. Export to another file.")
        queries = kit.store.queries
        found = queries.each_score(filters.read(kit)) if experiment is None else kit.experiment(experiment).scores
        with _opened(output, is_csv) as file:
            if is_csv:
                write_csv(found, file, may_be_shown=output is None or not output.is_file())
            else:
                write_jsonl(map(score_record, found), file)


@contextmanager
def _opened(output: Path | None, is_csv: bool) -> Iterator[TextIO]:
    if output is None:
        yield sys.stdout
        return
    try:
        # Excel reads UTF-8 only behind a byte order mark.
        with output.open("w", encoding="utf-8-sig" if is_csv else "utf-8", newline="") as file:
            yield file
    except OSError as error:
        raise UsageError(f"{output} cannot be written: {error.strerror}. Choose another path.") from None
