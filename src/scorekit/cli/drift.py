from typing import Annotated

from cyclopts import Parameter

from scorekit import stats
from scorekit.cli.arguments import Db, read_time, stored_kit
from scorekit.core.errors import UsageError, did_you_mean
from scorekit.experiments.gates import Exit
from scorekit.experiments.reports.sections import Section
from scorekit.experiments.reports.terminal import print_sections
from scorekit.experiments.reports.text import figure, moment
from scorekit.store.series import Series, live_attachments, live_series

_COLUMNS = ("Target", "Scorer", "Scores", "Verdict", "Changed at", "Mean before", "Mean since")


def drift(
    scorer: Annotated[str | None, Parameter(alias="-s")] = None,
    *,
    target: str | None = None,
    since: str | None = None,
    db: Db = None,
) -> int:
    """Say whether live scores got worse. Exit codes: 1 if some did, 3 if there are none.

    Args:
        scorer: Only this one. By default, all.
        target: Only this agent or step.
        since: A date such as 2026-03-01, or an age such as 7d. An alarm stays until this is past it.
    """
    with stored_kit(db) as kit:
        attachments = live_attachments(kit.store.database)
        for index, (kind, name) in enumerate((("target", target), ("scorer", scorer))):
            known = {attachment[index] for attachment in attachments}
            if name is not None and known and name not in known:
                raise UsageError(f"No live value has the {kind} {name!r}. {did_you_mean(name, known)}")
            attachments = [attachment for attachment in attachments if name in (None, attachment[index])]
        rows = [_row(series) for series in live_series(kit.store.database, attachments, read_time(since))]
    print_sections([Section("Drift" if rows else "There are no live values to check.", _COLUMNS, rows)])
    return Exit.FAILED if any(row[3] == "worse" for row in rows) else Exit.PASSED if rows else Exit.ERRORS


def _row(series: Series) -> tuple[str, ...]:
    found = stats.drift(series.values, series.higher_is_better, series.scale)
    head = (series.target, series.scorer, f"{found.count:,}")
    if found.changed_at is None:
        return (*head, "no alarm", "-", "-", figure(sum(series.values) / found.count))
    when = f"{moment(series.times[found.changed_at])} (score {found.changed_at + 1:,})"
    return (*head, "worse", when, figure(found.before), figure(found.since))
