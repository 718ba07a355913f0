import json
import math
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from scorekit.checks.gates import Exit
from scorekit.cli.arguments import Db, read_time, stored_kit
from scorekit.core.errors import UsageError, did_you_mean
from scorekit.monitoring.alarms import Alarm, Reading, as_json, current_streams, distinct, read_backlogs, read_stream
from scorekit.reports.sections import Section
from scorekit.reports.terminal import print_sections
from scorekit.reports.text import figure, moment
from scorekit.store.overview import Overview, Stream


def drift(
    scorer: Annotated[str | None, Parameter(alias="-s")] = None,
    *,
    target: str | None = None,
    since: str | None = None,
    format: Literal["table", "json"] = "table",
    db: Db = None,
) -> int:
    """Say whether live runs or their scores got worse. Exit codes: 1 while an alarm lasts, 3 if there are no values.

    Args:
        scorer: Only this one. By default, all.
        target: Only this agent or step.
        since: Leave out the runs before a date such as 2026-03-01, or an age such as 7d.
        format: What goes to standard output.
    """
    with stored_kit(db) as kit:
        overview = Overview(kit.store.database)
        streams, backlogs = current_streams(overview), read_backlogs(kit.store)
        chosen = set(overview.current_versions())
        for index, (kind, name) in enumerate((("target", target), ("scorer", scorer))):
            known = {attachment[index] for attachment in chosen}
            if name is not None and known and name not in known:
                raise UsageError(f"No live score has the {kind} {name!r}. {did_you_mean(name, known)}")
            chosen = {attachment for attachment in chosen if name in (None, attachment[index])}
        start = read_time(since) or -math.inf
        readings = {
            s: read_stream(overview, s, summary, start) for s, summary in streams.items() if s.attachment in chosen
        }
    waiting = [alarm for attachment, alarm in backlogs.items() if alarm and attachment in chosen]
    alarms = distinct([*(alarm for reading in readings.values() for alarm in reading.alarms), *waiting])
    lasting = [alarm for alarm in alarms if alarm.ended_at is None]
    scorers = [_figures(stream, reading, lasting) for stream, reading in readings.items() if reading.runs]
    if format == "json":
        print(json.dumps({"alarm": bool(lasting), "alarms": list(map(as_json, alarms)), "scorers": scorers}))
    else:
        columns = ("Target", "Scorer", "Version", "Mean", "Scored", "Verdict")
        report = [
            Section("Drift" if scorers else "There are no live scores to check.", columns, list(map(_row, scorers)))
        ]
        if alarms:
            report.append(
                Section("Alarms", ("Target", "Scorer", "Change", "Began", "Ended"), list(map(_alarm_row, alarms)))
            )
        print_sections(report)
    return Exit.FAILED if lasting else Exit.PASSED if any(each["scored"] for each in scorers) else Exit.ERRORS


def _figures(stream: Stream, reading: Reading, lasting: list[Alarm]) -> dict[str, Any]:
    return {
        "target": stream.target,
        "scorer": stream.scorer,
        "version": stream.version,
        "mean": float(reading.values.mean()) if reading.values.size else None,
        "scored": reading.values.size,
        "runs": reading.runs,
        "alarm": any(alarm.target == stream.target and alarm.scorer in (None, stream.scorer) for alarm in lasting),
    }


def _row(found: dict[str, Any]) -> tuple[str, ...]:
    verdict = "worse" if found["alarm"] else "no alarm" if found["scored"] else "no values"
    share = f"{found['scored']:,} of {found['runs']:,}"
    return found["target"], found["scorer"], found["version"], figure(found["mean"]), share, verdict


def _alarm_row(alarm: Alarm) -> tuple[str, ...]:
    began = moment(alarm.changed_at) + (f" (score {alarm.position:,})" if alarm.position else "")
    ended = "not yet" if alarm.ended_at is None else f"ended {moment(alarm.ended_at)}"
    return alarm.target, alarm.scorer or "-", alarm.change, began, ended
