from typing import Annotated

from cyclopts import Parameter

from scorekit import stats
from scorekit.cli.arguments import Db, read_time, stored_kit
from scorekit.core.errors import UsageError, did_you_mean
from scorekit.experiments.gates import Exit
from scorekit.experiments.reports.sections import Section
from scorekit.experiments.reports.terminal import print_sections
from scorekit.experiments.reports.text import figure, moment
from scorekit.store.overview import Overview
from scorekit.store.summary import Summary

_COLUMNS = ("Target", "Scorer", "Version", "Scores", "Verdict", "Changed at", "Mean before", "Mean since")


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
        overview = Overview(kit.store.database)
        summaries, current = overview.summaries("live"), overview.current_versions()
        streams = sorted((stream for stream in summaries if summaries[stream].scored), key=lambda each: each.attachment)
        for kind, name in (("target", target), ("scorer", scorer)):
            known = {getattr(stream, kind) for stream in streams}
            if name is not None and known and name not in known:
                raise UsageError(f"No live value has the {kind} {name!r}. {did_you_mean(name, known)}")
            streams = [stream for stream in streams if name in (None, getattr(stream, kind))]
        # A changed scorer is no change in the agent, so only the current version's values count.
        start = read_time(since) or 0
        series = {s: overview.latest_values(s, None, start) for s in streams if s.version == current.get(s.attachment)}
        rows = [_row(stream.target, summaries[stream], values) for stream, values in series.items() if values]
    print_sections([Section("Drift" if rows else "There are no live values to check.", _COLUMNS, rows)])
    return Exit.FAILED if any(row[4] == "worse" for row in rows) else Exit.PASSED if rows else Exit.ERRORS


def _row(target: str, summary: Summary, series: list[tuple[float, float]]) -> tuple[str, ...]:
    values = [value for _, value in series]
    found = stats.drift(values, summary.higher_is_better, summary.scale)
    head = (target, summary.scorer, summary.version, f"{found.count:,}")
    if found.changed_at is None:
        return (*head, "no alarm", "-", "-", figure(sum(values) / found.count))
    when = f"{moment(series[found.changed_at][0])} (score {found.changed_at + 1:,})"
    return (*head, "worse", when, figure(found.before), figure(found.since))
