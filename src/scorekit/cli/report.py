from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from scorekit.cli.arguments import Db, Show, Where, read_time, read_where, stored_kit
from scorekit.core.errors import UsageError
from scorekit.reports.page import report_page
from scorekit.store.filters import ScoreFilter

_EXPERIMENTS = 5


def report(
    file: Path,
    /,
    *,
    target: str | None = None,
    since: str | None = None,
    where: Where = None,
    by: Annotated[list[str] | None, Parameter(negative=())] = None,
    show: Show = 3,
    db: Db = None,
) -> None:
    """Write one self-contained page with trends, slices, corrected rates, costs and the worst examples.

    Args:
        file: Where to write it, such as weekly.html.
        target: Only this agent or step.
        since: Leave out the runs before a date such as 2026-03-01, or an age such as 7d.
        by: A key of the metadata to slice by. Repeatable. By default, up to three that have few values.
    """
    if file.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"The report is a web page, so its name ends in .html, unlike {file.name!r:.80}.")
    filters: ScoreFilter = {"target": target, "since": read_time(since), "where": read_where(where)}
    start = read_time(since) or 0
    with stored_kit(db) as kit:
        newest = [] if target or where else kit.experiments(limit=_EXPERIMENTS)
        page = report_page(kit.store, filters, by or [], show, [each for each in newest if each.created_at >= start])
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(page, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"{file} cannot be written: {error.strerror}. Choose another path.") from None
    print(f"Wrote {file}.")
