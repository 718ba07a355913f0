"""What `calibrate` shows of stored scores and labels."""

from scorekit.checks.accuracy import Accuracy, StoredCalibration
from scorekit.core.values import shorten
from scorekit.reports.sections import Section, scores_section
from scorekit.reports.text import figure

_COLUMNS = ("Version", "Balanced accuracy", "95% interval", "Kappa", "Missed", "False alarms")


def stored_sections(found: StoredCalibration, show: int) -> list[Section]:
    notes = [f"Runs left out, since people are evenly split: {found.tied:,}."] if found.tied else []
    if found.kappa is None:
        notes.append("Balanced accuracy and kappa need both good and bad runs among the labelled ones.")
    if rate := found.corrected:
        notes.append(
            f"Corrected rate: people would call {rate.mean:.1%} of the stored runs good ({rate.low:.1%} to "
            f"{rate.high:.1%}), from {found.draws:,} random draws."
        )
        notes += [f"Draws without an answer, which may bias it: {found.unanswered:,}."] if found.unanswered else []
    else:
        notes.append(f"No corrected rate. {found.why_uncorrected}")
    title = f"{found.scorer} against {found.label} on {found.count:,} runs, cut off at {found.cutoff:g}"
    sections = [Section(title, _COLUMNS, [_row(found)], notes)]
    if len(versions := list(found.versions.values())) > 1:
        sections.append(Section(f"Versions on the same {versions[0].count:,} runs", _COLUMNS, [*map(_row, versions)]))
    shown = found.disagreements[:show]
    scores = scores_section(each.score for each in shown)
    rows = [
        (score.run.id, "good" if is_good else "bad", *row[1:], shorten(" ".join(e.note or "" for e in labels), 200))
        for (is_good, score, labels), row in zip(shown, scores.rows, strict=True)
    ]
    title = f"Disagreements ({found.missed + found.false_alarms:,})"
    return [*sections, Section(title, ("Run", "People", *scores.columns[1:], "Notes"), rows)]


def _row(found: Accuracy) -> tuple[str, ...]:
    interval = figure(None) if found.low is None else f"{figure(found.low)} to {figure(found.high)}"
    figures = figure(found.balanced_accuracy), interval, figure(found.kappa)
    good = found.count - found.faults
    return (found.version, *figures, f"{found.missed:,} of {found.faults:,}", f"{found.false_alarms:,} of {good:,}")
