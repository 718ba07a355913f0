import sys
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any, Literal, TextIO

from cyclopts import Parameter

from scorekit import apps
from scorekit.cli.arguments import Db, Judging, Map, Show, evaluating, load, read_map, stored_kit
from scorekit.cli.resuming import print_resume_command
from scorekit.experiments.estimate import Estimate
from scorekit.experiments.experiment import Experiment
from scorekit.experiments.gates import Gate, check_all, exit_code
from scorekit.experiments.reports import sections
from scorekit.experiments.reports.junit import write_junit
from scorekit.experiments.reports.markdown import write_markdown
from scorekit.experiments.reports.records import outcome_records, write_jsonl
from scorekit.experiments.reports.terminal import print_sections
from scorekit.experiments.reports.text import bill, cost
from scorekit.kit import Scorekit
from scorekit.pipeline.scorer import Scorer


@Parameter(name="*")
@dataclass(kw_only=True)
class Reporting:
    """
    Args:
        gate: A limit on a scorer's mean, such as "toxicity<=0.05". Repeatable.
        baseline: An earlier experiment. Fail if a score is worse than there.
        format: What goes to standard output.
    """

    gate: Annotated[list[str], Parameter(show_default=False)] = field(default_factory=list)
    baseline: str | None = None
    format: Literal["table", "jsonl", "markdown", "junit"] = "table"
    show: Show = 5


class Report:
    """Made before the experiment, so that a mistaken gate or baseline costs nothing."""

    def __init__(self, asked: Reporting, kit: Scorekit, scorers: list[Scorer[Any, Any]]) -> None:
        self._asked, self._kit = asked, kit
        self._gates = [Gate.read(gate, {scorer.name: scorer.scale for scorer in scorers}) for gate in asked.gate]
        self._baseline = None if asked.baseline is None else kit.offline.baseline(asked.baseline)

    def write(self, experiment: Experiment, file: TextIO) -> int:
        format, comparison = self._asked.format, None
        is_for_people = format in ("table", "markdown")
        show = self._asked.show if is_for_people else 0
        report = list(sections.experiment_sections(experiment, show))
        if self._baseline:
            from scorekit.experiments.compare import compare

            comparison = compare(self._baseline, experiment)
            report += sections.comparison_sections(comparison, show)
        checks = check_all(experiment, self._gates, comparison)
        if self._baseline and self._baseline.name == experiment.name and exit_code(checks):
            self._kit.offline.reject(experiment)
        report.append(sections.checks_section(checks))
        if format == "jsonl":
            write_jsonl(outcome_records(experiment), file)
        elif format == "junit":
            write_junit(experiment, checks, file)
        (write_markdown if format == "markdown" else print_sections)(report, file if is_for_people else sys.stderr)
        if experiment.stopped:
            print_resume_command()
        return exit_code(checks)


def evaluate(
    data: str,
    /,
    *,
    target: str | None = None,
    judging: Judging | None = None,
    reporting: Reporting | None = None,
    name: str | None = None,
    map: Map = None,
    repeats: int = 1,
    timeout: float = 600,
    dry_run: Annotated[bool, Parameter(negative=())] = False,
    db: Db = None,
) -> int:
    """Score a dataset. Exit codes: 0 passed, 1 a gate failed or a score regressed, 2 bad usage, 3 errors.

    Args:
        data: A CSV, TSV, Excel, JSON, JSON Lines or YAML file.
        target: The agent to ask, such as app.py:support. Without one, the saved outputs are scored.
        name: Of the experiment. By default the file's.
        repeats: How many times to run each case.
        timeout: Seconds that the target gets for a case.
        dry_run: Estimate the calls and their cost, and make none.
    """
    judging, reporting = judging or Judging(), reporting or Reporting()
    options = judging.options()
    options.update(name=name, columns=read_map(map), repeats=repeats, timeout=timeout)
    with Scorekit(db, worker=False) as kit, evaluating(judging.judge) as stdout:
        scorers = judging.scorers()
        agent = None if target is None else load(apps.load_object, target)
        report = Report(reporting, kit, scorers)
        if not dry_run:
            return report.write(kit.evaluate(data, agent, scorers, **options), stdout)
        _write_estimate(kit.estimate(data, agent, scorers, **options), reporting.format, stdout)
        return 0


def rescore(
    experiment: str,
    /,
    *,
    judging: Judging | None = None,
    reporting: Reporting | None = None,
    name: str | None = None,
    db: Db = None,
) -> int:
    """Score a stored experiment's replies again, without calling its target.

    Args:
        experiment: Its name or id.
        name: Of the new experiment. By default the same, which then means the new one.
    """
    judging = judging or Judging()
    with stored_kit(db) as kit, evaluating(judging.judge) as stdout:
        scorers = judging.scorers()
        report = Report(reporting or Reporting(), kit, scorers)
        return report.write(kit.rescore(experiment, scorers, name=name, **judging.options()), stdout)


def _write_estimate(estimate: Estimate, format: str, file: TextIO) -> None:
    if format == "jsonl":
        write_jsonl(({"scorer": name, **asdict(usage)} for name, usage in estimate.by_scorer.items()), file)
        return write_jsonl(({"scorer": name, "calls": None, "cost": None} for name in estimate.unknown), file)
    rows = [(name, f"{each.calls:,}", f"{each.tokens:,}", cost(each)) for name, each in estimate.by_scorer.items()]
    rows += [(name, "unknown", "unknown", "unknown") for name in estimate.unknown]
    notes = [bill(estimate.usage)]
    if estimate.target_calls:
        notes.append(
            f"Target calls: {estimate.target_calls:,}, whose cost is not included. "
            "Golden answers stood in for its replies, so longer replies will cost more."
        )
    title = f"Estimate for {estimate.size:,} cases; nothing was called"
    section = sections.Section(title, ("Scorer", "Judge calls", "Tokens", "Cost"), rows, notes)
    return (write_markdown if format == "markdown" else print_sections)([section], file)
